//! `pattern` as Helm matches it: in Go's syntax, not JavaScript's, and in linear time.

use std::collections::HashMap;

use jsonschema::{Keyword, ValidationError, ValidationOptions};
use regex::{Regex, RegexBuilder};
use regex_syntax::hir::{Hir, HirKind};
use serde_json::Value as Json;

use crate::budget::Budget;
use crate::report::{Error, Result, excerpt};

/// What `pattern` is renamed to, so that the validator neither judges its syntax nor matches it.
pub(super) const KEYWORD: &str = "valuesd:pattern";
/// The most that one compiled pattern may take.
pub(super) const LARGEST: usize = 4 << 20;
/// Most take less than this.
const USUAL: usize = 32 << 10;

/// A schema's patterns, by their text.
#[derive(Default)]
pub(super) struct Patterns(HashMap<String, Regex>);

struct Matches(String, Regex);

impl Patterns {
    pub fn add(&mut self, source: &str, budget: &Budget) -> Result<()> {
        if self.0.contains_key(source) {
            return Ok(());
        }
        for size in [USUAL, LARGEST] {
            budget.take_turn()?;
            budget.charge_memory(size)?;
            if let Ok(regex) = RegexBuilder::new(&from_go(source)).size_limit(size).dfa_size_limit(size).build() {
                self.0.insert(source.to_owned(), regex);
                return Ok(());
            }
        }
        Err(Error::invalid_source(format!(
            "the pattern `{}` is malformed or too large; Helm takes Go's syntax, which has no look-around",
            excerpt(source)
        )))
    }

