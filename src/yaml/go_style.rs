//! How go-yaml 2 writes a string. Flux substitutes variables in that text, so the quotes and line breaks that it
//! chooses decide what a variable's value becomes.

use std::fmt::Write;

/// A space beyond this column becomes a line break.
const WIDTH: usize = 80;

/// Where a scalar stands in the text of its whole object.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cursor {
    pub column: usize,
    /// That of the scalar's further lines.
    pub indent: usize,
}

fn is_break(letter: char) -> bool {
    matches!(letter, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_printable(letter: char) -> bool {
    matches!(letter, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && letter != '\u{feff}'
}

/// Whether a `|` or `>` block can hold this text.
pub(crate) fn suits_block(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_printable) && !text.ends_with(' ') && !text.contains(" \n")
}

/// Whether go-yaml writes this string without quotes.
pub(crate) fn is_written_plain(text: &str) -> bool {
    let opens_collection = matches!(text.split(' ').next(), Some("-" | "?"));
    let has_indicator = text.starts_with(|first| " #,[]{}&*!|>'\"%@`".contains(first))
        || text.starts_with("---")
        || text.starts_with("...")
        || text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains(" #");
    let is_one_line = text.chars().all(|letter| is_printable(letter) && !is_break(letter));
    is_one_line && !opens_collection && !has_indicator && !looks_typed(text)
}

fn looks_typed(text: &str) -> bool {
    let digits = text.trim_start_matches(['+', '-']);
    let is_base_60 = digits.starts_with(|first: char| first.is_ascii_digit())
        && digits.contains(':')
        && digits.split(':').skip(1).all(|part| part.parse::<f64>().is_ok_and(|sixtieths| sixtieths < 60.0));
    is_base_60 || !super::is_text_when_plain(text)
}

/// The string as written at the cursor. Its further lines are indented by two, wherever it stands.
pub(crate) fn write_as_go(text: &str, cursor: Cursor) -> String {
    if text.contains('\n') && suits_block(text) {
        return literal(text);
    }
    if is_written_plain(text) {
        return wrapped(text, "", cursor);
    }
    if text.chars().all(|letter| is_printable(letter) && !is_break(letter)) && !looks_typed(text) {
        return wrapped(&text.replace('\'', "''"), "'", cursor);
    }
    wrapped(&escaped(text), "\"", cursor)
}

fn literal(text: &str) -> String {
    let mut written = String::from(if text.starts_with([' ', '\n']) { "|2" } else { "|" });
    if !text.ends_with('\n') {
        written.push('-');
    } else if text.ends_with("\n\n") || text == "\n" {
        written.push('+');
    }
    for line in text.split_terminator('\n') {
        written.push_str(if line.is_empty() { "\n" } else { "\n  " });
        written.push_str(line);
    }
    written
}

fn escaped(text: &str) -> String {
    let mut written = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '"' | '\\' => written.extend(['\\', letter]),
            '\n' | '\r' | '\t' => written.extend(letter.escape_default()),
            _ if is_printable(letter) && !is_break(letter) => written.push(letter),
            ..='\u{ff}' => drop(write!(written, "\\x{:02X}", u32::from(letter))),
            '\u{100}'..='\u{ffff}' => drop(write!(written, "\\u{:04X}", u32::from(letter))),
            _ => drop(write!(written, "\\U{:08X}", u32::from(letter))),
        }
    }
    written
}

fn wrapped(text: &str, quote: &str, cursor: Cursor) -> String {
    let mut written = quote.to_owned();
    let mut column = cursor.column + quote.len();
    let mut follows_space = true;
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        let next = letters.peek().copied();
        // Only double quotes can keep a space at the start of a line.
        let may_break = next.is_some_and(|next| next != ' ' || quote == "\"");
        if letter == ' ' && column > WIDTH && !follows_space && may_break {
            let escape = if next == Some(' ') { "\\" } else { "" };
            written.extend(["\n  ", escape]);
            column = cursor.indent + escape.len();
        } else {
            written.push(letter);
            column += 1;
        }
        follows_space = letter == ' ';
    }
    written + quote
}
