//! Frees a rendering's lists and dicts. As in Go, a copy of one is the same one.

use std::cell::{Cell, RefCell};

use super::dict::WeakDict;
use crate::dialect::Dialect;

pub(super) const HEADER_BYTES: usize = 160;

/// The Go type of what a list or a dict holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::template) enum Element {
    Any,
    Str,
    Int,
    List,
    DirEntry,
    /// The contents of a chart's files.
    Bytes,
    /// Strings, in the list to which this Helm gives a type of its own.
    ApiVersion(Dialect),
}

/// A list or a dict is freed with its last copy. Only a dict that was given another after it was made can come to
/// hold itself, so those are emptied at the end.
#[derive(Default)]
pub(in crate::template) struct Heap {
    pub(super) may_hold_themselves: RefCell<Vec<WeakDict>>,
    pub(super) has_changed_import: Cell<bool>,
}

impl Heap {
    /// Whether the template has changed a map that it was given.
    pub fn has_changed_import(&self) -> bool {
        self.has_changed_import.get()
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        self.may_hold_themselves.get_mut().iter().for_each(WeakDict::clear);
    }
}
