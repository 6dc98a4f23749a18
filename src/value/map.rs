use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;

use super::{Node, Text};

/// Inserting into a longer vector than this would make many `set` flags quadratic.
const LONGEST_EDITED_VECTOR: usize = 256;

/// A map in the byte order of its keys. Clones share it until one of them changes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Map(Arc<Shared>);

#[derive(Clone, Debug, Default)]
struct Shared {
    entries: Entries,
    /// The map's JSON, kept for trees that are written again and again.
    json: OnceLock<Bytes>,
}

#[derive(Clone, Debug)]
enum Entries {
    Sorted(Vec<(Text, Node)>),
    Tree(BTreeMap<Text, Node>),
}

impl Default for Entries {
    fn default() -> Self {
        Self::Sorted(Vec::new())
    }
}

fn position(entries: &[(Text, Node)], key: &str) -> Result<usize, usize> {
    entries.binary_search_by(|(held, _)| held.as_str().cmp(key))
}

impl Map {
    /// Takes entries whose keys ascend without repeats.
    pub fn from_sorted(entries: Vec<(Text, Node)>) -> Self {
        debug_assert!(entries.is_sorted_by(|a, b| a.0 < b.0));
        Self(Arc::new(Shared { entries: Entries::Sorted(entries), json: OnceLock::new() }))
    }

    pub fn len(&self) -> usize {
        match &self.0.entries {
            Entries::Sorted(entries) => entries.len(),
            Entries::Tree(entries) => entries.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Text, &Node)> {
        match &self.0.entries {
            Entries::Sorted(entries) => either::Left(entries.iter().map(|(key, node)| (key, node))),
            Entries::Tree(entries) => either::Right(entries.iter()),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        match &self.0.entries {
            Entries::Sorted(entries) => position(entries, key).ok().map(|found| &entries[found].1),
            Entries::Tree(entries) => entries.get(key),
        }
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        match self.edit() {
            Entries::Sorted(entries) => position(entries, key).ok().map(|found| &mut entries[found].1),
            Entries::Tree(entries) => entries.get_mut(key),
        }
    }

    /// Stores a node, and returns the one that was there. See [`Self::set`] to keep history.
    pub fn insert(&mut self, key: Text, node: Node) -> Option<Node> {
        match self.resize() {
            Entries::Tree(entries) => entries.insert(key, node),
            Entries::Sorted(entries) => match position(entries, &key) {
                Ok(found) => Some(std::mem::replace(&mut entries[found].1, node)),
                Err(gap) => {
                    // Most maps hold one or two keys, and a vector's first growth is to four.
                    entries.reserve_exact(usize::from(entries.is_empty()));
                    entries.insert(gap, (key, node));
                    None
                }
            },
        }
    }

    /// Stores a node that overrides the one that was there.
    pub fn set(&mut self, key: &Text, node: Node) {
        match self.get_mut(key) {
            Some(held) => held.replace_with(node),
            None => drop(self.insert(key.clone(), node)),
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Node> {
        match self.resize() {
            Entries::Sorted(entries) => position(entries, key).ok().map(|found| entries.remove(found).1),
            Entries::Tree(entries) => entries.remove(key),
        }
    }

    /// Tells this map from every other for as long as a clone of it is held, since a shared map never changes.
    pub fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub fn remembered_json(&self) -> Option<&Bytes> {
        self.0.json.get()
    }

    pub fn remember_json(&self, json: Bytes) {
        self.0.json.get_or_init(|| json);
    }

    fn edit(&mut self) -> &mut Entries {
        if Arc::get_mut(&mut self.0).is_none() {
            self.0 = Arc::new(Shared { entries: self.0.entries.clone(), json: OnceLock::new() });
        }
        let shared = Arc::make_mut(&mut self.0);
        shared.json.take();
        &mut shared.entries
    }

    fn resize(&mut self) -> &mut Entries {
        let entries = self.edit();
        if let Entries::Sorted(sorted) = entries
            && sorted.len() > LONGEST_EDITED_VECTOR
        {
            *entries = Entries::Tree(std::mem::take(sorted).into_iter().collect());
        }
        entries
    }
}

/// Collects entries in any order. The last of a repeated key wins.
impl FromIterator<(Text, Node)> for Map {
    fn from_iter<I: IntoIterator<Item = (Text, Node)>>(entries: I) -> Self {
        let mut entries: Vec<(Text, Node)> = entries.into_iter().collect();
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        entries.dedup_by(|later, kept| {
            let repeated = later.0 == kept.0;
            if repeated {
                std::mem::swap(later, kept);
            }
            repeated
        });
        Self::from_sorted(entries)
    }
}
