//! kubectl's env-file: one `KEY=value` a line, where everything after the first `=` is the value.

use super::entries::Entries;
use super::error::invalid;
use super::names::{KeyFault, invisible_start, variable_name_fault};
use super::quotes::QuoteWatch;
use super::stray;
use crate::report::{Error, ErrorCode, Mark, Result, WarningCode};

pub(super) fn read(text: &str, entries: &mut Entries) -> Result<()> {
    let mut quotes = QuoteWatch::default();
    for (index, whole_line) in lines(text).enumerate() {
        let line = whole_line.trim_start();
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let indent = whole_line[..whole_line.len() - line.len()].chars().count();
        read_line(line, Mark::new(index + 1, indent + 1), &mut quotes, entries)?;
    }
    Ok(())
}

/// Unlike `str::lines`, this also drops a carriage return that ends the text.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]).map(move |end| {
        let line = &text[start..end];
        start = end + 1;
        line.strip_suffix('\r').unwrap_or(line)
    })
}

fn read_line(line: &str, mark: Mark, quotes: &mut QuoteWatch, entries: &mut Entries) -> Result<()> {
    let (key, value) = match memchr::memchr(b'=', line.as_bytes()) {
        Some(equals) => (&line[..equals], Some(&line[equals + 1..])),
        None => (line, None),
    };
    let in_context = |error| blame_open_quote(error, quotes.open_since());
    if let Some(fault) = variable_name_fault(key) {
        return Err(in_context(key_error(key, value.is_some(), &fault, mark)));
    }
    let Some(value) = value else { return entries.inherit(key, mark).map_err(in_context) };
    entries.set(key, value, mark)?;
    if let Some(detail) = quotes.inspect(value, mark.line) {
        return entries.warn(WarningCode::QuotedValue, detail, Some(key), mark);
    }
    stray::in_kubectl_value(value)
        .map_or(Ok(()), |detail| entries.warn(WarningCode::StrayText, detail, Some(key), mark))
}

fn key_error(key: &str, has_value: bool, fault: &KeyFault, mark: Mark) -> Error {
    let (sound, rest) = key.split_at(fault.offset);
    let rule = fault.rule;
    let blank = [' ', '\t'];
    let detail = if sound == "export" && rest.starts_with(blank) && !rest.trim().is_empty() {
        return invalid("kubectl does not read `export`; remove the word, or use the dotenv dialect").at(mark);
    } else if let Some(detail) = invisible_start(rest) {
        detail.into()
    } else if has_value && !rest.is_empty() && rest.trim_start_matches(blank).is_empty() {
        "kubectl allows no space before `=`; remove it, or use the dotenv dialect".into()
    } else if !sound.is_empty() && rest.starts_with(": ") {
        "kubectl does not read `KEY: value`; write KEY=value, or use the dotenv dialect".into()
    } else if has_value && !rest.starts_with(['+', '/']) {
        format!("{rule}; rename this key, or start the line with `#` if it is a comment")
    } else {
        format!(
            "this line is not KEY=value: {rule}. If it continues a multi-line value, put that value in quotes and use \
             the dotenv dialect"
        )
    };
    invalid(detail).at(Mark::new(mark.line as usize, mark.column as usize + fault.offset))
}

/// The likely cause of a malformed line inside an open quote is a multi-line value.
fn blame_open_quote(error: Error, open_since: Option<u32>) -> Error {
    match open_since {
        Some(line) if error.code() == ErrorCode::InvalidEnvFile => error.map_detail(|_| {
            format!(
                "this line seems to continue the quoted value that opens on line {line}, but kubectl has no multi-line \
                 values; use the dotenv dialect, or put the value on one line"
            )
        }),
        _ => error,
    }
}
