//! The counts that start anew for each release, so that a large project does not run out of what one release may take.

use std::cell::Cell;

/// The kinds of work that count steps, each against the limit by itself.
#[derive(Clone, Copy)]
pub(crate) enum Work {
    Templates,
    Kustomize,
    Flux,
}

impl Work {
    pub(super) fn describe_steps(self) -> &'static str {
        match self {
            Self::Templates => "the number of template steps",
            Self::Kustomize => "the number of steps that kustomize takes to patch and transform objects",
            Self::Flux => "the number of steps that Flux takes to substitute variables and compose values",
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Share {
    /// By [`Work`].
    steps: [usize; 3],
    template_memory: usize,
    taken: Taken,
}

/// What a share's own work has charged to one budget, without the shares within it, whose results others use too.
#[derive(Clone, Copy, Default)]
pub(super) struct Taken {
    /// The budget's address, or 0 if nothing is being counted.
    budget: usize,
    pub memory: usize,
    pub nodes: usize,
}

thread_local!(static SHARE: Cell<Option<Share>> = const { Cell::new(None) });

/// Brings back the counts of the work around a share, after a panic too.
struct Outer(Option<Share>);

impl Drop for Outer {
    fn drop(&mut self) {
        SHARE.set(self.0);
    }
}

/// Runs `job` with counts of its own.
pub(crate) fn with_own_share<T>(job: impl FnOnce() -> T) -> T {
    let _outer = Outer(SHARE.replace(Some(Share::default())));
    job()
}

/// The new count, if this thread's work has a share of its own.
pub(super) fn add_steps(work: Work, count: usize) -> Option<usize> {
    add(count, |share| &mut share.steps[work as usize])
}

/// As [`add_steps`].
pub(super) fn add_template_memory(bytes: usize) -> Option<usize> {
    add(bytes, |share| &mut share.template_memory)
}

pub(super) fn remove_template_memory(budget: usize, bytes: usize) {
    let Some(mut share) = SHARE.get() else { return };
    share.template_memory = share.template_memory.saturating_sub(bytes);
    if share.taken.budget == budget {
        share.taken.memory = share.taken.memory.saturating_sub(bytes);
    }
    SHARE.set(Some(share));
}

/// Runs `job`, which must be within a share, and tells what it has charged to the budget at this address.
pub(super) fn count_taken<T>(budget: usize, job: impl FnOnce() -> T) -> (T, Taken) {
    SHARE.set(SHARE.get().map(|share| Share { taken: Taken { budget, ..Taken::default() }, ..share }));
    let outcome = job();
    (outcome, SHARE.get().map(|share| share.taken).unwrap_or_default())
}

pub(super) fn add_taken(budget: usize, memory: usize, nodes: usize) {
    if let Some(mut share) = SHARE.get()
        && share.taken.budget == budget
    {
        share.taken.memory = share.taken.memory.saturating_add(memory);
        share.taken.nodes = share.taken.nodes.saturating_add(nodes);
        SHARE.set(Some(share));
    }
}

fn add(amount: usize, counter: impl FnOnce(&mut Share) -> &mut usize) -> Option<usize> {
    let mut share = SHARE.get()?;
    let count = counter(&mut share);
    *count = count.saturating_add(amount);
    let total = *count;
    SHARE.set(Some(share));
    Some(total)
}
