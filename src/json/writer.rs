//! Writes compact JSON that is also YAML, since Helm reads every values file as YAML.

use std::ops::Range;

use super::Output;
use crate::budget::Budget;
use crate::report::Result;
use crate::value::{Map, Value};

/// Shorter maps are as quick to write as to look up.
const SHORTEST_REMEMBERED: usize = 32;

pub(crate) fn write(value: &Value, out: &mut Output<'_>) -> Result<()> {
    write_noting(value, out, &mut |_, _| {})
}

/// Ends in a newline, without which Helm 4.2.0 reads a reply of exactly 4,096 bytes as empty.
pub(crate) fn write_document(value: &Value, out: &mut Output<'_>) -> Result<()> {
    write(value, out)?;
    out.push("\n");
    Ok(())
}

/// Keeps the JSON of every map in a tree, for when the tree will be written many times.
pub(crate) fn remember(value: &Value, budget: &Budget) -> Result<()> {
    let (mut out, mut spans) = (Output::new(budget), Vec::new());
    write_noting(value, &mut out, &mut |map, span| {
        if span.len() >= SHORTEST_REMEMBERED || span.start == 0 {
            spans.push((map.clone(), span));
        }
    })?;
    // The copy drops the buffer's spare room.
    let json = bytes::Bytes::copy_from_slice(&out.finish()?);
    spans.into_iter().for_each(|(map, span)| map.remember_json(json.slice(span)));
    Ok(())
}

fn write_noting(value: &Value, out: &mut Output<'_>, note: &mut impl FnMut(&Map, Range<usize>)) -> Result<()> {
    match value {
        Value::Map(map) if let Some(json) = map.remembered_json() => out.push(json),
        Value::Map(map) => {
            let start = out.len();
            out.push("{");
            for (position, (key, node)) in map.iter().enumerate() {
                if position > 0 {
                    out.push(",");
                }
                write_string(key, out);
                out.push(":");
                write_noting(&node.value, out, note)?;
            }
            out.push("}");
            note(map, start..out.len());
        }
        Value::List(items) => {
            out.push("[");
            for (position, item) in items.iter().enumerate() {
                if position > 0 {
                    out.push(",");
                }
                write_noting(&item.value, out, note)?;
            }
            out.push("]");
        }
        Value::Text(text) => write_string(text, out),
        Value::Null => out.push("null"),
        Value::Bool(flag) => out.push(if *flag { "true" } else { "false" }),
        Value::Int(number) => out.push(itoa::Buffer::new().format(*number)),
        Value::Uint(_) | Value::Float(_) => out.push(scalar_to_string(value)),
    }
    out.charge()
}

/// A number, boolean or null as JSON, a string as itself, and nothing for a map or a list.
pub(crate) fn scalar_to_string(value: &Value) -> String {
    match value {
        Value::Null => "null".to_owned(),
        Value::Bool(flag) => flag.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Uint(number) => number.to_string(),
        // `-0` would read back as the integer 0.
        Value::Float(number) if *number == 0.0 && number.is_sign_negative() => "-0.0".to_owned(),
        Value::Float(number) if *number == 0.0 || (1e-6..1e21).contains(&number.abs()) => number.to_string(),
        Value::Float(number) if number.abs() >= 1.0 => format!("{number:e}").replace('e', "e+"),
        Value::Float(number) => format!("{number:e}"),
        Value::Text(text) => text.to_string(),
        Value::List(_) | Value::Map(_) => String::new(),
    }
}

/// Characters that JSON allows as they are, and that a YAML reader refuses, drops or takes for a line break.
pub(crate) fn is_unsafe_in_yaml(letter: char) -> bool {
    matches!(letter, '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

pub(crate) fn write_string(text: &str, out: &mut Output<'_>) {
    out.push("\"");
    // Without a branch in the loop, the compiler checks many bytes at once.
    let is_plain_ascii = |plain, byte| plain & (b' '..0x7f).contains(&byte) & (byte != b'"') & (byte != b'\\');
    if text.bytes().fold(true, is_plain_ascii) {
        out.push(text);
    } else {
        write_escaped(text, out);
    }
    out.push("\"");
}

fn write_escaped(text: &str, out: &mut Output<'_>) {
    let mut written = 0;
    let needs_escape = |letter: char| letter < ' ' || matches!(letter, '"' | '\\') || is_unsafe_in_yaml(letter);
    for (at, letter) in text.char_indices().filter(|(_, letter)| needs_escape(*letter)) {
        out.push(&text[written..at]);
        written = at + letter.len_utf8();
        match letter {
            '"' => out.push("\\\""),
            '\\' => out.push("\\\\"),
            '\n' => out.push("\\n"),
            '\r' => out.push("\\r"),
            '\t' => out.push("\\t"),
            other => out.push(format!("\\u{:04x}", u32::from(other))),
        }
    }
    out.push(&text[written..]);
}
