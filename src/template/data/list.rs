//! Go's slices.

use std::cell::{Ref, RefCell};
use std::rc::Rc;

use super::heap::HEADER_BYTES;
use super::{Element, Traced, Value};
use crate::report::Result;
use crate::template::meter::Charge;
use crate::template::run::{Run, drop_deep};

#[derive(Clone)]
pub(in crate::template) struct List(Rc<Contents>);

struct Contents {
    element: Element,
    /// Go's nil slice: empty, but `null` in JSON.
    is_nil: bool,
    items: RefCell<Vec<Traced>>,
    _charge: Charge,
}

impl Drop for Contents {
    fn drop(&mut self) {
        drop_deep(self.items.take());
    }
}

impl List {
    pub fn new(run: &Run<'_>, element: Element, items: impl IntoIterator<Item: Into<Traced>>) -> Result<Self> {
        Self::try_new(run, element, items.into_iter().map(Ok))
    }

    pub fn try_new<T: Into<Traced>>(
        run: &Run<'_>,
        element: Element,
        items: impl IntoIterator<Item = Result<T>>,
    ) -> Result<Self> {
        let charge = run.meter.new_charge();
        run.allocate_for(&charge, HEADER_BYTES)?;
        let mut items = items.into_iter();
        let mut held = Vec::new();
        while let Some(item) = items.next() {
            if held.len() == held.capacity() {
                let more = items.size_hint().0.saturating_add(1).max(held.len());
                run.allocate_for(&charge, more.saturating_mul(size_of::<Traced>()))?;
                held.reserve_exact(more);
            }
            held.push(item?.into());
        }
        Ok(Self(Rc::new(Contents { element, is_nil: false, items: held.into(), _charge: charge })))
    }

    pub fn nil(element: Element) -> Self {
        Self(Rc::new(Contents { element, is_nil: true, items: RefCell::default(), _charge: Charge::default() }))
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

    pub fn address(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    pub fn items(&self) -> Ref<'_, [Traced]> {
        Ref::map(self.0.items.borrow(), Vec::as_slice)
    }

    /// Sorts a list of strings in place.
    pub fn sort(&self, run: &Run<'_>) -> Result<()> {
        fn text(item: &Traced) -> &[u8] {
            if let Value::Str(text) = &item.value { text } else { &[] }
        }
        let mut items = self.0.items.borrow_mut();
        let bytes: usize = items.iter().map(|item| text(item).len() + 8).sum();
        run.scan(bytes.saturating_mul(items.len().max(2).ilog2() as usize))?;
        items.sort_unstable_by(|a, b| text(a).cmp(text(b)));
        Ok(())
    }
}
