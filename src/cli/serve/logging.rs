use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Lines wait until a thread is about to sleep, or until there are this many bytes. Under load that saves a
/// system call for each request, and otherwise it delays nothing.
const BATCH_BYTES: usize = 4096;

static PENDING: Mutex<Vec<u8>> = Mutex::new(Vec::new());

struct Pending;

impl Write for Pending {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut pending = PENDING.lock().unwrap_or_else(PoisonError::into_inner);
        pending.extend_from_slice(line);
        // Only the runtime's tasks run on threads that flush before they sleep.
        if pending.len() >= BATCH_BYTES || std::thread::panicking() || tokio::task::try_id().is_none() {
            drop(pending);
            flush();
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(super) fn flush() {
    let mut pending = PENDING.lock().unwrap_or_else(PoisonError::into_inner);
    if !pending.is_empty() {
        io::stderr().write_all(&pending).ok();
        pending.clear();
    }
}

/// Logs to standard error. Libraries stay silent at every level, since their lines can hold URLs and headers.
pub(super) fn start(as_json: bool, level: LevelFilter) {
    let lines = tracing_subscriber::fmt::layer().with_writer(|| Pending).with_ansi(false).with_target(false);
    let lines = lines.log_internal_errors(false);
    let lines = if as_json { lines.json().flatten_event(true).boxed() } else { lines.boxed() };
    tracing_subscriber::registry().with(Targets::new().with_target("valuesd", level)).with(lines).init();
    // A panic's message may quote a value, so only its place is logged.
    std::panic::set_hook(Box::new(|panic| {
        let place =
            panic.location().map(|place| format!("{}:{}", crate::folder::base_name(place.file()), place.line()));
        tracing::error!(place, "a request panicked");
    }));
}
