//! The owner of a rendering's lists and dicts. As in Go, a copy of one is the same one.

use std::cell::{Cell, RefCell};

use super::{Dict, List};

pub(super) const HEADER_BYTES: usize = 128;

/// The Go type of what a list or a dict holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::template) enum Element {
    Any,
    Str,
    Int,
    List,
    DirEntry,
}

/// Holds every container of a rendering, and empties each at the end. So none is dropped while it
/// holds another, which frees cycles and keeps deep data from overflowing the stack.
#[derive(Default)]
pub(in crate::template) struct Heap {
    pub(super) lists: RefCell<Vec<List>>,
    pub(super) dicts: RefCell<Vec<Dict>>,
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
        self.lists.get_mut().iter().for_each(List::clear);
        self.dicts.get_mut().iter().for_each(Dict::clear);
    }
}
