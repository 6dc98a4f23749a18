use crate::value::{Node, Value};

/// What stands for a secret value.
pub(crate) const MASK: &str = "********";

/// Whether a reply that is meant to be read, and not deployed, shows secrets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Masking {
    Masked,
    Revealed,
}

impl Masking {
    pub fn unless(reveal: bool) -> Self {
        if reveal { Self::Revealed } else { Self::Masked }
    }

    /// The node's value, with each secret scalar in it masked.
    pub fn shown(self, node: &Node) -> Value {
        if self == Self::Masked && node.holds_secret() { mask(node) } else { node.value.clone() }
    }
}

fn mask(node: &Node) -> Value {
    match &node.value {
        Value::Map(_) | Value::List(_) => node.value.map_children(|child| mask(child).into()),
        _ if node.is_secret() => Value::text(MASK),
        scalar => scalar.clone(),
    }
}
