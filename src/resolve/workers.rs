//! Where synchronous work runs. Most requests take microseconds, less than a hand-over to another
//! thread would, and a few take seconds, which must not hold up the probes.

use std::sync::Arc;

use tokio::sync::Semaphore;

use crate::budget::Budget;
use crate::report::{Error, Result};

/// It is judged before a job starts, since a job runs once: it may decrypt, read a pipe or run a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effort {
    /// Sure to take no more than a few milliseconds and never to wait, so it runs in place.
    Light,
    Heavy,
}

pub(super) struct Workers(Arc<Semaphore>);

impl Default for Workers {
    fn default() -> Self {
        // More than the cores, so that a few long jobs leave room for short ones.
        Self(Arc::new(Semaphore::new(16)))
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
            let permit = Arc::clone(&self.0).acquire_owned().await;
            let budget = Arc::clone(budget);
            let holding_permit = move || {
                let _permit = permit;
                job(&budget)
            };
            tokio::task::spawn_blocking(holding_permit).await
        };
        let outcome = budget.within(on_worker).await?;
        cancel.0 = None;
        outcome.map_err(|_| Error::internal())?
    }
}
