//! Which subcharts take part, and under which names: `alias`, `condition` and `tags`.

use std::collections::HashSet;
use std::rc::Rc;

use super::coalesce::coalesce;
use super::family::{Declaration, Member, shared};
use super::metadata::Dependency;
use super::{Behaviour, invalid};
use crate::budget::Budget;
use crate::report::Result;
use crate::value::{Node, Text, Value};

impl<'c> Member<'c> {
    /// `prefix` is the dotted path of the chart's section. At every depth Helm lays the chart's defaults under
    /// the top chart's `values`, not under that section, which is how a subchart's own `tags` come to count.
    pub fn select(&mut self, values: &Node, prefix: &str, behaviour: Behaviour, budget: &Budget) -> Result<()> {
        let Some(declared) = self.declarations.borrow().clone() else { return Ok(()) };
        self.name_subcharts(&declared, behaviour, budget)?;
        let values = coalesce(&self.instance(budget)?, values, behaviour, budget)?;
        let (on, off): (Vec<_>, Vec<_>) =
            declared.into_iter().partition(|one| is_enabled(one.dependency, &values, prefix));
        let off: HashSet<&Text> = off.iter().map(|one| one.name()).collect();
        self.subcharts.retain(|subchart| !off.contains(&subchart.borrow().name));
        self.declarations.replace(Some(on).filter(|on| !on.is_empty()));
        for subchart in &self.subcharts {
            let prefix = format!("{prefix}{}.", subchart.borrow().name);
            subchart.borrow_mut().select(&values, &prefix, behaviour, budget)?;
        }
        Ok(())
    }

    /// Keeps the subcharts that no declaration matches, and then a copy of its match for each declaration.
    fn name_subcharts(
        &mut self,
        declared: &[Rc<Declaration<'c>>],
        behaviour: Behaviour,
        budget: &Budget,
    ) -> Result<()> {
        let present = self.subcharts.clone();
        let mut copies = Vec::new();
        for declaration in declared {
            budget.check_time()?;
            let name = declaration.name();
            let range = declaration.dependency.range.as_ref();
            let range = range.filter(|range| !(behaviour.limits_ranges && range.is_oversized()));
            let fits = |subchart: &Self| {
                subchart.name == *name && range.is_some_and(|range| range.contains(&subchart.chart.metadata.version))
            };
            declaration.is_renamed.set(true);
            let mut fitting = present.iter().filter(|subchart| fits(&subchart.borrow()));
            if let Some(found) = fitting.next() {
                fitting.try_for_each(|other| self.refuse_rivals(&found.borrow(), &other.borrow()))?;
                copies.push(shared(found.borrow().copy_as(declaration.name(), behaviour, budget)?));
            }
            self.subcharts.retain(|subchart| !fits(&subchart.borrow()));
        }
        self.subcharts.append(&mut copies);
        Ok(())
    }

    /// Helm would take either, as it happens to load them. One that only an alias gave the name is no rival.
    fn refuse_rivals(&self, first: &Self, second: &Self) -> Result<()> {
        let (first, second) = (first.chart, second.chart);
        if std::ptr::eq(first, second) || first.metadata.name != second.metadata.name {
            return Ok(());
        }
        let detail =
            format!("{} and {} fit the same dependency; remove one", first.manifest.label, second.manifest.label);
        Err(invalid(detail).in_source(&self.chart.manifest.label))
    }
}

/// The first condition that leads to a boolean decides. Failing that, any true tag beats any false one.
fn is_enabled(dependency: &Dependency, values: &Node, prefix: &str) -> bool {
    let flag = |node: &Node| if let Value::Bool(flag) = node.value { Some(flag) } else { None };
    let conditions = dependency.condition.trim().split(',').filter(|path| !path.is_empty());
    let mut by_condition =
        conditions.filter_map(|path| flag(format!("{prefix}{path}").split('.').try_fold(values, Node::get)?));
    let by_tag = dependency.tags.iter().filter_map(|tag| flag(values.get("tags")?.get(tag)?));
    by_condition.next().or_else(|| by_tag.max()).unwrap_or(true)
}
