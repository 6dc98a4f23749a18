//! Backslashes in quoted values.

use std::borrow::Cow;

/// Only `\'` is an escape.
pub(super) fn in_single_quotes(text: &str) -> Cow<'_, str> {
    if text.contains('\'') { text.replace("\\'", "'").into() } else { text.into() }
}

/// Gives a template, in which `\$` has become `$$`. An unknown escape keeps its backslash.
pub(super) fn in_double_quotes(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text.into();
    }
    let mut out = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((plain, escape)) = rest.split_once('\\') {
        out.push_str(plain);
        rest = &escape[push_escape(escape, &mut out)..];
    }
    (out + rest).into()
}

/// Reads what follows a backslash, and returns how many bytes of it belong to the escape.
fn push_escape(escape: &str, out: &mut String) -> usize {
    let (meaning, length) = match escape.bytes().next() {
        Some(b'n') => ("\n", 1),
        Some(b'r') => ("\r", 1),
        Some(b't') => ("\t", 1),
        Some(b'a') => ("\x07", 1),
        Some(b'b') => ("\x08", 1),
        Some(b'v') => ("\x0b", 1),
        Some(b'f') => ("\x0c", 1),
        Some(b'"') => ("\"", 1),
        Some(b'\\') => ("\\", 1),
        Some(b'$') => ("$$", 1),
        Some(b'0') => match octal(&escape[1..]) {
            Some(character) => {
                out.push(character);
                return 4;
            }
            // Compose drops the zero of a malformed octal escape.
            None => ("\\", 1),
        },
        _ => ("\\", 0),
    };
    out.push_str(meaning);
    length
}

/// The character that three octal digits name, up to 377.
fn octal(text: &str) -> Option<char> {
    let digits = text.get(..3).filter(|digits| !digits.starts_with('+'))?;
    u8::from_str_radix(digits, 8).ok().map(char::from)
}
