//! Turns a parser's complaint into the mistake that a person made.

use super::events::SyntaxError;
use crate::report::{Error, Mark};

pub(super) const UNQUOTED_TEMPLATE: &str =
    "an unquoted {{ … }} is not YAML; quote it to keep it as text, or end the file's name in .gotmpl to render it";

/// `first_line` is the number of lines in the file before `text`.
pub(super) fn explain(error: &SyntaxError, text: &str, first_line: u32) -> Error {
    let shift = |mark: Mark| mark.lower_by(first_line);
    let line = line_at(text, error.position.offset);
    let opening_line = error.context.as_ref().map(|(_, position)| line_at(text, position.offset));
    let indentation = &line[..line.len() - line.trim_start().len()];
    let detail = if indentation.contains('\t') {
        "this line is indented with a tab, which YAML forbids; use spaces".to_owned()
    } else if has_bare_braces(line) || opening_line.is_some_and(has_bare_braces) {
        UNQUOTED_TEMPLATE.to_owned()
    } else if line.starts_with("```") {
        "this is a Markdown code fence; remove it, and the one at the end".to_owned()
    } else if text.contains(":\u{a0}") || text.contains("\n\u{a0}") || text.contains("-\u{a0}") {
        let (problem, line) =
            (&error.problem, shift(Mark::after(text.split('\u{a0}').next().unwrap_or_default())).line);
        format!("invalid YAML: {problem}; line {line} has a no-break space, which is no space to YAML, so retype it")
    } else if ["<<<<<<< ", ">>>>>>> "].iter().all(|marker| text.lines().any(|line| line.starts_with(marker))) {
        "the file holds the markers of a merge conflict; resolve it".to_owned()
    } else if text[text.floor_char_boundary(error.position.offset)..].starts_with('\0') {
        "this is a NUL byte; the file is binary, or UTF-16 without a byte-order mark, so save it as UTF-8".to_owned()
    } else {
        let context = error.context.as_ref().map_or_else(String::new, |(context, position)| {
            format!(" {context} that starts on line {}", shift(position.mark).line)
        });
        format!("invalid YAML: {}{context}{}", error.problem, mend(&error.problem))
    };
    Error::invalid_source(detail).at(shift(error.position.mark))
}

fn mend(problem: &str) -> &'static str {
    match problem {
        "mapping values are not allowed in this context" => {
            "; quote a value that holds \": \", or check the indentation"
        }
        "found unknown escape character" => "; use single quotes for text with backslashes",
        "found character that cannot start any token" => "; quote a value that starts with @, ` or %",
        "did not find expected alphabetic or numeric character" => "; quote a value that starts with * or &",
        "found unexpected end of stream" => "; close the quote",
        "did not find expected key" => "; check the indentation",
        _ => "",
    }
}

fn has_bare_braces(line: &str) -> bool {
    line.split_once("{{").is_some_and(|(before, _)| !before.contains(['"', '\'', '#']))
}

fn line_at(text: &str, offset: usize) -> &str {
    let start = text[..text.floor_char_boundary(offset)].rfind('\n').map_or(0, |newline| newline + 1);
    text[start..].lines().next().unwrap_or_default()
}
