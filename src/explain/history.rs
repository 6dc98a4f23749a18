//! Reads the history of each leaf off a recorded tree.
//!
//! A node knows what it overrode itself. What stood at its place inside a parent that was replaced
//! whole is found by walking the replaced parents alongside the live tree.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{MASK, SourceTable, object, optional_number};
use crate::budget::{Budget, NODE_BYTES};
use crate::report::{Mark, Result};
use crate::value::{Conflict, Map, Node, SourceId, Step, Text, Value};

#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub sources: &'a SourceTable,
    pub reveal: bool,
    pub budget: &'a Budget,
}

/// What one source gave at one place.
struct Write {
    source: SourceId,
    mark: Mark,
    value: Value,
    /// The parent where the value stood, if it is not of this place itself.
    replaced_at: Option<Text>,
}

struct Walk<'a> {
    reader: Reader<'a>,
    pointer: String,
    /// Values of another type that the parents of this place replaced, each with the length of its pointer.
    replaced_parents: Vec<(usize, &'a Node)>,
    origins: Vec<(Text, Node)>,
}

impl Reader<'_> {
    /// For each leaf at or below `focus`: the winner, and then what it overrode.
    pub fn origins(self, root: &Node, focus: &[Step]) -> Result<Value> {
        let mut walk = Walk { reader: self, pointer: String::new(), replaced_parents: Vec::new(), origins: Vec::new() };
        walk.visit(root, &[], focus)?;
        Ok(Value::Map(walk.origins.into_iter().collect()))
    }

    /// The values, with those from Secrets masked.
    pub fn masked(self, node: &Node) -> Value {
        if self.reveal || !self.sources.has_secrets() { node.value.clone() } else { self.mask_below(node) }
    }

    fn mask_below(self, node: &Node) -> Value {
        match &node.value {
            Value::Map(map) => Value::Map(Map::from_sorted(
                map.iter().map(|(key, node)| (key.clone(), self.mask_below(node).into())).collect(),
            )),
            Value::List(items) => Value::list(items.iter().map(|item| self.mask_below(item).into()).collect()),
            scalar => node.source().map_or_else(|| scalar.clone(), |source| self.shown(scalar, source)),
        }
    }

    fn shown(self, leaf: &Value, source: SourceId) -> Value {
        let is_hidden = !self.reveal && self.sources.get(source).is_secret;
        if is_hidden && !matches!(leaf, Value::Map(_) | Value::List(_)) { Value::text(MASK) } else { leaf.clone() }
    }

    /// What each source that wrote a node gave of it, highest first.
    fn writes(self, node: &Node) -> Result<Vec<Write>> {
        let mut parts = self.split(node)?;
        let mut writes: Vec<Write> = node
            .writers()
            .filter_map(|(source, mark)| Some(Write { source, mark, value: parts.remove(&source)?, replaced_at: None }))
            .collect();
        self.sort(&mut writes);
        Ok(writes)
    }

    /// Takes a merged subtree apart by source.
    fn split(self, node: &Node) -> Result<BTreeMap<SourceId, Value>> {
        let bare = match &node.value {
            Value::Map(_) => Value::empty_map(),
            Value::List(_) => Value::list(Vec::new()),
            scalar => scalar.clone(),
        };
        let mut parts: BTreeMap<SourceId, Value> =
            node.writers().map(|(source, _)| (source, self.shown(&bare, source))).collect();
        self.budget.charge_memory(parts.len() * NODE_BYTES)?;
        for (step, child) in node.value.children() {
            let mut versions = BTreeMap::new();
            for version in child.overrode().iter().chain([child]) {
                versions.append(&mut self.split(version)?);
            }
            for (source, value) in versions {
                match (parts.entry(source).or_insert_with(|| bare.clone()), &step) {
                    (Value::Map(map), Step::Key(key)) => drop(map.insert(key.clone(), value.into())),
                    (list, _) => list.as_list_mut().into_iter().for_each(|items| items.push(value.clone().into())),
                }
            }
        }
        Ok(parts)
    }

    fn sort(self, writes: &mut [Write]) {
        writes.sort_by_key(|write| Reverse(self.sources.get(write.source).rank));
    }

    fn entry(self, write: Write) -> Node {
        Node::from(object([
            ("column", optional_number(write.mark.column())),
            ("line", optional_number(write.mark.line())),
            ("pointer", write.replaced_at.map_or(Value::Null, Value::Text)),
            ("source", Value::Text(self.sources.get(write.source).name.clone())),
            ("value", write.value),
        ]))
    }
}

