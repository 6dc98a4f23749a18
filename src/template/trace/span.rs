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
}

impl Span {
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

pub(in crate::template) fn span_at(spans: &[Span], offset: usize) -> Option<&Span> {
    overlapping(spans, offset..offset + 1).first()
}

pub(in crate::template) fn site_at(spans: &[Span], offset: usize) -> Option<Site> {
    span_at(spans, offset)?.site_at(offset)
}
