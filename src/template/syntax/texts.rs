//! The texts that a chart has given to `tpl`. Most come again and again.

use std::cell::RefCell;
use std::sync::Arc;

use foldhash::HashMap;

use super::{Definitions, Source, parse};
use crate::report::Result;
use crate::template::run::Run;

#[derive(Default)]
pub(in crate::template) struct ParsedTexts(RefCell<HashMap<Box<str>, Arc<Definitions>>>);

impl ParsedTexts {
    /// The top level of the result may have been parsed from another source with the same text.
    pub fn parse(&self, run: &Run<'_>, source: &Arc<Source>) -> Result<Arc<Definitions>> {
        if let Some(known) = self.0.borrow().get(&source.text) {
            return Ok(Arc::clone(known));
        }
        let parsed = Arc::new(parse(run, Arc::clone(source))?);
        // A named template stays bound to its source, and so to the origins of that.
        if parsed.len() == 1 {
            run.allocate(source.text.len())?;
            self.0.borrow_mut().insert(source.text.clone(), Arc::clone(&parsed));
        }
        Ok(parsed)
    }
}
