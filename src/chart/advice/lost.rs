//! Values in the right place that do not do what they say.

use super::Findings;
use crate::chart::{Computed, GLOBAL, Instance};
use crate::report::{Result, WarningCode, excerpt};
use crate::value::{Node, Step, Value, dotted};

pub(super) fn review(computed: &Computed<'_>, user: &Node, findings: &mut Findings<'_>) -> Result<()> {
    for (path, null) in &computed.ignored_nulls {
        let detail = "Helm ignores this null in a parent chart's values, and the subchart's default stays; give the \
            null in a values file or with --set";
        findings.about(WarningCode::NoEffect, null, path, detail)?;
    }
    Walk { findings, path: Vec::new(), globals_start: None }.map(user, &computed.values, Some(&computed.top))
}

struct Walk<'f, 'b> {
    findings: &'f mut Findings<'b>,
    path: Vec<Step>,
    /// Within a subchart's `global`: the position of that key in the path.
    globals_start: Option<usize>,
}

impl Walk<'_, '_> {
    /// `chart` is the one whose section this is, if it is one.
    fn map(&mut self, user: &Node, result: &Node, chart: Option<&Instance<'_>>) -> Result<()> {
        let Value::Map(map) = &user.value else { return Ok(()) };
        for (key, own) in map.iter() {
            let Some(outcome) = result.get(key) else { continue };
            let outer = self.globals_start;
            if chart.is_some() && key == GLOBAL && !self.path.is_empty() {
                self.globals_start = Some(self.path.len());
            }
            self.path.push(Step::Key(key.clone()));
            if own.value.as_map().is_none() || outcome.value.as_map().is_none() {
                self.compare(own, outcome)?;
            } else {
                let is_helms_own = chart.is_some_and(|chart| key == GLOBAL || chart.chart.has_section(key));
                if !is_helms_own {
                    self.check_clearing(own, outcome)?;
                }
                self.map(own, outcome, chart.and_then(|chart| chart.subchart(key)))?;
            }
            self.path.pop();
            self.globals_start = outer;
        }
        Ok(())
    }

    fn compare(&mut self, own: &Node, outcome: &Node) -> Result<()> {
        let detail = match self.globals_start {
            _ if own == outcome => return Ok(()),
            Some(start) => {
                let winner = excerpt(&dotted(&self.path[start..]));
                format!("the parent chart's `{winner}` overwrites this, since globals pass downwards; set it there")
            }
            None if own.value.is_null() => "Helm ignores this null, and the default stays; give a value".to_owned(),
            // A list rule has merged it.
            None => return Ok(()),
        };
        self.findings.about(WarningCode::NoEffect, own, &self.path, detail)
    }

    /// Two ways to empty a map of the defaults that Helm does not know.
    fn check_clearing(&mut self, own: &Node, outcome: &Node) -> Result<()> {
        let mut entries = outcome.value.as_map().into_iter().flat_map(|map| map.iter());
        let Some((kept, _)) = entries.find(|(key, default)| own.get(key).is_none() && has_content(default)) else {
            return Ok(());
        };
        let kept = excerpt(kept);
        if let Some(null) = own.overrode().last().filter(|older| older.value.is_null()) {
            let detail = format!(
                "a later map replaces this null before Helm applies it, so defaults such as `{kept}` stay; set each \
                 of those to null"
            );
            return self.findings.about(WarningCode::NoEffect, null, &self.path, detail);
        }
        if own.value.is_leaf() {
            let detail =
                format!("an empty map merges with the defaults, so `{kept}` stays; to remove them, write null");
            return self.findings.about(WarningCode::NoEffect, own, &self.path, detail);
        }
        Ok(())
    }
}

/// Whether a default is more than a placeholder.
fn has_content(default: &Node) -> bool {
    match &default.value {
        Value::Null | Value::Bool(false) => false,
        Value::Text(text) => !text.is_empty(),
        Value::Map(_) | Value::List(_) => default.value.nodes().any(has_content),
        _ => true,
    }
}
