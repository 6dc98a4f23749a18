//! The lineage of all that lists and dicts hold.

use std::collections::HashSet;

use super::{Struct, Traced, Value};
use crate::report::Result;
use crate::template::run::Run;
use crate::template::trace::Lineage;

/// It leaves out the entries that nothing has read, so ask after the work that reads them.
pub(in crate::template) fn lineage_within(run: &Run<'_>, mut pending: Vec<Value>) -> Result<Lineage> {
    let mut lineage = Lineage::NONE;
    let mut seen = HashSet::new();
    while let Some(container) = pending.pop() {
        let mut visit = |item: &Traced| {
            lineage = run.join(lineage, run.entry_lineage(&item.trace));
            if item.value.is_container() {
                pending.push(item.value.clone());
            }
            run.steps(1)
        };
        match &container {
            Value::List(list) if seen.insert(list.address()) => list.items().iter().try_for_each(&mut visit)?,
            Value::Dict(dict) | Value::Struct(Struct { fields: dict, .. }) if seen.insert(dict.address()) => {
                dict.read_entries().values().try_for_each(&mut visit)?;
            }
            _ => {}
        }
    }
    Ok(lineage)
}
