//! Warnings about the user's values that only the chart can give.

use super::{Computed, GLOBAL, Instance, Layering};
use crate::budget::Budget;
use crate::report::{Result, Warning, WarningCode, excerpt};
use crate::value::{Conflict, Node, Step, Text, Value, pointer};

/// Maps whose keys are the user's to choose, by how their own key ends.
const FREE_FORM: [&str; 8] = ["labels", "annotations", "selector", "env", "vars", "data", "files", "args"];
/// Longer keys are not compared, nor are the keys of a larger map, which is data.
const LARGEST_MAP: usize = 500;
const LONGEST_KEY: usize = 64;

impl Computed<'_> {
    /// The user's keys that look like slips for the chart's, and values of another shape than their defaults.
    /// The warnings have a pointer and no source.
    pub fn review(&self, user: &Node, budget: &Budget) -> Result<Vec<Warning>> {
        let mut review = Review { top: &self.top, budget, path: Vec::new(), warnings: Vec::new() };
        review.map(user, &[&self.top.defaults], Some(&self.top))?;
        Ok(review.warnings)
    }

    /// The warning for a list that a `set` index made, if it takes the place of a default list.
    pub fn truncated_list(&self, user: &Node, path: &[Step], layering: Layering<'_>) -> Option<Warning> {
        let own = user.find(path)?.value.as_list()?;
        let default = default_at(&self.top, path)?.value.as_list()?;
        let loses = |(index, item): (usize, &Node)| own.get(index).is_none_or(|own| !covers(own, item));
        if layering.lists.at(path).is_some() || !default.iter().enumerate().any(loses) {
            return None;
        }
        let detail = format!(
            "an index does not edit the chart's default list but starts a new one, so the default's {} lost; \
             give the whole list",
            if default.len() == 1 { "item is".to_owned() } else { format!("{} items are", default.len()) }
        );
        Some(Warning::new(WarningCode::ListTruncated, detail).at_pointer(pointer(path)))
    }
}

fn default_at<'a>(chart: &'a Instance<'_>, path: &[Step]) -> Option<&'a Node> {
    chart.defaults.find(path).or_else(|| match path {
        [Step::Key(name), rest @ ..] => default_at(chart.subchart(name)?, rest),
        _ => None,
    })
}

/// Whether editing the default item in place would have given the same item.
fn covers(own: &Node, default: &Node) -> bool {
    !own.value.is_null()
        && default.value.children().all(|(step, part)| own.value.child(&step).is_some_and(|own| covers(own, part)))
}

struct Review<'a> {
    top: &'a Instance<'a>,
    budget: &'a Budget,
    path: Vec<Step>,
    warnings: Vec<Warning>,
}

