//! Merges of state values, each made once.
//!
//! Nested helmfiles mostly load the same environment. A repeated merge gives the very same tree, so that
//! whatever is rendered from that tree can be found again by its address.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};

use crate::budget::Budget;
use crate::fold::Ranking;
use crate::report::Result;
use crate::value::{Map, MergeStyle, Merger, Node, Tier, Value};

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
    ranking: Ranking,
    merged: HashMap<(Identity, Identity, Rule), Node>,
    /// Each map's copy, if that differs from it.
    copied: HashMap<Identity, Option<Value>>,
}

impl<'a> Merges<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { budget, ranking: Ranking::default(), merged: HashMap::new(), copied: HashMap::new() }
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
        // Writers are ranked only where they meet. The rest stays shared, so a small map costs little on a large one.
        let overlap = self.overlap(lower, upper)?;
        let ranked = self.ranking.rank(&overlap, Tier::Sources);
        let mut merged = lower.clone();
        merger.merge(&mut merged, &completed(&ranked, lower, upper))?;
        self.merged.insert(key, merged.clone());
        Ok(merged)
    }

    /// `upper` without the keys that `lower` lacks, and without the maps that the two share.
    fn overlap(&self, lower: &Node, upper: &Node) -> Result<Node> {
        let mut overlap = upper.clone();
        let (Value::Map(below), Value::Map(above)) = (&lower.value, &upper.value) else {
            self.budget.charge_stamping(upper.value.size())?;
            return Ok(overlap);
        };
        self.budget.nodes(below.len() + above.len())?;
        let mut entries = Vec::new();
        for (key, over) in above.iter() {
            if let Some(under) = below.get(key).filter(|under| !is_same_map(under, over)) {
                entries.push((key.clone(), self.overlap(under, over)?));
            }
        }
        overlap.value = Value::Map(Map::from_sorted(entries));
        Ok(overlap)
    }

    /// helmfile copies an environment by writing it as YAML, from which `2.0` comes back an integer.
    pub fn copy(&mut self, tree: &Node) -> Node {
        self.with_integers(tree).unwrap_or_else(|| tree.clone())
    }

    /// `None` if nothing changes. From a million up, Go writes an exponent, and the number stays a float.
    fn with_integers(&mut self, node: &Node) -> Option<Node> {
        let value = match &node.value {
            Value::Float(number) if number.fract() == 0.0 && number.abs() < 1e6 => Value::Int(*number as i64),
            Value::List(_) => self.children_with_integers(&node.value)?,
            Value::Map(_) => match self.copied.get(&Identity::of(node)) {
                Some(known) => known.clone()?,
                None => {
                    let copy = self.children_with_integers(&node.value);
                    self.copied.insert(Identity::of(node), copy.clone());
                    copy?
                }
            },
            _ => return None,
        };
        let mut changed = node.clone();
        changed.value = value;
        Some(changed)
    }

    fn children_with_integers(&mut self, container: &Value) -> Option<Value> {
        let copies: Vec<Option<Node>> = container.nodes().map(|child| self.with_integers(child)).collect();
        if copies.iter().all(Option::is_none) {
            return None;
        }
        let mut copies = copies.into_iter();
        Some(container.map_children(|child| copies.next().flatten().unwrap_or_else(|| child.clone())))
    }
}

fn is_same_map(one: &Node, other: &Node) -> bool {
    matches!((&one.value, &other.value), (Value::Map(one), Value::Map(other)) if one.address() == other.address())
}

/// An [overlap](Merges::overlap) of the two, with the keys that only `upper` has.
fn completed(overlap: &Node, lower: &Node, upper: &Node) -> Node {
    let mut whole = overlap.clone();
    if let (Value::Map(below), Value::Map(above)) = (&lower.value, &upper.value) {
        let entries = above.iter().filter_map(|(key, over)| match below.get(key) {
            Some(under) => Some((key.clone(), completed(overlap.get(key)?, under, over))),
            None => Some((key.clone(), over.clone())),
        });
        whole.value = Value::Map(Map::from_sorted(entries.collect()));
    }
    whole
}
