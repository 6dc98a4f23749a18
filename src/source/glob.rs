//! Globs in Go's syntax: `*`, `?`, `[a-z]`, `[^a]` and `\`. None crosses a slash, and dot files match.

use std::ops::RangeInclusive;

use crate::budget::Budget;
use crate::folder::{self, EntryKind, Folder};
use crate::report::{Error, ErrorCode, Result};

/// Longer than any path that a file system takes; it bounds the work of matching.
const LONGEST_PATTERN: usize = 4096;

/// What a source's path stands for if it is a glob. Helm has no globs, so a file that has a bracket
/// in its name is still that file.
pub(crate) fn matches(path: &str, files: &dyn Folder, budget: &Budget) -> Result<Option<Vec<String>>> {
    if !is_pattern(path) || matches!(files.kind(path, budget), Ok(Some(EntryKind::File))) {
        return Ok(None);
    }
    budget.refuse_trial()?;
    expand(path, files, budget).map(Some)
}

fn is_pattern(path: &str) -> bool {
    path.contains(['*', '?', '['])
}

/// The paths that match, in byte order. No match is "not found".
fn expand(pattern: &str, files: &dyn Folder, budget: &Budget) -> Result<Vec<String>> {
    let malformed = || Error::invalid_source("this glob is malformed; write a plain [, * or ? with a \\ before it");
    let pattern =
        Some(folder::clean(pattern)).filter(|pattern| pattern.len() <= LONGEST_PATTERN).ok_or_else(malformed)?;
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
            budget.check_time()?;
            let entries = match files.list(&folder::clean(&directory), budget) {
                Err(error) if error.code() == ErrorCode::SourceNotFound => continue,
                entries => entries?,
            };
            for entry in entries.iter().filter(|entry| is_last || entry.kind == EntryKind::Directory) {
                budget.check_time()?;
                if entry.name.len() <= LONGEST_PATTERN && matcher.matches(&entry.name) {
                    budget.memory(directory.len() + entry.name.len())?;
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

/// A pattern for one name.
#[derive(Clone, Debug)]
pub(crate) struct Matcher(Vec<Token>);

#[derive(Clone, Debug)]
enum Token {
    AnyRun,
    One { ranges: Vec<RangeInclusive<char>>, negated: bool },
}

impl Matcher {
    pub fn parse(pattern: &str) -> Option<Self> {
        let mut letters = pattern.chars().peekable();
        let mut tokens = Vec::new();
        while let Some(letter) = letters.next() {
            let only = |letter| Token::One { ranges: vec![letter..=letter], negated: false };
            tokens.push(match letter {
                '*' => Token::AnyRun,
                '?' => Token::One { ranges: Vec::new(), negated: true },
                '\\' => only(letters.next()?),
                '[' => {
                    let (negated, mut ranges) = (letters.next_if_eq(&'^').is_some(), Vec::new());
                    while ranges.is_empty() || letters.next_if_eq(&']').is_none() {
                        let low = class_member(&mut letters)?;
                        let high = if letters.next_if_eq(&'-').is_some() { class_member(&mut letters)? } else { low };
                        ranges.push(low..=high);
                    }
                    Token::One { ranges, negated }
                }
                other => only(other),
            });
        }
        Some(Self(tokens))
    }

    pub fn matches(&self, name: &str) -> bool {
        // On a mismatch only the latest `*` needs to take more, which keeps this from being exponential.
        let (mut tokens, mut rest, mut latest_run) = (self.0.as_slice(), name.chars(), None);
        loop {
            match (tokens.split_first(), rest.clone().next()) {
                (None, None) => return true,
                (Some((Token::AnyRun, after)), _) => (tokens, latest_run) = (after, Some((after, rest.clone()))),
                (Some((Token::One { ranges, negated }, after)), Some(letter))
                    if ranges.iter().any(|range| range.contains(&letter)) != *negated =>
                {
                    tokens = after;
                    rest.next();
                }
                _ => {
                    let Some((after, from)) = &mut latest_run else { return false };
                    if from.next().is_none() {
                        return false;
                    }
                    (tokens, rest) = (after, from.clone());
                }
            }
        }
    }
}

fn class_member(letters: &mut impl Iterator<Item = char>) -> Option<char> {
    match letters.next()? {
        '-' | ']' => None,
        '\\' => letters.next(),
        other => Some(other),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_follow_go() {
        let matches = |pattern, name| Matcher::parse(pattern).unwrap().matches(name);
        assert!(matches("*.yaml", ".a.b.yaml") && matches("a*b*c", "abxbc") && matches("?[^0-9]", "éx"));
        assert!(matches("\\*", "*") && matches("[!a]", "!") && matches("**", ""));
        assert!(!matches("*.yaml", "a.yaml.bak") && !matches("[!a]", "b") && !matches("?", ""));
        assert!(["[", "[]", "[a-]", "a\\"].iter().all(|pattern| Matcher::parse(pattern).is_none()));
    }
}
