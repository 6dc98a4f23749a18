//! Wildcards in Go's syntax: `*`, `?`, `[a-z]`, `[^a]` and `\`.

use std::ops::RangeInclusive;

/// Longer than any path that a file system takes. Callers keep patterns and names within it, which bounds a match.
pub(crate) const LONGEST: usize = 4096;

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
                    let negated = letters.next_if_eq(&'^').is_some();
                    let mut ranges = Vec::new();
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
        let mut tokens = self.0.as_slice();
        let mut rest = name.chars();
        let mut latest_run = None;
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
