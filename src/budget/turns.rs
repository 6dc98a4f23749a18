//! Long jobs take turns at the cores, so that short ones need not wait behind them.
//!
//! A job's length shows only as it runs. So each starts at once, and one that has used more than a moment of
//! processor time pauses, whenever it looks at the clock, unless it is among the oldest or has used the least.
//! A turn is no lock. A job that is blocked is passed over, so no two can wait for each other.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};

use crate::report::Result;

/// The processor time after which a job is a long one, and how often it then asks for its turn.
const MOMENT: Duration = Duration::from_millis(10);
/// Up to this much, the job that has used the least goes on beside the oldest.
const HEAD_START: Duration = Duration::from_millis(500);
/// How often a paused job looks again.
const PAUSE: Duration = Duration::from_millis(25);
/// A job that has not asked for so long is passed over.
const ABSENCE: Duration = Duration::from_millis(250);

static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

/// Each thread has a stack of its own, and more helpers than cores would speed nothing up.
static HELPERS: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(*CORES));

thread_local!(static JOB: RefCell<Option<Job>> = const { RefCell::new(None) });

#[derive(Default)]
pub(crate) struct Turns {
    started_jobs: AtomicU64,
    long_jobs: Mutex<BTreeMap<Age, Standing>>,
    job_left: Condvar,
}

/// The oldest comes first. A helper is as old as the job that it helps.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Age {
    job: u64,
    thread: u64,
}

/// The right to start one more thread for a job.
pub(crate) struct Helper {
    turns: Arc<Turns>,
    age: Age,
    _permit: SemaphorePermit<'static>,
}

struct Standing {
    used: Duration,
    asked: Instant,
}

struct Job {
    turns: Arc<Turns>,
    age: Age,
    /// The thread's processor time at the job's start.
    start: Duration,
    next_look: Instant,
    /// Its place among the short jobs, until it proves long or waits for the network.
    short_slot: Option<OwnedSemaphorePermit>,
}

/// Ends the thread's job, after a panic too.
struct Running;

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(job) = JOB.take() {
            job.leave();
        }
    }
}

impl Turns {
    /// Runs a job on this thread, which must be one that may block.
    pub fn run<T>(self: Arc<Self>, short_slot: Option<OwnedSemaphorePermit>, work: impl FnOnce() -> T) -> T {
        let number = self.next_number();
        self.run_as(Age { job: number, thread: number }, short_slot, work)
    }

    fn run_as<T>(self: Arc<Self>, age: Age, short_slot: Option<OwnedSemaphorePermit>, work: impl FnOnce() -> T) -> T {
        JOB.set(Some(Job {
            turns: self,
            age,
            start: processor_time(),
            next_look: Instant::now() + MOMENT,
            short_slot,
        }));
        let _running = Running;
        work()
    }

    fn next_number(&self) -> u64 {
        self.started_jobs.fetch_add(1, Ordering::Relaxed)
    }

    fn long_jobs(&self) -> MutexGuard<'_, BTreeMap<Age, Standing>> {
        self.long_jobs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Helper {
    /// For this thread's job, unless the process has a helper for each core already.
    pub fn hire() -> Option<Self> {
        let _permit = HELPERS.try_acquire().ok()?;
        let helped = JOB.with_borrow(|job| job.as_ref().map(|job| (Arc::clone(&job.turns), job.age.job)));
        let (turns, job) = helped.unwrap_or_default();
        Some(Self { age: Age { job, thread: turns.next_number() }, turns, _permit })
    }

    /// Runs its part of the job on this thread.
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        self.turns.run_as(self.age, None, work)
    }
}

/// Lets others have this thread's place while `wait` blocks on something else than a core.
pub(crate) fn step_aside<T>(wait: impl FnOnce() -> T) -> T {
    let Some(mut job) = JOB.take() else { return wait() };
    job.short_slot = None;
    job.leave();
    let outcome = wait();
    JOB.set(Some(job));
    outcome
}

/// Sleeps for a moment and says so, unless this thread runs no job and so must not block.
pub(super) fn pause() -> bool {
    let may_block = JOB.with_borrow(Option::is_some);
    if may_block {
        std::thread::sleep(PAUSE);
    }
    may_block
}

/// Pauses this thread's job, if it has one, until its turn comes or `may_wait` fails.
pub(super) fn wait_for_turn(may_wait: impl Fn() -> Result<()>) -> Result<()> {
    JOB.with_borrow_mut(|job| match job {
        Some(job) if Instant::now() >= job.next_look => job.wait_for_turn(may_wait),
        _ => Ok(()),
    })
}

impl Job {
    fn wait_for_turn(&mut self, may_wait: impl Fn() -> Result<()>) -> Result<()> {
        let used = processor_time().saturating_sub(self.start);
        if used >= MOMENT {
            self.short_slot = None;
            let mut jobs = self.turns.long_jobs();
            loop {
                jobs.insert(self.age, Standing { used, asked: Instant::now() });
                if has_turn(self.age, &jobs, *CORES) {
                    break;
                }
                may_wait()?;
                (jobs, _) = self.turns.job_left.wait_timeout(jobs, PAUSE).unwrap_or_else(PoisonError::into_inner);
            }
        }
        self.next_look = Instant::now() + MOMENT;
        Ok(())
    }

    fn leave(&self) {
        if self.turns.long_jobs().remove(&self.age).is_some() {
            self.turns.job_left.notify_all();
        }
    }
}

fn has_turn(age: Age, jobs: &BTreeMap<Age, Standing>, cores: usize) -> bool {
    let own = &jobs[&age];
    let present = || jobs.iter().filter(|(_, other)| own.asked.duration_since(other.asked) < ABSENCE);
    let is_among_oldest = present().take(cores).any(|(other, _)| *other == age);
    is_among_oldest || (own.used < HEAD_START && present().all(|(_, other)| other.used >= own.used))
}

fn processor_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The jobs that may go on with two cores, given the milliseconds that each has used and been absent.
    fn going_on(jobs: &[(u64, u64)]) -> Vec<u64> {
        let now = Instant::now() + Duration::from_secs(60);
        let standing = |&(used, absent): &(u64, u64)| Standing {
            used: Duration::from_millis(used),
            asked: now - Duration::from_millis(absent),
        };
        let ages = (0..).map(|job| Age { job, thread: job });
        let all: BTreeMap<Age, Standing> = ages.zip(jobs.iter().map(standing)).collect();
        all.keys().filter(|age| all[age].asked == now && has_turn(**age, &all, 2)).map(|age| age.job).collect()
    }

    #[test]
    fn the_oldest_jobs_and_the_shortest_go_on_and_a_blocked_one_is_passed_over() {
        assert_eq!(going_on(&[(900, 0), (800, 0), (40, 0), (20, 0), (30, 0)]), [0, 1, 3]);
        assert_eq!(going_on(&[(900, 0), (800, 0), (700, 0), (600, 0)]), [0, 1]);
        assert_eq!(going_on(&[(900, 300), (800, 0), (700, 0), (600, 0)]), [1, 2]);
    }
}
