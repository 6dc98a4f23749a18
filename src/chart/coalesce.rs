//! Lays a chart's defaults, and then each subchart's, under the values that it is given.

use super::tables::{TableId, Tables};
use super::{Behaviour, GLOBAL, Instance, history, invalid};
use crate::budget::Budget;
use crate::report::{Mark, Result, excerpt};
use crate::value::{Map, Node, Step, Text, Value, pointer};

/// What a null does to the default under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Nulls {
    /// Both go.
    Delete,
    /// The null stays, for a later step to act on.
    Keep,
}

pub(super) struct Coalescer<'a> {
    pub tables: Tables<'a>,
    behaviour: Behaviour,
    /// The subchart that is being filled.
    path: Vec<Step>,
}

/// The values that `chart` sees when it is given `values`.
pub(super) fn coalesce(chart: &Instance<'_>, values: &Node, behaviour: Behaviour, budget: &Budget) -> Result<Node> {
    let mut coalescer = Coalescer::new(behaviour, budget);
    let root = coalescer.tables.add(values.clone())?;
    coalescer.chart(chart, root, Nulls::Delete)?;
    coalescer.tables.tree(root)
}

impl<'a> Coalescer<'a> {
    pub fn new(behaviour: Behaviour, budget: &'a Budget) -> Self {
        Self { tables: Tables::new(budget), behaviour, path: Vec::new() }
    }

    pub fn chart(&mut self, chart: &Instance<'_>, values: TableId, nulls: Nulls) -> Result<()> {
        self.defaults(chart, values, nulls)?;
        for subchart in &chart.subcharts {
            self.path.push(Step::Key(subchart.name.clone()));
            let Some(section) = self.tables.child_or_new(values, &subchart.name)? else {
                let found = self.tables.get(values, &subchart.name).map_or("null", |node| node.value.kind());
                let detail = format!(
                    "`{}` holds a subchart's values, so it must be a map, and it is {found}; \
                     to turn the subchart off, use its condition",
                    excerpt(&subchart.name)
                );
                return Err(invalid(detail).at_pointer(pointer(&self.path)));
            };
            self.pass_globals(values, section)?;
            self.chart(subchart, section, nulls)?;
            self.credit_made_maps(subchart, section)?;
            self.path.pop();
        }
        Ok(())
    }

    /// At a chart's top level, a null deletes any key that the defaults have, even as a null.
    fn defaults(&mut self, chart: &Instance<'_>, values: TableId, nulls: Nulls) -> Result<()> {
        let Some(defaults) = chart.defaults.value.as_map() else { return Ok(()) };
        self.tables.charge(defaults.len())?;
        for (key, default) in defaults.iter() {
            match (self.tables.get(values, key).map(|node| &node.value), &default.value) {
                (None, Value::Null) if self.drops_null_defaults(nulls) => {}
                (None, _) => self.tables.insert(values, key.clone(), self.visible(default, nulls)?),
                (Some(Value::Null), _) if nulls == Nulls::Delete => self.delete(values, key, default),
                (Some(Value::Map(_)), Value::Map(_)) => {
                    // Nulls in a subchart's section wait for that subchart's own defaults.
                    let nulls = if chart.subchart(key).is_some() { Nulls::Keep } else { nulls };
                    let below = self.tables.add(self.visible(default, nulls)?)?;
                    if let Some(above) = self.tables.child(values, key)? {
                        self.fill(above, below, nulls, 1)?;
                    }
                }
                _ => self.outrank(values, key, default),
            }
        }
        Ok(())
    }

    /// Gives `above` what it lacks of `below`, at every depth. Maps are shared, not copied.
    pub fn fill(&mut self, above: TableId, below: TableId, nulls: Nulls, depth: usize) -> Result<()> {
        self.tables.budget.check_depth(depth)?;
        let shell = self.tables.shell(below).clone();
        history::join(self.tables.shell(above), &shell);
        let entries = self.tables.entries(below);
        self.tables.charge(entries.len())?;
        for (key, lower) in entries.iter() {
            let upper = self.tables.get(above, key).map(|node| (node.value.is_null(), node.value.as_map().is_some()));
            match (upper, self.tables.child(below, key)?) {
                (None, Some(table)) => self.tables.link(above, key.clone(), table),
                (None, None) => self.tables.insert(above, key.clone(), lower.clone()),
                (Some((_, true)), Some(table)) => {
                    if let Some(upper) = self.tables.child(above, key)? {
                        self.fill(upper, table, nulls, depth + 1)?;
                    }
                }
                (Some((is_null, _)), table) => {
                    let lower = match table {
                        Some(table) => self.tables.tree(table)?,
                        None => lower.clone(),
                    };
                    let is_no_value = lower.value.is_null() && self.behaviour.drops_null_defaults;
                    match is_null && nulls == Nulls::Delete && !is_no_value {
                        true => self.delete(above, key, &lower),
                        false => self.outrank(above, key, &lower),
                    }
                }
            }
        }
        if self.behaviour.writes_nulls_back && nulls == Nulls::Keep {
            self.write_nulls_back(above, below);
        }
        Ok(())
    }

