//! Holds each of the user's keys against the chart's.

use super::documented::Documentation;
use super::level::{Level, is_free_form};
use super::likeness::is_slip;
use super::{Findings, placement};
use crate::chart::{Computed, GLOBAL, TAGS};
use crate::report::{Result, WarningCode, excerpt};
use crate::value::{Conflict, Node, Step, Value, dotted};

/// Each search for a key's right place reads through the chart's defaults.
const MOST_SEARCHES: usize = 200;

pub(super) fn review(computed: &Computed<'_>, user: &Node, findings: &mut Findings<'_>) -> Result<()> {
    let top = &computed.top;
    let documentation = Documentation::new(top, findings.budget);
    let mut review = Review { user, documentation, findings, path: Vec::new(), searches: 0 };
    review.map(&Level { user, defaults: vec![&top.defaults], chart: Some(top), parent: None }, true)
}

struct Review<'a, 'f, 'b> {
    user: &'a Node,
    documentation: Documentation<'a>,
    findings: &'f mut Findings<'b>,
    path: Vec<Step>,
    searches: usize,
}

impl Review<'_, '_, '_> {
    /// `is_loaded` is false in the section of a subchart that is off, whose own keys are not known.
    fn map(&mut self, level: &Level<'_>, is_loaded: bool) -> Result<()> {
        let Value::Map(map) = &level.user.value else { return Ok(()) };
        for (key, node) in map.iter() {
            let defaults = level.defaults_of(key);
            self.path.push(Step::Key(key.clone()));
            if let Some(default) = defaults.first() {
                self.compare_types(node, default)?;
                let subchart = level.chart.and_then(|chart| chart.subchart(key));
                let is_off = subchart.is_none() && level.chart.is_some_and(|chart| chart.chart.has_section(key));
                self.map(&Level { user: node, defaults, chart: subchart, parent: Some(level) }, is_loaded && !is_off)?;
            } else {
                self.unknown(key, node, level, is_loaded)?;
            }
            self.path.pop();
        }
        Ok(())
    }

    fn compare_types(&mut self, node: &Node, default: &Node) -> Result<()> {
        let Some(conflict) = Conflict::between(default, node, &self.path) else { return Ok(()) };
        let detail =
            format!("this is {}, and the chart's default is {}; use that type", node.value.kind(), conflict.lower.0);
        self.findings.about(WarningCode::TypeConflict, node, &self.path, detail)
    }

    fn unknown(&mut self, key: &str, node: &Node, level: &Level<'_>, is_loaded: bool) -> Result<()> {
        self.findings.budget.take_turn()?;
        let is_helms_own = level.chart.is_some() && [GLOBAL, TAGS].contains(&key);
        if is_helms_own || matches!(&self.path[..], [.., Step::Key(parent), _] if is_free_form(parent)) {
            return Ok(());
        }
        // Someone who sets both keys means two things.
        let meant = level.known().find(|(known, _)| is_slip(key, known) && level.user.get(known).is_none());
        if let Some((meant, _)) = meant.filter(|_| !self.documentation.names_anywhere(&self.path, key)) {
            let detail = format!("the chart has no such key, and has `{}`; check the spelling", excerpt(meant));
            return self.findings.about(WarningCode::UnknownKey, node, &self.path, detail);
        }
        if !is_loaded || self.searches == MOST_SEARCHES || level.known().next().is_none() {
            return Ok(());
        }
        self.searches += 1;
        let Some(detail) = placement::diagnose(key, node, level, &self.path) else { return Ok(()) };
        let in_template = format!(".Values.{}", dotted(&self.path));
        if self.documentation.names_here(&self.path, key) || has_text(self.user, &in_template) {
            return Ok(());
        }
        self.findings.about(WarningCode::NoEffect, node, &self.path, detail)
    }
}

fn has_text(node: &Node, part: &str) -> bool {
    node.value.as_str().is_some_and(|text| text.contains(part)) || node.value.nodes().any(|node| has_text(node, part))
}
