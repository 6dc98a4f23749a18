//! YAML as go-yaml 3 writes it for helmfile. People hash this text, so it matches to the byte.

use super::yaml_keys;
use super::yaml_text::{self, new_line};
use crate::report::Result;
use crate::template::buffer::Buffer;
use crate::template::data::{IntType, Traced, Value};
use crate::yaml::{self, Cursor};

/// A longer key is written in the explicit `?` form.
const LONGEST_SIMPLE_KEY: usize = 128;

pub(in crate::template) fn write(item: &Traced, out: &mut Buffer<'_>) -> Result<()> {
    node(item, if is_block(&item.value) { 0 } else { 2 }, Library::Helmfile, out)?;
    new_line(0, out)
}

/// As Kubernetes' library writes it, with go-yaml 2.
pub(in crate::template) fn write_as_kubernetes(item: &Traced, out: &mut Buffer<'_>) -> Result<()> {
    node(item, if is_block(&item.value) { 0 } else { 2 }, Library::Kubernetes, out)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Library {
    Helmfile,
    /// It turns a value into JSON first, puts a list's dashes right below their key, and folds long lines.
    Kubernetes,
}

fn is_block(value: &Value) -> bool {
    value.is_container() && !value.is_empty()
}

/// The cursor stands where the node starts, and `indent` is that of its further lines.
fn node(item: &Traced, indent: usize, library: Library, out: &mut Buffer<'_>) -> Result<()> {
    if !is_block(&item.value) {
        let write = if library == Library::Kubernetes { scalar_from_json } else { scalar };
        return out.run.descend(|| out.write_value(&item.trace, |out| write(&item.value, indent, out)));
    }
    let start = out.position();
    out.run.descend(|| match &item.value {
        Value::List(list) => lines(list.items().iter(), indent, out, |item, out| {
            out.push("- ")?;
            node(item, indent + 2, library, out)
        }),
        Value::Dict(dict) => {
            let entries = yaml_keys::sorted(out.run, dict)?;
            lines(entries.iter(), indent, out, |(key, item), out| entry(key, item, indent, library, out))
        }
        Value::Struct(fields) => lines(fields.in_order(out.run)?.iter(), indent, out, |(name, item), out| {
            entry(name.to_lowercase().as_bytes(), item, indent, library, out)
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

/// JSON writes a whole number without an exponent, so YAML takes it for an integer if it fits one.
fn scalar_from_json(value: &Value, indent: usize, out: &mut Buffer<'_>) -> Result<()> {
    match value {
        Value::Float(number) if number.fract() == 0.0 && (i64::MIN as f64..u64::MAX as f64).contains(number) => {
            out.push((number + 0.0).to_string())
        }
        Value::Str(text) => folded(&String::from_utf8_lossy(text), indent, out),
        Value::Time(time) => folded(&time.to_rfc3339(), indent, out),
        Value::Dict(dict) if dict.is_nil() => out.push("null"),
        Value::List(list) if list.is_nil() => out.push("null"),
        _ => scalar(value, indent, out),
    }
}

fn folded(text: &str, indent: usize, out: &mut Buffer<'_>) -> Result<()> {
    if text.contains('\n') && yaml::suits_block(text) {
        return yaml_text::write(text.as_bytes(), indent, out);
    }
    out.run.allocate(4 * text.len())?;
    let line = out.written().rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
    let column = String::from_utf8_lossy(line).chars().count();
    let written = yaml::write_as_go(text, Cursor { column, indent });
    lines(written.split("\n  "), indent, out, |line, out| out.push(line))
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

fn entry(key: &[u8], item: &Traced, indent: usize, library: Library, out: &mut Buffer<'_>) -> Result<()> {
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
    let is_flush = starts_line && library == Library::Kubernetes && matches!(item.value, Value::List(_));
    let inner = if is_flush { indent } else { indent + 2 };
    if starts_line { new_line(inner, out) } else { out.push(" ") }?;
    node(item, inner, library, out)
}
