//! The list of a release's subcharts, for explanations.

use super::metadata::Dependency;
use super::select::Decider;
use super::{Chart, Computed, Instance};
use crate::report::{Place, excerpt};
use crate::value::{Step, Text};

/// A declared dependency, or a chart in `charts/` that is used without a declaration.
#[derive(Clone, Debug)]
pub(crate) struct Subchart {
    /// The path of its values.
    pub section: Vec<Step>,
    pub name: Text,
    pub alias: Option<Text>,
    /// That of the chart that was found for it.
    pub version: Option<String>,
    pub is_enabled: bool,
    pub declared_at: Place,
    pub decider: Option<Decider>,
}

impl Subchart {
    /// Why the values lack `path`, if that is because this subchart is off.
    pub fn explains_absence(&self, path: &[Step]) -> Option<String> {
        let decider = self.decider.as_ref().filter(|_| !self.is_enabled && path.starts_with(&self.section))?;
        Some(format!("the subchart `{}` is off, since `{}` is false", excerpt(&self.name), excerpt(&decider.path())))
    }
}

impl Computed<'_> {
    /// Each parent comes before its own subcharts. One that is off has none.
    pub fn subcharts(&self) -> Vec<Subchart> {
        let mut listed = Vec::new();
        self.list_below(&self.top, &[], &mut listed);
        listed
    }

    fn list_below(&self, parent: &Instance<'_>, path: &[Step], listed: &mut Vec<Subchart>) {
        let declared = parent.chart.declared();
        let undeclared = parent.subcharts.iter().filter(|one| declared.iter().all(|other| *other.key() != one.name));
        let keys = declared.iter().map(|one| (one.key(), Some(one))).chain(undeclared.map(|one| (&one.name, None)));
        for (key, dependency) in keys {
            let section = [path, &[Step::Key(key.clone())]].concat();
            let instance = parent.subchart(key);
            let chart = instance.map(|instance| instance.chart).or_else(|| candidate(parent.chart, dependency?));
            let mut declared_at = Place::default();
            if let Some(dependency) = dependency {
                declared_at.source = Some(parent.chart.metadata.declared_in.clone());
                declared_at.set_mark(dependency.written.mark);
            }
            let choice = self.choices.of(&section).filter(|choice| choice.is_on() == instance.is_some());
            listed.push(Subchart {
                section: section.clone(),
                name: dependency.map_or(key, |dependency| &dependency.name).clone(),
                alias: dependency.and_then(|dependency| dependency.alias.clone()),
                version: chart.map(|chart| chart.metadata.version.original.clone()),
                is_enabled: instance.is_some(),
                declared_at,
                decider: choice.and_then(|choice| choice.decider.clone()),
            });
            if let Some(instance) = instance {
                self.list_below(instance, &section, listed);
            }
        }
    }
}

/// The chart that a dependency would use if it were on.
fn candidate<'c>(parent: &'c Chart, dependency: &Dependency) -> Option<&'c Chart> {
    let mut named = parent.subcharts.iter().filter(|chart| chart.metadata.name == dependency.name);
    let fits = |chart: &&Chart| dependency.range.as_ref().is_some_and(|range| range.contains(&chart.metadata.version));
    named.clone().find(fits).or_else(|| named.next())
}
