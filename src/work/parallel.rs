//! Spreads a worker's independent jobs over the cores.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use super::record::run;
use crate::budget::{Helper, Limits, step_aside};
use crate::report::{Error, Result};

/// Each thread holds the working memory of one job.
const MOST_THREADS: usize = 8;

/// The outcomes, in the order of `items`. Each job is a [piece of work](run) of its own.
///
/// This thread takes jobs too, so the work ends even if no other starts.
pub(crate) fn map<T: Sync, U: Send>(items: &[T], job: impl Fn(&T) -> U + Sync) -> Result<Vec<U>> {
    let runtime = tokio::runtime::Handle::current();
    let next = AtomicUsize::new(0);
    let take_jobs = || {
        // Git and the other sources wait through the runtime.
        let _runtime = runtime.enter();
        let taken = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        let taken = taken.take_while(|index| *index < items.len());
        taken.map(|index| (index, run(|| job(&items[index])))).collect::<Vec<_>>()
    };
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MOST_THREADS).min(items.len());
    thread::scope(|scope| {
        let start = |_| {
            let helper = Helper::hire()?;
            thread::Builder::new().stack_size(Limits::STACK_BYTES).spawn_scoped(scope, || helper.run(take_jobs)).ok()
        };
        let others: Vec<_> = (1..threads).map_while(start).collect();
        let mut outcomes = take_jobs();
        for other in others {
            // The helper may be paused for want of this thread's turn.
            let theirs = step_aside(|| other.join()).map_err(|_| Error::internal())?;
            theirs.iter().for_each(|(_, (_, record))| record.add_to_current());
            outcomes.extend(theirs);
        }
        outcomes.sort_by_key(|(index, _)| *index);
        Ok(outcomes.into_iter().map(|(_, (outcome, _))| outcome).collect())
    })
}
