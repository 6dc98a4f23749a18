//! `$NAME`, `${NAME}`, and `${NAME-…}` with each of `-`, `+` and `?`, with and without a colon.

use crate::envfile::entries::Entries;
use crate::envfile::error::invalid;
use crate::report::{Error, Result, excerpt};

/// A value with its variables filled in.
pub(super) struct Expansion {
    pub text: String,
    /// A variable without a default was not set.
    pub met_unset: bool,
}

impl Expansion {
    pub fn of(template: &str, entries: &mut Entries) -> Result<Self> {
        let mut expansion = Self { text: String::with_capacity(template.len()), met_unset: false };
        expansion.push_template(template, 1, entries)?;
        Ok(expansion)
    }

    fn push_template(&mut self, template: &str, depth: usize, entries: &mut Entries) -> Result<()> {
        entries.budget.check_depth(depth)?;
        let mut rest = template;
        while let Some((plain, after_dollar)) = rest.split_once('$') {
            self.text.push_str(plain);
            let (reference, after) = Reference::parse(after_dollar)?;
            rest = after;
            match reference {
                Some(reference) => self.push_reference(&reference, depth, entries)?,
                None => self.text.push('$'),
            }
        }
        self.text.push_str(rest);
        Ok(())
    }

    fn push_reference(&mut self, reference: &Reference, depth: usize, entries: &mut Entries) -> Result<()> {
        let found = entries.variable(reference.name);
        let value = found.as_deref().filter(|value| !(reference.empty_is_unset && value.is_empty()));
        match (reference.operator, value) {
            (Operator::Default(text), None) | (Operator::Alternative(text), Some(_)) => {
                // Each level scans its text again.
                entries.budget.take_turn()?;
                self.push_template(text, depth + 1, entries)?;
            }
            (_, Some(value)) => {
                entries.charge_expansion(value.len())?;
                self.text.push_str(value);
            }
            (Operator::Required, None) => return Err(missing(reference)),
            (Operator::Plain, None) => self.met_unset = true,
            (Operator::Alternative(_), None) => {}
        }
        Ok(())
    }
}

struct Reference<'t> {
    name: &'t str,
    operator: Operator<'t>,
    /// The operator has a colon before it.
    empty_is_unset: bool,
}

#[derive(Clone, Copy)]
enum Operator<'t> {
    Plain,
    /// `-`: this text if the variable is not set.
    Default(&'t str),
    /// `+`: this text if it is set.
    Alternative(&'t str),
    /// `?`: an error if it is not set. The message that follows is the file's text, so it is not passed on.
    Required,
}

impl<'t> Reference<'t> {
    /// Reads what follows a `$`, and returns the rest. No reference means a plain dollar sign.
    fn parse(text: &'t str) -> Result<(Option<Self>, &'t str)> {
        if text.starts_with('{') {
            let (reference, rest) = Self::parse_braced(text).ok_or_else(malformed)?;
            return Ok((Some(reference), rest));
        }
        Ok(match split_name(text) {
            Some((name, rest)) => (Some(Self::plain(name)), rest),
            None => (None, text.strip_prefix('$').unwrap_or(text)),
        })
    }

    fn parse_braced(text: &'t str) -> Option<(Self, &'t str)> {
        let (name, after_name) = split_name(&text[1..])?;
        if let Some(rest) = after_name.strip_prefix('}') {
            return Some((Self::plain(name), rest));
        }
        let after_colon = after_name.strip_prefix(':');
        let signed = after_colon.unwrap_or(after_name);
        let after_sign = signed.strip_prefix(['-', '+', '?'])?;
        let end = closing_brace(after_sign)?;
        let operator = match signed.as_bytes()[0] {
            b'-' => Operator::Default(&after_sign[..end]),
            b'+' => Operator::Alternative(&after_sign[..end]),
            _ => Operator::Required,
        };
        Some((Self { name, operator, empty_is_unset: after_colon.is_some() }, &after_sign[end + 1..]))
    }

    fn plain(name: &'t str) -> Self {
        Self { name, operator: Operator::Plain, empty_is_unset: false }
    }
}

fn split_name(text: &str) -> Option<(&str, &str)> {
    // Compose matches ASCII letters in any case, which takes in the long s and the kelvin sign.
    let in_name = |next: char| next.is_ascii_alphanumeric() || matches!(next, '_' | '\u{17f}' | '\u{212a}');
    let end = text.find(|next| !in_name(next)).unwrap_or(text.len());
    (end > 0 && !text.as_bytes()[0].is_ascii_digit()).then(|| text.split_at(end))
}

/// Finds the end of an operator's text: the brace that balances, or else the last on the line.
///
/// Compose does not count a brace that directly follows an opening one, so `{}` stays open.
fn closing_brace(text: &str) -> Option<usize> {
    let mut open = 0_usize;
    let mut last = None;
    let mut counts = true;
    for (offset, byte) in text.bytes().enumerate().take_while(|&(_, byte)| byte != b'\n') {
        match byte {
            b'}' if counts && open == 0 => return Some(offset),
            b'}' if counts => open -= 1,
            b'{' if counts => open += 1,
            _ => {}
        }
        if byte == b'}' {
            last = Some(offset);
        }
        counts = !(counts && byte == b'{');
    }
    last
}

fn malformed() -> Error {
    invalid(
        "this value has a `${` that is not ${NAME}, ${NAME:-default}, ${NAME:+text} or ${NAME:?message} closed on \
         one line; for a dollar sign write `$$`, or put the value in single quotes",
    )
}

fn missing(reference: &Reference) -> Error {
    let state = if reference.empty_is_unset { "is empty or not set" } else { "is not set" };
    let name = excerpt(reference.name);
    invalid(format!("the required variable {name} {state}; give it a value in env or on an earlier line"))
}
