//! A value that one thread makes while others wait for it.

use std::sync::{Mutex, OnceLock, PoisonError, TryLockError};

use crate::budget::step_aside;

/// Unlike with a bare `OnceLock`, one who waits gives up its turn, since the maker may be paused for want of that.
pub(crate) struct Awaited<V> {
    value: OnceLock<V>,
    making: Mutex<()>,
}

impl<V> Default for Awaited<V> {
    fn default() -> Self {
        Self { value: OnceLock::new(), making: Mutex::new(()) }
    }
}

impl<V> Awaited<V> {
    pub fn get(&self) -> Option<&V> {
        self.value.get()
    }

    pub fn get_or_init(&self, make: impl FnOnce() -> V) -> &V {
        if let Some(value) = self.get() {
            return value;
        }
        let _making = match self.making.try_lock() {
            Ok(making) => making,
            Err(TryLockError::Poisoned(making)) => making.into_inner(),
            Err(TryLockError::WouldBlock) => step_aside(|| self.making.lock().unwrap_or_else(PoisonError::into_inner)),
        };
        self.value.get_or_init(make)
    }

    /// Keeps a value that is made already, unless there is one.
    pub fn get_or_insert(&self, value: V) -> &V {
        self.value.get_or_init(|| value)
    }
}
