//! The commits that are kept for later requests. The one that was used longest ago goes first.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use super::snapshot::Snapshot;
use crate::budget::Limits;
use crate::source::Digest;

/// An upstream's identity, with a ref or an object's id.
pub(super) type Key = (Digest, String);

/// Space on disk for this many commits of the largest size.
const LARGEST_COMMITS: usize = 2;
/// Each holds a file open.
const MOST_COMMITS: usize = 256;

/// Unlike the shared cache, it lets go of an entry at once, which is what frees the disk.
#[derive(Default)]
pub(super) struct SnapshotCache(Mutex<HashMap<Key, (Arc<Snapshot>, Instant)>>);

impl SnapshotCache {
    pub fn get(&self, key: &Key) -> Option<Arc<Snapshot>> {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (snapshot, used) = kept.get_mut(key).filter(|(snapshot, _)| snapshot.is_intact())?;
        *used = Instant::now();
        Some(Arc::clone(snapshot))
    }

    pub fn drop_unused(&self) {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let unused: Vec<_> = kept.extract_if(|_, (snapshot, _)| Arc::strong_count(snapshot) == 1).collect();
        drop(kept);
        drop(unused);
    }

    pub fn keep(&self, key: Key, snapshot: &Arc<Snapshot>, limits: &Limits) {
        if snapshot.memory_bytes >= limits.max_cache_bytes {
            return;
        }
        // Declared first, so that their folders are removed after the lock is released.
        let mut evicted = Vec::new();
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        evicted.extend(kept.insert(key, (Arc::clone(snapshot), Instant::now())));
        loop {
            let total = |size: fn(&Snapshot) -> usize| kept.values().map(|(snapshot, _)| size(snapshot)).sum::<usize>();
            let fits = kept.len() <= MOST_COMMITS
                && total(|snapshot| snapshot.disk_bytes) <= limits.max_git_bytes.saturating_mul(LARGEST_COMMITS)
                && total(|snapshot| snapshot.memory_bytes) <= limits.max_cache_bytes;
            let oldest = kept.iter().min_by_key(|(_, (_, used))| *used).map(|(key, _)| key.clone());
            let Some(oldest) = oldest.filter(|_| !fits) else { return };
            evicted.extend(kept.remove(&oldest));
        }
    }
}
