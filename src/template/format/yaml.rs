//! YAML as go-yaml 3 writes it for helmfile. People hash this text, so it matches to the byte.

use super::{yaml_keys, yaml_text};
use crate::report::Result;
use crate::template::buffer::Buffer;
use crate::template::data::{IntType, Value};

/// A longer key is written in the explicit `?` form.
const LONGEST_SIMPLE_KEY: usize = 128;

pub(in crate::template) fn write(value: &Value, out: &mut Buffer<'_>) -> Result<()> {
    node(value, if is_block(value) { 0 } else { 2 }, out)?;
    new_line(0, out)
}

fn is_block(value: &Value) -> bool {
    matches!(value, Value::List(_) | Value::Dict(_) | Value::Context(_)) && !value.is_empty()
}

/// A block scalar may have ended the line already.
pub(super) fn new_line(indent: usize, out: &mut Buffer<'_>) -> Result<()> {
    if !["\n", "\u{2028}", "\u{2029}"].iter().any(|end| out.written().ends_with(end.as_bytes())) {
        out.push("\n")?;
    }
    out.repeat(" ", indent)
}

/// The cursor stands where the node starts, and `indent` is that of its further lines.
fn node(value: &Value, indent: usize, out: &mut Buffer<'_>) -> Result<()> {
    out.run.descend(|| match value {
        Value::Nil => out.push("null"),
        Value::Int(number, IntType::Month | IntType::Weekday) => out.push(number.to_string()),
        Value::Float(number) if number.is_nan() => out.push(".nan"),
        Value::Float(number) if number.is_infinite() => out.push(if *number < 0.0 { "-.inf" } else { ".inf" }),
        Value::Str(text) => yaml_text::write(text, indent, out),
        Value::Time(time) => out.push(time.to_rfc3339()),
        Value::List(_) if value.is_empty() => out.push("[]"),
        Value::Dict(_) if value.is_empty() => out.push("{}"),
        Value::DirEntry(_) => out.push("{}"),
        Value::List(list) => lines(list.items().iter(), indent, out, |item, out| {
            out.push("- ")?;
            node(item, indent + 2, out)
        }),
        Value::Dict(dict) => {
            let entries = yaml_keys::sorted(out.run, dict)?;
            lines(entries.iter(), indent, out, |(key, item), out| entry(key, item, indent, out))
        }
        Value::Context(context) => lines(context.fields(out.run)?.iter(), indent, out, |(name, item), out| {
            entry(name.to_lowercase().as_bytes(), item, indent, out)
        }),
        _ => super::write(value, out),
    })
}

fn lines<T>(
    items: impl Iterator<Item = T>,
    indent: usize,
    out: &mut Buffer<'_>,
    write: impl Fn(T, &mut Buffer<'_>) -> Result<()>,
) -> Result<()> {
    for (position, item) in items.enumerate() {
        if position > 0 {
            new_line(indent, out)?;
        }
        write(item, out)?;
    }
    Ok(())
}

fn entry(key: &[u8], value: &Value, indent: usize, out: &mut Buffer<'_>) -> Result<()> {
    let is_simple = key.len() <= LONGEST_SIMPLE_KEY && !yaml_text::is_multiline(key);
    out.push(if is_simple { "" } else { "? " })?;
    yaml_text::write(key, indent + 2, out)?;
    if !is_simple {
        new_line(indent, out)?;
    }
    out.push(":")?;
    if is_simple && is_block(value) { new_line(indent + 2, out) } else { out.push(" ") }?;
    node(value, indent + 2, out)
}
