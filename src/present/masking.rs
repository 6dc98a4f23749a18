use crate::value::{KeyMasks, MASK, Node, Step, Value, masked_path};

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

    /// The node's value, with each secret scalar and each secret key in it masked.
    pub fn shown(self, node: &Node) -> Value {
        if self == Self::Masked && node.holds_secret() { mask(node) } else { node.value.clone() }
    }

    /// The masks for the keys of one map.
    pub fn keys(self, map: &Node) -> KeyMasks {
        if self == Self::Masked { KeyMasks::of([map]) } else { KeyMasks::default() }
    }

    /// A path in these trees, as it is shown.
    pub fn path<'a>(self, trees: impl IntoIterator<Item = &'a Node>, path: &[Step]) -> Vec<Step> {
        if self == Self::Masked { masked_path(trees, path) } else { path.to_vec() }
    }
}

fn mask(node: &Node) -> Value {
    match &node.value {
        Value::Map(map) => {
            let keys = KeyMasks::of([node]);
            Value::Map(map.iter().map(|(key, child)| (keys.key(key), mask(child).into())).collect())
        }
        Value::List(_) => node.value.map_children(|item| mask(item).into()),
        _ if node.is_secret() => Value::text(MASK),
        scalar => scalar.clone(),
    }
}
