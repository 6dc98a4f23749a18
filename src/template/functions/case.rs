//! Letter case. Sprig's word boundaries are its own, so no case-conversion crate gives its results.

use bstr::ByteSlice;

use super::Table;
use crate::report::Result;
use crate::template::buffer::Buffer;
use crate::template::data::Str;
use crate::template::run::Run;
use crate::template::unicode::{self, is_lower, is_upper, lower, title, upper};

pub(super) fn register(table: &mut Table) {
    table.add("upper", |run: &Run<'_>, text: Str| map(run, &text, |_, letter| upper(letter)));
    table.add("lower", |run: &Run<'_>, text: Str| map(run, &text, |_, letter| lower(letter)));
    table.add("title", |run: &Run<'_>, text: Str| {
        let separates =
            |before: char| if before.is_ascii() { !unicode::is_word(before) } else { before.is_whitespace() };
        map(run, &text, |before, letter| if separates(before) { title(letter) } else { letter })
    });
    table.add("untitle", |run: &Run<'_>, text: Str| {
        map(run, &text, |before, letter| if before.is_whitespace() { lower(letter) } else { letter })
    });
    table.add("swapcase", |run: &Run<'_>, text: Str| {
        map(run, &text, |before, letter| match is_lower(letter) {
            true if before.is_whitespace() => title(letter),
            true => upper(letter),
            false if unicode::is_letter(letter) => lower(letter),
            false => letter,
        })
    });
    table.add("camelcase", |run: &Run<'_>, text: Str| run.build(|out| pascal_case(&text, out)));
    table.add("snakecase", |run: &Run<'_>, text: Str| run.build(|out| separate(&text.to_str_lossy(), '_', out)));
    table.add("kebabcase", |run: &Run<'_>, text: Str| run.build(|out| separate(&text.to_str_lossy(), '-', out)));
}

/// Changes each character, in view of the one before it.
fn map(run: &Run<'_>, text: &[u8], change: impl Fn(char, char) -> char) -> Result<Str> {
    let pairs = std::iter::once(' ').chain(unicode::chars(text)).zip(unicode::chars(text));
    run.build(|out| pairs.into_iter().try_for_each(|(before, letter)| out.push_char(change(before, letter))))
}

fn is_connector(letter: char) -> bool {
    matches!(letter, '-' | '_') || letter.is_whitespace()
}

/// Drops the one connector before each later word, and lowers a run of capitals that starts a word.
fn pascal_case(text: &[u8], out: &mut Buffer<'_>) -> Result<()> {
    out.run.steps(text.len() / 2)?;
    let mut letters = unicode::chars(text).peekable();
    let mut has_word = false;
    let mut starts_word = true;
    let mut is_in_capitals = false;
    while let Some(letter) = letters.next() {
        if is_connector(letter) {
            starts_word = true;
            let copies = match letters.peek() {
                Some(next) if has_word && !is_connector(*next) => 0,
                None if !has_word => 2,
                _ => 1,
            };
            out.repeat(letter.encode_utf8(&mut [0; 4]), copies)?;
            continue;
        }
        is_in_capitals = is_upper(letter) && (starts_word || is_in_capitals);
        out.push_char(if starts_word {
            upper(letter)
        } else if is_in_capitals {
            lower(letter)
        } else {
            letter
        })?;
        (has_word, starts_word) = (true, false);
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Connector,
    Punctuation,
    Capital,
    Small,
    Number,
    Other,
}

fn class(letter: char) -> Class {
    let is_ideograph = matches!(letter, '\u{3400}'..='\u{4d85}' | '\u{4e00}'..='\u{9fcc}' | '\u{20000}'..='\u{2b81d}');
    match letter {
        _ if is_connector(letter) => Class::Connector,
        _ if unicode::is_punctuation(letter) => Class::Punctuation,
        _ if is_upper(letter) => Class::Capital,
        _ if unicode::is_letter(letter) && !is_ideograph => Class::Small,
        _ if letter.is_numeric() => Class::Number,
        _ => Class::Other,
    }
}

/// The word that starts `text`: `HTTP` of `HTTPServer`, `Server` of `Server2`, or a run of one class.
fn first_word(text: &str) -> Option<(Class, &str)> {
    let first = text.chars().next()?;
    let kind = class(first);
    let continues = |letter| class(letter) == kind || (kind == Class::Punctuation && unicode::is_punctuation(letter));
    let is_small = |letter| class(letter) == Class::Small;
    let mut rest = text.trim_start_matches(continues);
    if kind == Class::Capital && rest.starts_with(is_small) {
        rest = match text.floor_char_boundary(text.len() - rest.len() - 1) {
            0 => rest.trim_start_matches(is_small),
            last_capital => &text[last_capital..],
        };
    }
    Some((kind, &text[..text.len() - rest.len()]))
}

/// Lower case, with `connector` between words. A number joins small letters after it, as in
/// `http_2xx`, or else the word before it, as in `server2`.
fn separate(mut text: &str, connector: char, out: &mut Buffer<'_>) -> Result<()> {
    out.run.steps(text.len())?;
    let mut before = Class::Connector;
    let mut is_in_numbered_word = false;
    while let Some((kind, word)) = first_word(text) {
        text = &text[word.len()..];
        let precedes_small = text.starts_with(|letter| class(letter) == Class::Small);
        let is_apart = match (before, kind) {
            (Class::Connector | Class::Punctuation, _) | (_, Class::Connector | Class::Punctuation) => false,
            (_, Class::Small | Class::Number) if is_in_numbered_word => false,
            (_, Class::Number) => precedes_small,
            _ => true,
        };
        is_in_numbered_word = kind == Class::Number || (kind == Class::Small && is_in_numbered_word);
        if is_apart {
            out.push_char(connector)?;
        }
        word.chars().try_for_each(|letter| match kind {
            Class::Connector => out.push_char(connector),
            Class::Capital => out.push_char(lower(letter)),
            _ => out.push_char(letter),
        })?;
        before = kind;
    }
    Ok(())
}
