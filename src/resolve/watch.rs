//! What a command with `--watch` has read, so that it resolves again only when some of that has changed.

use std::sync::{Arc, Mutex, PoisonError};

use crate::budget::Budget;
use crate::inputs::Inputs;
use crate::source::{Remote, Snapshot};

/// Those of the latest request: one, or one for each side of a diff.
#[derive(Default)]
pub(super) struct Snapshots(Mutex<Vec<Snapshot>>);

impl Snapshots {
    pub fn keep<'a>(&self, inputs: impl IntoIterator<Item = &'a Inputs>) {
        self.put(inputs.into_iter().map(|inputs| inputs.loader.snapshot()).collect());
    }

    fn put(&self, snapshots: Vec<Snapshot>) -> Vec<Snapshot> {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), snapshots)
    }

    /// Whether the latest request would read the same now.
    pub async fn are_current(&self, remote: &Remote, budget: &Arc<Budget>) -> bool {
        let snapshots = self.put(Vec::new());
        for snapshot in &snapshots {
            if !snapshot.is_current(remote, budget).await {
                return false;
            }
        }
        let has_any = !snapshots.is_empty();
        self.put(snapshots);
        has_any
    }
}
