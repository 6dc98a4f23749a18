use super::data::Str;
use super::run::Run;
use crate::budget::over_size;
use crate::report::Result;

const SMALLEST: usize = 32;
/// Work on one character at a time costs more than its bytes tell.
const WRITES_PER_STEP: usize = 4;

/// Text as it is written: a template's output, or a function's result. It pays before it grows.
pub(super) struct Buffer<'a> {
    pub run: &'a Run<'a>,
    bytes: Vec<u8>,
    writes: usize,
}

impl<'a> Buffer<'a> {
    pub fn new(run: &'a Run<'a>) -> Self {
        Self { run, bytes: Vec::new(), writes: 0 }
    }

    pub fn push(&mut self, text: impl AsRef<[u8]>) -> Result<()> {
        self.writes += 1;
        if self.writes.is_multiple_of(WRITES_PER_STEP) {
            self.run.steps(1)?;
        }
        self.reserve(text.as_ref().len())?;
        self.bytes.extend_from_slice(text.as_ref());
        Ok(())
    }

    pub fn push_char(&mut self, letter: char) -> Result<()> {
        self.push(letter.encode_utf8(&mut [0; 4]))
    }

    pub fn repeat(&mut self, text: impl AsRef<[u8]>, count: usize) -> Result<()> {
        let (start, length) = (self.bytes.len(), text.as_ref().len().saturating_mul(count));
        if length > 0 {
            self.reserve(length)?;
            self.bytes.extend_from_slice(text.as_ref());
            while let written = self.bytes.len() - start
                && written < length
            {
                self.bytes.extend_from_within(start..start + written.min(length - written));
            }
        }
        Ok(())
    }

    /// Writes each item, with `separator` between them.
    pub fn join<T>(
        &mut self,
        separator: impl AsRef<[u8]>,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> Result<()>,
    ) -> Result<()> {
        for (position, item) in items.into_iter().enumerate() {
            self.run.steps(1)?;
            if position > 0 {
                self.push(&separator)?;
            }
            write(self, item)?;
        }
        Ok(())
    }

    pub fn reserve(&mut self, more: usize) -> Result<()> {
        let (needed, held) = (self.bytes.len().saturating_add(more), self.bytes.capacity());
        if needed <= held {
            return Ok(());
        }
        let limit = self.run.budget.limits.max_template_bytes;
        if needed > limit {
            return Err(over_size(
                "the size of a template's output, or of a string in it,",
                limit,
                "max-template-bytes",
            ));
        }
        let room = needed.max(held * 2).max(SMALLEST).min(limit);
        self.run.allocate(room - held)?;
        self.bytes.reserve_exact(room - self.bytes.len());
        Ok(())
    }

    pub fn written(&self) -> &[u8] {
        &self.bytes
    }

    pub fn finish(self) -> Str {
        self.bytes.into()
    }
}
