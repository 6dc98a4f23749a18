//! Where synchronous work runs. Most requests take microseconds, less than a hand-over to another
//! thread would, and a few take seconds, which must not hold up the probes.

use std::sync::Arc;

use tokio::sync::Semaphore;

use crate::budget::{Budget, Turns};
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

pub(super) struct Workers {
    threads: Arc<Semaphore>,
    short_slots: Arc<Semaphore>,
    turns: Arc<Turns>,
}

impl Default for Workers {
    fn default() -> Self {
        Self {
            threads: Arc::new(Semaphore::new(ALL_JOBS)),
            short_slots: Arc::new(Semaphore::new(SHORT_JOBS)),
            turns: Arc::default(),
        }
    }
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
            let turns = Arc::clone(&self.turns);
            let budget = Arc::clone(budget);
            let holding_thread = move || {
                let _thread = thread;
                turns.run(Some(short_slot), || job(&budget))
            };
            tokio::task::spawn_blocking(holding_thread).await.ok()
        };
        let outcome = budget.within(on_worker).await?;
        cancel.0 = None;
        outcome.ok_or_else(Error::internal)?
    }
}
