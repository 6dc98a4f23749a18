//! A value with its place and, once it is stamped, its origin, secrecy and history.
//!
//! Recording is not a second code path. A source is [stamped](Stamp::apply) before the fold, and the
//! fold's ordinary operations then carry the history along. On unstamped nodes they record nothing.

use std::fmt;
use std::sync::Arc;

use super::trace::Trace;
use super::{Pattern, Stamp, Step, Text, Tier, Value, Writer};
use crate::report::{Mark, Place};

#[derive(Clone, Default)]
pub(crate) struct Node {
    pub value: Value,
    /// Where its key, or the list item, stands in its source.
    pub mark: Mark,
    pub(super) trace: Option<Arc<Trace>>,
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

impl fmt::Debug for Node {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_secret() { out.write_str("<secret>") } else { self.value.fmt(out) }
    }
}

impl Node {
    pub fn new(value: Value, mark: Mark) -> Self {
        Self { value, mark, trace: None }
    }

    /// Another value from the same source and place, without this one's history.
    pub fn sibling(&self, value: Value) -> Self {
        Self { value, mark: self.mark, trace: self.trace.as_ref().map(Trace::plain) }
    }

    /// The node at a path below this one.
    pub fn find(&self, path: &[Step]) -> Option<&Self> {
        path.iter().try_fold(self, |node, step| node.value.child(step))
    }

    /// The nodes below this one that a pattern matches.
    pub fn find_all(&self, pattern: &Pattern) -> Vec<&Self> {
        pattern.steps().iter().fold(vec![self], |found, step| match step {
            Some(step) => found.iter().filter_map(|node| node.value.child(step)).collect(),
            None => found.iter().flat_map(|node| node.value.nodes()).collect(),
        })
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
            self.mark = other.mark;
            self.trace = other.trace.clone();
            return;
        };
        let trace = Arc::make_mut(trace);
        trace.merged.push((other_trace.origin.writer.clone(), other.mark));
        trace.merged.extend_from_slice(&other_trace.merged);
        trace.overrode.extend_from_slice(&other_trace.overrode);
        trace.removed.extend_from_slice(&other_trace.removed);
    }

    /// Remembers that `null` removed a key of this map. `null` should shadow the value that it removed.
    pub fn record_removal(&mut self, key: Text, null: Self) {
        if let Some(null_trace) = &null.trace {
            let trace = self.trace.get_or_insert_with(|| null_trace.plain());
            Arc::make_mut(trace).removed.push((key, null));
        }
    }

    /// Restamps this node, and not its children. A secret stays one, and so does a value that varies.
    #[must_use]
    pub fn with_writer(self, stamp: &Stamp, mark: Mark) -> Self {
        let stamp = stamp.clone().with_secrecy(self.secrecy());
        let varies = self.varies();
        let restamped = Self { value: self.value, mark, trace: stamp.trace };
        if varies { restamped.with_origin(|origin| origin.varies = true) } else { restamped }
    }

    /// Whether only a chart's defaults have written this node.
    pub fn is_chart_default(&self) -> bool {
        self.writers().all(|(writer, _)| writer.tier() == Tier::ChartDefaults)
    }

    /// Whether this node, or any below it, is secret.
    pub fn holds_secret(&self) -> bool {
        // Only trees that requests share have their JSON kept, and those are never stamped.
        let is_shared = self.value.as_map().is_some_and(|map| map.remembered_json().is_some());
        self.is_secret() || (!is_shared && self.value.nodes().any(Self::holds_secret))
    }

    /// Where a stamped node was set. Of the writers that merged into a map or a list, it names the highest.
    pub fn place(&self) -> Place {
        let mut place = Place::default();
        if let Some((writer, mark)) = self.writers().max_by_key(|(writer, _)| *writer) {
            place.source = Some(writer.name().to_string());
            place.set_mark(mark);
        }
        place
    }

    /// What this node overrode, oldest first.
    pub fn overrode(&self) -> &[Self] {
        self.trace.as_ref().map_or(&[], |trace| &trace.overrode)
    }

    /// Every writer of this node, with its place there.
    pub fn writers(&self) -> impl Iterator<Item = (&Writer, Mark)> {
        let merged = self.trace.iter().flat_map(|trace| &trace.merged).map(|(writer, mark)| (writer, *mark));
        self.writer().map(|writer| (writer, self.mark)).into_iter().chain(merged)
    }

    pub fn removed(&self) -> &[(Text, Self)] {
        self.trace.as_ref().map_or(&[], |trace| &trace.removed)
    }
}
