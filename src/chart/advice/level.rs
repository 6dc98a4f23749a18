//! One map of the user's values, beside the chart's keys in its place.

use crate::chart::Instance;
use crate::value::{Node, Text};

/// Maps whose keys are the user's to choose, by how their own key ends.
const FREE_FORM: [&str; 8] = ["labels", "annotations", "selector", "env", "vars", "data", "files", "args"];
/// The keys of a larger map are data, and are not compared.
const LARGEST_MAP: usize = 500;

pub(super) struct Level<'a> {
    pub user: &'a Node,
    /// What each chart has here.
    pub defaults: Vec<&'a Node>,
    /// The chart whose section this is, if it is one.
    pub chart: Option<&'a Instance<'a>>,
    pub parent: Option<&'a Level<'a>>,
}

impl<'a> Level<'a> {
    /// The chart's keys, each with its default.
    pub fn known(&self) -> impl Iterator<Item = (&'a Text, &'a Node)> {
        let maps = self.defaults.iter().filter_map(|default| default.value.as_map());
        let entries = maps.filter(|map| map.len() <= LARGEST_MAP).flat_map(|map| map.iter());
        let subcharts = self.chart.into_iter().flat_map(|chart| &chart.subcharts);
        entries.chain(subcharts.map(|subchart| (&subchart.name, &subchart.defaults)))
    }

    pub fn defaults_of(&self, key: &str) -> Vec<&'a Node> {
        let subchart = self.chart.and_then(|chart| chart.subchart(key));
        let own = self.defaults.iter().filter_map(|default| default.get(key));
        own.chain(subchart.map(|subchart| &subchart.defaults)).collect()
    }
}

pub(in crate::chart) fn is_free_form(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    FREE_FORM.iter().any(|ending| key.ends_with(ending))
}
