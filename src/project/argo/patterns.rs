//! The four kinds of wildcard that Argo CD takes from its libraries and from git.

use super::files::Files;
use crate::budget::Budget;
use crate::folder::{self, EntryKind};
use crate::project::objects::fields::fault;
use crate::report::{Error, Result};
use crate::value::Node;
use crate::wildcard::{LONGEST, Matcher};

const MOST_ALTERNATIVES: usize = 256;

pub(super) fn has_wildcard(path: &str) -> bool {
    path.contains(['*', '?', '['])
}

/// The folder below which all of a pattern's matches lie.
pub(super) fn fixed_folder(pattern: &str) -> String {
    let fixed = &pattern[..pattern.find(['*', '?', '[', '\\']).unwrap_or(pattern.len())];
    folder::parent(fixed)
}

/// A pattern whose `*` also crosses slashes.
pub(super) struct Loose(Vec<Matcher>);

impl Loose {
    /// `directory.include` and `exclude`, which have `{a,b}`.
    pub fn with_braces(pattern: &str, origin: &Node) -> Result<Self> {
        alternatives(pattern, origin)?.iter().map(|pattern| matcher(pattern, origin)).collect::<Result<_>>().map(Self)
    }

    /// What `git ls-files` takes. Without a wildcard it is a file, or a folder with all in it.
    pub fn pathspec(pattern: &str, origin: &Node) -> Result<Self> {
        let mut matchers = vec![matcher(pattern, origin)?];
        if !has_wildcard(pattern) {
            matchers.push(matcher(&folder::join(pattern, "*"), origin)?);
        }
        Ok(Self(matchers))
    }

    pub fn matches(&self, path: &str) -> bool {
        path.len() <= LONGEST && self.0.iter().any(|matcher| matcher.matches(path))
    }
}

/// The folders that Go's `path.Match` would accept.
pub(super) fn folders(files: &Files, pattern: &str, origin: &Node, budget: &Budget) -> Result<Vec<String>> {
    let mut found = vec![String::new()];
    for part in pattern.split('/') {
        let matcher = Matcher::parse(part).filter(|_| part.len() <= LONGEST).ok_or_else(|| malformed(origin))?;
        for parent in std::mem::take(&mut found) {
            let entries = files.list(&folder::clean(&parent), budget)?.into_iter();
            let matches = entries.filter(|entry| entry.kind == EntryKind::Directory && matcher.matches(&entry.name));
            found.extend(matches.map(|entry| folder::join(&parent, &entry.name)));
        }
    }
    Ok(found)
}

/// What a glob with `**` and `{a,b}` matches. Names come in order, and a folder's own before those of its folders.
pub(super) fn expand(files: &Files, pattern: &str, origin: &Node, budget: &Budget) -> Result<Vec<String>> {
    let parts: Vec<&str> = pattern.split('/').collect();
    budget.check_depth(parts.len())?;
    Glob { files, origin, budget }.below(".", &parts)
}

struct Glob<'a> {
    files: &'a Files,
    origin: &'a Node,
    budget: &'a Budget,
}

impl Glob<'_> {
    fn below(&self, path: &str, parts: &[&str]) -> Result<Vec<String>> {
        self.budget.take_turn()?;
        let Some((part, rest)) = parts.split_first() else {
            self.budget.charge_memory(path.len() + size_of::<String>())?;
            return Ok(vec![path.to_owned()]);
        };
        let choices = alternatives(part, self.origin)?;
        let mut found = Vec::new();
        for choice in &choices {
            for next in self.step(path, choice, rest.is_empty())? {
                found.extend(self.below(&next, rest)?);
            }
        }
        if choices.len() > 1 {
            found.sort();
            found.dedup();
        }
        Ok(found)
    }

    fn step(&self, path: &str, part: &str, is_last: bool) -> Result<Vec<String>> {
        let fits = |kind: EntryKind| is_last || kind == EntryKind::Directory;
        if part == "**" {
            let below = self.files.walk(path, self.budget)?.into_iter().filter(|(_, kind)| fits(*kind));
            return Ok(std::iter::once(path.to_owned()).chain(below.map(|(path, _)| path)).collect());
        }
        let matcher = matcher(part, self.origin)?;
        let entries = self.files.list(path, self.budget)?.into_iter();
        let matches = entries.filter(|entry| fits(entry.kind) && matcher.matches(&entry.name));
        Ok(matches.map(|entry| folder::join(path, &entry.name)).collect())
    }
}

/// These kinds negate a class with `!`.
fn matcher(pattern: &str, origin: &Node) -> Result<Matcher> {
    if pattern.contains("[[:") {
        return Err(fault(origin, "valuesd has no named classes such as [[:digit:]]; write [0-9]"));
    }
    Matcher::parse(&pattern.replace("[!", "[^")).filter(|_| pattern.len() <= LONGEST).ok_or_else(|| malformed(origin))
}

/// Spells out each `{a,b}`.
fn alternatives(pattern: &str, origin: &Node) -> Result<Vec<String>> {
    let mut done = Vec::new();
    let mut pending = vec![pattern.to_owned()];
    while let Some(pattern) = pending.pop() {
        if pattern.len() > LONGEST || done.len() + pending.len() > MOST_ALTERNATIVES {
            return Err(fault(origin, "this pattern is too long, or has too many alternatives"));
        }
        let Some(open) = pattern.rfind('{') else {
            done.push(pattern);
            continue;
        };
        let (choices, after) = pattern[open + 1..].split_once('}').ok_or_else(|| malformed(origin))?;
        pending.extend(choices.split(',').map(|choice| format!("{}{choice}{after}", &pattern[..open])));
    }
    Ok(done)
}

fn malformed(origin: &Node) -> Error {
    fault(origin, "this pattern is malformed: close each [ and {, and keep slashes out of a glob's braces")
}