impl<'n> Walk<'n> {
    /// `inherited` is what stood here inside replaced parents, newest first.
    fn visit(&mut self, node: &'n Node, inherited: &[&'n Node], focus: &[Step]) -> Result<()> {
        let older: Vec<&Node> = node.overrode().iter().rev().chain(inherited.iter().copied()).collect();
        if focus.is_empty() && node.value.is_leaf() && !self.pointer.is_empty() {
            self.list(self.reader.writes(node)?, &older)?;
        }
        let (outer, length) = (self.replaced_parents.len(), self.pointer.len());
        let gave_way = older.iter().filter(|old| !node.value.is_leaf() && Conflict::between(old, node, &[]).is_some());
        self.replaced_parents.extend(gave_way.map(|old| (length, *old)));
        self.visit_children(node, &older, focus)?;
        self.replaced_parents.truncate(outer);
        Ok(())
    }

    fn visit_children(&mut self, node: &'n Node, older: &[&'n Node], focus: &[Step]) -> Result<()> {
        let removed = node.removed().iter().filter(|(key, _)| node.get(key).is_none());
        let removed = removed.map(|(key, null)| (Step::Key(key.clone()), null));
        let mut children = node.value.children().chain(removed);
        let [wanted, rest @ ..] = focus else {
            return children.try_for_each(|(step, child)| self.descend(&step, child, older, &[]));
        };
        match children.find(|(step, _)| names_same(step, wanted)) {
            Some((step, child)) => self.descend(&step, child, older, rest),
            None => self.list_vanished(node, older, focus),
        }
    }

    fn descend(&mut self, step: &Step, child: &'n Node, older: &[&'n Node], focus: &[Step]) -> Result<()> {
        self.reader.budget.charge_memory(older.len())?;
        let length = self.pointer.len();
        step.append_to_pointer(&mut self.pointer);
        self.visit(child, &below(older, step), focus)?;
        self.pointer.truncate(length);
        Ok(())
    }

    /// The focus is on a key that is gone. Its winner is what replaced the last parent that held it.
    fn list_vanished(&mut self, parent: &'n Node, older: &[&'n Node], focus: &[Step]) -> Result<()> {
        let holds = |version: &&Node| !focus.iter().fold(vec![*version], |found, step| below(&found, step)).is_empty();
        let Some(last_holder) = older.iter().position(holds) else { return Ok(()) };
        let replacer = last_holder.checked_sub(1).map_or(parent, |newer| older[newer]);
        let Some(mut winner) = self.reader.writes(replacer)?.pop() else { return Ok(()) };
        winner.replaced_at = Some(self.pointer.as_str().into());
        focus.iter().for_each(|step| step.append_to_pointer(&mut self.pointer));
        self.list(vec![winner], &focus.iter().fold(older.to_vec(), |older, step| below(&older, step)))
    }

    /// `writes` starts with the winner.
    fn list(&mut self, mut writes: Vec<Write>, older: &[&Node]) -> Result<()> {
        let reader = self.reader;
        if writes.is_empty() {
            return Ok(());
        }
        let first = writes.remove(0);
        for node in older {
            writes.extend(reader.writes(node)?);
        }
        for &(length, node) in &self.replaced_parents {
            let replaced_at = Some(Text::new(&self.pointer[..length]));
            writes.extend(
                reader.writes(node)?.into_iter().map(|write| Write { replaced_at: replaced_at.clone(), ..write }),
            );
        }
        reader.sort(&mut writes);
        // A chart's defaults can reach one place by two routes.
        let same = |a: &Write, b: &Write| (a.source, a.mark) == (b.source, b.mark) && a.value == b.value;
        writes.dedup_by(|a, b| same(a, b));
        writes.retain(|write| !same(write, &first));
        reader.budget.check_time()?;
        reader.budget.charge_memory((1 + writes.len()) * (4 * NODE_BYTES + self.pointer.len()))?;
        let entries = [first].into_iter().chain(writes).map(|write| reader.entry(write));
        self.origins.push((self.pointer.as_str().into(), Value::list(entries.collect()).into()));
        Ok(())
    }
}

/// The nodes one step below each of `older`, with all that they overrode, newest first.
fn below<'n>(older: &[&'n Node], step: &Step) -> Vec<&'n Node> {
    let children = older.iter().filter_map(|node| node.value.child(step));
    children.flat_map(|child| [child].into_iter().chain(child.overrode().iter().rev())).collect()
}

/// A pointer's steps are all keys, even where they mean an index.
fn names_same(step: &Step, wanted: &Step) -> bool {
    match (step, wanted) {
        (Step::Index(index), Step::Key(key)) => key.parse() == Ok(*index),
        _ => step == wanted,
    }
}
