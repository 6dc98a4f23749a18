use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use futures_util::future::{BoxFuture, FutureExt, Shared, WeakShared};

/// An older flight may have read its source before an edit that the caller knows of, or may hang.
const JOINABLE_FOR: Duration = Duration::from_millis(500);

type Work<T> = BoxFuture<'static, T>;
type Flight<T> = (Instant, WeakShared<Work<T>>);

/// Work under way that concurrent callers share. It is dropped, and so cancelled, when the last one leaves.
pub(crate) struct Flights<K, T> {
    started: Mutex<HashMap<K, Flight<T>>>,
    joinable_for: Duration,
}

impl<K, T> Default for Flights<K, T> {
    fn default() -> Self {
        Self::joinable_for(JOINABLE_FOR)
    }
}

impl<K, T> Flights<K, T> {
    /// For work whose outcome cannot go stale.
    pub fn joinable_for(joinable_for: Duration) -> Self {
        Self { started: Mutex::default(), joinable_for }
    }
}

impl<K: Eq + Hash, T: Clone> Flights<K, T> {
    /// Joins the work for `key`, or starts `work` if none is recent enough.
    pub fn join(&self, key: K, work: impl Future<Output = T> + Send + 'static) -> Shared<Work<T>> {
        let mut flights = self.started.lock().unwrap_or_else(PoisonError::into_inner);
        let recent = flights.get(&key).filter(|(started, _)| started.elapsed() < self.joinable_for);
        // A finished flight is old news, even if a slow caller still holds it.
        if let Some(flight) = recent.and_then(|(_, flight)| flight.upgrade()).filter(|flight| flight.peek().is_none()) {
            return flight;
        }
        if flights.len() == flights.capacity() {
            flights.retain(|_, (_, flight)| flight.upgrade().is_some());
        }
        let flight = work.boxed().shared();
        flights.extend(flight.downgrade().map(|weak| (key, (Instant::now(), weak))));
        flight
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn only_a_recent_flight_is_joined() {
        for (joinable_for, expected) in [(Duration::from_secs(3600), "first"), (Duration::ZERO, "second")] {
            let flights = Flights::joinable_for(joinable_for);
            let _first = flights.join((), async { "first" });
            assert_eq!(flights.join((), async { "second" }).await, expected);
        }
    }
}
