//! `import-values`. It reads the subcharts' defaults, never the user's values.

use std::rc::Rc;

use super::coalesce::{Coalescer, Nulls};
use super::metadata::Import;
use super::tables::TableId;
use super::working::{Declaration, WorkingChart};
use super::{Behaviour, Instance, check_size};
use crate::budget::Budget;
use crate::report::{Error, ErrorCode, Result};
use crate::value::{Node, Value};

impl WorkingChart<'_> {
    /// Rewrites the defaults of each chart that has an enabled dependency, from the bottom up. Imports or
    /// none, they then hold all of its subcharts' defaults too, which changes what a null can delete.
    pub fn import(&mut self, behaviour: Behaviour, budget: &Budget) -> Result<()> {
        budget.take_turn()?;
        self.subcharts.iter().try_for_each(|subchart| subchart.borrow_mut().import(behaviour, budget))?;
        if let Some(declared) = &*self.declarations.borrow() {
            let defaults = with_imports(&self.instance(budget)?, declared, Coalescer::new(behaviour, budget));
            self.defaults = defaults.map_err(|error| hint(error).in_source(&self.chart.manifest.label))?;
        }
        Ok(())
    }
}

fn hint(error: Error) -> Error {
    match error.code() {
        ErrorCode::LimitExceeded => {
            error.map_detail(|detail| format!("{detail}; check that `import-values` does not put a map inside itself"))
        }
        _ => error,
    }
}

fn with_imports(chart: &Instance<'_>, declared: &[Rc<Declaration<'_>>], mut coalescer: Coalescer<'_>) -> Result<Node> {
    let own = coalescer.tables.add(chart.defaults.sibling(Value::empty_map()))?;
    coalescer.chart(chart, own, Nulls::Keep)?;
    let imported = coalescer.tables.add(Node::default())?;
    for declaration in declared {
        if declaration.has_imported.get() {
            continue;
        }
        declaration.has_imported.set(true);
        for import in &declaration.dependency.imports {
            if let Some(placed) = place(&mut coalescer, own, declaration.name(), import)? {
                // An earlier import beats a later one.
                coalescer.fill(imported, placed, Nulls::Keep, 1)?;
            }
        }
    }
    // The chart's own defaults beat what it imports.
    let own = coalescer.tables.add(coalescer.tables.tree(own)?)?;
    coalescer.fill(own, imported, Nulls::Keep, 1)?;
    let defaults = coalescer.tables.tree(own)?;
    check_size(&defaults, coalescer.tables.budget)?;
    Ok(defaults)
}

/// The child's table, wrapped in the parent's path. Only a map can be imported.
fn place(coalescer: &mut Coalescer<'_>, values: TableId, subchart: &str, import: &Import) -> Result<Option<TableId>> {
    let tables = &mut coalescer.tables;
    let mut table = values;
    for key in subchart.split('.').chain(import.child.split('.')) {
        let Some(child) = tables.child(table, key)? else { return Ok(None) };
        table = child;
    }
    // Helm shares the table itself, unless it is empty.
    if tables.entries(table).is_empty() {
        table = tables.shallow_copy(table)?;
    }
    if import.parent == "." {
        return Ok(Some(table));
    }
    for key in import.parent.rsplit('.') {
        let shell = tables.shell(table).sibling(Value::Null);
        let wrapper = tables.add(shell)?;
        tables.link(wrapper, key.into(), table);
        table = wrapper;
    }
    Ok(Some(table))
}
