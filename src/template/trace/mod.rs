//! Where a template's values and text come from.
//!
//! Each value has a [`Trace`], whose [`Lineage`] says which nodes went into it, which only decided it, and whether it
//! is secret. Those nodes are held as [`Set`]s, in one table for the rendering. Text that was put together has a
//! [`Span`] for each part, so that one secret in the result of `include` or `toYaml` does not make the rest secret.
//! When the output is parsed, a [`Layout`] finds each node's spans, and so its [`Site`] in a file and its inputs.
//! For a chart's manifests, [`ReadLists`] names each of those by its pointer among the values.

mod inputs;
mod layout;
mod lineage;
mod reads;
mod sets;
mod site;
mod span;

use std::sync::Arc;

pub(super) use inputs::with_inputs;
pub(super) use layout::{Cursor, Layout};
pub(super) use lineage::{Lineage, Taint};
pub(crate) use reads::{Read, Reads};
pub(super) use reads::{ReadLists, first_read};
pub(super) use sets::{Members, Position, Set, Sets};
pub(super) use site::{File, Site, Stamps};
pub(super) use span::{Omission, Span, overlapping, site_at, span_at, within};

use crate::value::Node;

#[derive(Clone, Default)]
pub(super) struct Trace {
    /// Of the whole value. What is read out of a list or a dict takes it on.
    pub lineage: Lineage,
    /// Of the key under which a dict holds the value.
    pub key_lineage: Lineage,
    pub provenance: Provenance,
}

#[derive(Clone, Default)]
pub(super) enum Provenance {
    #[default]
    Computed,
    /// The template's author wrote it, so an error may quote it.
    Literal,
    /// It is this node's value, and the set holds that node alone.
    Copied(Arc<Node>, Set),
    /// Text whose parts have origins of their own, in ascending order.
    Parts(Arc<[Span]>),
}

impl Trace {
    pub fn of(provenance: Provenance, lineage: impl Into<Lineage>) -> Self {
        Self { lineage: lineage.into(), key_lineage: Lineage::NONE, provenance }
    }

    /// For text that one site accounts for.
    pub fn written_at(site: Site, length: usize, taint: Taint) -> Self {
        let span = Span::new(0..length, Some(site), Lineage::NONE);
        Self::of(Provenance::Parts([span].into()), taint)
    }

    /// The trace of the key under which a dict holds the value. A node is the origin of its key too.
    pub fn of_key(&self) -> Self {
        let is_copied = matches!(self.provenance, Provenance::Copied(..));
        Self::of(if is_copied { self.provenance.clone() } else { Provenance::Computed }, self.key_lineage)
    }

    pub fn spans(&self) -> &[Span] {
        if let Provenance::Parts(spans) = &self.provenance { spans } else { &[] }
    }

    /// The taint of the value and of every part of its text.
    pub fn full_taint(&self) -> Taint {
        self.spans().iter().fold(self.lineage.taint, |taint, span| taint | span.lineage.taint)
    }
}
