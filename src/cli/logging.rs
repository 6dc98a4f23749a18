//! The service's log, and a command's `-v`. Libraries stay silent at every level, since their lines can hold URLs and
//! headers.

use std::io::{self, Write};

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::log;
use crate::text::one_line;

/// The subscriber writes each line in one call.
struct Queued;

impl Write for Queued {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let text = line.strip_suffix(b"\n").unwrap_or(line);
        // A file's name can hold a line break.
        if text.is_ascii() && !text.iter().any(u8::is_ascii_control) {
            log::line(line);
        } else {
            log::line(format!("{}\n", one_line(&String::from_utf8_lossy(text))).as_bytes());
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Tells each decision on standard error.
pub(super) fn start_for_command() {
    let lines = tracing_subscriber::fmt::layer().with_writer(|| Queued).with_ansi(false).with_target(false);
    let own = Targets::new().with_target("valuesd", LevelFilter::DEBUG);
    tracing_subscriber::registry().with(own).with(lines.without_time()).init();
}

pub(super) fn start_for_service(as_json: bool, level: LevelFilter) -> io::Result<()> {
    let lines = tracing_subscriber::fmt::layer().with_writer(|| Queued).with_ansi(false).with_target(false);
    let lines = lines.log_internal_errors(false);
    let lines = if as_json { lines.json().flatten_event(true).boxed() } else { lines.boxed() };
    tracing_subscriber::registry().with(Targets::new().with_target("valuesd", level)).with(lines).init();
    // A panic's message may quote a value, so only its place is logged.
    std::panic::set_hook(Box::new(|panic| {
        let place =
            panic.location().map(|place| format!("{}:{}", crate::folder::base_name(place.file()), place.line()));
        tracing::error!(place, "a request panicked");
    }));
    log::start(|count| tracing::warn!(count, "lines were dropped, since the log was not read in time"))
}
