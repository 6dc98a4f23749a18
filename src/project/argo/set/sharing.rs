//! Parameters as Go holds them, where a copy of a map is the same map.
//!
//! A matrix puts the maps of its first generator into every pair that it makes. Whatever then changes one of those
//! maps, a merge generator or a template's `set`, changes it for all these Applications.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::project::objects::fields::{self, fault};
use crate::report::Result;
use crate::template::GoType;
use crate::value::{Node, Text, Value};

/// A set of parameters, or a part of one. Its clones are the same one.
#[derive(Clone)]
pub(super) struct Shared(Rc<RefCell<Contents>>);

struct Contents {
    /// For a map, only its origin counts.
    node: Node,
    entries: BTreeMap<Text, Shared>,
}

/// What a template has done to one key of its parameters.
pub(super) struct Change {
    /// The keys that lead to the map.
    path: Vec<Text>,
    key: Text,
    /// `None` if it was unset.
    value: Option<Node>,
}

impl Shared {
    pub fn new(node: &Node) -> Self {
        let entries = node.value.as_map().into_iter().flat_map(|map| map.iter());
        let entries = entries.map(|(key, child)| (key.clone(), Self::new(child))).collect();
        Self(Rc::new(RefCell::new(Contents { node: node.clone(), entries })))
    }

    /// A new map with the same entries.
    pub fn shallow_copy(&self) -> Self {
        let Contents { node, entries } = &*self.0.borrow();
        Self(Rc::new(RefCell::new(Contents { node: node.clone(), entries: entries.clone() })))
    }

    /// What it holds now.
    pub fn tree(&self) -> Node {
        let Contents { node, entries } = &*self.0.borrow();
        let mut tree = node.clone();
        if self.is_map() {
            tree.value = Value::Map(entries.iter().map(|(key, child)| (key.clone(), child.tree())).collect());
        }
        tree
    }

    /// Maps merge in place, and all else in `upper` replaces.
    pub fn merge(&self, upper: &Self) -> Result<()> {
        for (key, child) in upper.entries() {
            if is_of_strings(&self.0.borrow().node) && !is_of_strings(&upper.0.borrow().node) {
                let detail = "Argo CD crashes when it merges this into a generator's `values`, labels or annotations; \
                    give it another name";
                return Err(fault(&upper.0.borrow().node, detail));
            }
            match self.get(&key) {
                Some(held) if held.is_map() && child.is_map() => held.merge(&child)?,
                _ => self.insert(key, child),
            }
        }
        Ok(())
    }

    /// A value of `upper`, which was merged into this, that is here no longer.
    pub fn lost_from(&self, upper: &Self) -> Option<Node> {
        upper.entries().into_iter().find_map(|(key, child)| match self.get(&key) {
            Some(held) if held.is_map() && child.is_map() => held.lost_from(&child),
            Some(held) if held.tree() == child.tree() => None,
            _ => Some(child.tree()),
        })
    }

    pub fn apply(&self, change: &Change) {
        let Some(map) = self.at(&change.path) else { return };
        match &change.value {
            Some(value) => map.insert(change.key.clone(), Self::new(value)),
            None => {
                map.0.borrow_mut().entries.remove(&change.key);
            }
        }
    }

    /// Whether a change that a template made to `other` shows here too.
    pub fn sees(&self, change: &Change, other: &Self) -> bool {
        let (Some(own), Some(other)) = (self.at(&change.path), other.at(&change.path)) else { return false };
        // A template cannot change a list, but only the maps within it, so the length stays.
        let length = |node: &Node| node.value.as_list().map(<[Node]>::len);
        let is_within_shared_list = || match (own.get(&change.key), other.get(&change.key), &change.value) {
            (Some(own), Some(other), Some(new)) => {
                own.is(&other) && length(new).is_some() && length(new) == length(&own.0.borrow().node)
            }
            _ => false,
        };
        own.is(&other) || is_within_shared_list()
    }

    fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    fn is_map(&self) -> bool {
        self.0.borrow().node.value.as_map().is_some()
    }

    fn entries(&self) -> BTreeMap<Text, Self> {
        self.0.borrow().entries.clone()
    }

    fn get(&self, key: &str) -> Option<Self> {
        self.0.borrow().entries.get(key).cloned()
    }

    fn at(&self, path: &[Text]) -> Option<Self> {
        path.iter().try_fold(self.clone(), |map, key| map.get(key))
    }

    fn insert(&self, key: Text, child: Self) {
        self.0.borrow_mut().entries.insert(key, child);
    }
}

impl Change {
    /// All that differs between two maps. `path` leads to them.
    pub fn all_between(before: &Node, after: &Node, path: &[Text]) -> Vec<Self> {
        let (Some(before), Some(after)) = (before.value.as_map(), after.value.as_map()) else { return Vec::new() };
        let change =
            |key: &Text, value: Option<&Node>| Self { path: path.to_vec(), key: key.clone(), value: value.cloned() };
        let unset = before.iter().filter(|(key, _)| after.get(key).is_none());
        let mut changes: Vec<Self> = unset.map(|(key, _)| change(key, None)).collect();
        for (key, new) in after.iter() {
            match before.get(key) {
                Some(old) if old == new => {}
                Some(old) if old.value.as_map().is_some() && new.value.as_map().is_some() => {
                    changes.extend(Self::all_between(old, new, &[path, std::slice::from_ref(key)].concat()));
                }
                _ => changes.push(change(key, Some(new))),
            }
        }
        changes
    }

    pub fn apply_to(&self, parameters: &mut Node) {
        let path: Vec<&str> = self.path.iter().chain([&self.key]).map(Text::as_str).collect();
        fields::remove(parameters, &path);
        if let Some(value) = &self.value {
            fields::set(parameters, &path, value.clone());
        }
    }
}

/// Whether it is Go's `map[string]string`, which can take nothing from another kind of map.
fn is_of_strings(map: &Node) -> bool {
    map.annotation() == Some(&GoType::StringMap)
}
