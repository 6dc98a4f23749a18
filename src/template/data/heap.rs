//! Lists and dicts. As in Go, a copy of one is the same one.

use std::cell::{Ref, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Str, Value};
use crate::report::Result;
use crate::template::failed;
use crate::template::run::Run;

const HEADER_BYTES: usize = 128;
const ENTRY_BYTES: usize = size_of::<(Str, Value)>();
/// A B-tree's node has room for this many entries, and is at least half full unless it is the only one.
const NODE_ENTRIES: usize = 11;

/// The Go type of what a list or a dict holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::template) enum Element {
    Any,
    Str,
    Int,
    List,
    DirEntry,
}

struct Container<T> {
    element: Element,
    /// Go's nil slice or map: empty, but `null` in JSON.
    is_nil: bool,
    contents: RefCell<T>,
}

#[derive(Clone)]
pub(in crate::template) struct List(Rc<Container<Vec<Value>>>);

#[derive(Clone)]
pub(in crate::template) struct Dict(Rc<Container<BTreeMap<Str, Value>>>);

/// Holds every container of a rendering, and empties each at the end. So none is dropped while it
/// holds another, which frees cycles and keeps deep data from overflowing the stack.
#[derive(Default)]
pub(in crate::template) struct Heap {
    lists: RefCell<Vec<List>>,
    dicts: RefCell<Vec<Dict>>,
}

impl Drop for Heap {
    fn drop(&mut self) {
        self.lists.get_mut().iter().for_each(|list| drop(list.0.contents.take()));
        self.dicts.get_mut().iter().for_each(|dict| drop(dict.0.contents.take()));
    }
}

impl List {
    pub fn new(run: &Run<'_>, element: Element, items: impl IntoIterator<Item = Value>) -> Result<Self> {
        Self::try_new(run, element, items.into_iter().map(Ok))
    }

    pub fn try_new(run: &Run<'_>, element: Element, items: impl IntoIterator<Item = Result<Value>>) -> Result<Self> {
        run.allocate(HEADER_BYTES)?;
        let (mut items, mut held) = (items.into_iter(), Vec::new());
        while let Some(item) = items.next() {
            if held.len() == held.capacity() {
                let more = items.size_hint().0.saturating_add(1).max(held.len());
                run.allocate(more.saturating_mul(size_of::<Value>()))?;
                held.reserve_exact(more);
            }
            held.push(item?);
        }
        let list = Self(Rc::new(Container { element, is_nil: false, contents: held.into() }));
        run.heap.lists.borrow_mut().push(list.clone());
        Ok(list)
    }

    pub fn nil(element: Element) -> Self {
        Self(Rc::new(Container { element, is_nil: true, contents: RefCell::default() }))
    }

    /// For results that Go leaves nil when they have no items.
    pub fn nil_if_empty(self) -> Self {
        if self.items().is_empty() { Self::nil(self.element()) } else { self }
    }

    pub fn element(&self) -> Element {
        self.0.element
    }

    pub fn is_nil(&self) -> bool {
        self.0.is_nil
    }

    pub fn items(&self) -> Ref<'_, [Value]> {
        Ref::map(self.0.contents.borrow(), Vec::as_slice)
    }

    /// Sorts a list of strings in place.
    pub fn sort(&self, run: &Run<'_>) -> Result<()> {
        fn text(value: &Value) -> &[u8] {
            if let Value::Str(text) = value { text } else { &[] }
        }
        let mut items = self.0.contents.borrow_mut();
        let bytes: usize = items.iter().map(|item| text(item).len() + 8).sum();
        run.scan(bytes.saturating_mul(items.len().max(2).ilog2() as usize))?;
        items.sort_unstable_by(|a, b| text(a).cmp(text(b)));
        Ok(())
    }
}

impl Dict {
    pub fn new(run: &Run<'_>, element: Element, entries: impl IntoIterator<Item = (Str, Value)>) -> Result<Self> {
        Self::try_new(run, element, entries.into_iter().map(Ok))
    }

    pub fn try_new(
        run: &Run<'_>,
        element: Element,
        entries: impl IntoIterator<Item = Result<(Str, Value)>>,
    ) -> Result<Self> {
        run.allocate(HEADER_BYTES)?;
        let dict = Self(Rc::new(Container { element, is_nil: false, contents: RefCell::default() }));
        run.heap.dicts.borrow_mut().push(dict.clone());
        for entry in entries {
            let (key, value) = entry?;
            dict.set(run, key, value)?;
        }
        Ok(dict)
    }

    pub fn nil() -> Self {
        Self(Rc::new(Container { element: Element::Any, is_nil: true, contents: RefCell::default() }))
    }

    pub fn element(&self) -> Element {
        self.0.element
    }

    pub fn is_nil(&self) -> bool {
        self.0.is_nil
    }

    pub fn is_same(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    /// No dict may change while this is held.
    pub fn entries(&self) -> Ref<'_, BTreeMap<Str, Value>> {
        self.0.contents.borrow()
    }

    /// The entries as they are now, for work that may change them.
    pub fn snapshot(&self, run: &Run<'_>) -> Result<Vec<(Str, Value)>> {
        run.allocate(self.entries().len() * ENTRY_BYTES)?;
        Ok(self.entries().iter().map(|(key, value)| (key.clone(), value.clone())).collect())
    }

    pub fn get(&self, key: &[u8]) -> Option<Value> {
        self.entries().get(key).cloned()
    }

    pub fn set(&self, run: &Run<'_>, key: Str, value: Value) -> Result<()> {
        if self.is_nil() {
            return Err(failed("cannot set a key in nil; start from dict"));
        }
        run.scan(key.len())?;
        let mut entries = self.0.contents.borrow_mut();
        let room = match entries.len() {
            0 => NODE_ENTRIES,
            NODE_ENTRIES.. if !entries.contains_key(&key) => 2,
            _ => 0,
        };
        run.allocate(room * ENTRY_BYTES)?;
        entries.insert(key, value);
        Ok(())
    }

    pub fn remove(&self, key: &[u8]) {
        self.0.contents.borrow_mut().remove(key);
    }
}
