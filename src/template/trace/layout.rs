//! Matches the nodes of a parsed text with the spans of that text.
//!
//! A node's mark says only where it starts, so a leaf is taken to reach to the start of the next node. That
//! takes in a comment after it, which can only mask more.

use std::collections::HashMap;
use std::ops::Range;

use super::lineage::{Lineage, Taint};
use super::site::Site;
use super::span::{Omission, Span, overlapping, site_at};
use crate::report::Mark;
use crate::value::{Node, Secrecy, Value};

pub(in crate::template) struct Layout<'a> {
    text: &'a str,
    spans: &'a [Span],
    /// Each node's mark and its offset, in ascending order.
    starts: Vec<(Mark, usize)>,
    secret: Vec<Range<usize>>,
    chosen_by_secret: Vec<Range<usize>>,
    varying: Vec<Range<usize>>,
    /// The anchors of tainted scalars.
    anchors: HashMap<&'a str, Taint>,
    /// Where each anchor stands, in ascending order.
    anchor_offsets: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Layout<'a> {
    /// `trees` were parsed from `text`.
    pub fn new<'t>(text: &'a str, spans: &'a [Span], trees: impl IntoIterator<Item = &'t Node>) -> Self {
        let mut marks = Vec::new();
        let mut pending: Vec<&Node> = trees.into_iter().collect();
        while let Some(node) = pending.pop() {
            marks.push(node.mark);
            pending.extend(node.value.nodes());
        }
        marks.sort_unstable();
        marks.dedup();
        let mut cursor = Cursor::new(text);
        let starts = marks.into_iter().map(|mark| (mark, cursor.advance_to(mark))).collect();
        let ranges = |is_wanted: fn(Taint) -> bool| {
            spans.iter().filter(|span| is_wanted(span.lineage.taint)).map(|span| span.range.clone()).collect()
        };
        let secret = ranges(|taint| taint.secrecy == Secrecy::Secret);
        let chosen_by_secret = ranges(|taint| taint.secrecy == Secrecy::ChosenBySecret);
        let varying = ranges(|taint| taint.varies);
        let (anchors, anchor_offsets) = Default::default();
        let mut layout = Self { text, spans, starts, secret, chosen_by_secret, varying, anchors, anchor_offsets };
        for (offset, name) in names_after('&', text) {
            layout.anchor_offsets.entry(name).or_default().push(offset);
            let taint = layout.taint_in(offset..layout.next_start(offset));
            if taint != Taint::NONE {
                *layout.anchors.entry(name).or_default() |= taint;
            }
        }
        layout
    }

    /// What wrote the node's key, or the start of the item that it is.
    pub fn site(&self, node: &Node) -> Option<Site> {
        site_at(self.spans, self.start(node).min(self.text.len().saturating_sub(1)))
    }

    /// The taint of a node's key, which may be in quotes or be an alias.
    pub fn key_taint(&self, key: &str, node: &Node) -> Taint {
        let start = self.start(node);
        let rest = &self.text[start..];
        if let Some((_, name)) = rest.starts_with('*').then(|| names_after('*', rest).next()).flatten() {
            return self.anchors.get(name).copied().unwrap_or_default();
        }
        // Escapes, a tag or an anchor make a key longer in the text, so it is taken to reach to the next colon.
        let written = if rest.starts_with(key) { key.len() } else { self.to_colon(start, key.len()) };
        self.taint_in(start..start + written.max(1))
    }

    /// The lineage of each part of a node's key.
    pub fn key_parts(&self, key: &str, node: &Node) -> impl Iterator<Item = Lineage> + use<'a> {
        let start = self.start(node);
        overlapping(self.spans, start..start + key.len() + 1).iter().map(|span| span.lineage)
    }

    /// The distance from `start` to the first colon past `least`, within one node's text.
    fn to_colon(&self, start: usize, least: usize) -> usize {
        let own = &self.text.as_bytes()[start..self.next_start(start)];
        own.iter().skip(least).position(|byte| *byte == b':').map_or(own.len(), |distance| least + distance)
    }

    /// The taint of a leaf's key and value.
    pub fn taint(&self, node: &Node) -> Taint {
        let extent = self.extent(node);
        let own = self.taint_in(extent.clone());
        if self.anchors.is_empty() {
            return own;
        }
        let aliased = names_after('*', &self.text[extent]).filter_map(|(_, name)| self.anchors.get(name));
        aliased.fold(own, |taint, aliased| taint | *aliased)
    }

    /// The lineage of each part of a node's key and of a leaf's value, and of what could have added to the value.
    pub fn parts(&self, node: &Node) -> impl Iterator<Item = Lineage> + Clone + use<'a> {
        let Range { start, mut end } = self.extent(node);
        if !node.value.as_str().is_some_and(|text| text.contains('#')) {
            end = start + without_comment(&self.text[start..end]).len();
        }
        let own = &self.text[start..end];
        // The least indentation of a further line that would be part of it. A list may stand right below its key.
        let least_indent = match &node.value {
            Value::Null => Some(node.mark.column.saturating_sub(1)),
            Value::Text(_) if own.contains('\n') || own.trim_end_matches(['-', '+']).ends_with(['|', '>']) => {
                Some(node.mark.column)
            }
            _ => None,
        };
        let line_end = end + self.text[end..].bytes().take_while(|byte| *byte == b' ').count();
        let reach = if least_indent.is_some() { self.next_start(start).max(line_end) } else { line_end };
        let is_part = move |span: &&Span| match span.omission {
            _ if span.range.start < end => true,
            Omission::InLine => span.range.is_empty(),
            Omission::Lines { indent } => least_indent.is_some_and(|least| u32::from(indent) >= least),
        };
        let own_spans = overlapping(self.spans, start..reach + 1).iter().filter(is_part);
        own_spans.chain(self.aliased_spans(start..end)).map(|span| span.lineage)
    }

    /// The bytes that are searched to learn about a node.
    pub fn length(&self, node: &Node) -> usize {
        let start = self.start(node);
        self.next_start(start) - start
    }

    /// Those of the scalar that a leaf's text is an alias of.
    fn aliased_spans(&self, leaf: Range<usize>) -> &'a [Span] {
        let name = self.text[leaf.clone()].rsplit(' ').next().and_then(|word| word.strip_prefix('*'));
        let offsets = name.and_then(|name| self.anchor_offsets.get(name)).map_or(&[][..], Vec::as_slice);
        let anchor = offsets[..offsets.partition_point(|offset| *offset < leaf.start)].last();
        anchor.map_or(&[], |anchor| overlapping(self.spans, *anchor..self.next_start(*anchor)))
    }

    /// The lineage of the blocks that came to no text among a map's entries, or right after them.
    pub fn omissions_in(&self, map: &Node) -> impl Iterator<Item = Lineage> + use<'a> {
        let mut last = map;
        while let Some(child) = last.value.nodes().max_by_key(|child| child.mark) {
            last = child;
        }
        let first = map.value.nodes().min_by_key(|child| child.mark).unwrap_or(map);
        let indent = first.mark.column.saturating_sub(1);
        let is_entry = move |span: &&Span| match span.omission {
            Omission::Lines { indent: own } => own == u16::MAX || u32::from(own) == indent,
            Omission::InLine => span.range.is_empty(),
        };
        let start = self.start(map);
        let end = self.next_start(self.start(last)).max(start);
        overlapping(self.spans, start..end + 1).iter().filter(is_entry).map(|span| span.lineage)
    }

    /// Whether any text of the node that holds a place is secret.
    pub fn is_secret_at(&self, offset: usize) -> bool {
        self.taint_at(offset).is_secret()
    }

    /// As [`Self::is_secret_at`], where a secret went into that text and did not only choose it.
    pub fn spells_secret_at(&self, offset: usize) -> bool {
        self.taint_at(offset).secrecy == Secrecy::Secret
    }

    fn taint_at(&self, offset: usize) -> Taint {
        let earlier = &self.starts[..self.starts.partition_point(|(_, start)| *start <= offset)];
        self.taint_in(earlier.last().map_or(0, |(_, start)| *start)..self.next_start(offset))
    }

    fn start(&self, node: &Node) -> usize {
        self.starts.binary_search_by_key(&node.mark, |(mark, _)| *mark).map_or(0, |found| self.starts[found].1)
    }

    fn next_start(&self, offset: usize) -> usize {
        let later = self.starts.get(self.starts.partition_point(|(_, start)| *start <= offset));
        later.map_or(self.text.len(), |(_, start)| *start)
    }

    fn extent(&self, node: &Node) -> Range<usize> {
        let start = self.start(node);
        let end = self.next_start(start);
        let mut text = &self.text[start..end];
        // The dashes and the indentation before the next node are that node's.
        if let Some((before, last_line)) = text.rsplit_once('\n')
            && end < self.text.len()
            && last_line.split(' ').all(|word| matches!(word, "" | "-"))
        {
            text = before;
        }
        start..start + text.trim_end().len()
    }

    fn taint_in(&self, range: Range<usize>) -> Taint {
        let overlaps = |ranges: &[Range<usize>]| {
            let first = ranges.get(ranges.partition_point(|held| held.end <= range.start));
            first.is_some_and(|held| held.start < range.end)
        };
        let secrecy = match (overlaps(&self.secret), overlaps(&self.chosen_by_secret)) {
            (true, _) => Secrecy::Secret,
            (false, true) => Secrecy::ChosenBySecret,
            (false, false) => Secrecy::Plain,
        };
        Taint { secrecy, varies: overlaps(&self.varying) }
    }
}

