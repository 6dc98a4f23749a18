//! Whole replies: from the cache if it still holds, and else from one fetch that concurrent callers share.

use std::sync::Arc;
use std::time::{Duration, Instant};

use http::StatusCode;
use reqwest::Response;

use super::body::Content;
use super::retry::{Failure, Retries};
use super::revalidation::Stored;
use crate::budget::Budget;
use crate::report::{Error, Result};
use crate::source::blob::{Blob, Digest};
use crate::source::cache::Cache;
use crate::source::flights::Flights;

/// Which reply is wanted.
#[derive(Clone, Copy)]
pub(crate) struct Wanted {
    /// Of the location and every credential.
    pub key: Digest,
    pub content: Content,
    pub pinned: Option<Digest>,
    /// Then even a copy with the pinned digest needs the host's consent, since credentials can be revoked.
    pub checks_access: bool,
}

pub(crate) struct Replies {
    cache: Cache,
    ttl: Duration,
    /// By key, and by whether the fetch is conditional. A caller that needs the whole must not join such a one.
    flights: Flights<(Digest, bool), Result<Blob>>,
}

impl Replies {
    pub fn new(cache: Cache, ttl: Duration) -> Self {
        Self { cache, ttl, flights: Flights::default() }
    }

    /// The body of a 200. `ask` makes one request, on the conditions of the stored reply if it is given one.
    pub async fn get<Ask, Asked>(&self, wanted: Wanted, budget: &Budget, ask: Ask) -> Result<Blob>
    where
        Ask: Fn(Option<Arc<Stored>>, Arc<Budget>) -> Asked + Send + Sync + 'static,
        Asked: Future<Output = Result<Response, Failure>> + Send + 'static,
    {
        // A copy with another digest is of no use, even if its host would confirm it.
        let fits = |stored: &Arc<Stored>| wanted.pinned.is_none_or(|pinned| pinned == Digest::of(&stored.blob.bytes));
        let stored = self.cache.remote::<Stored>(wanted.key).filter(fits);
        let is_settled_by_pin = wanted.pinned.is_some() && !wanted.checks_access;
        let blob = match stored {
            Some(stored) if is_settled_by_pin || stored.is_younger_than(self.ttl) => stored.blob.clone(),
            stored => {
                let stored = stored.filter(|stored| stored.can_be_revalidated(Instant::now()));
                let flight = (wanted.key, stored.is_some());
                let refresh =
                    Refresh { cache: self.cache.clone(), wanted, stored, budget: Arc::new(budget.detached()) };
                self.flights.join(flight, refresh.run(ask)).await?
            }
        };
        budget.bytes(blob.bytes.len())?;
        Ok(blob)
    }

    /// Makes the next fetch a whole one.
    pub fn forget(&self, key: Digest) {
        self.cache.forget_remote::<Stored>(key);
    }
}

struct Refresh {
    cache: Cache,
    wanted: Wanted,
    stored: Option<Arc<Stored>>,
    budget: Arc<Budget>,
}

impl Refresh {
    async fn run<Asked>(self, ask: impl Fn(Option<Arc<Stored>>, Arc<Budget>) -> Asked) -> Result<Blob>
    where
        Asked: Future<Output = Result<Response, Failure>>,
    {
        let mut retries = Retries::new(&self.budget);
        let fresh = loop {
            match self.attempt(&ask).await {
                Ok(fresh) => break fresh,
                Err(failure) => retries.pause_after(failure).await?,
            }
        };
        let blob = fresh.blob.clone();
        if fresh.may_be_kept {
            self.cache.keep_remote(self.wanted.key, Arc::new(fresh));
        }
        Ok(blob)
    }

    async fn attempt<Asked>(&self, ask: &impl Fn(Option<Arc<Stored>>, Arc<Budget>) -> Asked) -> Result<Stored, Failure>
    where
        Asked: Future<Output = Result<Response, Failure>>,
    {
        let mut response = ask(self.stored.clone(), Arc::clone(&self.budget)).await?;
        if let Some(stored) = &self.stored
            && response.status() == StatusCode::NOT_MODIFIED
        {
            if stored.is_confirmed_by(&response) {
                return Ok(stored.renewed());
            }
            response = ask(None, Arc::clone(&self.budget)).await?;
        }
        self.cache.forget_remote::<Stored>(self.wanted.key);
        Stored::read(expect_ok(response)?, self.wanted.content, &self.budget).await
    }
}

/// Only a 200 holds the whole file, and only 404 and 410 mean that there is none.
pub(crate) fn expect_ok(response: Response) -> Result<Response> {
    match response.status() {
        StatusCode::OK => Ok(response),
        status @ (StatusCode::NOT_FOUND | StatusCode::GONE) => {
            Err(Error::not_found(format!("the host answered {status}; check the URL and its credentials")))
        }
        status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => {
            Err(Error::upstream(format!("the host answered {status}; check the source's credentials")))
        }
        status => Err(Error::upstream(format!("the host answered {status}"))),
    }
}
