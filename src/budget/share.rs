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

fn add(amount: usize, counter: impl FnOnce(&mut Share) -> &mut usize) -> Option<usize> {
    let mut share = SHARE.get()?;
    let count = counter(&mut share);
    *count = count.saturating_add(amount);
    let total = *count;
    SHARE.set(Some(share));
    Some(total)
}
