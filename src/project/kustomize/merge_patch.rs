//! A strategic merge patch. A list is replaced whole, unless the object's [`Shape`] gives it keys.

use super::keyed_list::{self, Pair};
use super::merge_keys::Shape;
use super::scalars::{is_null, is_scalar, is_unwritten, spell};
use crate::dialect::Typing;
use crate::project::objects::DeferredError;
use crate::project::objects::fields::{self, fault};
use crate::report::Result;
use crate::value::{Node, Value};
use crate::yaml::{self, Quoting, Spelled};

const DIRECTIVE: &str = "$patch";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Directive {
    Merge,
    Replace,
    Delete,
}

/// Applies a patch to an object's root, which becomes null if the patch deletes it.
///
/// `previous` is the merge patch that was the object's last edit.
pub(super) fn apply(root: &mut Node, patch: &Node, previous: Option<&Node>, shape: &Shape) -> Result<()> {
    if let Some(tidied) = tidied(root, Some(patch), previous, shape) {
        *root = tidied;
    }
    if merges(root, patch)? {
        return merge(root, patch, shape);
    }
    *root = replacement(Some(root), patch, shape)?.unwrap_or_default();
    Ok(())
}

fn merge(held: &mut Node, patch: &Node, shape: &Shape) -> Result<()> {
    held.absorb(patch);
    merge_entries(held, patch, shape)
}

/// What stands in place of a node that the patch does not merge into, unless it removes it.
fn replacement(held: Option<&Node>, patch: &Node, shape: &Shape) -> Result<Option<Node>> {
    if is_null(patch) {
        return Ok(None);
    }
    let base = held.filter(|held| !is_null(held));
    if let Some(base) = base {
        refuse_other_kind(base, patch)?;
    }
    Ok(match (&patch.value, directive(patch)?) {
        (_, Directive::Delete) => None,
        (Value::Map(_), _) => {
            let mut map = patch.sibling(Value::empty_map());
            merge_entries(&mut map, patch, shape)?;
            Some(map)
        }
        (Value::List(items), _) => list(base, patch, items, shape)?,
        _ => Some(scalar(held, patch)),
    })
}

fn merge_entries(merged: &mut Node, patch: &Node, shape: &Shape) -> Result<()> {
    if let Some(error) = patch.deferred_error() {
        merged.defer_error(error.clone());
    }
    for (key, change) in patch.value.as_map().into_iter().flat_map(|map| map.iter()) {
        let Some(map) = merged.value.as_map_mut().filter(|_| key != DIRECTIVE) else { continue };
        if let Some(held) = map.get_mut(key)
            && merges(held, change)?
        {
            merge(held, change, shape.field(key))?;
        } else if let Some(node) = replacement(map.get(key), change, shape.field(key))? {
            map.set(key, node);
        } else {
            fields::remove_by_patch(merged, key, change);
        }
    }
    Ok(())
}

fn list(base: Option<&Node>, patch: &Node, items: &[Node], shape: &Shape) -> Result<Option<Node>> {
    let mut list = patch.clone();
    match shape {
        Shape::Keyed(keys, item_shape) => {
            // An item that has only a directive speaks of the whole list.
            let is_directive = |item: &Node| item.get(DIRECTIVE).is_some() && item.value.nodes().count() == 1;
            let (directives, items): (Vec<Node>, Vec<Node>) = items.iter().cloned().partition(is_directive);
            let held = match (base, directives.first().map(directive).transpose()?) {
                (None, Some(_)) => return Err(fault(patch, "this `$patch` is for a list that the object lacks")),
                (_, Some(Directive::Delete)) => return Ok(None),
                (None, None) | (_, Some(Directive::Replace)) => &[],
                (Some(base), None | Some(Directive::Merge)) => base.value.as_list().unwrap_or_default(),
            };
            list.value = Value::list(merged_items(held, &items, keys, item_shape)?);
        }
        Shape::Unknown if base.is_some_and(|base| !base.value.is_leaf()) => {
            let detail = "kustomize may merge this list by a key from its schema, which is not implemented";
            list.defer_error(fault(patch, detail));
        }
        _ => {}
    }
    Ok(Some(list))
}

