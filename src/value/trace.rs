//! What a stamped node knows of itself, and the stamp that gives it that.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::origin::Origin;
use super::{Node, Secrecy, Spelling, Text, Tier, Writer};
use crate::report::Mark;

/// The nodes of one file share a trace until one of them gains a history.
#[derive(Clone, Debug)]
pub(super) struct Trace {
    pub origin: Origin,
    /// Oldest first. Their own `overrode` lists are moved here, so that the chain stays flat.
    pub overrode: Vec<Node>,
    /// Where the other writers that merged into this map or list have it.
    pub merged: Vec<(Writer, Mark)>,
    /// Keys of this map that a null removed, each with that null.
    pub removed: Vec<(Text, Node)>,
    pub spelling: Option<Arc<Spelling>>,
}

impl Trace {
    pub fn new(origin: Origin) -> Self {
        Self { origin, overrode: Vec::new(), merged: Vec::new(), removed: Vec::new(), spelling: None }
    }

    pub fn named(name: &str, tier: Tier) -> Self {
        Self::of(Writer::new(name.into(), None, tier))
    }

    fn of(writer: Writer) -> Self {
        Self::new(Origin::of(writer))
    }

    /// The same origin, without the history and the spelling.
    pub fn plain(self: &Arc<Self>) -> Arc<Self> {
        let has_history = !self.overrode.is_empty() || !self.merged.is_empty() || !self.removed.is_empty();
        if has_history || self.spelling.is_some() { Arc::new(Self::new(self.origin.clone())) } else { Arc::clone(self) }
    }
}

/// Makes the nodes of one writer. The default leaves them plain, for work that records no origins.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stamp {
    pub(super) trace: Option<Arc<Trace>>,
    /// In place of each node's own, for values that have no lines of their own, such as those of a `set` string.
    mark: Option<Mark>,
}

impl Stamp {
    /// A writer that outranks all the sources so far.
    pub fn new(label: impl AsRef<str>) -> Self {
        Self::in_tier(label, Tier::Sources)
    }

    pub fn in_tier(label: impl AsRef<str>, tier: Tier) -> Self {
        Self { trace: Some(Arc::new(Trace::named(label.as_ref(), tier))), mark: None }
    }

    /// The writer of an override, which remembers how its flag was typed.
    pub fn of_flag(label: &str, flag: Option<String>) -> Self {
        let writer = Writer::new(label.into(), flag.map(Arc::from), Tier::Sources);
        Self { trace: Some(Arc::new(Trace::of(writer))), mark: None }
    }

    /// Gives nodes the origin, mark and secrecy of `node`.
    pub fn like(node: &Node) -> Self {
        Self { trace: node.trace.as_ref().map(Trace::plain), mark: Some(node.mark) }
    }

    #[must_use]
    pub fn secret(self) -> Self {
        self.secret_if(true)
    }

    #[must_use]
    pub fn secret_if(self, is_secret: bool) -> Self {
        if is_secret { self.with_secrecy(Secrecy::Secret) } else { self }
    }

    /// It never lowers the secrecy that the stamp has.
    #[must_use]
    pub fn with_secrecy(mut self, secrecy: Secrecy) -> Self {
        if secrecy != Secrecy::Plain {
            let trace = self.trace.get_or_insert_with(|| Arc::new(Trace::named("", Tier::Sources)));
            let origin = &mut Arc::make_mut(trace).origin;
            origin.secrecy = origin.secrecy.max(secrecy);
        }
        self
    }

    /// A copy in which every node knows its writer. It expands shared subtrees, so charge for it first.
    pub fn apply(&self, node: impl Into<Node>) -> Node {
        let node = node.into();
        if self.trace.is_some() { self.copy(&node) } else { node }
    }

    fn copy(&self, node: &Node) -> Node {
        let value = node.value.map_children(|child| self.copy(child));
        Node { value, mark: self.mark.unwrap_or(node.mark), trace: self.trace.clone() }
    }
}

impl Node {
    /// A copy whose writers outrank all the sources so far, and keep their own order.
    #[must_use]
    pub fn raised(&self) -> Self {
        self.raised_in(Tier::Sources)
    }

