use url::Url;

use super::query::Query;
use super::reference::Reference;

/// A location that only a chart can have.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Address {
    /// A `.tgz`, whatever the URL's path ends in.
    Archive(Url),
    Repository(Query),
    Registry(Reference),
}
