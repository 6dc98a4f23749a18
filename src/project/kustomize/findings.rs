//! What the builds of one request come upon beside their objects. They run side by side, and end in any order.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::report::{Error, Mark, Warning, WarningCode};

#[derive(Default)]
pub(crate) struct Findings(Mutex<State>);

#[derive(Default)]
struct State {
    gaps: Vec<Error>,
    /// Whether each patch has matched in any build, by the file and the place of its `target`.
    patches: BTreeMap<(String, Mark), bool>,
    /// The labels of the files and folders that a kustomization names.
    paths: HashSet<String>,
}

impl Findings {
    /// Takes what builds have had to leave out, which may have held releases.
    pub fn take_gaps(&self) -> Vec<Error> {
        let mut gaps = std::mem::take(&mut self.state().gaps);
        gaps.sort_by_key(|gap| (gap.place().source.clone(), gap.place().line));
        gaps
    }

    /// A patch that many builds share is seldom meant for each of them, so one match anywhere will do.
    pub fn unmatched_patches(&self) -> Vec<Warning> {
        self.state()
            .patches
            .iter()
            .filter(|(_, has_matched)| !**has_matched)
            .map(|(place, _)| unmatched_patch(place))
            .collect()
    }

    pub fn is_named(&self, label: &str) -> bool {
        self.state().paths.contains(label)
    }

    pub(super) fn note_gap(&self, gap: Error) {
        let gaps = &mut self.state().gaps;
        if gaps.iter().all(|known| known.place() != gap.place()) {
            gaps.push(gap);
        }
    }

    pub(super) fn note_patch(&self, place: (String, Mark), has_matched: bool) {
        *self.state().patches.entry(place).or_default() |= has_matched;
    }

    pub(super) fn note_path(&self, label: String) {
        self.state().paths.insert(label);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn unmatched_patch((source, mark): &(String, Mark)) -> Warning {
    let detail = "this patch's `target` matches no object, so it changes nothing";
    Warning::new(WarningCode::PassedOver, detail).in_source(source).at(*mark)
}