    #[must_use]
    pub fn raised_in(&self, tier: Tier) -> Self {
        let mut writers = BTreeSet::new();
        self.collect_writers(&mut writers);
        let successors = writers.into_iter().map(|writer| {
            let successor = writer.successor(tier);
            (writer, successor)
        });
        let successors: BTreeMap<Writer, Writer> = successors.collect();
        self.with_traces(&mut None, &|trace| {
            trace.origin.writer = successors[&trace.origin.writer].clone();
            for (writer, _) in &mut trace.merged {
                *writer = successors[writer].clone();
            }
        })
    }

    /// A copy in which every node is secret, with all that it overrode.
    #[must_use]
    pub fn into_secret(self) -> Self {
        self.with_secrecy(Secrecy::Secret)
    }

    /// A copy in which every node, with all that it overrode, is at least this secret.
    #[must_use]
    pub fn with_secrecy(self, secrecy: Secrecy) -> Self {
        let stamped = self.stamp_the_rest(&Stamp::new(""));
        stamped.with_traces(&mut None, &|trace| trace.origin.secrecy = trace.origin.secrecy.max(secrecy))
    }

    /// A copy of a stamped tree in which every node [varies](Self::varies).
    #[must_use]
    pub fn into_varying(self) -> Self {
        self.with_traces(&mut None, &|trace| trace.origin.varies = true)
    }

    fn stamp_the_rest(&self, stamp: &Stamp) -> Self {
        let value = self.value.map_children(|child| child.stamp_the_rest(stamp));
        Self { value, mark: self.mark, trace: self.trace.as_ref().or(stamp.trace.as_ref()).cloned() }
    }

    fn collect_writers(&self, found: &mut BTreeSet<Writer>) {
        for (writer, _) in self.writers() {
            if !found.contains(writer) {
                found.insert(writer.clone());
            }
        }
        let removed = self.removed().iter().map(|(_, null)| null);
        for node in self.value.nodes().chain(self.overrode()).chain(removed) {
            node.collect_writers(found);
        }
    }

    /// `latest` is the last trace with its changed copy, since neighbours mostly share one.
    fn with_traces(&self, latest: &mut Option<[Arc<Trace>; 2]>, change: &impl Fn(&mut Trace)) -> Self {
        let trace = self.trace.as_ref().map(|trace| {
            if let Some([old, new]) = latest
                && Arc::ptr_eq(old, trace)
            {
                return Arc::clone(new);
            }
            let mut changed = Trace::clone(trace);
            change(&mut changed);
            let removed = changed.removed.iter_mut().map(|(_, null)| null);
            for node in changed.overrode.iter_mut().chain(removed) {
                *node = node.with_traces(latest, change);
            }
            let changed = Arc::new(changed);
            *latest = Some([Arc::clone(trace), Arc::clone(&changed)]);
            changed
        });
        let value = self.value.map_children(|child| child.with_traces(latest, change));
        Self { value, mark: self.mark, trace }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::from_yaml;
    use crate::value::{MergeStyle, Merger};

    fn layered(files: &[(&str, &str)]) -> Node {
        let mut root = from_yaml("");
        for (name, text) in files {
            Merger::new(MergeStyle::LAYER).merge(&mut root, &Stamp::new(name).apply(from_yaml(text))).unwrap();
        }
        root
    }

    #[test]
    fn raising_keeps_the_order_of_a_trees_own_writers() {
        let early = layered(&[("base", "a: 1"), ("patch", "a: 2")]);
        let late = layered(&[("late", "a: 3")]);
        let raised = early.raised();
        let winner = raised.get("a").unwrap();
        let writers = [late.get("a").unwrap(), &winner.overrode()[0], winner].map(|node| node.writer().unwrap());
        assert_eq!(writers.map(|writer| &**writer.name()), ["late", "base", "patch"]);
        assert!(writers.is_sorted());
    }

    #[test]
    fn a_secret_keeps_its_origin_and_is_not_printed() {
        let secret = layered(&[("old", "a: hunter1"), ("new", "a: hunter2")]).into_secret();
        assert_eq!(secret.get("a").unwrap().place().source.as_deref(), Some("new"));
        assert!(secret.get("a").unwrap().overrode()[0].is_secret());
        let unstamped = from_yaml("a: hunter3").into_secret();
        assert!(!format!("{secret:?} {unstamped:?} {:?}", unstamped.value).contains("hunter"));
    }
}
