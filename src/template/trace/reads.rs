//! Names the members of a set by their pointers among a chart's values.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::sets::{Definition, Position, Set, Sets};
use crate::budget::Budget;
use crate::chart::GLOBAL;
use crate::report::Result;
use crate::value::{Node, Step, Value, pointer};

/// A value that a template has read, or has looked for in vain.
pub(crate) struct Read {
    /// It has none if it is not among the values, as with the result of `lookup`, or if a secret is one of its keys.
    pub pointer: Option<String>,
    /// For a key that the values lack, the null that removed it, if one did.
    pub node: Option<Arc<Node>>,
}

/// An annotation of a manifest's field.
#[derive(Clone)]
pub(crate) struct Reads {
    /// Those that went into it.
    pub values: Arc<[Arc<Read>]>,
    /// Those that decided that it is there, or which value it has.
    pub conditions: Arc<[Arc<Read>]>,
}

impl Read {
    fn of(sets: &Sets, set: Set) -> Option<Self> {
        let Definition::One(node, _) = sets.definition(set)? else { return None };
        Some(Self { pointer: path_of(sets, set).map(|path| pointer(&path)), node: node.clone() })
    }

    /// What it is, in words that do not quote it.
    pub fn described(&self) -> Option<String> {
        let pointer = self.pointer.as_ref()?;
        let Some(node) = &self.node else { return Some(format!("the value {pointer} is not set")) };
        let place = node.place();
        let line = place.line.map(|line| format!(":{line}")).unwrap_or_default();
        let kind = if node.value == Value::text("") { "empty" } else { node.value.kind() };
        Some(format!("the value {pointer} is {kind}, from {}{line}", place.source?))
    }
}

/// The member that came first.
pub(in crate::template) fn first_read(sets: &Sets, mut set: Set) -> Option<Read> {
    while let Definition::Union(first, _) = sets.definition(set)? {
        set = *first;
    }
    Read::of(sets, set)
}

/// A subchart has copies of the top chart's globals, and their paths are those of the originals.
fn path_of(sets: &Sets, mut set: Set) -> Option<Vec<Step>> {
    let Definition::One(own, _) = sets.definition(set)? else { return None };
    let mut path = Vec::new();
    let top = loop {
        match sets.definition(set)? {
            Definition::One(Some(node), _) if node.has_secret_key() => return None,
            Definition::One(top, Position::Top) => break top.as_ref()?,
            Definition::One(_, Position::Below(parent, step)) => {
                path.push(step.clone());
                set = *parent;
            }
            Definition::One(_, Position::Elsewhere) | Definition::Union(..) => return None,
        }
    };
    path.reverse();
    let is_copy = |start: &usize| match (own, top.find(&path[*start..])) {
        (Some(own), Some(original)) => (own.writer(), own.mark) == (original.writer(), original.mark),
        _ => false,
    };
    let start = path.iter().position(|step| matches!(step, Step::Key(key) if key == GLOBAL)).filter(is_copy);
    Some(path.split_off(start.unwrap_or(0)))
}

/// Lists all the members of sets. Many fields have the same ones, so each list is made once.
#[derive(Default)]
pub(in crate::template) struct ReadLists {
    lists: HashMap<Set, Arc<[Arc<Read>]>>,
    reads: HashMap<Set, Arc<Read>>,
}

impl ReadLists {
    /// In the order in which they were added.
    pub fn of(&mut self, sets: &Sets, set: Set, budget: &Budget) -> Result<Arc<[Arc<Read>]>> {
        if let Some(known) = self.lists.get(&set) {
            return Ok(Arc::clone(known));
        }
        let mut members = Vec::new();
        let mut seen = HashSet::default();
        let mut pending = vec![set];
        while let Some(next) = pending.pop() {
            match sets.definition(next) {
                _ if !seen.insert(next) => {}
                Some(Definition::Union(first, second)) => pending.extend([*second, *first]),
                _ => members.extend(self.read(sets, next, budget)?),
            }
        }
        budget.template_steps(seen.len())?;
        budget.template_memory(size_of_val(members.as_slice()))?;
        Ok(Arc::clone(self.lists.entry(set).or_insert(members.into())))
    }

    fn read(&mut self, sets: &Sets, member: Set, budget: &Budget) -> Result<Option<Arc<Read>>> {
        if let Some(known) = self.reads.get(&member) {
            return Ok(Some(Arc::clone(known)));
        }
        let Some(read) = Read::of(sets, member) else { return Ok(None) };
        budget.template_memory(read.pointer.as_ref().map_or(0, String::len))?;
        Ok(Some(Arc::clone(self.reads.entry(member).or_insert(Arc::new(read)))))
    }
}
