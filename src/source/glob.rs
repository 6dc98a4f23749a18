//! Finds the paths that fit a pattern.
//!
//! Each tool has its own syntax, and turns a pattern into [`Part`]s for the one walker. [`matches()`] has Go's:
//! `*`, `?`, `[a-z]`, `[^a]` and `\`. None of these crosses a slash, and dot files match.

use crate::budget::Budget;
use crate::folder::{self, EntryKind, Folder};
use crate::report::{Error, ErrorCode, Result};
use crate::wildcard::{LONGEST, Matcher};

/// What stands between two slashes of a pattern.
pub(crate) enum Part {
    /// It is followed without a look at its folder.
    Name(String),
    Pattern(Matcher),
    /// `**`: the folder itself, and all below it but git's own folder.
    AnyDepth,
    /// `{a,b}`.
    Either(Vec<Self>),
}

/// What a source's path stands for if it is a glob. Helm has no globs, so a file that has a bracket
/// in its name is still that file.
pub(crate) fn matches(path: &str, files: &dyn Folder, budget: &Budget) -> Result<Option<Vec<String>>> {
    if !is_glob(path, files, budget) {
        return Ok(None);
    }
    let walk = Walk { files, budget, start: ".", skips_unreachable: false };
    let found = walk.go_pattern(path)?;
    if found.is_empty() {
        return Err(Error::not_found("no file matches this glob"));
    }
    Ok(Some(found))
}

/// As [`matches()`], for a path that a project names. There may be no match.
pub(crate) fn matches_in_project(path: &str, files: &dyn Folder, budget: &Budget) -> Result<Option<Vec<String>>> {
    let walk = Walk { files, budget, start: ".", skips_unreachable: true };
    is_glob(path, files, budget).then(|| walk.go_pattern(path)).transpose()
}

/// The paths from `start` that fit a project's pattern. Names come in order, and a folder before its contents.
pub(super) fn walk(
    start: &str,
    parts: &[Part],
    files: &dyn Folder,
    budget: &Budget,
) -> Result<Vec<(String, EntryKind)>> {
    Walk { files, budget, start, skips_unreachable: true }.below(".", parts)
}

pub(crate) fn is_pattern(path: &str) -> bool {
    path.contains(['*', '?', '['])
}

fn is_glob(path: &str, files: &dyn Folder, budget: &Budget) -> bool {
    is_pattern(path) && !matches!(files.kind(path, budget), Ok(Some(EntryKind::File)))
}

struct Walk<'a> {
    files: &'a dyn Folder,
    budget: &'a Budget,
    /// Where the paths that it finds start.
    start: &'a str,
    /// A server with no root refuses to list what `files` lacks. To a project, that folder is just absent.
    skips_unreachable: bool,
}

impl Walk<'_> {
    /// The paths that match, in byte order.
    fn go_pattern(&self, pattern: &str) -> Result<Vec<String>> {
        let malformed = || Error::invalid_source("this glob is malformed; write a plain [, * or ? with a \\ before it");
        let pattern = Some(folder::clean(pattern)).filter(|pattern| pattern.len() <= LONGEST).ok_or_else(malformed)?;
        let names: Vec<&str> = pattern.split('/').filter(|name| !name.is_empty()).collect();
        let mut parts = Vec::new();
        for (position, name) in names.iter().enumerate() {
            let is_plain = position + 1 < names.len() && !is_pattern(name) && !name.contains('\\');
            parts.push(match is_plain {
                true => Part::Name((*name).to_owned()),
                false => Part::Pattern(Matcher::parse(name).ok_or_else(malformed)?),
            });
        }
        let start = if pattern.starts_with('/') { "/" } else { "." };
        let mut found: Vec<String> = self.below(start, &parts)?.into_iter().map(|(path, _)| path).collect();
        found.sort();
        Ok(found)
    }

    fn below(&self, start: &str, parts: &[Part]) -> Result<Vec<(String, EntryKind)>> {
        let mut found = vec![(start.to_owned(), EntryKind::Directory)];
        for (position, part) in parts.iter().enumerate() {
            let is_last = position + 1 == parts.len();
            for (path, kind) in std::mem::take(&mut found) {
                if kind == EntryKind::Directory {
                    self.step(&path, part, is_last, &mut found)?;
                }
            }
        }
        Ok(found)
    }

    /// Adds what one part matches in one folder.
    fn step(&self, path: &str, part: &Part, is_last: bool, found: &mut Vec<(String, EntryKind)>) -> Result<()> {
        self.budget.take_turn()?;
        match part {
            Part::Name(name) => {
                let path = folder::join(path, name);
                let kind = if is_last {
                    self.files.kind(&folder::join(self.start, &path), self.budget)?
                } else {
                    Some(EntryKind::Directory)
                };
                kind.map_or(Ok(()), |kind| self.keep(path, kind, found))?;
            }
            Part::Pattern(matcher) => {
                for entry in self.entries(path)? {
                    self.budget.take_turn()?;
                    if entry.name.len() <= LONGEST && matcher.matches(&entry.name) {
                        self.keep(folder::join(path, &entry.name), entry.kind, found)?;
                    }
                }
            }
            Part::AnyDepth => self.descend(path, 1, found)?,
            Part::Either(choices) => {
                let mut matches = Vec::new();
                for choice in choices {
                    self.step(path, choice, is_last, &mut matches)?;
                }
                matches.sort_by(|one, other| one.0.cmp(&other.0));
                matches.dedup();
                found.append(&mut matches);
            }
        }
        Ok(())
    }

    fn descend(&self, path: &str, depth: usize, found: &mut Vec<(String, EntryKind)>) -> Result<()> {
        self.budget.take_turn()?;
        self.budget.check_depth(depth)?;
        self.keep(path.to_owned(), EntryKind::Directory, found)?;
        for entry in self.entries(path)?.iter().filter(|entry| entry.name != ".git") {
            let below = folder::join(path, &entry.name);
            match entry.kind {
                EntryKind::Directory => self.descend(&below, depth + 1, found)?,
                EntryKind::File => self.keep(below, entry.kind, found)?,
            }
        }
        Ok(())
    }

    fn keep(&self, path: String, kind: EntryKind, found: &mut Vec<(String, EntryKind)>) -> Result<()> {
        self.budget.charge_memory(path.len() + size_of::<(String, EntryKind)>())?;
        found.push((path, kind));
        Ok(())
    }

    /// What is absent has none.
    fn entries(&self, path: &str) -> Result<Vec<folder::DirEntry>> {
        let path = &folder::join(self.start, path);
        let is_absent = || self.skips_unreachable && matches!(self.files.kind(path, self.budget), Ok(None));
        match self.files.list(path, self.budget) {
            Err(error) if error.code() == ErrorCode::SourceNotFound => Ok(Vec::new()),
            Err(error) if error.code() == ErrorCode::SourceForbidden && is_absent() => Ok(Vec::new()),
            entries => entries,
        }
    }
}
