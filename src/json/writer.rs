//! Writes compact JSON that is also YAML, since Helm reads every values file as YAML.

use std::ops::Range;

use super::Output;
use crate::budget::Budget;
use crate::report::Result;
use crate::value::{Map, Node, RememberedJson, Value};

/// Shorter maps are as quick to write as to look up.
const SHORTEST_REMEMBERED: usize = 32;
/// Room for what patches add to a map's JSON.
const PATCH_BYTES: usize = 1024;

/// A map, the span of its JSON, and the end of each entry within that span.
type Written = (Map, Range<usize>, Vec<usize>);

pub(crate) fn write(value: &Value, out: &mut Output<'_>) -> Result<()> {
    write_noting(value, out, None)
}

/// Ends in a newline, without which Helm 4.2.0 reads a reply of exactly 4,096 bytes as empty.
pub(crate) fn write_document(value: &Value, out: &mut Output<'_>) -> Result<()> {
    write(value, out)?;
    out.push("\n");
    Ok(())
}

/// Keeps the JSON of every map in a tree, for when the tree will be written many times.
pub(crate) fn remember(value: &Value, budget: &Budget) -> Result<()> {
    let mut out = Output::new(budget);
    let mut maps = Vec::new();
    write_noting(value, &mut out, Some(&mut maps))?;
    // The copy drops the buffer's spare room.
    let json = bytes::Bytes::copy_from_slice(&out.finish()?);
    for (map, span, entry_ends) in maps {
        map.remember_json(RememberedJson { text: json.slice(span), entry_ends: entry_ends.into() });
    }
    Ok(())
}

fn write_noting(value: &Value, out: &mut Output<'_>, mut notes: Option<&mut Vec<Written>>) -> Result<()> {
    match value {
        Value::Map(map) if let Some(json) = map.remembered_json() => out.push(&json.text),
        Value::Map(map) if let Some((json, patches)) = map.patches() => {
            out.reserve(json.text.len() + PATCH_BYTES)?;
            let mut copied = 0;
            for (position, key, node) in patches {
                // An entry starts one byte after the last, past a comma or the brace.
                let start = position.checked_sub(1).map_or(0, |last| json.entry_ends[last]) + 1;
                out.push(&json.text[copied..start]);
                write_entry(key, node, out, None)?;
                copied = json.entry_ends[position];
            }
            out.push(&json.text[copied..]);
        }
        Value::Map(map) => {
            let start = out.len();
            let mut entry_ends = Vec::new();
            out.push("{");
            for (position, (key, node)) in map.iter().enumerate() {
                if position > 0 {
                    out.push(",");
                }
                write_entry(key, node, out, notes.as_deref_mut())?;
                if notes.is_some() {
                    entry_ends.push(out.len() - start);
                }
            }
            out.push("}");
            if let Some(notes) = notes.filter(|_| out.len() - start >= SHORTEST_REMEMBERED || start == 0) {
                notes.push((map.clone(), start..out.len(), entry_ends));
            }
        }
        Value::List(items) => {
            out.push("[");
            for (position, item) in items.iter().enumerate() {
                if position > 0 {
                    out.push(",");
                }
                write_noting(&item.value, out, notes.as_deref_mut())?;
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

fn write_entry(key: &str, node: &Node, out: &mut Output<'_>, notes: Option<&mut Vec<Written>>) -> Result<()> {
    write_string(key, out);
    out.push(":");
    write_noting(&node.value, out, notes)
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use crate::budget::Budget;
    use crate::testing::{from_yaml, seeded, to_json};
    use crate::value::Value;

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn a_patched_tree_is_written_with_its_changes_and_leaves_the_remembered_one_alone(
            changes in prop::collection::vec((0..12, prop::option::of(0..13), any::<bool>()), 0..30),
        ) {
            let wide = |value: serde_json::Value| (0..12).map(|key| (format!("k\"é{key}"), value.clone())).collect();
            let mut expected: serde_json::Value = wide(wide(json!("old")));
            let original = expected.to_string();
            let remembered = from_yaml(&expected.to_string()).value;
            super::remember(&remembered, &Budget::default()).unwrap();
            let mut tree = remembered.clone();
            let mut earlier = vec![(remembered, original)];
            for (number, (outer, inner, is_kept)) in changes.into_iter().enumerate() {
                let (outer, inner) = (format!("k\"é{outer}"), inner.map(|inner| format!("k\"é{inner}")));
                let node = tree.as_map_mut().unwrap().patch(&outer).unwrap();
                let value = Value::Int(number as i64);
                match (node.value.as_map_mut(), inner) {
                    (Some(map), Some(inner)) => {
                        match map.patch(&inner) {
                            Some(held) => held.value = value,
                            None => drop(map.insert(inner.as_str().into(), value.into())),
                        }
                        expected[outer][inner] = number.into();
                    }
                    _ => (node.value, expected[outer]) = (value, number.into()),
                }
                earlier.extend(is_kept.then(|| (tree.clone(), expected.to_string())));
            }
            earlier.push((tree, expected.to_string()));
            for (tree, text) in earlier {
                prop_assert_eq!(&to_json(&tree), &text);
                prop_assert_eq!(serde_json::to_string(&tree).unwrap(), text);
            }
        }
    }
}