impl Review<'_> {
    /// `defaults` are what each chart has at this path, and `chart` is the one whose section it is.
    fn map(&mut self, user: &Node, defaults: &[&Node], chart: Option<&Instance<'_>>) -> Result<()> {
        let Value::Map(map) = &user.value else { return Ok(()) };
        for (key, node) in map.iter() {
            let subchart = chart.and_then(|chart| chart.subchart(key));
            let below = defaults.iter().filter_map(|default| default.get(key));
            let below: Vec<&Node> = below.chain(subchart.map(|subchart| &subchart.defaults)).collect();
            self.path.push(Step::Key(key.clone()));
            if let Some(default) = below.first() {
                // An empty string or list is a placeholder, as an empty map is.
                let is_placeholder = default.value.as_str() == Some("") || default.value.as_list() == Some(&[]);
                if let Some(conflict) = Conflict::between(default, node, &self.path).filter(|_| !is_placeholder) {
                    let found = node.value.kind();
                    let detail =
                        format!("this is {found}, and the chart's default is {}; use that type", conflict.lower.0);
                    self.warn(WarningCode::TypeConflict, detail)?;
                }
                self.map(node, &below, subchart)?;
            } else if let Some(meant) = self.likely_meant(key, user, defaults, chart)? {
                let detail = format!("the chart has no such key, and has `{}`; check the spelling", excerpt(&meant));
                self.warn(WarningCode::UnknownKey, detail)?;
            }
            self.path.pop();
        }
        Ok(())
    }

    fn warn(&mut self, code: WarningCode, detail: String) -> Result<()> {
        let warning = Warning::new(code, detail).at_pointer(pointer(&self.path));
        self.budget.charge_memory(warning.weight())?;
        self.warnings.push(warning);
        Ok(())
    }

    fn likely_meant(
        &self,
        key: &str,
        user: &Node,
        defaults: &[&Node],
        chart: Option<&Instance<'_>>,
    ) -> Result<Option<Text>> {
        self.budget.check_time()?;
        let is_helms_own = chart.is_some() && [GLOBAL, "tags"].contains(&key);
        if is_helms_own || self.is_free_form() {
            return Ok(None);
        }
        let maps = defaults.iter().filter_map(|default| default.value.as_map()).filter(|map| map.len() <= LARGEST_MAP);
        let sections = chart.into_iter().flat_map(|chart| &chart.subcharts).map(|subchart| &subchart.name);
        let mut known = maps.flat_map(|map| map.iter().map(|(known, _)| known)).chain(sections);
        // Someone who sets both keys means two things.
        let meant = known.find(|known| is_slip(key, known) && user.get(known).is_none());
        Ok(meant.filter(|_| !self.is_documented(key)).cloned())
    }

    fn is_free_form(&self) -> bool {
        let [.., Step::Key(parent), _] = &self.path[..] else { return false };
        let parent = parent.to_ascii_lowercase();
        FREE_FORM.iter().any(|ending| parent.ends_with(ending))
    }

    /// Charts document optional keys in comments, schemas and conditions.
    fn is_documented(&self, key: &str) -> bool {
        let on_the_way = self.path.iter().scan(self.top, |chart, step| {
            let Step::Key(name) = step else { return None };
            *chart = chart.subchart(name)?;
            Some(*chart)
        });
        let is_global = self.path.contains(&Step::Key(GLOBAL.into()));
        let sharing_globals = self.top.subcharts.iter().filter(|_| is_global);
        [self.top].into_iter().chain(on_the_way).chain(sharing_globals).any(|Instance { chart, .. }| {
            let is_named = |name: &str| name == key;
            chart.values.as_ref().is_some_and(|file| is_commented_out(&file.bytes, key))
                || chart.schema.as_ref().is_some_and(|file| contains(&file.bytes, &format!("\"{key}\"")))
                || chart
                    .declared()
                    .iter()
                    .any(|one| is_named(one.key()) || one.condition.split(['.', ',']).any(is_named))
        })
    }
}

fn contains(text: &[u8], word: &str) -> bool {
    memchr::memmem::find(text, word.as_bytes()).is_some()
}

/// Whether a comment has a line such as `# key: value`.
fn is_commented_out(text: &[u8], key: &str) -> bool {
    memchr::memmem::find_iter(text, format!("{key}:").as_bytes()).any(|start| {
        let mut before = text[..start].iter().rev();
        before.find(|byte| !matches!(byte, b' ' | b'-')) == Some(&b'#')
    })
}

/// Another case or separator, or one wrong letter; two in a long key. Numbered keys are a series, not slips.
fn is_slip(key: &str, known: &str) -> bool {
    if key.len().abs_diff(known.len()) > 3 || key.len() > LONGEST_KEY {
        return false;
    }
    let plain = |key: &str| key.replace(['-', '_'], "").to_lowercase();
    let (key, known) = (plain(key), plain(known));
    let letters = |key: &str| key.replace(|letter: char| letter.is_ascii_digit(), "");
    let allowed = match key.len().max(known.len()) {
        _ if letters(&key) == letters(&known) => 0,
        ..5 => 0,
        5..14 => 1,
        // Opposites such as minReplicas and maxReplicas are two letters apart.
        _ if key.replace("min", "max") == known.replace("min", "max") => 0,
        _ => 2,
    };
    strsim::osa_distance(&key, &known) <= allowed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slips_are_told_from_other_keys() {
        for (key, known) in [("replicaCont", "replicaCount"), ("imgae", "image"), ("pull_policy", "pullPolicy")] {
            assert!(is_slip(key, known), "{key}");
        }
        for (key, known) in [("minUnavailable", "maxUnavailable"), ("server2", "server1"), ("host", "port")] {
            assert!(!is_slip(key, known), "{key}");
        }
    }
}
