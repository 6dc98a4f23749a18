use std::ops::Range;

use super::data::Str;
use super::run::Run;
use super::trace::{self, Lineage, Site, Span, Taint, Trace, Traced};
use crate::budget::over_size;
use crate::report::Result;

const SMALLEST: usize = 32;
/// Work on one character at a time costs more than its bytes tell.
const WRITES_PER_STEP: usize = 4;

/// Text as it is written: a template's output, or a function's result. It pays before it grows.
pub(super) struct Buffer<'a> {
    pub run: &'a Run<'a>,
    bytes: Vec<u8>,
    spans: Vec<Span>,
    writes: usize,
}

impl<'a> Buffer<'a> {
    pub fn new(run: &'a Run<'a>) -> Self {
        Self { run, bytes: Vec::new(), spans: Vec::new(), writes: 0 }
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
        let start = self.bytes.len();
        let length = text.as_ref().len().saturating_mul(count);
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
        let needed = self.bytes.len().saturating_add(more);
        let held = self.bytes.capacity();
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

    pub fn finish_traced(self) -> Traced<Str> {
        Traced { value: self.bytes.into(), trace: Trace::of(Lineage::Parts(self.spans.into()), Taint::NONE) }
    }

    /// Writes a part of a text, which keeps its origins.
    pub fn push_part(&mut self, text: &[u8], trace: &Trace, part: Range<usize>) -> Result<()> {
        let Lineage::Parts(spans) = &trace.lineage else {
            return self.write_value(trace, |out| out.push(&text[part]));
        };
        let start = self.bytes.len();
        self.push(&text[part.clone()])?;
        for span in trace::overlapping(spans, part.clone()) {
            let kept = span.range.start.max(part.start)..span.range.end.min(part.end);
            let range = start + kept.start - part.start..start + kept.end - part.start;
            self.add_span(Span { range, site: span.site_at(kept.start), taint: span.taint, via: span.via.clone() })?;
        }
        self.attribute(start, None, trace.taint)
    }

    /// Lets `write` spell a value in some way, and traces all of that text to the value.
    pub fn write_value(&mut self, trace: &Trace, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let start = self.bytes.len();
        write(self)?;
        let taint = trace.full_taint();
        let via = trace.via().cloned();
        if taint == Taint::NONE && via.is_none() {
            return Ok(());
        }
        self.add_span(Span { range: start..self.bytes.len(), site: None, taint, via })
    }

    /// Adds a taint to what was written from `start` on, and a site to the parts of it that have none.
    pub fn attribute(&mut self, start: usize, site: Option<&Site>, taint: Taint) -> Result<()> {
        if site.is_none() && taint == Taint::NONE {
            return Ok(());
        }
        let gap = |range| Span { range, site: site.cloned(), taint, via: None };
        let first = self.spans.partition_point(|span| span.range.start < start);
        let recent: Vec<Span> = self.spans.drain(first..).collect();
        self.run.steps(recent.len() / WRITES_PER_STEP)?;
        let mut covered = start;
        for span in recent {
            self.add_span(gap(covered..span.range.start))?;
            covered = span.range.end;
            self.add_span(Span { site: span.site.or_else(|| site.cloned()), taint: span.taint | taint, ..span })?;
        }
        self.add_span(gap(covered..self.bytes.len()))
    }

    fn add_span(&mut self, span: Span) -> Result<()> {
        // The copy of an empty string has an origin too.
        if span.range.is_empty() && span.via.is_none() {
            return Ok(());
        }
        if self.spans.len() == self.spans.capacity() {
            let more = self.spans.len().max(2);
            self.run.budget.template_memory(more * size_of::<Span>())?;
            self.spans.reserve_exact(more);
        }
        self.spans.push(span);
        Ok(())
    }
}
