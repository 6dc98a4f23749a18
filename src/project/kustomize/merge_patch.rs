//! A strategic merge patch. Kustomize has no schema for a custom resource, so its lists are replaced whole.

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
/// `previous` is the merge patch that was the object's last edit. `has_schema` says that kustomize may merge this
/// object's lists by key, which gives them a deferred error here.
pub(super) fn apply(root: &mut Node, patch: &Node, previous: Option<&Node>, has_schema: bool) -> Result<()> {
    if let Some(tidied) = tidied(root, Some(patch), previous) {
        *root = tidied;
    }
    let patcher = Patcher { has_schema };
    if merges(root, patch)? {
        return patcher.merge(root, patch);
    }
    *root = patcher.replacement(Some(root), patch)?.unwrap_or_default();
    Ok(())
}

struct Patcher {
    has_schema: bool,
}

impl Patcher {
    fn merge(&self, held: &mut Node, patch: &Node) -> Result<()> {
        held.absorb(patch);
        self.merge_entries(held, patch)
    }

    /// What stands in place of a node that the patch does not merge into, unless it removes it.
    fn replacement(&self, held: Option<&Node>, patch: &Node) -> Result<Option<Node>> {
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
                self.merge_entries(&mut map, patch)?;
                Some(map)
            }
            (Value::List(_), _) => Some(self.list(base, patch)),
            _ => Some(scalar(held, patch)),
        })
    }

    fn merge_entries(&self, merged: &mut Node, patch: &Node) -> Result<()> {
        if let Some(error) = patch.deferred_error() {
            merged.defer_error(error.clone());
        }
        for (key, change) in patch.value.as_map().into_iter().flat_map(|map| map.iter()) {
            let Some(map) = merged.value.as_map_mut().filter(|_| key != DIRECTIVE) else { continue };
            if let Some(held) = map.get_mut(key)
                && merges(held, change)?
            {
                self.merge(held, change)?;
            } else if let Some(node) = self.replacement(map.get(key), change)? {
                map.set(key, node);
            } else {
                fields::remove_by_patch(merged, key, change);
            }
        }
        Ok(())
    }

    fn list(&self, base: Option<&Node>, patch: &Node) -> Node {
        let mut list = patch.clone();
        if self.has_schema && base.is_some_and(|base| !base.value.is_leaf()) {
            list.defer_error(fault(
                patch,
                "kustomize may merge this list by a key from its schema, which is not implemented",
            ));
        }
        list
    }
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

/// A patch passes over the whole object, and changes two things that it does not mention: it drops each `key:`
/// that has no value, outside lists, and it quotes `yes` and any scalar whose type is still open.
///
/// Right after another merge patch, only what that one mentioned can be left to change.
fn tidied(node: &Node, patch: Option<&Node>, previous: Option<&Node>) -> Option<Node> {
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
        if let Some(changed) = requoted.or_else(|| tidied(child, mention, previous_mention)) {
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
