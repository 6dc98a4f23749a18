//! `import-values`. It reads the subcharts' defaults, never the user's values.

use std::collections::HashSet;
use std::ptr;

use super::coalesce::{Coalescer, Nulls};
use super::metadata::{Dependency, Import};
use super::tables::TableId;
use super::{Habits, Instance, check_size};
use crate::budget::Budget;
use crate::report::{Mark, Result};
use crate::value::{Node, Value};

pub(super) struct Importer<'a> {
    habits: Habits,
    budget: &'a Budget,
    /// Where copies of a chart share its declarations, only the first copy gets the imports.
    spent: HashSet<*const Dependency>,
}

impl<'a> Importer<'a> {
    pub fn new(habits: Habits, budget: &'a Budget) -> Self {
        Self { habits, budget, spent: HashSet::new() }
    }

    /// Rewrites the defaults of each chart that has an enabled dependency, from the bottom up. Imports or
    /// none, they then hold all of its subcharts' defaults too, which changes what a null can delete.
    pub fn import(&mut self, chart: &mut Instance<'_>) -> Result<()> {
        chart.subcharts.iter_mut().try_for_each(|subchart| self.import(subchart))?;
        if !chart.dependencies.is_empty() {
            let defaults = self.defaults_with_imports(chart);
            chart.defaults = defaults.map_err(|error| error.in_source(&chart.chart.manifest.label))?;
        }
        Ok(())
    }

    fn defaults_with_imports(&mut self, chart: &Instance<'_>) -> Result<Node> {
        let mut coalescer = Coalescer::new(self.habits, self.budget);
        let blank = Node::new(Value::empty_map(), Mark::NONE);
        let own = coalescer.tables.add(chart.defaults.sibling(blank.value.clone()))?;
        coalescer.chart(chart, own, Nulls::Keep)?;
        let imported = coalescer.tables.add(blank)?;
        for (name, dependency) in &chart.dependencies {
            if !self.habits.shares_declarations || self.spent.insert(ptr::from_ref(*dependency)) {
                for import in &dependency.imports {
                    if let Some(placed) = place(&mut coalescer, own, name, import)? {
                        // An earlier import beats a later one.
                        coalescer.fill(imported, placed, Nulls::Keep, 1)?;
                    }
                }
            }
        }
        // The chart's own defaults beat what it imports.
        let own = coalescer.tables.add(coalescer.tables.tree(own)?)?;
        coalescer.fill(own, imported, Nulls::Keep, 1)?;
        let defaults = coalescer.tables.tree(own)?;
        check_size(&defaults, self.budget)?;
        Ok(defaults)
    }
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
    for key in import.parent.rsplit('.').filter(|_| import.parent != ".") {
        let shell = tables.shell(table).sibling(Value::Null);
        let wrapper = tables.add(shell)?;
        tables.link(wrapper, key.into(), table);
        table = wrapper;
    }
    Ok(Some(table))
}
