//! What `helm upgrade` takes over from the release that it replaces.

use super::coalesce::{Coalescer, Nulls, coalesce};
use super::{Behaviour, Instance, Prepared};
use crate::budget::Budget;
use crate::dialect::Dialect;
use crate::report::Result;
use crate::value::Node;

/// The new values, with the old ones under them. A null deletes an old value, and goes with it.
pub(crate) fn over_reused(new: &Node, old: &Node, dialect: Dialect, budget: &Budget) -> Result<Node> {
    let mut coalescer = Coalescer::new(Behaviour::of(dialect), budget);
    let above = coalescer.tables.add(new.clone())?;
    let below = coalescer.tables.add(old.clone())?;
    coalescer.fill(above, below, Nulls::Delete, 1)?;
    coalescer.tables.tree(above)
}

impl Prepared<'_> {
    /// Under `--reuse-values`, all that the old release computed stands in for the chart's own `values.yaml`.
    /// Helm stores no subcharts, so none takes part in that.
    pub fn reuse_defaults(&mut self, old_defaults: &Node, old_values: &Node) -> Result<()> {
        let old = Instance { defaults: old_defaults.clone(), subcharts: Vec::new(), ..self.top.clone() };
        self.top.defaults = coalesce(&old, old_values, self.behaviour, self.budget)?;
        self.top.own_defaults = self.top.defaults.clone();
        self.is_own = false;
        Ok(())
    }
}
