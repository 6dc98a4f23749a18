//! `--watch`: keeps a file current, and resolves again only when something that was read has changed.

use std::path::Path;
use std::time::Duration;

use serde::Serialize;

use super::common::Backend;
use super::failure::{Failure, system_failure};
use super::output::{Answer, tell, warning_lines, write_if_changed};
use super::signals::StopSignals;
use crate::log;
use crate::report::Error;

/// The answer in the file, and the request that it is for.
struct Latest {
    request: Vec<u8>,
    answer: Answer,
}

/// `ask` makes the request anew in each round, since `--request` can change too.
pub(super) async fn keep_current<Q: Serialize>(
    path: &Path,
    interval: Duration,
    backend: &Backend<'_>,
    ask: impl Fn() -> Result<Q, Failure>,
    answer: impl AsyncFn(Q) -> Result<Answer, Failure>,
) -> Result<(), Failure> {
    let mut signals = StopSignals::catch()?;
    let report_gap = |count| tell(&[format!("warning: {count} lines were dropped, since they were not read in time")]);
    log::start(report_gap).map_err(|error| system_failure("a thread cannot start", &error))?;
    let refresh = async |latest: Option<Latest>| {
        let question = ask()?;
        let request = serde_json::to_vec(&question).map_err(|_| Error::internal())?;
        let current = match latest {
            Some(latest) if latest.request == request && is_current(backend).await => {
                tracing::debug!("nothing has changed");
                latest
            }
            _ => Latest { request, answer: answer(question).await? },
        };
        // Somebody else may have changed or removed the file.
        let is_written = write_if_changed(path, &current.answer)?;
        Ok::<_, Failure>((current, is_written))
    };
    let rounds = async {
        let mut latest = None;
        let mut told = Vec::new();
        let mut is_first = true;
        loop {
            let round = match refresh(latest.take()).await {
                Err(failure) if is_first && failure.is_usage() => return failure,
                round => round,
            };
            let lines =
                round.as_ref().map_or_else(Failure::lines, |(current, _)| warning_lines(&current.answer.warnings));
            if lines != told {
                tell(&lines);
            }
            if let Ok((current, is_written)) = round {
                if is_written {
                    tell(&[format!("wrote {}", path.display())]);
                }
                latest = Some(current);
            }
            told = lines;
            is_first = false;
            tokio::time::sleep(interval).await;
        }
    };
    tokio::select! {
        failure = rounds => return Err(failure),
        () = signals.arrival() => {}
    }
    log::flush();
    Ok(())
}

/// Only a server knows what it has read, so it is asked in each round.
async fn is_current(backend: &Backend<'_>) -> bool {
    match backend {
        Backend::InProcess(resolver) => resolver.is_latest_current().await,
        Backend::Server(_) => false,
    }
}
