//! Where synchronous work runs. Most requests take microseconds, less than a hand-over to another
//! thread would, and a few take seconds, which must not hold up the probes.

use std::sync::Arc;
use std::time::Duration;

use either::Either;
use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore};

use crate::budget::{Budget, Limits, MemoryPool, Reservation, Turns};
use crate::report::{Error, Result};

/// It is judged before a job starts, since a job runs once: it may decrypt, read a pipe or run a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effort {
    /// Sure to take no more than a few milliseconds and never to wait, so it runs in place.
    Light,
    Heavy,
}

/// Jobs that have only just started. They are few, since each takes memory before any of them ends.
pub(super) const SHORT_JOBS: usize = 24;
/// All jobs, with those that wait for their turn or for the network. It is half of Tokio's blocking threads, which
/// name look-ups need too.
const ALL_JOBS: usize = 256;

/// The stacks of so many threads fit beside `max-memory`. Each further one is reserved within it.
const FREE_THREADS: usize = 16;
/// How often the first job in line looks whether there is memory for its thread.
const LOOK_INTERVAL: Duration = Duration::from_millis(10);

pub(super) struct Workers {
    pool: MemoryPool,
    threads: Arc<Semaphore>,
    free_threads: Arc<Semaphore>,
    /// Jobs get their threads in the order in which they came.
    line: Mutex<()>,
    short_slots: Arc<Semaphore>,
    turns: Arc<Turns>,
}

/// Stops a job whose caller has left.
struct CancelOnDrop<'a>(Option<&'a Budget>);

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        if let Some(budget) = self.0 {
            budget.cancel();
        }
    }
}

impl Workers {
    pub fn new(pool: MemoryPool) -> Self {
        Self {
            pool,
            threads: Arc::new(Semaphore::new(ALL_JOBS)),
            free_threads: Arc::new(Semaphore::new(FREE_THREADS)),
            line: Mutex::new(()),
            short_slots: Arc::new(Semaphore::new(SHORT_JOBS)),
            turns: Arc::default(),
        }
    }

    pub async fn run<T: Send + 'static>(
        &self,
        effort: Effort,
        budget: &Arc<Budget>,
        job: impl FnOnce(&Arc<Budget>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if effort == Effort::Light {
            return job(budget);
        }
        let mut cancel = CancelOnDrop(Some(budget));
        let on_worker = async {
            let thread = Arc::clone(&self.threads).acquire_owned().await.ok()?;
            let short_slot = Arc::clone(&self.short_slots).acquire_owned().await.ok()?;
            let stack = self.room_for_stack(budget.limits.max_memory).await;
            let turns = Arc::clone(&self.turns);
            let budget = Arc::clone(budget);
            let holding_thread = move || {
                let _thread = (thread, stack);
                turns.run(Some(short_slot), || job(&budget))
            };
            tokio::task::spawn_blocking(holding_thread).await.ok()
        };
        // Boxed, so that it adds nothing to the futures of requests that run in place.
        let outcome = Box::pin(budget.within(on_worker)).await?;
        cancel.0 = None;
        outcome.ok_or_else(Error::internal)?
    }

    /// Stacks stop at half of the memory, so that the jobs under way can finish in the other half.
    async fn room_for_stack(&self, max_memory: usize) -> Either<OwnedSemaphorePermit, Reservation> {
        let _first_in_line = self.line.lock().await;
        loop {
            if let Ok(permit) = Arc::clone(&self.free_threads).try_acquire_owned() {
                return Either::Left(permit);
            }
            if let Some(reservation) = self.pool.reservation(Limits::STACK_BYTES, max_memory / 2) {
                return Either::Right(reservation);
            }
            tokio::time::sleep(LOOK_INTERVAL).await;
        }
    }
}
