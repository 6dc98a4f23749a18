//! `.helmignore`, which can hide a values file, a schema or a subchart.

use super::invalid;
use crate::budget::Budget;
use crate::folder::{EntryKind, base_name};
use crate::report::{Mark, Result};
use crate::wildcard::{LONGEST, Matcher};

/// What a letter of a rule takes once it is parsed.
const LETTER_BYTES: usize = 96;
/// Reading the clock takes longer than most rules do.
const RULES_PER_TURN: usize = 32;

#[derive(Debug, Default)]
pub(super) struct Ignore(Vec<Rule>);

#[derive(Debug)]
struct Rule {
    /// One for each name between slashes.
    names: Vec<Matcher>,
    negated: bool,
    only_directories: bool,
    /// A rule with a slash matches the whole path; any other, the last name.
    whole_path: bool,
}

impl Ignore {
    pub fn parse(text: &str, budget: &Budget) -> Result<Self> {
        let lines = text.lines().map(str::trim).enumerate();
        let rules = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).map(|(index, line)| {
            let refuse = |detail: &str| invalid(detail).at(Mark::new(index + 1, 1));
            if line.len() > LONGEST {
                return Err(refuse(&format!("this pattern is longer than {LONGEST} bytes; shorten it")));
            }
            budget.charge_memory((line.len() + 1) * LETTER_BYTES)?;
            Rule::parse(line)
                .ok_or_else(|| refuse("Helm refuses this pattern; it takes *, ? and closed [ranges], but not **"))
        });
        rules.collect::<Result<_>>().map(Self)
    }

    /// Unlike git's, a rule with `!` brings nothing back: it hides everything that it does not match.
    pub fn hides(&self, path: &str, kind: EntryKind, budget: &Budget) -> Result<bool> {
        if path.len() > LONGEST && !self.0.is_empty() {
            return Err(invalid(format!("a path in the chart is longer than {LONGEST} bytes; shorten it")));
        }
        for (position, rule) in self.0.iter().enumerate() {
            if position % RULES_PER_TURN == 0 {
                budget.take_turn()?;
            }
            if rule.matches(path, kind) != rule.negated {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Rule {
    fn parse(line: &str) -> Option<Self> {
        if line.contains("**") {
            return None;
        }
        let (negated, line) = line.strip_prefix('!').map_or((false, line), |rest| (true, rest));
        let (only_directories, line) = line.strip_suffix('/').map_or((false, line), |rest| (true, rest));
        let names = line.strip_prefix('/').unwrap_or(line).split('/').map(Matcher::parse).collect::<Option<_>>()?;
        Some(Self { names, negated, only_directories, whole_path: line.contains('/') })
    }

    fn matches(&self, path: &str, kind: EntryKind) -> bool {
        let mut names = if self.whole_path { path } else { base_name(path) }.split('/');
        (kind == EntryKind::Directory || !self.only_directories)
            && self.names.iter().all(|matcher| names.next().is_some_and(|name| matcher.matches(name)))
            && names.next().is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hides(rules: &str, path: &str) -> Result<bool> {
        let budget = Budget::default();
        Ignore::parse(rules, &budget)?.hides(path, EntryKind::File, &budget)
    }

    #[test]
    fn rules_match_name_by_name_as_in_go() {
        assert!(hides("[!x]", "a/x").unwrap() && hides("[^x]", "y").unwrap() && hides("/a/*", "a/b").unwrap());
        assert!(!hides("[!x]", "y").unwrap() && !hides("a/*", "a/b/c").unwrap() && !hides("/a*b", "a/b").unwrap());
    }

    #[test]
    fn many_stars_end_at_once_and_lengths_are_bounded() {
        assert!(!hides(&format!("{}*b", "*a".repeat(40)), &"a".repeat(200)).unwrap());
        assert!(hides(&"*a".repeat(200_000), "a").unwrap_err().detail().contains("longer than"));
        assert!(hides("*a", &"a".repeat(200_000)).unwrap_err().detail().contains("longer than"));
    }
}
