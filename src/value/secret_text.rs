//! What labels and messages say in place of a text that a secret went into.

use super::node::{Node, Secrecy};
use crate::report::{Place, excerpt};

/// What stands for a secret.
pub(crate) const MASK: &str = "********";

impl Node {
    /// Whether a name or a location that is made of this value would give a secret away.
    pub fn spells_secret(&self) -> bool {
        self.secrecy() == Secrecy::Secret
    }

    /// The value's text or a part of it, for a message.
    pub fn quoted(&self, part: &str) -> String {
        if self.spells_secret() { MASK.to_owned() } else { excerpt(part) }
    }

    /// The key under which the node stands, for a message.
    pub fn quoted_key(&self, key: &str) -> String {
        if self.has_secret_key() { MASK.to_owned() } else { excerpt(key) }
    }

    /// The label of the location that this value gives, if a secret went into it.
    pub fn alias(&self) -> Option<String> {
        if !self.spells_secret() {
            return None;
        }
        let Place { source, line, .. } = self.place();
        let line = line.map(|line| format!(" line {line} of")).unwrap_or_default();
        Some(format!("{MASK} (named in{line} {})", source.unwrap_or_default()))
    }
}