/// Up to a comment after the value. One between a key and its value is left in.
fn without_comment(text: &str) -> &str {
    let mut befores = text.match_indices('#').map(|(offset, _)| &text[..offset]);
    let before = befores.find(|before| before.ends_with(char::is_whitespace)).map(str::trim_end);
    before.filter(|before| !before.ends_with([':', '-', '|', '>'])).unwrap_or(text)
}

/// What may be anchors or aliases, with their offsets.
fn names_after(sign: char, text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.match_indices(sign).filter_map(|(offset, _)| {
        let rest = &text[offset + 1..];
        let length = rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte)).count();
        (length > 0).then(|| (offset, &rest[..length]))
    })
}

/// Finds the bytes at which ascending marks stand, counting lines and columns as YAML does.
pub(in crate::template) struct Cursor<'a> {
    text: &'a str,
    offset: usize,
    mark: Mark,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        let offset = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        Self { text, offset, mark: Mark::new(1, 1) }
    }

    /// Stops at the end of the mark's line if that is shorter.
    pub fn advance_to(&mut self, mark: Mark) -> usize {
        // Most lines are ASCII with a plain line feed, and need not be read letter by letter.
        while self.mark.line < mark.line
            && let Some(length) = memchr::memchr2(b'\n', b'\r', &self.text.as_bytes()[self.offset..])
            && let line = &self.text.as_bytes()[self.offset..=self.offset + length]
            && line.ends_with(b"\n")
            && line.is_ascii()
        {
            self.offset += line.len();
            self.mark = Mark { line: self.mark.line + 1, column: 1 };
        }
        while self.mark < mark
            && let Some(letter) = self.text[self.offset..].chars().next()
        {
            let is_break = matches!(letter, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}');
            if is_break && self.mark.line == mark.line {
                break;
            }
            self.offset += if self.text[self.offset..].starts_with("\r\n") { 2 } else { letter.len_utf8() };
            self.mark = match is_break {
                true => Mark { line: self.mark.line + 1, column: 1 },
                false => Mark { column: self.mark.column + 1, ..self.mark },
            };
        }
        self.offset
    }
}
