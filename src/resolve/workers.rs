//! Where synchronous work runs. Most requests take microseconds, less than a hand-over to another
//! thread would, and a few take seconds, which must not hold up the probes.

use std::sync::Arc;

use tokio::sync::Semaphore;

use crate::budget::Budget;
use crate::report::{Error, ErrorCode, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effort {
    /// Tried in place on a small budget, and run again on a worker if it exceeds that.
    Unknown,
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
        self.0.iter().for_each(|budget| budget.cancel());
    }
}

impl Workers {
    pub async fn run<T: Send + 'static>(
        &self,
        effort: Effort,
        budget: &Arc<Budget>,
        job: impl Fn(&Arc<Budget>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if effort == Effort::Unknown {
            match job(&Arc::new(budget.trial())) {
                Err(error) if error.code() == ErrorCode::LimitExceeded => {}
                outcome => return outcome,
            }
        }
        let mut cancel = CancelOnDrop(Some(budget));
        let on_worker = async {
            let permit = Arc::clone(&self.0).acquire_owned().await.ok();
            let budget = Arc::clone(budget);
            tokio::task::spawn_blocking(move || (job(&budget), drop(permit)).0).await
        };
        let outcome = tokio::time::timeout(budget.time_left(), on_worker).await.map_err(|_| budget.timed_out())?;
        cancel.0 = None;
        outcome.map_err(|_| Error::internal())?
    }
}
