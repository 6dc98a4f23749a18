//! What a command has to say, and how that is written.

use std::io::{self, Write};
use std::path::Path;

use bytes::Bytes;

use super::failure::{Failure, system_failure};
use super::out_file;
use crate::log;
use crate::present::Syntax;
use crate::report::{Result, Warning};
use crate::resolve::Resolved;
use crate::text::one_line;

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

pub(super) fn write_if_changed(path: &Path, answer: &Answer) -> Result<bool, Failure> {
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
