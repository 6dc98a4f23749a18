//! How Argo CD patches an Application: it writes it as JSON, merges the patch into that, and decodes the result.

use crate::project::objects::{Case, KnownFields, fields};
use crate::value::{Node, Value};

/// The library that merges. Both drop the nulls in what a patch adds, also in the maps within its lists.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Patcher {
    /// For an override file.
    Json,
    /// For `templatePatch`. A list that replaces another keeps its nulls.
    Strategic,
}

/// Maps merge, a null deletes, and all else replaces.
pub(super) fn merge_patch(old: &mut Node, patch: &Node, patcher: Patcher) {
    let changes = match (&old.value, &patch.value) {
        (Value::Map(_), Value::Map(changes)) => changes,
        (Value::List(_), Value::List(_)) if patcher == Patcher::Strategic => return old.replace_with(patch.clone()),
        _ => return old.replace_with(without_nulls(patch)),
    };
    for (key, change) in changes.iter() {
        if change.value.is_null() {
            fields::remove_by_patch(old, key, change);
        } else if let Some(held) = old.value.as_map_mut().and_then(|map| map.get_mut(key)) {
            merge_patch(held, change, patcher);
        } else {
            fields::set(old, &[key], without_nulls(change));
        }
    }
}

/// A copy without the keys whose value is null. A null item of a list stays.
pub(super) fn without_nulls(node: &Node) -> Node {
    let mut copy = node.clone();
    copy.value = match &node.value {
        Value::Map(map) => {
            let kept = map.iter().filter(|(_, child)| !child.value.is_null());
            Value::Map(kept.map(|(key, child)| (key.clone(), without_nulls(child))).collect())
        }
        other => other.map_children(without_nulls),
    };
    copy
}

/// Decodes as Go does. A field's name may be in any case, and of two spellings the later in byte order counts. An item
/// of a list keeps the fields that it omits from the item that it replaces.
pub(super) fn decode_over(old: &mut Node, new: &Node, known: &KnownFields) {
    match &new.value {
        Value::Null => {}
        Value::Map(map) => {
            if old.value.as_map().is_none() {
                *old = new.sibling(Value::empty_map());
            }
            for (key, node) in map.iter().filter(|(_, node)| !node.value.is_null()) {
                let Some((name, inner)) = known.find(key, Case::Any) else { continue };
                let mut held = fields::remove(old, &[name]).unwrap_or_default();
                match inner {
                    Some(inner) => decode_over(&mut held, node, inner),
                    None => held = node.clone(),
                }
                fields::set(old, &[name], held);
            }
        }
        Value::List(items) => {
            let mut replaced = old.value.as_list().unwrap_or_default().iter();
            let decoded = items.iter().map(|item| {
                let mut held = replaced.next().cloned().unwrap_or_default();
                decode_over(&mut held, item, known);
                held
            });
            *old = new.sibling(Value::list(decoded.collect()));
        }
        _ => *old = new.clone(),
    }
}
