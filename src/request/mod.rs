//! The requests, and their four spellings: JSON, YAML, a form and a query.

mod draft;
mod envfile;
mod fields;
mod merge;
mod source;

pub(crate) use draft::{Draft, FormValue, Shape};
pub use envfile::EnvFileRequest;
pub use merge::MergeRequest;
pub(crate) use merge::{ListRuleKind, MergeStrategy, View};
pub use source::Source;
pub(crate) use source::{Content, Format, Missing};

use crate::report::Result;

/// A request that can be decoded from any of the spellings.
pub(crate) trait Request: Sized + Send + Sync + 'static {
    /// Each field, with how a form or a query spells it.
    const FIELDS: &'static [(&'static str, draft::Shape)];
    /// The list that `f` adds to.
    const SOURCES: &'static str;

    fn decode(fields: &fields::Fields<'_>) -> Result<Self>;
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