fn merged_items(held: &[Node], patch: &[Node], keys: &[&str], shape: &Shape) -> Result<Vec<Node>> {
    let mut items = Vec::new();
    for Pair { held, change, is_repeat } in keyed_list::pairs(held, patch, keys)? {
        let held =
            held.map(|held| tidied(held, change, None, shape).filter(|_| !is_repeat).unwrap_or_else(|| held.clone()));
        match (held, change) {
            (Some(mut held), Some(change)) if merges(&held, change)? => {
                merge(&mut held, change, shape)?;
                items.push(held);
            }
            (Some(_), Some(change)) if directive(change)? == Directive::Replace => {
                return Err(fault(
                    change,
                    "kustomize ignores `$patch: replace` in an item of a list; use a JSON patch",
                ));
            }
            (held, Some(change)) => items.extend(replacement(held.as_ref(), change, shape)?),
            (held, None) => items.extend(held),
        }
    }
    Ok(items)
}

/// A patched scalar keeps the quoting of the old one, so a number that replaces `"1"` becomes a string.
fn scalar(held: Option<&Node>, patch: &Node) -> Node {
    let Some(held) = held else { return quoted(patch).unwrap_or_else(|| patch.clone()) };
    let mut node = patch.clone();
    match held.spelling().quoting {
        Quoting::Plain if patch.spelling().quoting == Quoting::Plain => {}
        Quoting::Plain => node.respell(|spelling| spelling.quoting = Quoting::Plain),
        quoting => spell(&mut node, &fields::written(patch), quoting),
    }
    node
}

/// A patch passes over the whole object, but for lists without keys, and changes what it does not mention: it drops
/// each `key:` that has no value and each repeated item, and it quotes `yes` and any scalar whose type is still open.
///
/// Right after another merge patch, only what that one mentioned can be left to change.
fn tidied(node: &Node, patch: Option<&Node>, previous: Option<&Node>, shape: &Shape) -> Option<Node> {
    if let (Shape::Keyed(keys, item_shape), Some(items), None) = (shape, node.value.as_list(), patch) {
        let mut list = node.clone();
        match merged_items(items, &[], keys, item_shape) {
            Ok(items) => list.value = Value::list(items),
            Err(error) => list.defer_error(error),
        }
        return Some(list);
    }
    let map = node.value.as_map()?;
    let mut copy: Option<Node> = None;
    for (key, _) in previous.unwrap_or(node).value.as_map()?.iter() {
        let Some(child) = map.get(key) else { continue };
        let mention = patch.and_then(|patch| patch.get(key));
        if mention.is_none() && is_unwritten(child) {
            copy.get_or_insert_with(|| node.clone()).value.as_map_mut()?.remove(key);
            continue;
        }
        let requoted = if mention.is_none() { quoted(child) } else { None };
        let previous_mention = previous.and_then(|previous| previous.get(key));
        if let Some(changed) = requoted.or_else(|| tidied(child, mention, previous_mention, shape.field(key))) {
            copy.get_or_insert_with(|| node.clone()).value.as_map_mut()?.insert(key.clone(), changed);
        }
    }
    copy
}

fn quoted(node: &Node) -> Option<Node> {
    let spelling = node.spelling();
    let counts_as_text = spelling.is_untyped || (node.value.as_str().is_some() && spelling.text.is_none());
    if !counts_as_text || spelling.quoting != Quoting::Plain {
        return None;
    }
    let text = fields::written(node);
    if text.is_empty() || yaml::plain_value(&text, Typing::Helm).as_str().is_some() {
        return None;
    }
    let mut quoted = node.clone();
    spell(&mut quoted, &text, Quoting::Quoted);
    Some(quoted)
}

fn merges(held: &Node, patch: &Node) -> Result<bool> {
    Ok(held.value.as_map().is_some() && patch.value.as_map().is_some() && directive(patch)? == Directive::Merge)
}

fn directive(patch: &Node) -> Result<Directive> {
    let Some(directive) = patch.get(DIRECTIVE) else { return Ok(Directive::Merge) };
    match directive.value.as_str() {
        Some("merge") => Ok(Directive::Merge),
        Some("replace") => Ok(Directive::Replace),
        Some("delete") => Ok(Directive::Delete),
        _ => Err(fault(directive, "`$patch` is merge, replace or delete")),
    }
}

fn refuse_other_kind(base: &Node, patch: &Node) -> Result<()> {
    if (is_scalar(base) && is_scalar(patch)) || base.value.kind() == patch.value.kind() {
        return Ok(());
    }
    let old = base.value.kind();
    let new = patch.value.kind();
    Err(fault(patch, format!("kustomize cannot merge {new} into {old}; replace it with a JSON patch")))
}
