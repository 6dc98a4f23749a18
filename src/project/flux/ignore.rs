//! `.sourceignore`, which keeps files out of what Flux fetches. Its lines are those of `.gitignore`.

use std::sync::{Arc, LazyLock};

use crate::folder::{self, EntryKind};
use crate::project::objects::Reader;
use crate::report::Result;
use crate::source::SourcePath;
use crate::wildcard::{LONGEST, Matcher};

/// Of what Flux leaves out by itself, the part that could be taken for manifests.
const DEFAULTS: &str = ".git/ .github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml \
    codeship-services.yml codeship-steps.yml .goreleaser.yml .sops.yaml .flux.yaml";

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
struct Rules {
    folder: String,
    rules: Vec<Rule>,
}

#[derive(Clone, Default)]
pub(super) struct Ignore {
    /// Outermost first.
    files: Vec<Arc<Rules>>,
    /// A source's own `ignore`, which has the last word.
    last: Option<Arc<Rules>>,
}

impl Rules {
    fn parse<'t>(folder: &str, lines: impl Iterator<Item = &'t str>) -> Self {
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

    /// The last rule that fits decides. Unlike git, Flux lets one bring back a file from an ignored folder.
    fn verdict(&self, path: &str, is_folder: bool) -> Option<bool> {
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

impl Ignore {
    /// The rules that reach into `folder` from above it, in the source that starts at `top`.
    pub fn above(folder: &SourcePath, top: &SourcePath, more: Option<&str>, reader: &Reader<'_>) -> Result<Self> {
        let last = more.map(|text| Arc::new(Rules::parse(top.path(), text.lines())));
        let mut ignore = Self { files: Vec::new(), last };
        let mut outer = top.clone();
        for name in relative(folder.path(), top.path())
            .filter(|_| folder.path() != top.path())
            .into_iter()
            .flat_map(|path| path.split('/'))
        {
            ignore = ignore.within(&outer, reader)?;
            outer = outer.join(name);
        }
        Ok(ignore)
    }

    /// With the rules of the folder's own file.
    pub fn within(&self, folder: &SourcePath, reader: &Reader<'_>) -> Result<Self> {
        let mut ignore = self.clone();
        let file = folder.join(".sourceignore");
        if file.kind(reader.budget())? == Some(EntryKind::File) {
            let text = reader.text(&file)?;
            let rules = Rules::parse(folder.path(), text.value.as_str().unwrap_or_default().lines());
            reader.budget().nodes(rules.rules.len())?;
            ignore.files.push(Arc::new(rules));
        }
        Ok(ignore)
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn hides(&self, path: &SourcePath, is_folder: bool) -> bool {
        static BUILT_IN: LazyLock<Rules> = LazyLock::new(|| Rules::parse(".", DEFAULTS.split_whitespace()));
        let mut latest_first = self.last.iter().chain(self.files.iter().rev());
        let verdict = latest_first.find_map(|rules| rules.verdict(path.path(), is_folder));
        let within_tree = path.path().trim_start_matches("../").trim_start_matches('/');
        verdict.or_else(|| BUILT_IN.verdict(within_tree, is_folder)).unwrap_or(false)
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
