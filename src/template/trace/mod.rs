//! Where a template's values and text come from.
//!
//! Each value carries a [`Trace`]. Text that was put together carries [`Span`]s, so that one secret in the
//! result of `include` or `toYaml` does not make the rest secret, and each key is traced to its own line.

mod layout;
mod site;

use std::ops::{BitOr, BitOrAssign, Range};
use std::sync::Arc;

pub(super) use layout::{Cursor, Layout, is_copy};
pub(super) use site::{File, Site, Stamps};

use super::data::Value;
use crate::value::Node;

/// What a value passes on to all that is computed from it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Taint {
    pub is_secret: bool,
    /// It differs from run to run.
    pub varies: bool,
}

impl Taint {
    pub const NONE: Self = Self { is_secret: false, varies: false };
    pub const VARYING: Self = Self { is_secret: false, varies: true };

    pub fn of(node: &Node) -> Self {
        Self { is_secret: node.is_secret(), varies: node.varies() }
    }

    pub fn mark(self, mut node: Node) -> Node {
        if self.is_secret {
            node = node.into_secret();
        }
        if self.varies { node.into_varying() } else { node }
    }
}

impl BitOr for Taint {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { is_secret: self.is_secret || other.is_secret, varies: self.varies || other.varies }
    }
}

impl BitOrAssign for Taint {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

#[derive(Clone, Default)]
pub(super) struct Trace {
    /// Of the whole value. What is read out of a list or a dict takes it on.
    pub taint: Taint,
    /// Of the key under which a dict holds the value.
    pub key_taint: Taint,
    /// The secret that this key was made of.
    pub key_secret: Option<Arc<Node>>,
    pub lineage: Lineage,
}

#[derive(Clone, Default)]
pub(super) enum Lineage {
    #[default]
    Computed,
    /// The template's author wrote it, so an error may quote it.
    Literal,
    /// It is this node's value.
    Copied(Arc<Node>),
    /// It was computed from this node alone, and may still spell its value, as after `quote`.
    Derived(Arc<Node>),
    /// Text whose parts have origins of their own, in ascending order.
    Parts(Arc<[Span]>),
}

/// A stretch of text with one origin.
#[derive(Clone)]
pub(super) struct Span {
    pub range: Range<usize>,
    /// What wrote it. A function's result has none until an action writes it.
    pub site: Option<Site>,
    pub taint: Taint,
    pub via: Option<Arc<Node>>,
}

impl Span {
    /// The site of one of its bytes.
    pub fn site_at(&self, offset: usize) -> Option<Site> {
        self.site.as_ref().map(|site| site.advanced(offset - self.range.start))
    }
}

/// The spans that share a byte with `range`.
pub(super) fn overlapping(spans: &[Span], range: Range<usize>) -> &[Span] {
    let rest = &spans[spans.partition_point(|span| span.range.end <= range.start)..];
    &rest[..rest.partition_point(|span| span.range.start < range.end)]
}

pub(super) fn site_at(spans: &[Span], offset: usize) -> Option<Site> {
    overlapping(spans, offset..offset + 1).first()?.site_at(offset)
}

impl Trace {
    pub fn of(lineage: Lineage, taint: Taint) -> Self {
        Self { taint, key_taint: Taint::NONE, key_secret: None, lineage }
    }

    /// For text that one site accounts for.
    pub fn written_at(site: Site, length: usize, taint: Taint) -> Self {
        let span = Span { range: 0..length, site: Some(site), taint: Taint::NONE, via: None };
        Self::of(Lineage::Parts([span].into()), taint)
    }

    /// The trace of the key under which a dict holds the value.
    pub fn of_key(&self) -> Self {
        let lineage = match (&self.key_secret, &self.lineage) {
            (Some(secret), _) => Lineage::Derived(Arc::clone(secret)),
            (None, Lineage::Copied(_)) => self.lineage.clone(),
            (None, _) => Lineage::Computed,
        };
        Self::of(lineage, self.key_taint)
    }

    pub fn spans(&self) -> &[Span] {
        if let Lineage::Parts(spans) = &self.lineage { spans } else { &[] }
    }

    /// The taint of the value and of every part of its text.
    pub fn full_taint(&self) -> Taint {
        self.spans().iter().fold(self.taint, |taint, span| taint | span.taint)
    }

    pub fn via_secret(&self) -> Option<Arc<Node>> {
        self.via().filter(|origin| origin.is_secret()).cloned()
    }

    /// The one node that the value may be a copy of.
    pub fn via(&self) -> Option<&Arc<Node>> {
        if let Lineage::Copied(node) | Lineage::Derived(node) = &self.lineage {
            return Some(node);
        }
        let mut nodes = self.spans().iter().filter_map(|span| span.via.as_ref());
        let first = nodes.next()?;
        nodes.all(|node| Arc::ptr_eq(node, first)).then_some(first)
    }
}

/// A value with its trace.
#[derive(Clone, Default)]
pub(super) struct Traced<T = Value> {
    pub value: T,
    pub trace: Trace,
}

impl From<Value> for Traced {
    fn from(value: Value) -> Self {
        Self { value, trace: Trace::default() }
    }
}

impl<T> Traced<T> {
    pub fn tainted(mut self, taint: Taint) -> Self {
        self.trace.taint |= taint;
        self
    }
}

impl Traced {
    /// What its being true or false gives away. That a secret is there at all is no secret.
    pub fn truth_taint(&self) -> Taint {
        let taint = self.trace.full_taint();
        match (&self.value, &self.trace.lineage) {
            (Value::Bool(_) | Value::Int(..) | Value::Uint(_) | Value::Float(_), _) => taint,
            (_, Lineage::Copied(_)) => Taint::NONE,
            // Nor does random text come out empty on some runs.
            _ => Taint { varies: false, ..taint },
        }
    }
}
