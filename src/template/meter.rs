//! Pays a request's budget for a rendering's work, in portions, since each charge takes longer than a step does.

use std::cell::Cell;
use std::rc::Rc;

use crate::budget::Budget;
use crate::report::Result;

const STEPS_AT_ONCE: usize = 256;
const BYTES_AT_ONCE: usize = 16 << 10;
/// A portion is at most this small a part of its limit.
const PORTIONS: usize = 256;

/// Memory is paid for in advance, and what is left over goes back at the end. Steps are paid for afterwards.
pub(super) struct Meter<'a> {
    budget: &'a Budget,
    unpaid_steps: Cell<usize>,
    steps_at_once: usize,
    spare_bytes: Rc<Cell<usize>>,
}

/// The memory of a list or a dict, which is spare again once that is dropped.
#[derive(Default)]
pub(super) struct Charge {
    bytes: Cell<usize>,
    spare_bytes: Option<Rc<Cell<usize>>>,
}

impl<'a> Meter<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        let steps_at_once = STEPS_AT_ONCE.min(budget.limits.max_template_steps / PORTIONS);
        Self { budget, unpaid_steps: Cell::new(0), steps_at_once, spare_bytes: Rc::default() }
    }

    pub fn steps(&self, count: usize) -> Result<()> {
        self.unpaid_steps.set(self.unpaid_steps.get().saturating_add(count));
        if self.unpaid_steps.get() > self.steps_at_once { self.settle() } else { Ok(()) }
    }

    /// Pays for the steps so far.
    #[cold]
    pub fn settle(&self) -> Result<()> {
        self.budget.template_steps(self.unpaid_steps.take())
    }

    pub fn memory(&self, bytes: usize) -> Result<()> {
        match self.spare_bytes.get().checked_sub(bytes) {
            Some(left) => self.spare_bytes.set(left),
            None => {
                let extra = BYTES_AT_ONCE.min(self.budget.limits.max_template_memory / PORTIONS);
                self.budget.template_memory((bytes - self.spare_bytes.get()).saturating_add(extra))?;
                self.spare_bytes.set(extra);
            }
        }
        Ok(())
    }

    pub fn new_charge(&self) -> Charge {
        Charge { bytes: Cell::new(0), spare_bytes: Some(Rc::clone(&self.spare_bytes)) }
    }
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        self.budget.return_template_memory(self.spare_bytes.get());
    }
}

impl Charge {
    /// For memory that has been paid for.
    pub fn add(&self, bytes: usize) {
        self.bytes.set(self.bytes.get() + bytes);
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        if let Some(spare) = &self.spare_bytes {
            spare.set(spare.get() + self.bytes.get());
        }
    }
}
