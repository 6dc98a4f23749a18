//! How one object names another.

use crate::report::excerpt;
use crate::value::Text;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub cluster: Text,
    pub kind: Text,
    pub namespace: Text,
    pub name: Text,
}

impl Key {
    pub fn describe(&self) -> String {
        excerpt(&format!("{} {}/{}", self.kind, self.namespace, self.name))
    }
}
