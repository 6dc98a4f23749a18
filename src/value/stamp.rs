//! Gives nodes their origin, and changes it throughout a tree.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::node::{Node, Secrecy, Trace};
use super::writer::{Rank, Writer};
use crate::report::Mark;

/// Makes the nodes of one writer. The default leaves them plain, for work that records no origins.
#[derive(Clone, Default)]
pub(crate) struct Stamp {
    trace: Option<Arc<Trace>>,
    /// In place of each node's own, for values that have no lines of their own, such as those of a `set` string.
    mark: Option<Mark>,
}

impl Stamp {
    pub fn new(label: impl AsRef<str>) -> Self {
        Self::ranked(label, Rank::default())
    }

    pub fn ranked(label: impl AsRef<str>, rank: Rank) -> Self {
        Self::of(Writer::new(label.as_ref().into(), None, rank))
    }

    /// The writer of an override, which remembers how its flag was typed.
    pub fn of_flag(label: &str, flag: Option<String>) -> Self {
        Self::of(Writer::new(label.into(), flag.map(Arc::from), Rank::default()))
    }

    fn of(writer: Writer) -> Self {
        Self { trace: Some(Arc::new(Trace::of(writer))), mark: None }
    }

    /// Gives nodes the origin, mark and secrecy of `node`, and not the secrecy of its key.
    pub fn like(node: &Node) -> Self {
        Self { trace: node.trace.as_ref().map(Trace::plain), mark: Some(node.mark) }.with_secret_keys(false)
    }

    /// Whether a secret went into the key of each node that it stamps.
    #[must_use]
    pub fn with_secret_keys(mut self, are_secret: bool) -> Self {
        if let Some(trace) = self.trace.as_mut().filter(|trace| trace.origin.has_secret_key != are_secret) {
            Arc::make_mut(trace).origin.has_secret_key = are_secret;
        }
        self
    }

    pub fn is_secret(&self) -> bool {
        self.trace.as_ref().is_some_and(|trace| trace.origin.secrecy == Secrecy::Secret)
    }

    /// As [`Self::like`], for the YAML within a string. That is a writer of its own, as one of a file's patches is.
    pub fn within(text: &Node) -> Self {
        let origin = text.clone().with_origin(|origin| origin.writer = origin.writer.with_rank(origin.writer.rank()));
        Self::like(&origin)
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
            let trace =
                self.trace.get_or_insert_with(|| Arc::new(Trace::of(Writer::new("".into(), None, Rank::default()))));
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
    /// Restamps this node, and not its children. A secret stays one, and so does a value that varies.
    #[must_use]
    pub fn with_writer(self, stamp: &Stamp, mark: Mark) -> Self {
        let stamp = stamp.clone().with_secrecy(self.secrecy()).with_secret_keys(self.has_secret_key());
        let varies = self.varies();
        let restamped = Self { value: self.value, mark, trace: stamp.trace };
        if varies { restamped.with_origin(|origin| origin.varies = true) } else { restamped }
    }

    /// The ranks of all the writers in this tree and in its history.
    pub fn ranks(&self) -> BTreeSet<Rank> {
        let mut ranks = BTreeSet::new();
        self.collect_ranks(&mut ranks);
        ranks
    }

    /// A copy with a new writer for each of its own, whose rank `change` gives.
    #[must_use]
    pub fn with_ranks(&self, change: impl Fn(Rank) -> Rank) -> Self {
        let mut successors = HashMap::new();
        self.with_traces(&mut None, &mut |trace| {
            for writer in
                [&mut trace.origin.writer].into_iter().chain(trace.merged.iter_mut().map(|(writer, _)| writer))
            {
                let successor =
                    successors.entry(writer.address()).or_insert_with(|| writer.with_rank(change(writer.rank())));
                *writer = Writer::clone(successor);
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
        stamped.with_traces(&mut None, &mut |trace| trace.origin.secrecy = trace.origin.secrecy.max(secrecy))
    }

    /// A copy of a stamped tree in which every node [varies](Self::varies).
    #[must_use]
    pub fn into_varying(self) -> Self {
        self.with_traces(&mut None, &mut |trace| trace.origin.varies = true)
    }

    fn stamp_the_rest(&self, stamp: &Stamp) -> Self {
        let value = self.value.map_children(|child| child.stamp_the_rest(stamp));
        Self { value, mark: self.mark, trace: self.trace.as_ref().or(stamp.trace.as_ref()).cloned() }
    }

    fn collect_ranks(&self, ranks: &mut BTreeSet<Rank>) {
        ranks.extend(self.writers().map(|(writer, _)| writer.rank()));
        let removed = self.removed().iter().map(|(_, null)| null);
        for node in self.value.nodes().chain(self.overrode()).chain(removed) {
            node.collect_ranks(ranks);
        }
    }

    /// `latest` is the last trace with its changed copy, since neighbours mostly share one.
    fn with_traces(&self, latest: &mut Option<[Arc<Trace>; 2]>, change: &mut impl FnMut(&mut Trace)) -> Self {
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
    use crate::testing::{from_yaml, merged, stamped};

    #[test]
    fn a_secret_keeps_its_origin_and_is_not_printed() {
        let secret = merged([stamped("old", "a: hunter1"), stamped("new", "a: hunter2")]).into_secret();
        assert_eq!(secret.get("a").unwrap().place().source.as_deref(), Some("new"));
        assert!(secret.get("a").unwrap().overrode()[0].is_secret());
        let unstamped = from_yaml("a: hunter3").into_secret();
        assert!(!format!("{secret:?} {unstamped:?} {:?}", unstamped.value).contains("hunter"));
    }
}
