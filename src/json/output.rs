use bytes::Bytes;

use crate::budget::{Budget, over_size};
use crate::report::Result;

/// A reply as it is written. Writers call [`Self::charge`] after each value, so the text never runs
/// ahead of the budget by more than one string.
pub(crate) struct Output<'a> {
    bytes: Vec<u8>,
    charged: usize,
    budget: &'a Budget,
}

impl<'a> Output<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { bytes: Vec::new(), charged: 0, budget }
    }

    pub fn budget(&self) -> &'a Budget {
        self.budget
    }

    pub fn push(&mut self, text: impl AsRef<[u8]>) {
        self.bytes.extend_from_slice(text.as_ref());
    }

    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    pub fn truncate(&mut self, length: usize) {
        self.bytes.truncate(length);
    }

    pub fn charge(&mut self) -> Result<()> {
        if self.bytes.len() <= self.charged { Ok(()) } else { self.grow() }
    }

    #[cold]
    fn grow(&mut self) -> Result<()> {
        let limit = self.budget.limits.max_reply_bytes;
        if self.bytes.len() > limit {
            return Err(over_size("the size of the reply", limit, "max-reply-bytes"));
        }
        self.make_room(2 * self.bytes.len())
    }

    /// Takes the room for a text of about this length in one step, if nothing is written yet.
    pub fn reserve(&mut self, length: usize) -> Result<()> {
        if self.bytes.is_empty() && self.charged == 0 { self.make_room(length) } else { Ok(()) }
    }

    fn make_room(&mut self, wanted: usize) -> Result<()> {
        let room = wanted.max(4096).min(self.budget.limits.max_reply_bytes);
        self.budget.charge_memory(room - self.charged)?;
        self.budget.take_turn()?;
        self.bytes.reserve_exact(room - self.bytes.len());
        self.charged = room;
        Ok(())
    }

    pub fn finish(mut self) -> Result<Bytes> {
        self.charge()?;
        Ok(self.bytes.into())
    }
}
