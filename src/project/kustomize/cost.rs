//! What edits are charged. Objects share their trees, so a short kustomization can name far more than fits in memory,
//! and each edit makes a part of that real.

use crate::budget::Budget;
use crate::report::Result;
use crate::value::Node;

/// A node that an edit has written has an origin, a history and a spelling of its own.
pub(super) const WRITTEN_NODE_BYTES: usize = 512;
/// A copied node also refers to its original, and counts as this many against `max-nodes`.
const COPY_COST: usize = 5;

/// For writing each node of a tree once, be it a patch into its target or a whole object anew.
pub(super) fn charge_writing(tree: &Node, budget: &Budget) -> Result<()> {
    budget.charge_memory(tree.value.size() * WRITTEN_NODE_BYTES + tree.footprint())
}

/// For a copy within the objects, which later ones may copy again.
pub(super) fn charge_copy(tree: &Node, budget: &Budget) -> Result<()> {
    budget.nodes(tree.value.size() * COPY_COST)?;
    budget.charge_memory(tree.footprint())
}

/// Changes one field, and charges for what it has grown by. One setting bounds that.
pub(super) fn charge_growth(
    field: &mut Node,
    budget: &Budget,
    change: impl FnOnce(&mut Node) -> Result<()>,
) -> Result<()> {
    let before = field.footprint();
    budget.charge_memory(field.value.bytes_to_unshare())?;
    change(field)?;
    // A map that grows entry by entry has as much slack.
    budget.charge_memory(2 * field.footprint().saturating_sub(before))
}
