//! How one object names another.

use std::hash::{Hash, Hasher};

use crate::report::excerpt;
use crate::value::{MASK, Node, Text};

#[derive(Clone, Debug)]
pub(super) struct Key {
    pub cluster: Text,
    pub kind: Text,
    pub namespace: Text,
    pub name: Text,
    /// A secret went into the namespace or the name. It takes no part in a comparison.
    pub is_secret: bool,
}

impl Key {
    /// For a key that this map gives the `name` of, and perhaps the `namespace`.
    pub fn named_in(self, reference: &Node) -> Self {
        let spells_secret = |field| reference.get(field).is_some_and(Node::spells_secret);
        Self { is_secret: self.is_secret || spells_secret("name") || spells_secret("namespace"), ..self }
    }

    /// For messages.
    pub fn describe(&self) -> String {
        if self.is_secret { format!("{} {MASK}", excerpt(&self.kind)) } else { self.spell() }
    }

    /// As [`Self::describe`], without a mask.
    pub fn spell(&self) -> String {
        excerpt(&format!("{} {}/{}", self.kind, self.namespace, self.name))
    }

    fn parts(&self) -> [&Text; 4] {
        [&self.cluster, &self.kind, &self.namespace, &self.name]
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.parts() == other.parts()
    }
}

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.parts().hash(state);
    }
}
