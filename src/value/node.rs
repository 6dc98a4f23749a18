//! A value with its place and, once it is stamped, its origin, secrecy and history.
//!
//! Recording is not a second code path. A source is stamped before the fold, and the
//! fold's ordinary operations then carry the history along. On unstamped nodes they record nothing.

use std::any::Any;
use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use super::{Pattern, Step, Text, Value, Writer};
use crate::report::{Mark, Place};

#[derive(Clone, Default)]
pub(crate) struct Node {
    pub value: Value,
    /// Where its key, or the list item, stands in its source.
    pub mark: Mark,
    pub(super) trace: Option<Arc<Trace>>,
}

/// What a stamped node knows of itself. The nodes of one file share a trace until one of them gains a history.
#[derive(Clone)]
pub(super) struct Trace {
    pub origin: Origin,
    /// Oldest first. Their own `overrode` lists are moved here, so that the chain stays flat.
    pub overrode: Vec<Node>,
    /// Where the other writers that merged into this map or list have it, in the order in which they did.
    pub merged: Vec<(Writer, Mark)>,
    /// Keys of this map that a null removed, each with that null.
    pub removed: Vec<(Text, Node)>,
    pub annotations: Vec<Arc<dyn Any + Send + Sync + RefUnwindSafe>>,
}

#[derive(Clone)]
pub(super) struct Origin {
    pub writer: Writer,
    pub secrecy: Secrecy,
    /// A secret went into the key under which the node stands.
    pub has_secret_key: bool,
    /// A template computed it from chance or the clock.
    pub varies: bool,
    /// In a template's output. The node's own mark is in the template.
    pub rendered_line: Option<u32>,
    pub inputs: Option<Arc<Inputs>>,
}

#[derive(Default)]
pub(super) struct Inputs {
    pub vias: Vec<Arc<Node>>,
    pub conditions: Vec<Arc<Node>>,
}

/// How much a value tells of a secret, from the least to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Secrecy {
    #[default]
    Plain,
    /// A secret decided among plain texts. The value is masked, and a key or a name that it becomes is not.
    ChosenBySecret,
    /// It is a secret, or was computed from one.
    Secret,
}

impl Trace {
    pub fn of(writer: Writer) -> Self {
        Self::new(Origin {
            writer,
            secrecy: Secrecy::Plain,
            has_secret_key: false,
            varies: false,
            rendered_line: None,
            inputs: None,
        })
    }

    fn new(origin: Origin) -> Self {
        Self { origin, overrode: Vec::new(), merged: Vec::new(), removed: Vec::new(), annotations: Vec::new() }
    }

    /// The same origin, without the history and the annotations.
    pub fn plain(self: &Arc<Self>) -> Arc<Self> {
        let has_history = !self.overrode.is_empty() || !self.merged.is_empty() || !self.removed.is_empty();
        if has_history || !self.annotations.is_empty() {
            Arc::new(Self::new(self.origin.clone()))
        } else {
            Arc::clone(self)
        }
    }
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
            let trace = Arc::make_mut(trace);
            trace.origin.has_secret_key |= older.has_secret_key();
            chain.push(older);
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
        trace.origin.has_secret_key |= other_trace.origin.has_secret_key;
        trace.merged.push((other_trace.origin.writer.clone(), other.mark));
        trace.merged.extend_from_slice(&other_trace.merged);
        trace.overrode.extend_from_slice(&other_trace.overrode);
        trace.removed.extend_from_slice(&other_trace.removed);
    }

    /// Remembers that `null` removed a key of this map, or an item of this list. `null` should shadow the value that it removed.
    pub fn record_removal(&mut self, key: Text, null: Self) {
        if let Some(null_trace) = &null.trace {
            let trace = self.trace.get_or_insert_with(|| null_trace.plain());
            Arc::make_mut(trace).removed.push((key, null));
        }
    }

    pub fn secrecy(&self) -> Secrecy {
        self.origin().map_or(Secrecy::Plain, |origin| origin.secrecy)
    }

    pub fn is_secret(&self) -> bool {
        self.secrecy() != Secrecy::Plain
    }

    pub fn has_secret_key(&self) -> bool {
        self.origin().is_some_and(|origin| origin.has_secret_key)
    }

    /// Whether the value differs from run to run, so that a difference in it means nothing.
    pub fn varies(&self) -> bool {
        self.origin().is_some_and(|origin| origin.varies)
    }

    /// Notes where a template's output has this stamped node.
    #[must_use]
    pub fn with_rendered_line(self, line: u32) -> Self {
        self.with_origin(|origin| origin.rendered_line = Some(line))
    }

    pub fn rendered_line(&self) -> Option<u32> {
        self.origin()?.rendered_line
    }

    pub fn writer(&self) -> Option<&Writer> {
        self.origin().map(|origin| &origin.writer)
    }

    pub(super) fn with_origin(mut self, change: impl FnOnce(&mut Origin)) -> Self {
        if let Some(trace) = &mut self.trace {
            change(&mut Arc::make_mut(trace).origin);
        }
        self
    }

    pub(super) fn origin(&self) -> Option<&Origin> {
        self.trace.as_ref().map(|trace| &trace.origin)
    }

    /// Whether only a chart's defaults have written this node.
    pub fn is_chart_default(&self) -> bool {
        self.writers().all(|(writer, _)| writer.is_chart_default())
    }

    /// Whether this node, or any below it, is secret or has a secret key.
    pub fn holds_secret(&self) -> bool {
        if self.is_secret() || self.has_secret_key() {
            return true;
        }
        // Only trees that requests share have their JSON kept, and those are never stamped.
        match &self.value {
            Value::Map(map) if map.remembered_json().is_some() => false,
            Value::Map(map) if let Some((_, mut patches)) = map.patches() => {
                patches.any(|(_, _, node)| node.holds_secret())
            }
            value => value.nodes().any(Self::holds_secret),
        }
    }

    /// Where a stamped node was set. Of the writers that merged into a map or a list, it names the highest,
    /// and of those of one rank the last.
    pub fn place(&self) -> Place {
        let mut place = Place::default();
        if let Some((writer, mark)) = self.writers().max_by_key(|(writer, _)| writer.rank()) {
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

#[cfg(test)]
mod tests {
    use crate::budget::Budget;
    use crate::testing::from_yaml;

    #[test]
    fn a_secret_that_is_patched_into_a_cached_tree_is_found() {
        let mut tree = from_yaml("a: 1\nb: 2");
        crate::json::remember(&tree.value, &Budget::default()).unwrap();
        *tree.value.as_map_mut().unwrap().patch("a").unwrap() = from_yaml("c: 3");
        assert!(!tree.holds_secret());
        *tree.value.as_map_mut().unwrap().patch("b").unwrap() = from_yaml("c: 3").into_secret();
        assert!(tree.value.as_map().unwrap().patches().is_some() && tree.holds_secret());
    }
}
