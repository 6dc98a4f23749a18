//! Which subcharts take part, and under which names: `alias`, `condition` and `tags`.

use std::collections::HashSet;
use std::ptr;

use super::coalesce::coalesce;
use super::metadata::Dependency;
use super::{Chart, Habits, Instance, invalid};
use crate::budget::Budget;
use crate::report::{Result, excerpt};
use crate::value::{Node, Text, Value};

pub(super) struct Selector<'a> {
    habits: Habits,
    budget: &'a Budget,
    /// Where copies of a chart share its declarations, the first copy leaves them renamed to their aliases.
    renamed: HashSet<*const Dependency>,
}

impl<'a> Selector<'a> {
    pub fn new(habits: Habits, budget: &'a Budget) -> Self {
        Self { habits, budget, renamed: HashSet::new() }
    }

    /// `prefix` is the dotted path of the chart's section. At every depth Helm lays the chart's defaults under
    /// the top chart's `values`, not under that section, which is how a subchart's own `tags` come to count.
    pub fn select(&mut self, chart: &mut Instance<'_>, values: &Node, prefix: &str) -> Result<()> {
        let Some(declared) = &chart.chart.metadata.dependencies else { return Ok(()) };
        chart.subcharts = self.name_subcharts(std::mem::take(&mut chart.subcharts), declared)?;
        let values = coalesce(chart, values, self.habits, self.budget)?;
        let (on, off): (Vec<_>, Vec<_>) = declared.iter().partition(|one| is_enabled(one, &values, prefix));
        let off: HashSet<&Text> = off.into_iter().map(Dependency::key).collect();
        chart.subcharts.retain(|subchart| !off.contains(&subchart.name));
        chart.dependencies = on.into_iter().map(|dependency| (dependency.key().clone(), dependency)).collect();
        for subchart in &mut chart.subcharts {
            self.select(subchart, &values, &format!("{prefix}{}.", subchart.name))?;
        }
        Ok(())
    }

    /// The subcharts that no declaration matches, and then a copy of its match for each declaration.
    fn name_subcharts<'c>(&mut self, present: Vec<Instance<'c>>, declared: &[Dependency]) -> Result<Vec<Instance<'c>>> {
        let mut is_matched = vec![false; present.len()];
        let mut copies = Vec::new();
        for dependency in declared {
            self.budget.check_time()?;
            let is_renamed = self.habits.shares_declarations && !self.renamed.insert(ptr::from_ref(dependency));
            let name = if is_renamed { dependency.key() } else { &dependency.name };
            let fits = |subchart: &Instance<'_>| {
                let version = &subchart.chart.metadata.version;
                subchart.name == *name && dependency.range.as_ref().is_some_and(|range| range.contains(version))
            };
            let matches: Vec<usize> = (0..present.len()).filter(|&index| fits(&present[index])).collect();
            if let Some(&first) = matches.first() {
                self.budget.nodes(present[first].count())?;
                copies.push(Instance { name: dependency.key().clone(), is_declared: true, ..present[first].clone() });
            }
            matches.into_iter().for_each(|index| is_matched[index] = true);
        }
        let unmatched = present.into_iter().zip(is_matched).filter(|(_, is_matched)| !is_matched);
        Ok(unmatched.map(|(subchart, _)| subchart).chain(copies).collect())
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

/// Helm copies only the subcharts that are declared. An undeclared one below a chart with two aliases is one
/// object, whose dependencies each alias rewrites in turn. That mixture is refused, not guessed at.
pub(super) fn refuse_entangled(top: &Instance<'_>) -> Result<()> {
    let (mut seen, mut repeated, mut rewritten) = (HashSet::<*const Chart>::new(), HashSet::new(), Vec::new());
    let mut waiting = vec![top];
    while let Some(instance) = waiting.pop() {
        waiting.extend(&instance.subcharts);
        let declared = instance.chart.declared();
        if instance.is_declared || declared.is_empty() {
            continue;
        }
        if !seen.insert(instance.chart) {
            repeated.insert(ptr::from_ref(instance.chart));
        }
        if instance.dependencies.len() < declared.len()
            || instance.dependencies.iter().any(|(name, one)| *name != one.name || !one.imports.is_empty())
        {
            rewritten.push(instance.chart);
        }
    }
    let Some(chart) = rewritten.into_iter().find(|chart| repeated.contains(&ptr::from_ref(*chart))) else {
        return Ok(());
    };
    let detail = format!(
        "`{}` is reached through several aliases and its parent does not declare it, so Helm mixes up its \
         dependencies; declare it in the parent's Chart.yaml, with a version that matches",
        excerpt(&chart.metadata.name)
    );
    Err(invalid(detail).in_source(&chart.manifest.label))
}
