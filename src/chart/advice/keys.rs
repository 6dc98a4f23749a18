//! Holds each of the user's keys against the chart's, and those of an own chart against its dependencies'.

use super::documented::Documentation;
use super::level::{Level, is_free_form};
use super::likeness::is_slip;
use super::{Findings, placement};
use crate::chart::{Computed, GLOBAL, Instance, TAGS};
use crate::report::{Result, WarningCode, excerpt};
use crate::value::{Conflict, DOTTED_KEY, Node, Step, Value, dotted};

/// Each search for a key's right place reads through the chart's defaults.
const MOST_SEARCHES: usize = 200;

pub(super) fn review(computed: &Computed<'_>, user: &Node, findings: &mut Findings<'_>) -> Result<()> {
    let top = &computed.top;
    let documentation = Documentation::new(top, findings.budget);
    let mut review = Review { user, documentation, findings, path: Vec::new(), searches: 0 };
    review.map(&Level { user, defaults: vec![&top.defaults], chart: Some(top), parent: None }, true)
}

/// What an own chart's `values.yaml` gives its dependencies. Its other keys are for its own templates.
pub(super) fn review_sections(top: &Instance<'_>, findings: &mut Findings<'_>) -> Result<()> {
    let user = &top.own_defaults;
    let Value::Map(map) = &user.value else { return Ok(()) };
    let documentation = Documentation::new(top, findings.budget);
    let mut review = Review { user, documentation, findings, path: Vec::new(), searches: 0 };
    for (key, node) in map.iter() {
        review.findings.budget.take_turn()?;
        review.path = vec![Step::Key(key.clone())];
        if let Some(subchart) = top.subchart(key) {
            let defaults = vec![&subchart.defaults];
            review.map(&Level { user: node, defaults, chart: Some(subchart), parent: None }, true)?;
        } else if let Some((code, detail)) = stray_section(key, node, top) {
            review.findings.about(code, node, &review.path, detail)?;
        }
    }
    Ok(())
}

/// A key of an own chart that was meant as a dependency's section, and is none.
fn stray_section(key: &str, node: &Node, top: &Instance<'_>) -> Option<(WarningCode, String)> {
    if top.chart.declared().iter().any(|dependency| dependency.key() == key) {
        return None;
    }
    if key.split_once('.').is_some_and(|(first, _)| top.subchart(first).is_some()) {
        return Some((WarningCode::NoEffect, DOTTED_KEY.to_owned()));
    }
    let own = node.value.as_map().filter(|map| !map.is_empty())?;
    let knows_most = |subchart: &&Instance<'_>| {
        2 * own.iter().filter(|(inner, _)| subchart.defaults.get(inner).is_some()).count() > own.len()
    };
    // A chart that fills the right section too means two things.
    let mut unset = top.subcharts.iter().filter(|subchart| top.own_defaults.get(&subchart.name).is_none());
    let is_alike = |subchart: &&Instance<'_>| subchart.chart.metadata.name == key || is_slip(key, &subchart.name);
    let meant = unset.find(|subchart| is_alike(subchart) && knows_most(subchart))?;
    let name = excerpt(&meant.name);
    Some(if meant.chart.metadata.name == key {
        (WarningCode::NoEffect, placement::goes_by_alias(&name))
    } else {
        (WarningCode::UnknownKey, format!("no dependency has this name, and one is `{name}`; check the spelling"))
    })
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
