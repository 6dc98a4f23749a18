//! YAML as go-yaml 3 writes it for helmfile. People hash this text, so it matches to the byte.

use super::yaml_keys;
use super::yaml_text::{self, new_line};
use crate::report::Result;
use crate::template::buffer::Buffer;
use crate::template::data::{IntType, Traced, Value};

/// A longer key is written in the explicit `?` form.
const LONGEST_SIMPLE_KEY: usize = 128;

pub(in crate::template) fn write(item: &Traced, out: &mut Buffer<'_>) -> Result<()> {
    node(item, if is_block(&item.value) { 0 } else { 2 }, Lists::Indented, out)?;
    new_line(0, out)
}

/// As Kubernetes' library lays it out. That also folds long lines, and this does not.
pub(in crate::template) fn write_as_kubernetes(item: &Traced, out: &mut Buffer<'_>) -> Result<()> {
    node(item, if is_block(&item.value) { 0 } else { 2 }, Lists::Flush, out)
}

/// Where the dashes of a list stand under its key.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Lists {
    Indented,
    Flush,
}

fn is_block(value: &Value) -> bool {
    value.is_container() && !value.is_empty()
}

/// The cursor stands where the node starts, and `indent` is that of its further lines.
fn node(item: &Traced, indent: usize, lists: Lists, out: &mut Buffer<'_>) -> Result<()> {
    if !is_block(&item.value) {
        return out.run.descend(|| out.write_value(&item.trace, |out| scalar(&item.value, indent, out)));
    }
    let start = out.position();
    out.run.descend(|| match &item.value {
        Value::List(list) => lines(list.items().iter(), indent, out, |item, out| {
            out.push("- ")?;
            node(item, indent + 2, lists, out)
        }),
        Value::Dict(dict) => {
            let entries = yaml_keys::sorted(out.run, dict)?;
            lines(entries.iter(), indent, out, |(key, item), out| entry(key, item, indent, lists, out))
        }
        Value::Struct(fields) => lines(fields.in_order(out.run)?.iter(), indent, out, |(name, item), out| {
            entry(name.to_lowercase().as_bytes(), item, indent, lists, out)
        }),
        _ => Ok(()),
    })?;
    out.attribute(start, None, item.trace.lineage)
}

fn scalar(value: &Value, indent: usize, out: &mut Buffer<'_>) -> Result<()> {
    match value {
        Value::Nil => out.push("null"),
        Value::Int(number, IntType::Month | IntType::Weekday) => out.push(number.to_string()),
        Value::Float(number) if number.is_nan() => out.push(".nan"),
        Value::Float(number) if number.is_infinite() => out.push(if *number < 0.0 { "-.inf" } else { ".inf" }),
        Value::Str(text) => yaml_text::write(text, indent, out),
        Value::Time(time) => out.push(time.to_rfc3339()),
        Value::List(_) => out.push("[]"),
        Value::Dict(_) | Value::DirEntry(_) => out.push("{}"),
        _ => super::write(value, out),
    }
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

fn entry(key: &[u8], item: &Traced, indent: usize, lists: Lists, out: &mut Buffer<'_>) -> Result<()> {
    let is_simple = key.len() <= LONGEST_SIMPLE_KEY && !yaml_text::is_multiline(key);
    if !is_simple {
        out.push("? ")?;
    }
    out.write_value(&item.trace.of_key(), |out| yaml_text::write(key, indent + 2, out))?;
    if !is_simple {
        new_line(indent, out)?;
    }
    out.push(":")?;
    let starts_line = is_simple && is_block(&item.value);
    let is_flush = starts_line && lists == Lists::Flush && matches!(item.value, Value::List(_));
    let inner = if is_flush { indent } else { indent + 2 };
    if starts_line { new_line(inner, out) } else { out.push(" ") }?;
    node(item, inner, lists, out)
}
