//! Reads a project again if its files changed while it was read, so that no answer mixes two versions.

use std::time::Duration;

use crate::budget::{Budget, step_aside};
use crate::inputs::Inputs;
use crate::report::{Error, ErrorCode, Result};

/// The pauses between them grow, and add up to a little over four seconds, which outlasts a checkout.
const MOST_TRIES: u64 = 24;

/// What one request, or one side of a diff, reads through.
pub(super) struct Side {
    pub inputs: Inputs,
    /// The local path of its project. Other requests are not checked, and their few files are read once.
    pub project: Option<String>,
}

/// The outcome of the first run of `job` during which no file changed. An error can come of a change too.
pub(super) fn read<T, const N: usize>(
    sides: &mut [Side; N],
    budget: &Budget,
    job: impl Fn(&[Side; N]) -> Result<T>,
) -> Result<T> {
    let start = budget.totals();
    for attempt in 1..=MOST_TRIES {
        let outcome = job(sides);
        let has_run_out =
            outcome.as_ref().is_err_and(|error| error.ends_request() || error.code() == ErrorCode::Timeout);
        if has_run_out || sides.iter().all(|side| side.is_of_one_version(budget)) {
            return outcome;
        }
        drop(outcome);
        step_aside(|| std::thread::sleep(Duration::from_millis(attempt * (attempt - 1))));
        budget.take_turn()?;
        for side in sides.iter_mut() {
            side.inputs = side.inputs.afresh();
        }
        budget.rewind(start);
    }
    Err(Error::new(ErrorCode::Overloaded, "the project's files keep changing while they are read; try again shortly"))
}

impl Side {
    fn is_of_one_version(&self, budget: &Budget) -> bool {
        let Some(project) = &self.project else { return true };
        self.inputs.loader.has_read_one_version(project, &budget.detached())
    }
}
