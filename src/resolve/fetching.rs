use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::stream::FuturesOrdered;
use tokio::sync::Semaphore;

use crate::budget::Budget;
use crate::report::{Error, ErrorCode, Result};
use crate::source::{Fetch, Fetched, Remote};

/// The outcome of a request's fetches, up to the first that is sure to fail the request.
///
/// The fold raises a failure when it reaches that source, so an earlier source's own fault comes first.
pub(super) struct Fetches(Vec<Result<Fetched>>);

impl Fetches {
    pub async fn run(fetches: &[Fetch], remote: &Remote, budget: &Arc<Budget>) -> Self {
        let mut outcomes = Vec::with_capacity(fetches.len());
        if fetches.is_empty() {
            return Self(outcomes);
        }
        let slots = Semaphore::new(budget.limits.max_fetches.clamp(1, fetches.len()));
        let mut pending = FuturesOrdered::new();
        for fetch in fetches {
            pending.push_back(async {
                let _slot = slots.acquire().await;
                remote.fetch(fetch, budget).await
            });
        }
        loop {
            let next = tokio::time::timeout(budget.time_left(), pending.next()).await;
            let Some(outcome) = next.unwrap_or_else(|_| Some(Err(budget.timed_out()))) else { break };
            let is_fatal = outcome.as_ref().is_err_and(|error| error.code() != ErrorCode::SourceNotFound);
            outcomes.push(outcome);
            if is_fatal {
                break;
            }
        }
        Self(outcomes)
    }

    pub fn get(&self, index: usize) -> Result<&Fetched> {
        let outcome = self.0.get(index).or(self.0.last());
        let outcome = outcome.ok_or_else(|| Error::new(ErrorCode::Internal, "a source was not fetched"))?;
        outcome.as_ref().map_err(Clone::clone)
    }

    pub fn has_tree(&self) -> bool {
        self.0.iter().any(|outcome| matches!(outcome, Ok(Fetched::Tree { .. })))
    }
}
