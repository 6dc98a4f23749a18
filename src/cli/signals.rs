//! The signals that stop a command.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tokio::signal::unix::{Signal, SignalKind, signal};

use super::failure::{Failure, system_failure};
use super::system;

static HAS_ARRIVED: AtomicBool = AtomicBool::new(false);

/// Whether a signal has stopped the command, and so may have cut work short.
pub(super) fn has_arrived() -> bool {
    HAS_ARRIVED.load(Relaxed)
}

/// While it lives, these signals do not end the process, so the command can clean up.
pub(super) struct StopSignals(Vec<(SignalKind, Signal)>);

impl StopSignals {
    /// SIGTERM, SIGINT, and SIGHUP unless that is ignored. Tokio installs a handler only once, so call it once.
    pub fn catch() -> Result<Self, Failure> {
        let mut kinds = vec![SignalKind::terminate(), SignalKind::interrupt()];
        if !system::is_ignored(SignalKind::hangup().as_raw_value()) {
            kinds.push(SignalKind::hangup());
        }
        let caught: std::io::Result<_> = kinds.into_iter().map(|kind| Ok((kind, signal(kind)?))).collect();
        caught.map(Self).map_err(|error| system_failure("signals cannot be handled", &error))
    }

    pub async fn arrival(&mut self) {
        futures_util::future::select_all(self.0.iter_mut().map(|(_, signal)| Box::pin(signal.recv()))).await;
        HAS_ARRIVED.store(true, Relaxed);
    }
}

impl Drop for StopSignals {
    fn drop(&mut self) {
        self.0.iter().for_each(|(kind, _)| system::restore_default(kind.as_raw_value()));
    }
}
