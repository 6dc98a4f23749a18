//! Sets of nodes. A set is a number in its rendering's table, so a copy is free and a union takes constant time.

use std::sync::Arc;

use foldhash::HashMap;

use crate::value::{Node, Step, Text};

/// A set's row, its place among the known unions, and the members that [`Members`] may later list for it.
const SET_BYTES: usize = 128;
/// A union looks this far back for the set that it adds, so that a loop over the same few values makes no new sets.
const RECENT_PARTS: usize = 8;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(in crate::template) struct Set(u32);

impl Set {
    pub const EMPTY: Self = Self(0);
}

/// Where a node stands among a chart's values.
#[derive(Clone)]
pub(in crate::template) enum Position {
    Top,
    /// A step below the one node of a set.
    Below(Set, Step),
    Elsewhere,
}

pub(super) enum Definition {
    /// Without a node, it is a key that the values lack.
    One(Option<Arc<Node>>, Position),
    Union(Set, Set),
}

/// Every set of one rendering. It stays empty if the template reads no stamped node.
#[derive(Default)]
pub(in crate::template) struct Sets {
    /// That of the set `n` is at `n - 1`.
    definitions: Vec<Definition>,
    /// By the set of a map and a key.
    absent: HashMap<(Set, Text), Set>,
    unions: HashMap<(Set, Set), Set>,
    unpaid_bytes: usize,
}

impl Sets {
    /// The set of one node. A node that is not stamped has no origin to pass on, and gives the empty set.
    pub fn one(&mut self, node: &Arc<Node>, position: Position) -> Set {
        match (node.writer(), &position) {
            (None, Position::Below(..) | Position::Elsewhere) => Set::EMPTY,
            _ => self.add(Definition::One(Some(Arc::clone(node)), position)),
        }
    }

    /// The set of a key that a map lacks. If a null has removed it, that is its node.
    pub fn absent(&mut self, map: Set, key: &str) -> Set {
        let Some(Definition::One(Some(node), _)) = self.definition(map) else { return Set::EMPTY };
        if let Some(known) = self.absent.get(&(map, key.into())) {
            return *known;
        }
        let null = node.removed().iter().rfind(|(removed, _)| removed == key).map(|(_, null)| Arc::new(null.clone()));
        let set = self.add(Definition::One(null, Position::Below(map, Step::Key(key.into()))));
        self.absent.insert((map, key.into()), set);
        set
    }

    /// The members of `first`, and then those of `second`.
    pub fn union(&mut self, first: Set, second: Set) -> Set {
        if second == Set::EMPTY || self.is_recent_part(second, first) {
            return first;
        }
        if first == Set::EMPTY {
            return second;
        }
        if let Some(known) = self.unions.get(&(first, second)) {
            return *known;
        }
        let union = self.add(Definition::Union(first, second));
        self.unions.insert((first, second), union);
        union
    }

    /// The memory of the sets that were made since the last call.
    pub fn take_unpaid_bytes(&mut self) -> usize {
        std::mem::take(&mut self.unpaid_bytes)
    }

    fn add(&mut self, definition: Definition) -> Set {
        let key_bytes = match &definition {
            Definition::One(_, Position::Below(_, Step::Key(key))) => key.len(),
            _ => 0,
        };
        self.unpaid_bytes += SET_BYTES + 2 * key_bytes;
        self.definitions.push(definition);
        Set(u32::try_from(self.definitions.len()).expect("the budget ends a rendering long before"))
    }

    pub(super) fn definition(&self, set: Set) -> Option<&Definition> {
        self.definitions.get((set.0 as usize).checked_sub(1)?)
    }

    fn is_recent_part(&self, part: Set, mut whole: Set) -> bool {
        for _ in 0..RECENT_PARTS {
            match self.definition(whole) {
                _ if whole == part => return true,
                Some(Definition::Union(_, last)) if *last == part => return true,
                Some(Definition::Union(earlier, _)) => whole = *earlier,
                _ => break,
            }
        }
        false
    }
}

/// Lists the first members of sets, as many as a node keeps. Each set is worked out once, however many others hold it.
#[derive(Default)]
pub(in crate::template) struct Members(HashMap<Set, Vec<Set>>);

impl Members {
    /// The first members of the union of `wanted`, in the order in which they were added.
    pub fn of(&mut self, sets: &Sets, wanted: impl IntoIterator<Item = Set>) -> Vec<Arc<Node>> {
        let mut members = Vec::new();
        for set in wanted.into_iter().filter(|set| *set != Set::EMPTY) {
            self.work_out(sets, set);
            add_new(&mut members, &self.0[&set]);
        }
        let node = |member| match sets.definition(member) {
            Some(Definition::One(node, _)) => node.clone(),
            _ => None,
        };
        members.into_iter().filter_map(node).collect()
    }

    /// Unions nest as deep as a loop is long, so this does not recurse.
    fn work_out(&mut self, sets: &Sets, set: Set) {
        let mut pending = vec![set];
        while let Some(next) = pending.pop() {
            if self.0.contains_key(&next) {
                continue;
            }
            let Some(Definition::Union(first, second)) = sets.definition(next) else {
                self.0.insert(next, vec![next]);
                continue;
            };
            match (self.0.get(first), self.0.get(second)) {
                (Some(first), Some(second)) => {
                    let mut members = first.clone();
                    add_new(&mut members, second);
                    self.0.insert(next, members);
                }
                _ => pending.extend([next, *first, *second]),
            }
        }
    }
}

fn add_new(members: &mut Vec<Set>, more: &[Set]) {
    for member in more {
        if members.len() < Node::MOST_INPUTS && !members.contains(member) {
            members.push(*member);
        }
    }
}
