//! `.sourceignore`, which keeps files out of what Flux fetches. Its lines are those of `.gitignore`.

use crate::folder;
use crate::wildcard::{LONGEST, Matcher};

/// A wildcard for a whole path, in which `**` stands for any number of folders.
pub(super) struct PathPattern(Vec<Option<Matcher>>);

impl PathPattern {
    pub fn parse(text: &str) -> Option<Self> {
        let parts = text.split('/').filter(|part| !part.is_empty());
        let part = |part| if part == "**" { Some(None) } else { Matcher::parse(part).map(Some) };
        parts.map(part).collect::<Option<_>>().filter(|_| text.len() <= LONGEST).map(Self)
    }

    /// The numbers of leading parts of a path that it matches.
    fn matched_lengths(&self, path: &[&str]) -> Vec<usize> {
        let mut lengths = vec![0];
        for part in &self.0 {
            lengths = match (part, lengths.first()) {
                (None, Some(&shortest)) => (shortest..=path.len()).collect(),
                (None, None) => break,
                (Some(matcher), _) => {
                    let fits = |length: &usize| path.get(*length).is_some_and(|name| matcher.matches(name));
                    lengths.into_iter().filter(fits).map(|length| length + 1).collect()
                }
            };
        }
        lengths
    }

    pub fn matches(&self, path: &str) -> bool {
        let parts: Vec<&str> = path.split('/').collect();
        self.matched_lengths(&parts).contains(&parts.len())
    }
}

struct Rule {
    pattern: PathPattern,
    is_negated: bool,
    needs_folder: bool,
}

/// The rules of one file, and the folder that they start in.
pub(super) struct Rules {
    folder: String,
    rules: Vec<Rule>,
}

impl Rules {
    pub fn parse<'t>(folder: &str, lines: impl Iterator<Item = &'t str>) -> Self {
        let rule = |line: &str| {
            let is_negated = line.starts_with('!');
            let text = line.strip_prefix('!').unwrap_or(line).trim_end_matches(' ');
            let is_anchored = text.trim_end_matches('/').contains('/');
            let pattern = PathPattern::parse(&if is_anchored { text.to_owned() } else { format!("**/{text}") })?;
            Some(Rule { pattern, is_negated, needs_folder: text.ends_with('/') })
        };
        let lines = lines.filter(|line| !line.starts_with('#') && !line.trim().is_empty());
        Self { folder: folder.to_owned(), rules: lines.filter_map(rule).collect() }
    }

    pub fn len(&self) -> usize {
        self.rules.len()
    }

    /// Whether it hides a path. The last rule that fits decides. Unlike git, Flux lets one bring back a file from an ignored folder.
    pub fn verdict(&self, path: &str, is_folder: bool) -> Option<bool> {
        if self.rules.is_empty() {
            return None;
        }
        let parts: Vec<&str> = relative(path, &self.folder)?.split('/').collect();
        let fits = |rule: &&Rule| {
            let lengths = rule.pattern.matched_lengths(&parts);
            lengths.into_iter().any(|length| length < parts.len() || is_folder || !rule.needs_folder)
        };
        self.rules.iter().rev().find(fits).map(|rule| !rule.is_negated)
    }
}

/// `path` as seen from `folder`, if it is below it.
pub(super) fn relative<'p>(path: &'p str, folder: &str) -> Option<&'p str> {
    if folder == "." {
        Some(path).filter(|path| !folder::escapes(path))
    } else {
        path.strip_prefix(folder)?.strip_prefix('/')
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_rule_that_fits_decides() {
        let rules = Rules::parse("top", ["/*", "!/apps/", "# a", "draft-*", "apps/**/old", "tmp/"].into_iter());
        let verdict = |path| rules.verdict(path, false);
        for hidden in ["top/a.yaml", "top/b/apps/a", "top/apps/x/draft-1", "top/apps/old/a", "top/apps/x/tmp/a"] {
            assert_eq!(verdict(hidden), Some(true), "{hidden}");
        }
        assert_eq!(["top/apps/a.yaml", "top/apps/tmp", "other/a"].map(verdict), [Some(false), Some(false), None]);
    }
}
