//! Which of YAML's four styles go-yaml picks for a string, and how it writes each.

use std::sync::LazyLock;

use data_encoding::BASE64;
use regex::Regex;

use super::yaml::Library;
use crate::report::Result;
use crate::template::buffer::Buffer;
use crate::template::unicode;

const BASE64_LINE: usize = 70;
/// In go-yaml 2, a space beyond this column becomes a line break.
const WIDTH: usize = 80;

fn is_break(letter: char) -> bool {
    matches!(letter, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_printable(letter: char) -> bool {
    matches!(letter, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && letter != '\u{feff}'
}

pub(super) fn is_multiline(bytes: &[u8]) -> bool {
    str::from_utf8(bytes).map_or(BASE64.encode_len(bytes.len()) >= BASE64_LINE, |text| text.contains(is_break))
}

/// `indent` is that of the string's further lines.
pub(super) fn write(bytes: &[u8], indent: usize, library: Library, folds: bool, out: &mut Buffer<'_>) -> Result<()> {
    out.run.scan(4 * bytes.len())?;
    let Ok(text) = str::from_utf8(bytes) else { return binary(bytes, indent, out) };
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_./".contains(byte);
    if bytes.first().is_some_and(u8::is_ascii_alphabetic) && bytes.iter().all(is_word) && !has_other_type(text) {
        return out.push(text);
    }
    let pairs = || text.chars().zip(text.chars().skip(1));
    let needs_escapes =
        text.chars().any(|letter| !is_printable(letter) && (letter != '\t' || library == Library::Kubernetes))
            || pairs().any(|(first, second)| first == ' ' && is_break(second));
    let line = Line::at_cursor(indent, folds && library == Library::Kubernetes && text.contains(' '), out)?;
    if text.contains('\n') {
        return if needs_escapes || text.ends_with(' ') {
            double_quoted(text, line, out)
        } else {
            literal(text, indent, out)
        };
    }
    if needs_escapes
        || text.contains('\t')
        || has_other_type(text)
        || pairs().any(|(first, second)| is_break(first) && second == ' ')
    {
        return double_quoted(text, line, out);
    }
    match is_plain(text) {
        true if line.column.is_none() => out.push(text),
        true => in_quotes(text, "", line, out),
        false => in_quotes(text, "'", line, out),
    }
}

/// The line that a string is being written on.
struct Line {
    indent: usize,
    /// Only if long lines are folded.
    column: Option<usize>,
}

impl Line {
    fn at_cursor(indent: usize, folds: bool, out: &Buffer<'_>) -> Result<Self> {
        if !folds {
            return Ok(Self { indent, column: None });
        }
        let start = memchr::memrchr(b'\n', out.written()).map_or(0, |line_break| line_break + 1);
        out.run.scan(out.written().len() - start)?;
        let column = unicode::chars(&out.written()[start..])
            .fold(0, |column, letter| if is_break(letter) { 0 } else { column + 1 });
        Ok(Self { indent, column: Some(column) })
    }

    fn push(&mut self, text: &str, out: &mut Buffer<'_>) -> Result<()> {
        self.column = self.column.map(|column| column + text.chars().count());
        out.push(text)
    }

    /// Whether the space at `offset` may become a line break. It must be the first of its run, and at neither end.
    fn may_fold(&self, text: &str, offset: usize) -> bool {
        let is_inner = offset > 0 && offset + 1 < text.len();
        self.column.is_some_and(|column| column > WIDTH) && is_inner && !text[..offset].ends_with(' ')
    }

    fn indent(&mut self, out: &mut Buffer<'_>) -> Result<()> {
        self.column = self.column.map(|_| self.indent);
        new_line(self.indent, out)
    }
}

/// Whether some YAML reader would take the bare text for something other than a string.
fn has_other_type(text: &str) -> bool {
    static BASE_60: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+(\.[0-9_]*)?$").expect("the pattern is valid"));
    // Compiling the pattern would show in a command's time, and few texts need it.
    let may_be_base_60 = text.contains(':') && !text.contains(char::is_alphabetic);
    !crate::yaml::is_text_when_plain(text) || (may_be_base_60 && BASE_60.is_match(text))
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

/// Without quotes, or in single ones.
fn in_quotes(text: &str, quote: &str, mut line: Line, out: &mut Buffer<'_>) -> Result<()> {
    line.push(quote, out)?;
    for (offset, letter) in text.char_indices() {
        if text[..offset].ends_with(is_break) && !is_break(letter) {
            line.indent(out)?;
        }
        match letter {
            ' ' if line.may_fold(text, offset) && !text[offset + 1..].starts_with(' ') => line.indent(out)?,
            '\'' if !quote.is_empty() => line.push("''", out)?,
            _ => line.push(letter.encode_utf8(&mut [0; 4]), out)?,
        }
    }
    line.push(quote, out)
}

fn literal(text: &str, indent: usize, out: &mut Buffer<'_>) -> Result<()> {
    out.push(if text.starts_with(|first| first == ' ' || is_break(first)) { "|2" } else { "|" })?;
    out.push(match text.strip_suffix(is_break) {
        None => "-",
        Some(rest) if rest.is_empty() || rest.ends_with(is_break) => "+",
        Some(_) => "",
    })?;
    new_line(0, out)?;
    for line in text.split_inclusive(is_break) {
        if !line.starts_with(is_break) {
            out.repeat(" ", indent)?;
        }
        out.push(line)?;
    }
    Ok(())
}

fn double_quoted(text: &str, mut line: Line, out: &mut Buffer<'_>) -> Result<()> {
    // go-yaml looks for a byte-order mark at the start of the text, whichever character it is writing.
    let escapes_all = text.starts_with('\u{feff}');
    line.push("\"", out)?;
    for (offset, letter) in text.char_indices() {
        if matches!(letter, '"' | '\\') || !is_printable(letter) || is_break(letter) || escapes_all {
            line.push(&escaped(letter), out)?;
        } else if letter == ' ' && line.may_fold(text, offset) {
            line.indent(out)?;
            // A space at the start of a line would be taken for indentation.
            line.push(if text[offset + 1..].starts_with(' ') { "\\" } else { "" }, out)?;
        } else {
            line.push(letter.encode_utf8(&mut [0; 4]), out)?;
        }
    }
    line.push("\"", out)
}

fn escaped(letter: char) -> String {
    let short = match (letter, u32::from(letter)) {
        ('"' | '\\', _) => letter,
        (_, code @ 7..=13) => char::from(b"abtnvfr"[code as usize - 7]),
        ('\0', _) => '0',
        ('\x1b', _) => 'e',
        ('\u{85}', _) => 'N',
        ('\u{a0}', _) => '_',
        ('\u{2028}', _) => 'L',
        ('\u{2029}', _) => 'P',
        (_, code @ ..=0xff) => return format!("\\x{code:02X}"),
        (_, code @ ..=0xffff) => return format!("\\u{code:04X}"),
        (_, code) => return format!("\\U{code:08X}"),
    };
    format!("\\{short}")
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
