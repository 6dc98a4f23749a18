//! A value with its place and, when origins are being recorded, its history.
//!
//! Recording is not a second code path. A source is [stamped](Node::stamped) before the fold, and the
//! fold's ordinary operations then carry the history along. On unstamped nodes they record nothing.

use std::sync::Arc;

use super::{Map, Step, Text, Value};
use crate::report::Mark;

/// An index into the request's table of sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SourceId(pub usize);

/// Makes the nodes of one source: stamped if origins are being recorded, and plain if not.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stamp(pub Option<SourceId>);

impl Stamp {
    pub fn apply(self, node: impl Into<Node>) -> Node {
        let node = node.into();
        if let Some(source) = self.0 { node.stamped(source) } else { node }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Node {
    pub value: Value,
    /// Where its key, or the list item, stands in its source.
    pub mark: Mark,
    trace: Option<Arc<Trace>>,
}

#[derive(Clone, Debug)]
struct Trace {
    source: SourceId,
    /// Oldest first. Their own `overrode` lists are moved here, so that the chain stays flat.
    overrode: Vec<Node>,
    /// Where the other sources that merged into this map or list have it.
    merged: Vec<(SourceId, Mark)>,
    /// Keys of this map that a null removed, each with that null.
    removed: Vec<(Text, Node)>,
}

impl From<Value> for Node {
    fn from(value: Value) -> Self {
        Self::new(value, Mark::NONE)
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl Node {
    pub fn new(value: Value, mark: Mark) -> Self {
        Self { value, mark, trace: None }
    }

    /// A copy in which every node knows its source. It expands shared subtrees, so charge for it first.
    pub fn stamped(&self, source: SourceId) -> Self {
        self.stamp(&Arc::new(Trace::new(source)))
    }

    fn stamp(&self, trace: &Arc<Trace>) -> Self {
        let value = match &self.value {
            Value::List(items) => Value::list(items.iter().map(|item| item.stamp(trace)).collect()),
            Value::Map(map) => {
                Value::Map(Map::from_sorted(map.iter().map(|(key, node)| (key.clone(), node.stamp(trace))).collect()))
            }
            scalar => scalar.clone(),
        };
        Self { value, mark: self.mark, trace: Some(Arc::clone(trace)) }
    }

    /// Another value from the same source and place, without this one's history.
    pub fn sibling(&self, value: Value) -> Self {
        let trace = self.trace.as_ref().map(|trace| match trace.is_plain() {
            true => Arc::clone(trace),
            false => Arc::new(Trace::new(trace.source)),
        });
        Self { value, mark: self.mark, trace }
    }

    /// The node at a path below this one.
    pub fn find(&self, path: &[Step]) -> Option<&Self> {
        path.iter().try_fold(self, |node, step| node.value.child(step))
    }

    /// The entry of this map, if it is one.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.value.as_map()?.get(key)
    }

    /// Lets `newer` win, and remembers what it overrode.
    pub fn replace_with(&mut self, newer: Self) {
        let older = std::mem::replace(self, newer);
        self.shadow(older);
    }

    /// Remembers that this node won over `older`.
    pub fn shadow(&mut self, mut older: Self) {
        if let (Some(trace), Some(older_trace)) = (&mut self.trace, &mut older.trace) {
            let mut chain = match older_trace.overrode.is_empty() {
                true => Vec::new(),
                false => std::mem::take(&mut Arc::make_mut(older_trace).overrode),
            };
            chain.push(older);
            let trace = Arc::make_mut(trace);
            chain.append(&mut trace.overrode);
            trace.overrode = chain;
        }
    }

    /// Remembers that the map or list `other` merged into this one.
    pub fn absorb(&mut self, other: &Self) {
        let Some(other_trace) = &other.trace else { return };
        let Some(trace) = &mut self.trace else {
            (self.mark, self.trace) = (other.mark, other.trace.clone());
            return;
        };
        let trace = Arc::make_mut(trace);
        trace.merged.push((other_trace.source, other.mark));
        trace.merged.extend_from_slice(&other_trace.merged);
        trace.overrode.extend_from_slice(&other_trace.overrode);
        trace.removed.extend_from_slice(&other_trace.removed);
    }

    /// Remembers that `null` removed a key of this map. `null` should shadow the value that it removed.
    pub fn record_removal(&mut self, key: Text, null: Self) {
        if let Some(null_trace) = &null.trace {
            let trace = self.trace.get_or_insert_with(|| Arc::new(Trace::new(null_trace.source)));
            Arc::make_mut(trace).removed.push((key, null));
        }
    }

    pub fn source(&self) -> Option<SourceId> {
        self.trace.as_ref().map(|trace| trace.source)
    }

    /// What this node overrode, oldest first.
    pub fn overrode(&self) -> &[Self] {
        self.trace.as_ref().map_or(&[], |trace| &trace.overrode)
    }

    /// Every source that wrote this node, with its place there.
    pub fn writers(&self) -> impl Iterator<Item = (SourceId, Mark)> {
        let merged = self.trace.iter().flat_map(|trace| trace.merged.iter().copied());
        self.source().map(|source| (source, self.mark)).into_iter().chain(merged)
    }

    pub fn removed(&self) -> &[(Text, Self)] {
        self.trace.as_ref().map_or(&[], |trace| &trace.removed)
    }
}

impl Trace {
    fn new(source: SourceId) -> Self {
        Self { source, overrode: Vec::new(), merged: Vec::new(), removed: Vec::new() }
    }

    fn is_plain(&self) -> bool {
        self.overrode.is_empty() && self.merged.is_empty() && self.removed.is_empty()
    }
}
