//! Go's maps. One that stands for a map of the values imports each entry only when it is read.

use std::cell::{Cell, Ref, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use super::heap::HEADER_BYTES;
use super::{Element, Str, Traced, import};
use crate::report::Result;
use crate::template::run::Run;
use crate::template::trace::Site;
use crate::template::{GoType, failed};
use crate::value::{Map, Node};

const ENTRY_BYTES: usize = size_of::<(Str, Traced)>();
/// A B-tree's node has room for this many entries, and is at least half full unless it is the only one.
const NODE_ENTRIES: usize = 11;

#[derive(Clone)]
pub(in crate::template) struct Dict(Rc<Contents>);

struct Contents {
    element: Element,
    /// Go's nil map: empty, but `null` in JSON.
    is_nil: bool,
    entries: RefCell<BTreeMap<Str, Traced>>,
    original: Option<Arc<Node>>,
    /// The entries of `original` that are not in `entries` yet.
    waiting: Cell<usize>,
    /// The action that last changed it.
    changed_at: RefCell<Option<Site>>,
}

impl Contents {
    fn new(element: Element, is_nil: bool, original: Option<Arc<Node>>) -> Self {
        let waiting = original.as_ref().and_then(|node| node.value.as_map()).map_or(0, Map::len).into();
        Self { element, is_nil, entries: RefCell::default(), original, waiting, changed_at: RefCell::default() }
    }
}

impl Dict {
    pub fn new<T: Into<Traced>>(
        run: &Run<'_>,
        element: Element,
        entries: impl IntoIterator<Item = (Str, T)>,
    ) -> Result<Self> {
        Self::try_new(run, element, entries.into_iter().map(Ok))
    }

    pub fn try_new<T: Into<Traced>>(
        run: &Run<'_>,
        element: Element,
        entries: impl IntoIterator<Item = Result<(Str, T)>>,
    ) -> Result<Self> {
        let dict = Self::keep(run, Contents::new(element, false, None))?;
        for entry in entries {
            let (key, item) = entry?;
            dict.set(run, key, item.into())?;
        }
        Ok(dict)
    }

    pub(super) fn standing_for(run: &Run<'_>, map: Arc<Node>) -> Result<Self> {
        let element = if map.annotation() == Some(&GoType::StringMap) { Element::Str } else { Element::Any };
        Self::keep(run, Contents::new(element, false, Some(map)))
    }

    fn keep(run: &Run<'_>, contents: Contents) -> Result<Self> {
        run.allocate(HEADER_BYTES)?;
        let dict = Self(Rc::new(contents));
        run.heap.dicts.borrow_mut().push(dict.clone());
        Ok(dict)
    }

    pub fn nil() -> Self {
        Self(Rc::new(Contents::new(Element::Any, true, None)))
    }

    pub fn element(&self) -> Element {
        self.0.element
    }

    pub fn is_nil(&self) -> bool {
        self.0.is_nil
    }

    pub fn address(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    pub fn len(&self) -> usize {
        self.0.entries.borrow().len() + self.0.waiting.get()
    }

    /// No dict may change while this is held.
    pub fn entries(&self, run: &Run<'_>) -> Result<Ref<'_, BTreeMap<Str, Traced>>> {
        for (key, _) in self.unread().into_iter().flat_map(Map::iter) {
            self.import_entry(run, key.as_bytes())?;
        }
        Ok(self.read_entries())
    }

    /// The entries that have been read or set.
    pub(super) fn read_entries(&self) -> Ref<'_, BTreeMap<Str, Traced>> {
        self.0.entries.borrow()
    }

    /// The entries as they are now, for work that may change them.
    pub fn snapshot(&self, run: &Run<'_>) -> Result<Vec<(Str, Traced)>> {
        run.allocate(self.len() * ENTRY_BYTES)?;
        Ok(self.entries(run)?.iter().map(|(key, item)| (key.clone(), item.clone())).collect())
    }

    pub fn get(&self, run: &Run<'_>, key: &[u8]) -> Result<Option<Traced>> {
        self.import_entry(run, key)?;
        Ok(self.read_entries().get(key).cloned())
    }

    /// The entry takes on the lineage of the call that sets it, which covers its key.
    pub fn set(&self, run: &Run<'_>, key: Str, mut item: Traced) -> Result<()> {
        if self.is_nil() {
            return Err(failed("cannot set a key in nil; start from dict"));
        }
        item.trace.lineage = run.join(item.trace.lineage, run.lineage());
        item.trace.key_lineage = run.join(item.trace.key_lineage, run.lineage());
        self.import_entry(run, &key)?;
        self.note_change(run);
        self.insert(run, key, item)
    }

    pub fn remove(&self, run: &Run<'_>, key: &[u8]) -> Result<()> {
        drop(self.entries(run)?);
        self.note_change(run);
        self.0.entries.borrow_mut().remove(key);
        Ok(())
    }

    pub(super) fn changed_at(&self) -> Option<Site> {
        self.0.changed_at.borrow().clone()
    }

    pub(super) fn original(&self) -> Option<&Node> {
        self.0.original.as_deref()
    }

    /// The map that it stands for, as long as some entry has not been read.
    pub(super) fn unread(&self) -> Option<&Map> {
        self.original().filter(|_| self.0.waiting.get() > 0)?.value.as_map()
    }

    pub(super) fn clear(&self) {
        self.0.entries.take();
    }

    fn import_entry(&self, run: &Run<'_>, key: &[u8]) -> Result<()> {
        let Some(node) = self.unread().and_then(|map| map.get(str::from_utf8(key).ok()?)) else { return Ok(()) };
        if !self.read_entries().contains_key(key) {
            run.allocate(key.len())?;
            self.insert(run, Str::copy_from_slice(key), import(run, node)?)?;
            self.0.waiting.set(self.0.waiting.get() - 1);
        }
        Ok(())
    }

    fn insert(&self, run: &Run<'_>, key: Str, item: Traced) -> Result<()> {
        run.scan(key.len())?;
        let mut entries = self.0.entries.borrow_mut();
        let room = match entries.len() {
            0 => NODE_ENTRIES,
            NODE_ENTRIES.. if !entries.contains_key(&key) => 2,
            _ => 0,
        };
        run.allocate(room * ENTRY_BYTES)?;
        entries.insert(key, item);
        Ok(())
    }

    fn note_change(&self, run: &Run<'_>) {
        self.0.changed_at.replace(run.site.borrow().clone());
        if self.0.original.is_some() {
            run.heap.has_changed_import.set(true);
        }
    }
}
