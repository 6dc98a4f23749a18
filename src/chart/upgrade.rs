//! The user's keys that one chart had and another lacks.

use super::Computed;
use super::advice::is_free_form;
use super::outline::Outline;
use super::successor::Candidates;
use crate::budget::Budget;
use crate::report::{Result, Warning, WarningCode};
use crate::value::{Node, Step, pointer};

/// The keys that a chart knows, and the values that the user gave it.
pub(crate) struct ChartKeys {
    pub version: String,
    user: Node,
    top: Outline,
}

impl Computed<'_> {
    pub fn keys(&self, user: &Node) -> ChartKeys {
        ChartKeys {
            version: self.top.chart.metadata.version.to_string(),
            user: user.clone(),
            top: Outline::of(&self.top),
        }
    }
}

impl ChartKeys {
    /// A warning for each key of this side's user that `old` has and this chart lacks.
    pub fn dead_overrides(&self, old: &Self, budget: &Budget) -> Result<Vec<Warning>> {
        let mut search = Search { old: &old.top, new: &self.top, path: Vec::new(), dead: Vec::new(), budget };
        search.below(&self.user, false)?;
        if search.dead.is_empty() {
            return Ok(Vec::new());
        }
        let candidates = Candidates::new(&old.top, &self.top, budget)?;
        let warn = |(path, node): (Vec<Step>, &Node)| {
            let successors = candidates.likely_for(&path, node, budget)?;
            let mend = match successors.is_empty() {
                true => "remove it, or look for its successor in the chart's upgrade notes".to_owned(),
                false => format!("its successor may be `{}`", successors.join("` or `")),
            };
            let detail = format!("the old chart had this key and the new one lacks it, so it has no effect; {mend}");
            let warning = Warning { place: node.place(), ..Warning::new(WarningCode::DeadOverride, detail) };
            budget.charge_memory(warning.weight())?;
            Ok(warning.at_pointer(pointer(&path)))
        };
        search.dead.into_iter().map(warn).collect()
    }
}

struct Search<'a> {
    old: &'a Outline,
    new: &'a Outline,
    path: Vec<Step>,
    dead: Vec<(Vec<Step>, &'a Node)>,
    budget: &'a Budget,
}

impl<'a> Search<'a> {
    /// Of a dead map it names the keys that the old chart knew, or else the map. Reading has bounded the depth.
    fn below(&mut self, user: &'a Node, is_in_dead: bool) -> Result<()> {
        for (key, node) in user.value.as_map().into_iter().flat_map(|map| map.iter()) {
            self.budget.take_turn()?;
            self.path.push(Step::Key(key.clone()));
            // A null only takes a default away, and that is gone too.
            if !node.value.is_null() && self.old.knows(&self.path) {
                let is_kept = self.new.knows(&self.path) || self.new.allows(&self.path);
                if is_in_dead || !is_kept {
                    let before = self.dead.len();
                    self.below(node, true)?;
                    if self.dead.len() == before {
                        self.dead.push((self.path.clone(), node));
                    }
                } else if !is_free_form(key) && self.new.lists_keys_at(&self.path) {
                    self.below(node, false)?;
                }
            }
            self.path.pop();
        }
        Ok(())
    }
}
