//! Sprig's string functions. Lengths and positions count bytes.

use bstr::ByteSlice;

use super::Table;
use super::lists::to_strings;
use super::signature::Rest;
use crate::report::Result;
use crate::template::buffer::Buffer;
use crate::template::data::{Dict, Element, List, Str, Traced, Value};
use crate::template::run::Run;
use crate::template::trace::Trace;
use crate::template::{failed, format, unicode};

pub(super) fn register(table: &mut Table) {
    table.add("hello", || "Hello!");
    table.add("toString", to_string);
    table.add("contains", |part: Str, text: Str| text.contains_str(part));
    table.add("hasPrefix", |prefix: Str, text: Str| text.starts_with(&prefix));
    table.add("hasSuffix", |suffix: Str, text: Str| text.ends_with(&suffix));
    table.add("plural", |one: Str, many: Str, count: i64| if count == 1 { one } else { many });

    table.add("trim", |run: &Run<'_>, text: Traced<Str>| part(run, &text, text.value.trim_with(char::is_whitespace)));
    table.add("trimAll trimall", |run: &Run<'_>, cut: Str, text: Traced<Str>| {
        run.allocate(4 * cut.len())?;
        let cut: std::collections::BTreeSet<char> = cut.chars().collect();
        part(run, &text, text.value.trim_with(|letter| cut.contains(&letter)))
    });
    table.add("trimPrefix", |run: &Run<'_>, prefix: Str, text: Traced<Str>| {
        part(run, &text, text.value.strip_prefix(&*prefix).unwrap_or(&text.value))
    });
    table.add("trimSuffix", |run: &Run<'_>, suffix: Str, text: Traced<Str>| {
        part(run, &text, text.value.strip_suffix(&*suffix).unwrap_or(&text.value))
    });
    table.add("trunc", |count: i64, text: Str| match text.len().min(count.unsigned_abs() as usize) {
        kept if count < 0 => text.slice(text.len() - kept..),
        kept => text.slice(..kept),
    });
    table.add("substr", substring);
    table.add("abbrev", |run: &Run<'_>, width: i64, text: Str| abbreviate(run, 0, width, text));
    table.add("abbrevboth", abbreviate);
    table.add("nospace", without_space);
    table.add("initials", initials);

    table.add("repeat", |run: &Run<'_>, count: i64, text: Str| run.build(|out| out.repeat(text, non_negative(count)?)));
    table.add("replace", replace);
    table.add("indent", |run: &Run<'_>, width: i64, text: Traced<Str>| indent(run, "", width, &text));
    table.add("nindent", |run: &Run<'_>, width: i64, text: Traced<Str>| indent(run, "\n", width, &text));
    table.add("wrap", |run: &Run<'_>, width: i64, text: Str| run.build(|out| wrap(&text, width, b"", false, out)));
    table.add("wrapWith", |run: &Run<'_>, width: i64, end: Str, text: Str| {
        run.build(|out| wrap(&text, width, &end, true, out))
    });

    table.add("cat", |run: &Run<'_>, values: Rest<Value>| words(run, values, |word, out| out.push(word)));
    table.add("quote", |run: &Run<'_>, values: Rest<Value>| words(run, values, format::quote));
    table.add("squote", |run: &Run<'_>, values: Rest<Value>| {
        words(run, values, |word, out| [b"'", word, b"'"].iter().try_for_each(|part| out.push(part)))
    });
    table.add("join", |run: &Run<'_>, separator: Str, items: Value| {
        let items = to_strings(run, items)?;
        run.build(|out| out.join(separator, items.items().iter(), |out, item| format::write(&item.value, out)))
    });
    table.add("splitList", |run: &Run<'_>, separator: Str, text: Str| {
        List::new(run, Element::Str, split(&text, &separator, usize::MAX))
    });
    table.add("split", |run: &Run<'_>, separator: Str, text: Str| split_to_dict(run, separator, -1, text));
    table.add("splitn", split_to_dict);
}

pub(super) fn non_negative(count: i64) -> Result<usize> {
    count.try_into().map_err(|_| failed("the count is negative"))
}

/// The parts of a text keep their origins.
fn to_string(run: &Run<'_>, Traced { value, trace }: Traced) -> Result<Traced<Str>> {
    let text = format::to_str(run, &value)?;
    if matches!(value, Value::Str(_) | Value::Bytes(_)) {
        return Ok(Traced { value: text, trace });
    }
    run.add_lineage(run.full_lineage(&trace));
    run.add_lineage(run.lineage_within(vec![value])?);
    Ok(Traced { value: text, trace: Trace::default() })
}

/// A slice of a text, which keeps its origins.
pub(super) fn part(run: &Run<'_>, text: &Traced<Str>, slice: &[u8]) -> Result<Traced<Str>> {
    if slice.len() == text.value.len() {
        return Ok(text.clone());
    }
    let start = slice.first().map_or(0, |_| slice.as_ptr().addr() - text.value.as_ptr().addr());
    if !run.is_recording {
        return Ok(Traced { value: text.value.slice(start..start + slice.len()), trace: Trace::default() });
    }
    run.build_traced(|out| {
        out.note_omissions(&text.trace, |position| position < start)?;
        out.push_part(&text.value, &text.trace, start..start + slice.len())?;
        out.note_omissions(&text.trace, |position| position >= start + slice.len())
    })
}

fn substring(start: i64, end: i64, text: Str) -> Result<Str> {
    let length = text.len() as i64;
    let (start, end) = if start < 0 { (0, end) } else { (start, if end < 0 { length } else { end.min(length) }) };
    if start > end || end > length {
        return Err(failed(format!("the positions are out of range for a length of {length}")));
    }
    Ok(text.slice(start as usize..end as usize))
}

/// At most `width` bytes from about `offset` on, with dots for what is cut.
fn abbreviate(run: &Run<'_>, offset: i64, width: i64, text: Str) -> Result<Str> {
    if width < 4 || (offset > 0 && width < 7) || text.len() as i64 <= width {
        return Ok(text);
    }
    let kept = width as usize - 3;
    let parts: [&[u8]; 3] = match (offset.max(0) as usize).min(text.len() - kept) {
        ..=4 => [b"", &text[..kept], b"..."],
        start if start + kept < text.len() => [b"...", &text[start..start + kept - 3], b"..."],
        start => [b"...", &text[start..], b""],
    };
    run.build(|out| parts.iter().try_for_each(|part| out.push(part)))
}

/// Here and in `initials`, Sprig takes each byte for a character.
fn without_space(run: &Run<'_>, text: Str) -> Result<Str> {
    let letters = || text.iter().copied().map(char::from);
    if !letters().any(char::is_whitespace) {
        return Ok(text);
    }
    run.build(|out| letters().filter(|letter| !letter.is_whitespace()).try_for_each(|letter| out.push_char(letter)))
}

fn initials(run: &Run<'_>, text: Str) -> Result<Str> {
    let words = text.split(|byte| char::from(*byte).is_whitespace());
    run.build(|out| words.filter_map(<[u8]>::first).try_for_each(|first| out.push_char(char::from(*first))))
}

fn replace(run: &Run<'_>, old: Str, new: Str, text: Str) -> Result<Str> {
    run.build(|out| {
        if !old.is_empty() {
            return out.join(new, text.split_str(&old), |out, part| out.push(part));
        }
        out.push(&new)?;
        for (_, letter) in unicode::pieces(&text) {
            out.push(letter)?;
            out.push(&new)?;
        }
        Ok(())
    })
}

fn indent(run: &Run<'_>, start: &str, width: i64, text: &Traced<Str>) -> Result<Traced<Str>> {
    let width = non_negative(width)?;
    run.build_traced(|out| {
        let lines = memchr::memchr_iter(b'\n', &text.value).count() + 1;
        out.reserve(width.saturating_mul(lines).saturating_add(start.len() + text.value.len()))?;
        out.push(start)?;
        let mut line_start = 0;
        for line_end in text.value.find_iter("\n").map(|newline| newline + 1).chain([text.value.len()]) {
            run.steps(1)?;
            out.repeat(" ", width)?;
            out.push_part(&text.value, &text.trace, line_start..line_end)?;
            line_start = line_end;
        }
        Ok(())
    })
}

fn wrap(mut text: &[u8], width: i64, line_end: &[u8], cuts_words: bool, out: &mut Buffer<'_>) -> Result<()> {
    let width = width.max(1) as usize;
    while text.len() > width {
        if let Some(rest) = text.strip_prefix(b" ") {
            text = rest;
            continue;
        }
        let (end, next) = match text[..=width].rfind_byte(b' ') {
            None if cuts_words => (width, width),
            found => match found.or_else(|| text.find_byte(b' ')) {
                Some(space) => (space, space + 1),
                None => break,
            },
        };
        out.push(&text[..end])?;
        out.push(if line_end.is_empty() { b"\n" } else { line_end })?;
        text = &text[next..];
    }
    out.push(text)
}

/// The values that are not nil, with spaces between them.
fn words(run: &Run<'_>, Rest(values): Rest<Value>, write: fn(&[u8], &mut Buffer<'_>) -> Result<()>) -> Result<Str> {
    let values = values.iter().filter(|value| !value.is_nil());
    run.build(|out| out.join(" ", values, |out, value| write(&format::to_str(run, value)?, out)))
}

/// At most `most` parts. An empty separator splits into characters.
fn split<'a>(text: &'a Str, separator: &'a [u8], most: usize) -> impl Iterator<Item = Value> + 'a {
    let parts = if separator.is_empty() {
        let mut start = 0;
        either::Left(unicode::pieces(text).take(most).enumerate().map(move |(index, (_, letter))| {
            let part = if index + 1 == most { &text[start..] } else { letter };
            start += letter.len();
            part
        }))
    } else {
        either::Right(text.splitn_str(most, separator))
    };
    parts.map(|part| Value::Str(text.slice_ref(part)))
}

fn split_to_dict(run: &Run<'_>, separator: Str, most: i64, text: Str) -> Result<Dict> {
    let parts = split(&text, &separator, most.try_into().unwrap_or(usize::MAX)).enumerate();
    Dict::try_new(run, Element::Str, parts.map(|(index, part)| Ok((run.copy(format!("_{index}"))?, part))))
}
