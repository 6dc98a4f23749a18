//! Results that a request works out once, and that its threads share.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::report::Result;

pub(crate) struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceLock<Result<V>>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Memo<K, V> {
    /// Other threads wait for the result, so `make` must not lead back to this memo.
    pub fn once(&self, key: &K, make: impl FnOnce() -> Result<V>) -> Result<V> {
        self.slot(key).get_or_init(make).clone()
    }

    /// For results that need one another, perhaps in a cycle. No thread waits, so two may make the same one.
    pub fn get(&self, key: &K, make: impl FnOnce() -> Result<V>) -> Result<V> {
        let slot = self.slot(key);
        if let Some(known) = slot.get() {
            return known.clone();
        }
        let made = make();
        slot.get_or_init(|| made).clone()
    }

    fn slot(&self, key: &K) -> Arc<OnceLock<Result<V>>> {
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(slots.entry(key.clone()).or_default())
    }
}
