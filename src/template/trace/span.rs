//! Stretches of text, each with one origin.

use std::ops::Range;

use super::lineage::Lineage;
use super::site::Site;

/// An empty span stands where a value, or the test of a block, came to no text.
#[derive(Clone)]
pub(in crate::template) struct Span {
    pub range: Range<usize>,
    /// What wrote it. A function's result has none until an action writes it.
    pub site: Option<Site>,
    pub lineage: Lineage,
    /// For an empty one.
    pub omission: Omission,
}

/// How the text that is not there would have started. The greater of two bears on more of the values around it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::template) enum Omission {
    Lines { indent: u16 },
    InLine,
}

impl Omission {
    pub fn of_text(text: &str) -> Self {
        let blank = &text[..text.len() - text.trim_start().len()];
        match blank.rsplit_once('\n') {
            // An action follows, and may indent what it writes.
            Some(_) if blank.len() == text.len() => Self::Lines { indent: u16::MAX },
            Some((_, spaces)) => Self::Lines { indent: u16::try_from(spaces.len()).unwrap_or(u16::MAX) },
            None => Self::InLine,
        }
    }
}

impl Span {
    pub fn new(range: Range<usize>, site: Option<Site>, lineage: Lineage) -> Self {
        Self { range, site, lineage, omission: Omission::InLine }
    }

    /// The site of one of its bytes.
    pub fn site_at(&self, offset: usize) -> Option<Site> {
        self.site.as_ref().map(|site| site.advanced(offset - self.range.start))
    }
}

/// The spans that share a byte with `range`, and the empty ones inside it.
pub(in crate::template) fn overlapping(spans: &[Span], range: Range<usize>) -> &[Span] {
    let rest = &spans[spans.partition_point(|span| span.range.end <= range.start)..];
    &rest[..rest.partition_point(|span| span.range.start < range.end)]
}

/// As [`overlapping`], with the empty ones at the start too, and with those at the end if that is the text's.
pub(in crate::template) fn within(spans: &[Span], part: Range<usize>, text_length: usize) -> &[Span] {
    let rest = &spans[spans.partition_point(|span| span.range.end <= part.start && span.range.start < part.start)..];
    if part.end == text_length { rest } else { &rest[..rest.partition_point(|span| span.range.start < part.end)] }
}

pub(in crate::template) fn span_at(spans: &[Span], offset: usize) -> Option<&Span> {
    overlapping(spans, offset..offset + 1).first()
}

pub(in crate::template) fn site_at(spans: &[Span], offset: usize) -> Option<Site> {
    span_at(spans, offset)?.site_at(offset)
}