    pub fn register(self, options: ValidationOptions<'_>) -> ValidationOptions<'_> {
        options.with_keyword(KEYWORD, move |_, source, _| {
            let known = source.as_str().and_then(|source| self.0.get_key_value(source));
            let (source, regex) = known.ok_or_else(|| ValidationError::schema("this keyword is reserved"))?;
            Ok(Box::new(Matches(source.clone(), regex.clone())))
        })
    }
}

impl<'i> Keyword<'i> for Matches {
    fn validate(&self, instance: &'i Json) -> Result<(), ValidationError<'i>> {
        match self.is_valid(instance) {
            true => Ok(()),
            false => Err(ValidationError::custom(format!("the value does not match `{}`", excerpt(&self.0)))),
        }
    }

    fn is_valid(&self, instance: &'i Json) -> bool {
        instance.as_str().is_none_or(|text| self.1.is_match(text))
    }
}

/// The most steps that a respelled pattern takes for each byte of text: its length with repetitions written out.
pub(super) fn size(respelled: &str) -> usize {
    fn of(pattern: &Hir) -> usize {
        match pattern.kind() {
            HirKind::Literal(literal) => literal.0.len(),
            HirKind::Repetition(repeated) => {
                of(&repeated.sub).saturating_mul(repeated.max.unwrap_or(repeated.min).max(1) as usize)
            }
            other => other.subs().iter().map(of).fold(1, usize::saturating_add),
        }
    }
    regex_syntax::parse(respelled).map_or(respelled.len(), |pattern| of(&pattern))
}

pub(super) fn is_well_formed(source: &str) -> bool {
    // With no room, a pattern that parses is refused before any work is done on it.
    !matches!(RegexBuilder::new(&from_go(source)).size_limit(0).build(), Err(regex::Error::Syntax(_)))
}

/// Respells a Go pattern for the regex crate. Go's classes are ASCII, and more of its punctuation is plain.
pub(super) fn from_go(source: &str) -> String {
    let mut out = String::new();
    let mut rest = source;
    while let Some(letter) = take(&mut rest) {
        match letter {
            '\\' if rest.starts_with('Q') => {
                let (quoted, after) = rest[1..].split_once("\\E").unwrap_or((&rest[1..], ""));
                out += &regex::escape(quoted);
                rest = after;
            }
            '\\' => escape(&mut rest, false, &mut out),
            '[' => class(&mut rest, &mut out),
            '{' => match repetition(rest) {
                Some(length) => {
                    out.extend(["{", &rest[..length]]);
                    rest = &rest[length..];
                }
                None => literal(letter, &mut out),
            },
            '}' | ']' => literal(letter, &mut out),
            _ => out.push(letter),
        }
    }
    out
}

fn take(rest: &mut &str) -> Option<char> {
    let letter = rest.chars().next()?;
    *rest = &rest[letter.len_utf8()..];
    Some(letter)
}

fn literal(letter: char, out: &mut String) {
    match letter.is_ascii_punctuation() || letter == ' ' {
        true => *out += &format!("\\x{:02X}", u32::from(letter)),
        false => out.push(letter),
    }
}

/// The length of `2}`, `2,}` or `2,5}` at the start of the text.
fn repetition(text: &str) -> Option<usize> {
    let end = text.find(|letter: char| !letter.is_ascii_digit() && letter != ',')?;
    let is_count = text.starts_with(|letter: char| letter.is_ascii_digit()) && text[..end].matches(',').count() < 2;
    (is_count && text[end..].starts_with('}')).then_some(end + 1)
}

/// What follows a backslash.
fn escape(rest: &mut &str, in_class: bool, out: &mut String) {
    let Some(letter) = take(rest) else {
        out.push('\\');
        return;
    };
    match letter {
        'd' | 'D' | 'w' | 'W' | 's' | 'S' => ascii_class(letter, in_class, out),
        'b' | 'B' if !in_class => out.push_str(&format!(r"(?-u:\{letter})")),
        'p' | 'P' | 'x' | 'X' if rest.starts_with('{') => {
            let (braced, after) = rest.split_at(rest.find('}').map_or(rest.len(), |end| end + 1));
            *rest = after;
            out.push_str(&format!(r"\{letter}{braced}"));
        }
        _ if letter.is_ascii_alphanumeric() => out.extend(['\\', letter]),
        _ => literal(letter, out),
    }
}

/// `\d`, `\w` and `\s`. A capital letter stands for the opposite.
fn ascii_class(letter: char, in_class: bool, out: &mut String) {
    let members = match letter.to_ascii_lowercase() {
        'd' => "0-9",
        'w' => "0-9A-Za-z_",
        _ => r"\t\n\f\r ",
    };
    if letter.is_ascii_uppercase() {
        out.extend(["[^", members, "]"]);
    } else if in_class {
        out.push_str(members);
    } else {
        out.extend(["[", members, "]"]);
    }
}

/// What follows an opening bracket.
fn class(rest: &mut &str, out: &mut String) {
    out.push('[');
    if let Some(after) = rest.strip_prefix('^') {
        out.push('^');
        *rest = after;
    }
    let mut is_first = true;
    let mut can_start_range = false;
    let mut ends_range = false;
    while let Some(letter) = take(rest) {
        let named = rest.get(..rest.floor_char_boundary(10)).and_then(|near| near.find(":]"));
        let is_set = letter == '\\' && rest.starts_with(['d', 'D', 'w', 'W', 's', 'S', 'p', 'P']);
        let is_range = letter == '-' && can_start_range && !rest.starts_with(']');
        can_start_range = !is_set && !is_range && !ends_range;
        match (letter, named) {
            (']', _) if !is_first => {
                out.push(']');
                return;
            }
            ('[', Some(end)) if rest.starts_with(':') => {
                out.extend(["[", &rest[..end + 2]]);
                *rest = &rest[end + 2..];
                can_start_range = false;
            }
            ('\\', _) => escape(rest, true, out),
            _ if is_range => out.push('-'),
            _ => literal(letter, out),
        }
        is_first = false;
        ends_range = is_range;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_what_they_match_in_helm() {
        for (pattern, inside, outside) in [
            (r"^\d$", "3", "٣"),
            (r"^\s$", " ", "\u{a0}"),
            (r"^[\w-.]+$", "a-.", "a/"),
            (r"^[[:alpha:]]{2,3}$", "ab", "a"),
            (r"^{{.*}}$", "{{a}}", "{a}"),
            (r"^a{,2}$", "a{,2}", "a"),
            (r"^\Qa.\E\<$", "a.<", "ab<"),
            (r"^[a&&b[]$", "&", "c"),
            (r"^[^]a-c-e]$", "d", "-"),
            (r"(?i)^\p{Lu}\z", "é", "1"),
        ] {
            let regex = Regex::new(&from_go(pattern)).unwrap();
            assert!(regex.is_match(inside) && !regex.is_match(outside), "{pattern}");
        }
        assert!(is_well_formed("a{") && !is_well_formed("(?!a)") && !is_well_formed("[a"));
    }
}
