//! Pairs the items of a list with those of a merge patch, and puts them in the order that kustomize gives them.
//!
//! Kustomize loses or skips items that it cannot tell apart cleanly, so such lists are refused.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use crate::project::objects::fields::{self, fault};
use crate::report::Result;
use crate::value::Node;

/// One item of the result: the object's, the patch's, or both.
pub(super) struct Pair<'a> {
    pub held: Option<&'a Node>,
    pub change: Option<&'a Node>,
    /// It takes the place of an earlier item with the same keys, just as it is.
    pub is_repeat: bool,
}

/// The text of an item's first key, and that of its second if it has one.
type Identity<'a> = (Cow<'a, str>, Option<Cow<'a, str>>);

pub(super) fn pairs<'a>(held: &'a [Node], patch: &'a [Node], keys: &[&str]) -> Result<Vec<Pair<'a>>> {
    let identify =
        |items: &'a [Node]| -> Result<Vec<_>> { items.iter().map(|item| Ok((identity(item, keys)?, item))).collect() };
    let (held, patch) = (identify(held)?, identify(patch)?);
    refuse_half_keys(held.iter().chain(&patch), keys)?;

    let mut changes = HashMap::default();
    for (identity, item) in &patch {
        if changes.insert(identity, *item).is_some() {
            return Err(fault(item, format!("this patch has two items with the same `{}`; keep one", keys[0])));
        }
    }
    // Of the items that repeat one another, the last stays.
    let (mut last, mut repeated) = (HashMap::default(), HashSet::default());
    for (identity, item) in &held {
        if last.insert(identity, *item).is_none() {
            continue;
        }
        repeated.insert(identity);
        if let Some(change) = changes.get(identity) {
            let detail = format!("the list has two items with this `{}`, so kustomize loses this change", keys[0]);
            return Err(fault(change, detail));
        }
    }

    let uses_both_keys = held.iter().chain(&patch).any(|((_, second), _)| second.is_some());
    let order: Vec<&Identity<'_>> = if uses_both_keys {
        let new = patch.iter().filter(|(identity, _)| !last.contains_key(identity));
        let old = held.iter().filter(|(identity, item)| std::ptr::eq(last[identity], *item));
        new.chain(old).map(|(identity, _)| identity).collect()
    } else {
        let mut seen = HashSet::default();
        patch.iter().chain(&held).map(|(identity, _)| identity).filter(|identity| seen.insert(*identity)).collect()
    };
    let half_keyed = patch.iter().find(|((_, second), item)| second.is_none() && item.get("$patch").is_some());
    if let Some((_, item)) = half_keyed.filter(|_| uses_both_keys) {
        return Err(fault(
            item,
            format!("kustomize skips `$patch` in an item without `{}`; use a JSON patch", keys[1]),
        ));
    }
    let pair = |identity| Pair {
        held: last.get(identity).copied(),
        change: changes.get(identity).copied(),
        is_repeat: repeated.contains(identity),
    };
    Ok(order.into_iter().map(pair).collect())
}

fn identity<'a>(item: &'a Node, keys: &[&str]) -> Result<Identity<'a>> {
    let text = |key: &&str| fields::at(item, &[key]).map(fields::written).filter(|text| !text.is_empty());
    let first = keys.first().and_then(text);
    let lacking = || fault(item, format!("a merge patch needs `{}` in each item of this list", keys[0]));
    Ok((first.ok_or_else(lacking)?, keys.get(1).and_then(text)))
}

/// Refuses two items with the same first key of which only one has the second, such as ports 80 and 80/TCP.
fn refuse_half_keys<'a>(items: impl Iterator<Item = &'a (Identity<'a>, &'a Node)>, keys: &[&str]) -> Result<()> {
    let mut has_second = HashMap::default();
    for ((first, second), item) in items {
        if *has_second.entry(first).or_insert(second.is_some()) != second.is_some() {
            let detail = format!(
                "kustomize confuses two items with the same `{}` if only one has `{}`; write it in both, or in neither",
                keys[0], keys[1]
            );
            return Err(fault(item, detail));
        }
    }
    Ok(())
}
