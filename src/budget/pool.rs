//! The memory that all requests share, and who gets it when it runs short.
//!
//! Large requests grow bit by bit, and could all fail together just short of their ends. So the last quarter is for
//! small requests and for the oldest large one. The other large ones are refused, and the oldest waits for what
//! they give back.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

#[derive(Clone, Debug, Default)]
pub(crate) struct MemoryPool(Arc<Pool>);

#[derive(Debug, Default)]
struct Pool {
    reserved: AtomicUsize,
    /// When each large request started.
    large: Mutex<BTreeSet<Instant>>,
}

/// Memory that belongs to no request. It returns to the pool when this is dropped.
pub(crate) struct Reservation {
    pool: MemoryPool,
    bytes: usize,
}

impl MemoryPool {
    pub fn reserved(&self) -> usize {
        self.0.reserved.load(Relaxed)
    }

    /// Reserves `bytes` unless all reservations would then be over `most`.
    pub fn reservation(&self, bytes: usize, most: usize) -> Option<Reservation> {
        self.reserve(bytes, most).then(|| Reservation { pool: self.clone(), bytes })
    }

    pub(super) fn reserve(&self, bytes: usize, most: usize) -> bool {
        let fit = |reserved: usize| reserved.checked_add(bytes).filter(|&total| total <= most);
        self.0.reserved.fetch_update(Relaxed, Relaxed, fit).is_ok()
    }

    pub(super) fn give_back(&self, bytes: usize) {
        self.0.reserved.fetch_sub(bytes, Relaxed);
    }

    pub(super) fn add_large(&self, started: Instant) {
        self.large().insert(started);
    }

    pub(super) fn remove_large(&self, started: Instant) {
        self.large().remove(&started);
    }

    pub(super) fn is_oldest_large(&self, started: Instant) -> bool {
        self.large().first() == Some(&started)
    }

    fn large(&self) -> MutexGuard<'_, BTreeSet<Instant>> {
        self.0.large.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.pool.give_back(self.bytes);
    }
}
