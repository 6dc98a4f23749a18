//! Gives a finished leaf the nodes that went into it, and those that decided it.

use std::borrow::Cow;

use super::lineage::Lineage;
use super::sets::{Members, Sets};
use crate::template::format::NO_VALUE;
use crate::value::{Node, Value};

/// `parts` are the lineages of the leaf's text, in order. A node that the leaf is a plain copy of comes first.
pub(in crate::template) fn with_inputs(
    leaf: Node,
    parts: impl Iterator<Item = Lineage> + Clone,
    sets: &Sets,
    members: &mut Members,
) -> Node {
    let mut vias = members.of(sets, parts.clone().map(|part| part.values));
    if let Some(copied) = vias.iter().position(|via| is_copy(&leaf.value, &via.value)) {
        vias[..=copied].rotate_right(1);
    }
    let conditions = members.of(sets, parts.map(|part| part.conditions));
    leaf.with_inputs(vias, conditions)
}

/// Whether a leaf spells the value of `origin`. Quotes may have changed its type, and a block its last line break.
fn is_copy(leaf: &Value, origin: &Value) -> bool {
    fn spelling(value: &Value) -> Option<Cow<'_, str>> {
        match value {
            Value::Text(text) => Some(text.trim().into()),
            Value::Null => Some(NO_VALUE.into()),
            Value::List(_) | Value::Map(_) => None,
            scalar => Some(crate::json::scalar_to_string(scalar).into()),
        }
    }
    leaf == origin || spelling(leaf).is_some_and(|text| Some(text) == spelling(origin))
}
