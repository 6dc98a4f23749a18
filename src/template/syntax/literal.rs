//! Go's string, character and number literals.

use crate::report::Result;
use crate::template::data::{Str, Value, parse_float, parse_integer};
use crate::template::failed;
use crate::template::run::Run;

pub(in crate::template) enum Literal {
    Nil,
    Bool(bool),
    Int(i64),
    /// A number above `i64::MAX`, which parses and cannot be used.
    TooLarge,
    Float(f64),
    Str(Str),
}

impl Literal {
    pub fn to_value(&self) -> Result<Value> {
        Ok(match self {
            Self::Nil => Value::Nil,
            Self::Bool(flag) => Value::Bool(*flag),
            Self::Int(number) => Value::int(*number),
            Self::TooLarge => return Err(failed("this number is too large for an int")),
            Self::Float(number) => Value::Float(*number),
            Self::Str(text) => Value::Str(text.clone()),
        })
    }
}

/// The literal at the start of `text` and its length, if one starts there.
pub(super) fn read(run: &Run<'_>, text: &str) -> Result<Option<(Literal, usize)>> {
    Ok(Some(match text.as_bytes() {
        [b'"' | b'`', ..] => string(run, text).map(|(text, length)| (Literal::Str(text), length))?,
        [b'\'', ..] => {
            character(&text[1..]).ok_or_else(|| failed("single quotes hold one character; use double quotes"))?
        }
        [b'0'..=b'9' | b'+' | b'-', ..] | [b'.', b'0'..=b'9', ..] => number(text)?,
        _ => return Ok(None),
    }))
}

fn string(run: &Run<'_>, text: &str) -> Result<(Str, usize)> {
    let unclosed = || failed("this string has no closing quote");
    if let Some(raw) = text.strip_prefix('`') {
        let (inside, _) = raw.split_once('`').ok_or_else(unclosed)?;
        return Ok((run.build(|out| inside.split('\r').try_for_each(|part| out.push(part)))?, inside.len() + 2));
    }
    let mut rest = &text[1..];
    let value = run.build(|out| {
        loop {
            let (plain, special) = rest.split_at(rest.find(['"', '\\', '\n']).ok_or_else(unclosed)?);
            out.push(plain)?;
            rest = &special[1..];
            match special.as_bytes()[0] {
                b'"' => return Ok(()),
                b'\n' => return Err(unclosed()),
                _ => match escape(&mut rest, '"') {
                    Some(Escaped::Byte(byte)) => out.push([byte])?,
                    Some(Escaped::Char(letter)) => out.push_char(letter)?,
                    None => {
                        return Err(failed(
                            "this string has an unknown escape; double the backslash, or use `backquotes`",
                        ));
                    }
                },
            }
        }
    })?;
    Ok((value, text.len() - rest.len()))
}

enum Escaped {
    Byte(u8),
    Char(char),
}

/// Takes what follows a backslash.
fn escape(rest: &mut &str, quote: char) -> Option<Escaped> {
    let first = rest.chars().next()?;
    let mut digits = |start: usize, count: usize, radix: u32| {
        let digits = rest.get(start..start + count).filter(|digits| !digits.starts_with('+'))?;
        *rest = &rest[start + count..];
        u32::from_str_radix(digits, radix).ok()
    };
    match first {
        'x' => u8::try_from(digits(1, 2, 16)?).ok().map(Escaped::Byte),
        '0'..='7' => u8::try_from(digits(0, 3, 8)?).ok().map(Escaped::Byte),
        'u' => char::from_u32(digits(1, 4, 16)?).map(Escaped::Char),
        'U' => char::from_u32(digits(1, 8, 16)?).map(Escaped::Char),
        _ => {
            let control = "abtnvfr".find(first).map(|position| char::from(7 + position as u8));
            *rest = &rest[first.len_utf8()..];
            control.or((first == quote || first == '\\').then_some(first)).map(Escaped::Char)
        }
    }
}

fn character(inside: &str) -> Option<(Literal, usize)> {
    let first = inside.chars().next().filter(|first| !matches!(first, '\'' | '\n'))?;
    let mut rest = &inside[first.len_utf8()..];
    let letter = match if first == '\\' { escape(&mut rest, '\'')? } else { Escaped::Char(first) } {
        Escaped::Byte(byte) => char::from(byte),
        Escaped::Char(letter) => letter,
    };
    rest.starts_with('\'').then(|| (Literal::Int(u32::from(letter).into()), inside.len() - rest.len() + 2))
}

fn number(text: &str) -> Result<(Literal, usize)> {
    let is_hex = matches!(text.trim_start_matches(['+', '-']).as_bytes(), [b'0', b'x' | b'X', ..]);
    let exponent: &[u8] = if is_hex { b"pP" } else { b"eE" };
    let continues = |pair: &&[u8]| match pair[1] {
        b'+' | b'-' => exponent.contains(&pair[0]),
        byte => byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'),
    };
    let written = &text[..1 + text.as_bytes().windows(2).take_while(continues).count()];
    let value = match written.bytes().any(|byte| byte == b'.' || exponent.contains(&byte)) {
        true => parse_float(written).map(Literal::Float),
        false => parse_integer(written).and_then(|whole| match i64::try_from(whole) {
            // Go takes the digit e of a signed hexadecimal number for an exponent's.
            Ok(whole) if written.starts_with(['+', '-']) && written.contains(['e', 'E']) => {
                Some(Literal::Float(whole as f64))
            }
            Ok(whole) => Some(Literal::Int(whole)),
            Err(_) => u64::try_from(whole).is_ok().then_some(Literal::TooLarge),
        }),
    };
    Ok((value.ok_or_else(|| failed("this is not a real number that fits 64 bits"))?, written.len()))
}
