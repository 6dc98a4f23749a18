//! Merges of state values, each made once.
//!
//! Nested helmfiles mostly load the same environment. A repeated merge gives the very same tree, so that
//! whatever is rendered from that tree can be found again by its address.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};

use crate::budget::Budget;
use crate::report::Result;
use crate::value::{Map, MergeStyle, Merger, Node, Value};

/// A map, as a key that is equal only to its own clones. All empty maps are one.
#[derive(Clone)]
pub(super) struct Identity(Option<Map>);

impl Identity {
    pub fn of(node: &Node) -> Self {
        Self(node.value.as_map().filter(|map| !map.is_empty()).cloned())
    }

    fn address(&self) -> Option<usize> {
        self.0.as_ref().map(Map::address)
    }
}

impl PartialEq for Identity {
    fn eq(&self, other: &Self) -> bool {
        self.address() == other.address()
    }
}

impl Eq for Identity {}

impl Hash for Identity {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.address().hash(hasher);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Rule {
    /// The files of one list: a null wins, and a list replaces.
    Override,
    /// Parts and layers: a null gives way, and a list that holds one merges by index.
    Sparse,
    /// `--state-values-set`: every list merges by index.
    ByIndex,
}

pub(super) struct Merges<'a> {
    budget: &'a Budget,
    merged: HashMap<(Identity, Identity, Rule), Node>,
    copied: HashMap<Identity, Node>,
}

impl<'a> Merges<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { budget, merged: HashMap::new(), copied: HashMap::new() }
    }

    pub fn merge(&mut self, lower: &Node, upper: &Node, rule: Rule) -> Result<Node> {
        if upper.value.is_leaf() {
            return Ok(lower.clone());
        }
        if lower.value.is_leaf() {
            return Ok(upper.clone());
        }
        let key = (Identity::of(lower), Identity::of(upper), rule);
        if let Some(merged) = self.merged.get(&key) {
            return Ok(merged.clone());
        }
        let mut merger = Merger::new(match rule {
            Rule::Override => MergeStyle::LAYER,
            Rule::Sparse => MergeStyle::SPARSE,
            Rule::ByIndex => MergeStyle::BY_INDEX,
        });
        self.budget.nodes(upper.value.size() + lower.value.children().count())?;
        let mut merged = lower.clone();
        merger.merge(&mut merged, &upper.raised())?;
        self.merged.insert(key, merged.clone());
        Ok(merged)
    }

    /// helmfile copies an environment by writing it as YAML, from which `2.0` comes back an integer.
    pub fn copy(&mut self, tree: &Node) -> Node {
        let copy = || with_integers(tree).unwrap_or_else(|| tree.clone());
        self.copied.entry(Identity::of(tree)).or_insert_with(copy).clone()
    }
}

/// `None` if nothing changes. From a million up, Go writes an exponent, and the number stays a float.
fn with_integers(node: &Node) -> Option<Node> {
    let mut changed: Option<Node> = None;
    match &node.value {
        Value::Float(number) if number.fract() == 0.0 && number.abs() < 1e6 => {
            changed.insert(node.clone()).value = Value::Int(*number as i64);
        }
        Value::List(items) => {
            for (index, item) in items.iter().enumerate() {
                if let Some(item) = with_integers(item) {
                    changed.get_or_insert_with(|| node.clone()).value.as_list_mut()?[index] = item;
                }
            }
        }
        Value::Map(map) => {
            for (key, child) in map.iter() {
                if let Some(child) = with_integers(child) {
                    changed.get_or_insert_with(|| node.clone()).value.as_map_mut()?.insert(key.clone(), child);
                }
            }
        }
        _ => {}
    }
    changed
}
