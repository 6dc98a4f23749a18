//! Results that a request works out once, and that its threads share.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use super::awaited::Awaited;
use super::record::{Record, run};

/// One such result. Whoever uses it has read all that went into it.
pub(crate) struct Once<V>(Awaited<(V, Record)>);

impl<V> Default for Once<V> {
    fn default() -> Self {
        Self(Awaited::default())
    }
}

impl<V> Once<V> {
    /// Other threads wait for the result, so `make` must not lead back here.
    pub fn get_or_init(&self, make: impl FnOnce() -> V) -> &V {
        let (value, record) = self.0.get_or_init(|| run(make));
        record.add_to_current();
        value
    }

    fn get(&self) -> Option<&V> {
        let (value, record) = self.0.get()?;
        record.add_to_current();
        Some(value)
    }
}

/// A [`Once`] for each key. Threads make the results of different keys at the same time.
pub(crate) struct Memo<K, V>(Mutex<HashMap<K, Arc<Once<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    /// Other threads wait for the result, so `make` must not lead back to this key.
    pub fn once<Q>(&self, key: &Q, make: impl FnOnce() -> V) -> V
    where
        K: Borrow<Q>,
        Q: Eq + Hash + ToOwned<Owned = K> + ?Sized,
    {
        self.slot(key).get_or_init(make).clone()
    }

    /// For results that need one another, perhaps in a cycle. No thread waits, so two may make the same one.
    pub fn without_waiting(&self, key: &K, make: impl FnOnce() -> V) -> V
    where
        K: Clone,
    {
        let slot = self.slot(key);
        if let Some(known) = slot.get() {
            return known.clone();
        }
        let made = run(make);
        slot.0.get_or_insert(made).0.clone()
    }

    /// As [`Self::without_waiting`], and nothing is kept if `make` gives up.
    pub fn unless_none<Q>(&self, key: &Q, make: impl FnOnce() -> Option<V>) -> Option<V>
    where
        K: Borrow<Q>,
        Q: Eq + Hash + ToOwned<Owned = K> + ?Sized,
    {
        let slot = self.slot(key);
        if let Some(known) = slot.get() {
            return Some(known.clone());
        }
        let (made, record) = run(make);
        let made = (made?, record);
        Some(slot.0.get_or_insert(made).0.clone())
    }

    /// The number of results that are made, or under way.
    pub fn len(&self) -> usize {
        self.slots().len()
    }

    /// What `pick` makes of each result so far, with its key and its record.
    pub fn collect<T>(&self, mut pick: impl FnMut(&K, &V, &Record) -> Option<T>) -> Vec<T> {
        let slots = self.slots();
        let made = slots.iter().filter_map(|(key, slot)| Some((key, slot.0.get()?)));
        made.filter_map(|(key, (value, record))| pick(key, value, record)).collect()
    }

    fn slot<Q>(&self, key: &Q) -> Arc<Once<V>>
    where
        K: Borrow<Q>,
        Q: Eq + Hash + ToOwned<Owned = K> + ?Sized,
    {
        let mut slots = self.slots();
        match slots.get(key) {
            Some(slot) => Arc::clone(slot),
            None => Arc::clone(slots.entry(key.to_owned()).or_default()),
        }
    }

    fn slots(&self) -> MutexGuard<'_, HashMap<K, Arc<Once<V>>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::work::{Note, Reading, note};

    fn read(label: &str) {
        note(Note::File(Reading { label: label.to_owned(), bytes: bytes::Bytes::new(), revision: None }));
    }

    #[test]
    fn whoever_uses_a_result_has_read_what_went_into_it() {
        let memo: Memo<String, ()> = Memo::default();
        let release = |own: &str| {
            let ((), record) = run(|| {
                read(own);
                memo.once("shared", || read(&format!("base, first wanted by {own}")));
            });
            record.readings().into_iter().map(|reading| reading.label).collect::<Vec<_>>()
        };
        assert_eq!(release("a"), ["a", "base, first wanted by a"]);
        assert_eq!(release("b"), ["b", "base, first wanted by a"]);
    }
}
