use std::time::{Duration, Instant, SystemTime};

use http::header::RETRY_AFTER;
use reqwest::Response;

use crate::budget::Budget;
use crate::report::{Error, Result};

const RETRIES: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(100);

/// Why there is no reply.
pub(crate) enum Failure {
    /// The connection failed, and the next may not.
    Passing(Error),
    Final(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Final(error)
    }
}

impl From<Failure> for Error {
    fn from((Failure::Passing(error) | Failure::Final(error)): Failure) -> Self {
        error
    }
}

/// Tries again after a failed connection, a 429 or a 502 to 504, as long as the pause fits in the deadline.
pub(super) async fn with_retries<F>(budget: &Budget, send: impl Fn() -> F) -> Result<Response>
where
    F: Future<Output = Result<Response, Failure>>,
{
    let (started, mut retries) = (Instant::now(), 0);
    loop {
        let (outcome, asked) = match send().await {
            Ok(response) if matches!(response.status().as_u16(), 429 | 502..=504) => {
                let asked = retry_after(&response);
                (Ok(response), asked)
            }
            Ok(response) => return Ok(response),
            Err(Failure::Passing(error)) => (Err(error), None),
            Err(Failure::Final(error)) => return Err(error),
        };
        let Some(pause) = pause_before_retry(retries, asked, started, budget) else { return outcome };
        drop(outcome);
        tokio::time::sleep(pause).await;
        retries += 1;
    }
}

/// `None` if there have been enough retries, or the pause would not fit in the deadline.
pub(crate) fn pause_before_retry(
    retries: u32,
    asked: Option<Duration>,
    started: Instant,
    budget: &Budget,
) -> Option<Duration> {
    let backoff = (FIRST_PAUSE * (1 << retries)).mul_f64(rand::random_range(0.5..1.0));
    let pause = backoff.max(asked.unwrap_or_default());
    let left = budget.time_left().min(budget.limits.fetch_timeout.saturating_sub(started.elapsed()));
    (retries < RETRIES && pause < left).then_some(pause)
}

fn retry_after(response: &Response) -> Option<Duration> {
    let text = response.headers().get(RETRY_AFTER)?.to_str().ok()?;
    let until_date = || httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok();
    text.parse().ok().map(Duration::from_secs).or_else(until_date)
}
