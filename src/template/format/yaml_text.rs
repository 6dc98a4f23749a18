//! Which of YAML's four styles go-yaml picks for a string, and how it writes each.

use std::sync::LazyLock;

use data_encoding::BASE64;
use regex::Regex;

use crate::report::Result;
use crate::template::buffer::Buffer;

const BASE64_LINE: usize = 70;

fn is_break(letter: char) -> bool {
    matches!(letter, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_printable(letter: char) -> bool {
    matches!(letter, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && letter != '\u{feff}'
}

pub(super) fn is_multiline(bytes: &[u8]) -> bool {
    str::from_utf8(bytes).map_or(BASE64.encode_len(bytes.len()) >= BASE64_LINE, |text| text.contains(is_break))
}

pub(super) fn write(bytes: &[u8], indent: usize, out: &mut Buffer<'_>) -> Result<()> {
    out.run.scan(4 * bytes.len())?;
    let Ok(text) = str::from_utf8(bytes) else { return binary(bytes, indent, out) };
    let pairs = || text.chars().zip(text.chars().skip(1));
    let needs_escapes = text.chars().any(|letter| !is_printable(letter) && letter != '\t')
        || pairs().any(|(first, second)| first == ' ' && is_break(second));
    if text.contains('\n') {
        return if needs_escapes || text.ends_with(' ') {
            double_quoted(text, out)
        } else {
            literal(text, indent, out)
        };
    }
    if needs_escapes
        || text.contains('\t')
        || has_other_type(text)
        || pairs().any(|(first, second)| is_break(first) && second == ' ')
    {
        return double_quoted(text, out);
    }
    if is_plain(text) { out.push(text) } else { single_quoted(text, indent, out) }
}

/// Whether some YAML reader would take the bare text for something other than a string.
fn has_other_type(text: &str) -> bool {
    static BASE_60: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+(\.[0-9_]*)?$").expect("the pattern is valid"));
    !crate::yaml::is_text_when_plain(text) || (text.contains(':') && BASE_60.is_match(text))
}

fn is_plain(text: &str) -> bool {
    let opens_block = matches!(text.split(' ').next(), Some("-" | "?"));
    !(text.starts_with(|first| " #,[]{}&*!|>'\"%@`".contains(first))
        || opens_block
        || text.starts_with("---")
        || text.starts_with("...")
        || text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains(" #")
        || text.contains(is_break))
}

/// Writes text with each line after a break indented, unless it is empty.
fn indented(text: &str, indent: usize, mut starts_line: bool, out: &mut Buffer<'_>) -> Result<()> {
    for line in text.split_inclusive(is_break) {
        if starts_line && !line.starts_with(is_break) {
            out.repeat(" ", indent)?;
        }
        out.push(line)?;
        starts_line = true;
    }
    Ok(())
}

fn single_quoted(text: &str, indent: usize, out: &mut Buffer<'_>) -> Result<()> {
    out.push("'")?;
    out.run.allocate(2 * text.len())?;
    indented(&text.replace('\'', "''"), indent, false, out)?;
    out.push("'")
}

fn literal(text: &str, indent: usize, out: &mut Buffer<'_>) -> Result<()> {
    out.push(if text.starts_with(|first| first == ' ' || is_break(first)) { "|2" } else { "|" })?;
    out.push(match text.strip_suffix(is_break) {
        None => "-",
        Some(rest) if rest.is_empty() || rest.ends_with(is_break) => "+",
        Some(_) => "",
    })?;
    new_line(0, out)?;
    indented(text, indent, true, out)
}

fn double_quoted(text: &str, out: &mut Buffer<'_>) -> Result<()> {
    // go-yaml looks for a byte-order mark at the start of the text, whichever character it is writing.
    let escapes_all = text.starts_with('\u{feff}');
    out.push("\"")?;
    for letter in text.chars() {
        match (letter, u32::from(letter)) {
            ('"' | '\\', _) => out.push(['\\', letter].map(|ascii| ascii as u8))?,
            _ if is_printable(letter) && !is_break(letter) && !escapes_all => out.push_char(letter)?,
            (_, code @ 7..=13) => out.push([b'\\', b"abtnvfr"[code as usize - 7]])?,
            ('\0', _) => out.push("\\0")?,
            ('\x1b', _) => out.push("\\e")?,
            ('\u{85}', _) => out.push("\\N")?,
            ('\u{a0}', _) => out.push("\\_")?,
            ('\u{2028}', _) => out.push("\\L")?,
            ('\u{2029}', _) => out.push("\\P")?,
            (_, code @ ..=0xff) => out.push(format!("\\x{code:02X}"))?,
            (_, code @ ..=0xffff) => out.push(format!("\\u{code:04X}"))?,
            (_, code) => out.push(format!("\\U{code:08X}"))?,
        }
    }
    out.push("\"")
}

fn binary(bytes: &[u8], indent: usize, out: &mut Buffer<'_>) -> Result<()> {
    out.run.allocate(BASE64.encode_len(bytes.len()))?;
    let encoded = BASE64.encode(bytes);
    out.push("!!binary ")?;
    if encoded.len() < BASE64_LINE {
        return out.push(encoded);
    }
    out.push("|")?;
    for line in encoded.as_bytes().chunks(BASE64_LINE) {
        new_line(indent, out)?;
        out.push(line)?;
    }
    Ok(())
}

/// A block scalar may have ended the line already.
pub(super) fn new_line(indent: usize, out: &mut Buffer<'_>) -> Result<()> {
    if !["\n", "\u{2028}", "\u{2029}"].iter().any(|end| out.written().ends_with(end.as_bytes())) {
        out.push("\n")?;
    }
    out.repeat(" ", indent)
}
