//! Go's quoted strings.

use crate::report::Result;
use crate::template::buffer::Buffer;
use crate::template::unicode;

/// As `%q`.
pub(in crate::template) fn quote(text: &[u8], out: &mut Buffer<'_>) -> Result<()> {
    quote_with(text, '"', false, out)
}

pub(super) fn quote_with(text: &[u8], mark: char, only_ascii: bool, out: &mut Buffer<'_>) -> Result<()> {
    out.push_char(mark)?;
    for piece @ (letter, bytes) in unicode::pieces(text) {
        match letter {
            _ if letter == mark || letter == '\\' => out.push([b'\\', bytes[0]])?,
            ' '..='~' => out.push(bytes)?,
            '\x07'..='\r' => out.push([b'\\', b"abtnvfr"[usize::from(bytes[0] - 7)]])?,
            _ if letter.is_ascii() || unicode::is_invalid(piece) => out.push(format!("\\x{:02x}", bytes[0]))?,
            _ if !only_ascii && unicode::is_printable(letter) => out.push(bytes)?,
            ..='\u{ffff}' => out.push(format!("\\u{:04x}", u32::from(letter)))?,
            _ => out.push(format!("\\U{:08x}", u32::from(letter)))?,
        }
    }
    out.push_char(mark)
}

pub(super) fn suits_backquotes(text: &[u8]) -> bool {
    let is_awkward = |letter: char| matches!(letter, '`' | '\u{feff}') || (letter.is_ascii_control() && letter != '\t');
    str::from_utf8(text).is_ok_and(|text| !text.contains(is_awkward))
}
