use std::ops::Range;
use std::sync::Arc;

use super::data::{Str, Traced, Value};
use super::run::Run;
use super::trace::{self, Lineage, Omission, Provenance, Site, Span, Trace};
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
    /// Whether each node that is written is the site of its own key and value, and not an input of them.
    has_node_sites: bool,
}

/// How much a buffer held at some time.
#[derive(Clone, Copy)]
pub(super) struct Position {
    bytes: usize,
    spans: usize,
}

impl<'a> Buffer<'a> {
    pub fn new(run: &'a Run<'a>) -> Self {
        Self { run, bytes: Vec::new(), spans: Vec::new(), writes: 0, has_node_sites: false }
    }

    /// For a tree that is written out to be a template itself.
    pub fn with_node_sites(run: &'a Run<'a>) -> Self {
        Self { has_node_sites: true, ..Self::new(run) }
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

    pub fn position(&self) -> Position {
        Position { bytes: self.bytes.len(), spans: self.spans.len() }
    }

    pub fn has_grown_since(&self, start: Position) -> bool {
        self.bytes.len() > start.bytes
    }

    pub fn finish(self) -> Str {
        self.bytes.into()
    }

    pub fn finish_traced(self) -> Traced<Str> {
        if !self.run.is_recording {
            return Traced { value: self.finish(), trace: Trace::default() };
        }
        Traced { value: self.bytes.into(), trace: Trace::of(Provenance::Parts(self.spans.into()), Lineage::NONE) }
    }

    /// Writes a part of a text, which keeps its origins.
    pub fn push_part(&mut self, text: &[u8], trace: &Trace, part: Range<usize>) -> Result<()> {
        if !self.run.is_recording {
            return self.push(&text[part]);
        }
        let Provenance::Parts(spans) = &trace.provenance else {
            return self.write_value(trace, |out| out.push(&text[part]));
        };
        let start = self.position();
        self.push(&text[part.clone()])?;
        for span in trace::within(spans, part.clone(), text.len()) {
            let kept = span.range.start.max(part.start)..span.range.end.min(part.end);
            let range = start.bytes + kept.start - part.start..start.bytes + kept.end - part.start;
            self.add_span(Span { range, site: span.site_at(kept.start), ..*span })?;
        }
        if part.is_empty() {
            self.note_omission(trace.lineage, Omission::InLine)?;
        }
        self.attribute(start, None, trace.lineage)
    }

    /// Lets `write` spell a value in some way, and traces all of that text to the value.
    pub fn write_value(&mut self, trace: &Trace, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let start = self.bytes.len();
        write(self)?;
        let range = start..self.bytes.len();
        let lineage = self.run.full_lineage(trace);
        match &trace.provenance {
            Provenance::Copied(node, _) if self.has_node_sites => {
                self.add_span(Span::new(range, Some(Site::Node(Arc::clone(node))), lineage.taint.into()))
            }
            _ if lineage == Lineage::NONE => Ok(()),
            _ => self.add_span(Span::new(range, None, lineage)),
        }
    }

    /// Notes that the nodes of `lineage` decided that nothing is written here.
    pub fn note_omission(&mut self, lineage: Lineage, omission: Omission) -> Result<()> {
        let end = self.bytes.len();
        self.add_span(Span { range: end..end, site: None, lineage: lineage.without_taint(), omission })
    }

    /// Keeps what came to no text in the part of a text that is being cut off.
    pub fn note_omissions(&mut self, trace: &Trace, is_cut: impl Fn(usize) -> bool) -> Result<()> {
        let mut cut = trace.spans().iter().filter(|span| span.range.is_empty() && is_cut(span.range.start));
        cut.try_for_each(|span| self.note_omission(span.lineage, span.omission))
    }

    /// Notes what decided that a dict has no further entries.
    pub fn note_absent_entries(&mut self, value: &Value) -> Result<()> {
        let Value::Dict(dict) = value else { return Ok(()) };
        let omission = if value.is_empty() { Omission::InLine } else { Omission::Lines { indent: 0 } };
        self.note_omission(dict.keys_lineage(self.run), omission)
    }

    /// Adds a lineage to what was written from `start` on, and a site to the parts of it that have none.
    pub fn attribute(&mut self, start: Position, site: Option<&Site>, lineage: Lineage) -> Result<()> {
        if !self.run.is_recording || (site.is_none() && lineage == Lineage::NONE) {
            return Ok(());
        }
        self.run.steps((self.spans.len() - start.spans) / WRITES_PER_STEP)?;
        let mut gaps = Vec::new();
        let mut covered = start.bytes;
        for span in &mut self.spans[start.spans..] {
            if covered < span.range.start {
                gaps.push(covered..span.range.start);
            }
            covered = span.range.end;
            span.site = span.site.take().or_else(|| site.cloned());
            span.lineage = self.run.join(span.lineage, lineage);
        }
        let is_in_order = gaps.is_empty();
        for range in
            gaps.into_iter().chain(std::iter::once(covered..self.bytes.len())).filter(|range| !range.is_empty())
        {
            self.add_span(Span::new(range, site.cloned(), lineage))?;
        }
        if !is_in_order {
            self.spans[start.spans..].sort_by_key(|span| (span.range.start, span.range.end));
        }
        Ok(())
    }

    fn add_span(&mut self, span: Span) -> Result<()> {
        // The copy of an empty string has an origin too.
        if !self.run.is_recording || (span.range.is_empty() && !span.lineage.has_nodes()) {
            return Ok(());
        }
        if self.spans.len() == self.spans.capacity() {
            let more = self.spans.len().max(2);
            self.run.meter.memory(more * size_of::<Span>())?;
            self.spans.reserve_exact(more);
        }
        self.spans.push(span);
        Ok(())
    }
}

impl Run<'_> {
    /// A string that `write` makes.
    pub fn build(&self, write: impl FnOnce(&mut Buffer<'_>) -> Result<()>) -> Result<Str> {
        let mut out = Buffer::new(self);
        write(&mut out)?;
        Ok(out.finish())
    }

    /// As [`Self::build`], for text whose parts keep their origins.
    pub fn build_traced(&self, write: impl FnOnce(&mut Buffer<'_>) -> Result<()>) -> Result<Traced<Str>> {
        let mut out = Buffer::new(self);
        write(&mut out)?;
        Ok(out.finish_traced())
    }

    pub fn copy(&self, text: impl AsRef<[u8]>) -> Result<Str> {
        self.build(|out| out.push(text))
    }
}
