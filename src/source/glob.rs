//! Globs in Go's syntax: `*`, `?`, `[a-z]`, `[^a]` and `\`. None crosses a slash, and dot files match.

use crate::budget::Budget;
use crate::folder::{self, EntryKind, Folder};
use crate::report::{Error, ErrorCode, Result};
use crate::wildcard::{LONGEST, Matcher};

/// What a source's path stands for if it is a glob. Helm has no globs, so a file that has a bracket
/// in its name is still that file.
pub(crate) fn matches(path: &str, files: &dyn Folder, budget: &Budget) -> Result<Option<Vec<String>>> {
    if !is_pattern(path) || matches!(files.kind(path, budget), Ok(Some(EntryKind::File))) {
        return Ok(None);
    }
    expand(path, files, budget).map(Some)
}

pub(crate) fn is_pattern(path: &str) -> bool {
    path.contains(['*', '?', '['])
}

/// The paths that match, in byte order. No match is "not found".
fn expand(pattern: &str, files: &dyn Folder, budget: &Budget) -> Result<Vec<String>> {
    let malformed = || Error::invalid_source("this glob is malformed; write a plain [, * or ? with a \\ before it");
    let pattern = Some(folder::clean(pattern)).filter(|pattern| pattern.len() <= LONGEST).ok_or_else(malformed)?;
    let mut found = vec![if pattern.starts_with('/') { "/".to_owned() } else { String::new() }];
    let parts: Vec<&str> = pattern.split('/').filter(|part| !part.is_empty()).collect();
    for (position, part) in parts.iter().enumerate() {
        let is_last = position + 1 == parts.len();
        if !is_last && !is_pattern(part) && !part.contains('\\') {
            found.iter_mut().for_each(|path| *path = folder::join(path, part));
            continue;
        }
        let matcher = Matcher::parse(part).ok_or_else(malformed)?;
        for directory in std::mem::take(&mut found) {
            budget.take_turn()?;
            let entries = match files.list(&folder::clean(&directory), budget) {
                Err(error) if error.code() == ErrorCode::SourceNotFound => continue,
                entries => entries?,
            };
            for entry in entries.iter().filter(|entry| is_last || entry.kind == EntryKind::Directory) {
                budget.take_turn()?;
                if entry.name.len() <= LONGEST && matcher.matches(&entry.name) {
                    budget.charge_memory(directory.len() + entry.name.len())?;
                    found.push(folder::join(&directory, &entry.name));
                }
            }
        }
    }
    found.sort();
    if found.is_empty() {
        return Err(Error::not_found("no file matches this glob"));
    }
    Ok(found)
}
