//! The four kinds of wildcard that Argo CD takes from its libraries and from git.

use crate::budget::Budget;
use crate::folder::{self, EntryKind};
use crate::project::objects::fields::fault;
use crate::report::{Error, Result};
use crate::source::SourcePath;
use crate::source::glob::Part;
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
pub(super) fn folders(top: &SourcePath, pattern: &str, origin: &Node, budget: &Budget) -> Result<Vec<String>> {
    let part = |text: &str| Matcher::parse(text).filter(|_| text.len() <= LONGEST).map(Part::Pattern);
    let parts: Vec<Part> = pattern.split('/').map(part).collect::<Option<_>>().ok_or_else(|| malformed(origin))?;
    let found = walk(top, &parts, budget)?.filter(|(_, kind)| *kind == EntryKind::Directory);
    Ok(found.map(|(path, _)| path).collect())
}

/// What a glob with `**` and `{a,b}` matches. Names come in order, and a folder's own before those of its folders.
pub(super) fn expand(top: &SourcePath, pattern: &str, origin: &Node, budget: &Budget) -> Result<Vec<String>> {
    let choice =
        |text: &String| if text == "**" { Ok(Part::AnyDepth) } else { matcher(text, origin).map(Part::Pattern) };
    let mut parts = Vec::new();
    for text in pattern.split('/') {
        let mut choices = alternatives(text, origin)?.iter().map(choice).collect::<Result<Vec<_>>>()?;
        parts.push(if choices.len() == 1 { choices.remove(0) } else { Part::Either(choices) });
        budget.check_depth(parts.len())?;
    }
    Ok(walk(top, &parts, budget)?.map(|(path, _)| path).collect())
}

/// Git's own folder is no part of a repository.
fn walk(top: &SourcePath, parts: &[Part], budget: &Budget) -> Result<impl Iterator<Item = (String, EntryKind)>> {
    Ok(top.walk(parts, budget)?.into_iter().filter(|(path, _)| !path.split('/').any(|name| name == ".git")))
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
