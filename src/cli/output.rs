//! Where an answer goes: standard output, or a file that is kept current.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use bytes::Bytes;
use clap::Args;

use super::failure::{Failure, system_failure};
use super::limits::parse_duration;
use super::out_file;
use super::signals::StopSignals;
use crate::budget::Budget;
use crate::folder::{self, MemoryFolder};
use crate::log;
use crate::present::Syntax;
use crate::report::{Result, Warning};
use crate::request::Source;
use crate::resolve::Resolved;
use crate::source::{Cache, Disk, LocalFolder, glob};
use crate::text::one_line;

#[derive(Args)]
pub(super) struct OutFlags {
    /// Write to this file, atomically and only on a change
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Keep the file current until stopped; while a source is broken, the last good file stays
    #[arg(long, requires = "out")]
    pub watch: bool,
    /// How often --watch looks [default: 2s]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, requires = "watch")]
    interval: Option<Duration>,
}

pub(super) struct Answer {
    pub text: Bytes,
    pub warnings: Vec<Warning>,
    pub has_secrets: bool,
}

impl Answer {
    pub fn of(resolved: &Resolved, syntax: Syntax) -> Result<Self> {
        let text = resolved.to_text(syntax)?;
        Ok(Self { text: text.into(), warnings: resolved.warnings().to_vec(), has_secrets: resolved.holds_secret() })
    }
}

impl OutFlags {
    pub fn is_stdout(&self) -> bool {
        self.out.is_none()
    }

    /// A glob that matched the output would bring each answer's values back into the next.
    pub fn refuse_as_source<'a>(
        &self,
        sources: impl Iterator<Item = &'a Source>,
        budget: &Budget,
    ) -> Result<(), Failure> {
        let Some(out) = &self.out else { return Ok(()) };
        let name = out.to_string_lossy();
        let mut planned = MemoryFolder::default();
        planned.insert(&name, Bytes::new());
        let files = LocalFolder::new(planned, Disk::Host { pipes: false }, Cache::default());
        let real = |path: &str| std::fs::canonicalize(path).unwrap_or_else(|_| folder::clean(path).into());
        for pattern in sources.filter_map(Source::as_path) {
            let matched = glob::matches(pattern, &files, budget).ok().flatten().unwrap_or_default();
            // Naming the file itself is a way to edit it, unless that is done in every round.
            let mut read = matched.iter().map(String::as_str).chain(self.watch.then_some(pattern));
            if read.any(|path| real(path) == real(&name)) {
                return Err(Failure::usage(format!("--out {name} is also read by {pattern}; write it elsewhere")));
            }
        }
        Ok(())
    }

    pub async fn deliver(&self, resolve: impl AsyncFn() -> Result<Answer, Failure>) -> Result<(), Failure> {
        if let (true, Some(path)) = (self.watch, &self.out) {
            return watch(path, self.interval.unwrap_or(Duration::from_secs(2)), resolve).await;
        }
        // Dropping the work ends its git, which no signal from the terminal reaches, and removes its files.
        let mut signals = StopSignals::catch()?;
        let answer = tokio::select! {
            answer = resolve() => answer?,
            () = signals.arrival() => {
                return Err(system_failure("there is no answer", &io::ErrorKind::Interrupted.into()));
            }
        };
        let written = self.out.as_ref().map(|path| write_if_changed(path, &answer));
        // From here on a full pipe can block, and a signal must still end the process.
        drop(signals);
        tell(&warning_lines(&answer.warnings));
        written.map_or_else(|| print(&answer.text), |written| written.map(drop))
    }
}

async fn watch(
    path: &Path,
    interval: Duration,
    resolve: impl AsyncFn() -> Result<Answer, Failure>,
) -> Result<(), Failure> {
    let mut signals = StopSignals::catch()?;
    let report_gap = |count| tell(&[format!("warning: {count} lines were dropped, since they were not read in time")]);
    log::start(report_gap).map_err(|error| system_failure("a thread cannot start", &error))?;
    let rounds = async {
        let mut told = Vec::new();
        let mut is_first = true;
        loop {
            let round = resolve().await.and_then(|answer| Ok((write_if_changed(path, &answer)?, answer.warnings)));
            let round = match round {
                Err(failure) if is_first && failure.is_usage() => return failure,
                round => round,
            };
            let lines = round.as_ref().map_or_else(Failure::lines, |(_, warnings)| warning_lines(warnings));
            if lines != told {
                tell(&lines);
            }
            if let Ok((true, _)) = round {
                tell(&[format!("wrote {}", path.display())]);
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

fn write_if_changed(path: &Path, answer: &Answer) -> Result<bool, Failure> {
    // The kind alone, since the temporary name would make each round's error look new.
    let cause = |error: io::Error| if error.kind() == io::ErrorKind::Other { error } else { error.kind().into() };
    out_file::write_if_changed(path, &answer.text, answer.has_secrets)
        .map_err(|error| system_failure(&format!("{} cannot be written", path.display()), &cause(error)))
}

pub(super) fn warning_lines(warnings: &[Warning]) -> Vec<String> {
    warnings.iter().map(|warning| format!("warning: {}", one_line(&warning.to_string()))).collect()
}

/// A reader that has had enough, as `head` does, is no failure.
pub(super) fn print(text: &[u8]) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(system_failure("the output cannot be written", &error))
        }
        _ => Ok(()),
    }
}

/// It follows the terminal, `NO_COLOR` and `CLICOLOR_FORCE`.
pub(super) fn stdout_takes_colour() -> bool {
    anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

pub(super) fn tell(lines: &[String]) {
    for line in lines {
        log::line(format!("{line}\n").as_bytes());
    }
}
