//! Standard error for a process that must go on when nobody reads it. A thread of its own writes the lines, and
//! those that find no room are dropped and counted.

use std::io::{self, Write};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// The most that waits to be written.
const QUEUE_BYTES: usize = 1 << 20;
/// The writer rests this long after a write, so that under load one write takes many lines.
const BATCH_INTERVAL: Duration = Duration::from_millis(10);
/// How long the last lines may hold up an exit.
const EXIT_PATIENCE: Duration = Duration::from_secs(1);

struct Queue {
    has_writer: bool,
    text: Vec<u8>,
    is_being_written: bool,
    dropped: u64,
}

static QUEUE: Mutex<Queue> =
    Mutex::new(Queue { has_writer: false, text: Vec::new(), is_being_written: false, dropped: 0 });
static CHANGED: Condvar = Condvar::new();

/// Starts the writer. Once lines flow again after some were dropped, it gives their number to `report_gap`.
pub(crate) fn start(report_gap: fn(u64)) -> io::Result<()> {
    std::thread::Builder::new().name("log".to_owned()).spawn(move || write_lines(report_gap))?;
    queue().has_writer = true;
    Ok(())
}

/// Writes one line, with its line break. Once the writer has started, this never waits.
pub(crate) fn line(text: &[u8]) {
    let mut queue = queue();
    if !queue.has_writer {
        io::stderr().write_all(text).ok();
        return;
    }
    if queue.text.len() >= QUEUE_BYTES {
        queue.dropped += 1;
        return;
    }
    if queue.text.is_empty() {
        CHANGED.notify_all();
    }
    queue.text.extend_from_slice(text);
}

pub(crate) fn dropped_lines() -> u64 {
    queue().dropped
}

/// Waits a short while for the queued lines to be written.
pub(crate) fn flush() {
    let is_unfinished = |queue: &mut Queue| queue.is_being_written || !queue.text.is_empty();
    drop(CHANGED.wait_timeout_while(queue(), EXIT_PATIENCE, is_unfinished));
}

fn write_lines(report_gap: fn(u64)) {
    let mut batch = Vec::new();
    let mut reported = 0;
    loop {
        let waited = CHANGED.wait_while(queue(), |queue| queue.text.is_empty());
        let mut taken = waited.unwrap_or_else(PoisonError::into_inner);
        std::mem::swap(&mut batch, &mut taken.text);
        taken.is_being_written = true;
        let dropped = taken.dropped;
        drop(taken);
        if dropped > reported {
            report_gap(dropped - reported);
            reported = dropped;
        }
        io::stderr().write_all(&batch).ok();
        batch.clear();
        queue().is_being_written = false;
        CHANGED.notify_all();
        std::thread::sleep(BATCH_INTERVAL);
    }
}

fn queue() -> MutexGuard<'static, Queue> {
    QUEUE.lock().unwrap_or_else(PoisonError::into_inner)
}
