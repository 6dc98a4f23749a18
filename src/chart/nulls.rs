//! The nulls in a parent chart's defaults that fail to remove a subchart's.

use super::layering::find_mut;
use super::{Computed, history};
use crate::value::{Node, Step};

impl Computed<'_> {
    /// Finds them, and adds each to the history of the default that stayed.
    pub(super) fn note_ignored_nulls(&mut self) {
        let mut found = Vec::new();
        for (mut path, chart) in self.top.with_descendants() {
            for subchart in &chart.subcharts {
                path.push(Step::Key(subchart.name.clone()));
                if let Some((section, result)) = chart.own_defaults.get(&subchart.name).zip(self.values.find(&path)) {
                    find_ignored(section, result, &mut path, &mut found);
                }
                path.pop();
            }
        }
        for (path, null) in &found {
            if let Some(default) = find_mut(&mut self.values, path) {
                history::outrank(default, null);
            }
        }
        self.ignored_nulls = found;
    }
}

fn find_ignored(own: &Node, result: &Node, path: &mut Vec<Step>, found: &mut Vec<(Vec<Step>, Node)>) {
    if own.value.is_null() {
        let is_from_below =
            result.writers().all(|(writer, _)| own.writer().is_some_and(|own| writer.rank() < own.rank()));
        if is_from_below && !result.value.is_placeholder() {
            found.push((path.clone(), own.clone()));
        }
    }
    for (key, own) in own.value.as_map().into_iter().flat_map(|map| map.iter()) {
        let Some(result) = result.get(key) else { continue };
        path.push(Step::Key(key.clone()));
        find_ignored(own, result, path, found);
        path.pop();
    }
}
