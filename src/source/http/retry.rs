//! Trying again, with backoff, for as long as that fits the deadline.

use std::time::{Duration, Instant, SystemTime};

use http::header::RETRY_AFTER;
use reqwest::Response;

use crate::budget::Budget;
use crate::report::{Error, Result};

const RETRIES: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(100);

/// Why an attempt failed.
pub(crate) enum Failure {
    /// The next attempt may succeed.
    Passing(Error),
    Final(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Final(error)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Passing(error) | Failure::Final(error) => error,
        }
    }
}

/// The retries of one piece of work.
pub(crate) struct Retries<'a> {
    budget: &'a Budget,
    started: Instant,
    made: u32,
}

impl<'a> Retries<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { budget, started: Instant::now(), made: 0 }
    }

    pub fn made(&self) -> u32 {
        self.made
    }

    /// Pauses before the next attempt. If there is to be none, the failure is the outcome.
    pub async fn pause_after(&mut self, failure: Failure) -> Result<()> {
        let Failure::Passing(error) = failure else { return Err(failure.into()) };
        let pause = self.next_pause(Duration::ZERO).ok_or(error)?;
        tokio::time::sleep(pause).await;
        Ok(())
    }

    /// `None` if there have been enough retries, or the pause would not fit in the deadline.
    fn next_pause(&mut self, asked: Duration) -> Option<Duration> {
        let backoff = (FIRST_PAUSE * (1 << self.made)).mul_f64(rand::random_range(0.5..1.0));
        let pause = backoff.max(asked);
        let left_to_fetch = self.budget.limits.fetch_timeout.saturating_sub(self.started.elapsed());
        if self.made == RETRIES || pause >= left_to_fetch.min(self.budget.time_left()) {
            return None;
        }
        self.made += 1;
        Some(pause)
    }
}

/// Tries again after a failed connection, a 429 or a 502 to 504.
pub(crate) async fn with_retries<F>(budget: &Budget, send: impl Fn() -> F) -> Result<Response>
where
    F: Future<Output = Result<Response, Failure>>,
{
    let mut retries = Retries::new(budget);
    loop {
        match send().await {
            Ok(response) if matches!(response.status().as_u16(), 429 | 502..=504) => {
                let asked = retry_after(&response).unwrap_or_default();
                let Some(pause) = retries.next_pause(asked) else { return Ok(response) };
                drop(response);
                tokio::time::sleep(pause).await;
            }
            Ok(response) => return Ok(response),
            Err(failure) => retries.pause_after(failure).await?,
        }
    }
}

fn retry_after(response: &Response) -> Option<Duration> {
    let text = response.headers().get(RETRY_AFTER)?.to_str().ok()?;
    let until_date = || httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok();
    text.parse().ok().map(Duration::from_secs).or_else(until_date)
}