    fn write_nulls_back(&mut self, above: TableId, below: TableId) {
        for (key, null) in self.tables.entries(above).iter().filter(|(_, node)| node.value.is_null()) {
            self.tables.insert(below, key.clone(), null.clone());
        }
    }

    /// A parent's globals beat those in a subchart's section, unless only one of the two is a map.
    fn pass_globals(&mut self, parent: TableId, section: TableId) -> Result<()> {
        let inherited = self.tables.child(parent, GLOBAL)?;
        if inherited.is_none() && self.tables.get(parent, GLOBAL).is_some() {
            return Ok(());
        }
        let entries = inherited.map(|table| self.tables.entries(table)).unwrap_or_default();
        let (Some(own), Some(inherited)) = (self.tables.child_or_new(section, GLOBAL)?, inherited) else {
            return Ok(());
        };
        self.tables.charge(entries.len())?;
        for (key, node) in entries.iter() {
            let is_absent = self.tables.get(own, key).is_none();
            match (self.tables.child(inherited, key)?, self.tables.child(own, key)?) {
                (Some(table), held) if is_absent || held.is_some() => {
                    let copy = self.tables.shallow_copy(table)?;
                    if let Some(held) = held {
                        self.fill(copy, held, Nulls::Keep, 1)?;
                    }
                    self.tables.link(own, key.clone(), copy);
                }
                (None, None) => {
                    let mut node = node.clone();
                    if let Some(held) = self.tables.get(own, key) {
                        history::outrank(&mut node, held);
                    }
                    self.tables.insert(own, key.clone(), node);
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Helm makes a subchart's section and its `global` where no file has them. They count as that subchart's.
    fn credit_made_maps(&mut self, subchart: &Instance<'_>, section: TableId) -> Result<()> {
        let mut origin = subchart.defaults.sibling(Value::Null);
        origin.mark = Mark::NONE;
        for table in [Some(section), self.tables.child(section, GLOBAL)?].into_iter().flatten() {
            if self.tables.shell(table).writer().is_none() {
                self.tables.shell(table).absorb(&origin);
            }
        }
        Ok(())
    }

    fn delete(&mut self, table: TableId, key: &Text, default: &Node) {
        if let Some(mut null) = self.tables.remove(table, key) {
            history::outrank(&mut null, default);
            self.tables.shell(table).record_removal(key.clone(), null);
        }
    }

    fn outrank(&mut self, table: TableId, key: &str, default: &Node) {
        if default.writer().is_some()
            && let Some(winner) = self.tables.entry_mut(table, key)
        {
            history::outrank(winner, default);
        }
    }

    fn drops_null_defaults(&self, nulls: Nulls) -> bool {
        self.behaviour.drops_null_defaults && nulls == Nulls::Delete
    }

    /// A default, as this step sees it.
    fn visible(&self, default: &Node, nulls: Nulls) -> Result<Node> {
        let cleaned = if self.drops_null_defaults(nulls) { self.without_nulls(default)? } else { None };
        Ok(cleaned.unwrap_or_else(|| default.clone()))
    }

    /// A copy of a map without nulls at any depth, if it has any. Lists are left alone.
    fn without_nulls(&self, node: &Node) -> Result<Option<Node>> {
        let Some(map) = node.value.as_map() else { return Ok(None) };
        let mut copy: Option<Map> = None;
        for (key, child) in map.iter() {
            if child.value.is_null() {
                copy.get_or_insert_with(|| map.clone()).remove(key);
            } else if let Some(cleaned) = self.without_nulls(child)? {
                copy.get_or_insert_with(|| map.clone()).insert(key.clone(), cleaned);
            }
        }
        let Some(copy) = copy else { return Ok(None) };
        self.tables.charge(map.len())?;
        let mut node = node.clone();
        node.value = Value::Map(copy);
        Ok(Some(node))
    }
}
