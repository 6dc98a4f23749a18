//! `.helmignore`, which can hide a values file, a schema or a subchart.

use glob::{MatchOptions, Pattern};

use super::invalid;
use crate::folder::{EntryKind, base_name};
use crate::report::{Mark, Result};

#[derive(Debug, Default)]
pub(super) struct Ignore(Vec<Rule>);

#[derive(Debug)]
struct Rule {
    pattern: Pattern,
    negated: bool,
    only_directories: bool,
    /// A rule with a slash matches the whole path; any other, the last name.
    whole_path: bool,
}

impl Ignore {
    pub fn parse(text: &str) -> Result<Self> {
        let lines = text.lines().map(str::trim).enumerate();
        let rules = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).map(|(index, line)| {
            Rule::parse(line).ok_or_else(|| {
                invalid("Helm refuses this pattern; it takes *, ? and closed [ranges], but not **")
                    .at(Mark::new(index + 1, 1))
            })
        });
        rules.collect::<Result<_>>().map(Self)
    }

    /// Unlike git's, a rule with `!` brings nothing back: it hides everything that it does not match.
    pub fn hides(&self, path: &str, kind: EntryKind) -> bool {
        self.0.iter().any(|rule| rule.matches(path, kind) != rule.negated)
    }
}

impl Rule {
    fn parse(line: &str) -> Option<Self> {
        if line.contains("**") {
            return None;
        }
        let (negated, line) = line.strip_prefix('!').map_or((false, line), |rest| (true, rest));
        let (only_directories, line) = line.strip_suffix('/').map_or((false, line), |rest| (true, rest));
        let mut pattern = String::new();
        let mut letters = line.strip_prefix('/').unwrap_or(line).chars();
        while let Some(letter) = letters.next() {
            match letter {
                '\\' => pattern += &Pattern::escape(&letters.next()?.to_string()),
                '^' if pattern.ends_with('[') => pattern.push('!'),
                _ => pattern.push(letter),
            }
        }
        Some(Self { pattern: Pattern::new(&pattern).ok()?, negated, only_directories, whole_path: line.contains('/') })
    }

    fn matches(&self, path: &str, kind: EntryKind) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        (kind == EntryKind::Directory || !self.only_directories)
            && self.pattern.matches_with(if self.whole_path { path } else { base_name(path) }, options)
    }
}
