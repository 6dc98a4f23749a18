//! TOML as Helm's `toToml` writes it: a table's own keys, and then its tables, each indented by its depth.

use crate::dialect::Dialect;
use crate::report::Result;
use crate::template::buffer::Buffer;
use crate::template::data::{Str, Traced, Value};
use crate::template::{failed, unicode};

/// Its errors are Go's own words, since `toToml` gives those as its result.
pub(in crate::template) fn write(item: &Traced, out: &mut Buffer<'_>) -> Result<()> {
    match Shape::of(&item.value) {
        Shape::Table => table(item, &mut Vec::new(), out),
        Shape::Tables => Err(failed("toml: top-level values must be Go maps or structs")),
        Shape::Inline => inline(item, out),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Inline,
    Table,
    /// A list of nothing but tables.
    Tables,
}

impl Shape {
    fn of(value: &Value) -> Self {
        let is_table = |value: &Value| matches!(value, Value::Dict(_) | Value::Struct(_));
        match value {
            Value::List(list) if !value.is_empty() && list.items().iter().all(|item| is_table(&item.value)) => {
                Self::Tables
            }
            _ if is_table(value) => Self::Table,
            _ => Self::Inline,
        }
    }
}

/// In the order in which they are written. TOML has no null, so those are left out.
fn entries(value: &Value, out: &Buffer<'_>) -> Result<Vec<(Str, Traced)>> {
    let mut entries = match value {
        Value::Dict(dict) => dict.snapshot(out.run)?,
        Value::Struct(fields) => {
            fields.public_fields(out.run)?.into_iter().map(|(name, item)| (Str::from(name), item)).collect()
        }
        _ => Vec::new(),
    };
    entries.retain(|(_, item)| !item.value.is_any_nil());
    entries.sort_by_cached_key(|(_, item)| Shape::of(&item.value) != Shape::Inline);
    Ok(entries)
}

fn table(item: &Traced, path: &mut Vec<Str>, out: &mut Buffer<'_>) -> Result<()> {
    let start = out.position();
    for (name, item) in entries(&item.value, out)? {
        path.push(name.clone());
        out.run.descend(|| match (Shape::of(&item.value), &item.value) {
            (Shape::Tables, Value::List(list)) => list.items().iter().try_for_each(|item| {
                header(path, ["[[", "]]"], true, out)?;
                table(item, path, out)
            }),
            (Shape::Table, _) => {
                header(path, ["[", "]"], path.len() == 1, out)?;
                table(&item, path, out)
            }
            _ => {
                out.repeat("  ", path.len() - 1)?;
                entry(&name, &item, out)?;
                out.push("\n")
            }
        })?;
        path.pop();
    }
    out.attribute(start, None, item.trace.lineage)
}

fn header(path: &[Str], [open, close]: [&str; 2], is_set_apart: bool, out: &mut Buffer<'_>) -> Result<()> {
    if is_set_apart && !out.written().is_empty() {
        out.push("\n")?;
    }
    out.repeat("  ", path.len() - 1)?;
    out.push(open)?;
    out.join(".", path, |out, name| key(name, out))?;
    out.push(close)?;
    out.push("\n")
}

fn entry(name: &[u8], item: &Traced, out: &mut Buffer<'_>) -> Result<()> {
    out.write_value(&item.trace.of_key(), |out| key(name, out))?;
    out.push(" = ")?;
    inline(item, out)
}

fn inline(item: &Traced, out: &mut Buffer<'_>) -> Result<()> {
    let start = out.position();
    match &item.value {
        Value::Nil => return Err(failed("toml: cannot encode array with nil element")),
        Value::List(list) => {
            out.push("[")?;
            out.join(", ", list.items().iter(), |out, item| out.run.descend(|| inline(item, out)))?;
            out.push("]")?;
        }
        Value::Dict(_) | Value::Struct(_) => {
            out.push("{")?;
            let entries = entries(&item.value, out)?;
            out.join(", ", entries, |out, (name, item)| out.run.descend(|| entry(&name, &item, out)))?;
            out.push("}")?;
        }
        value => return out.write_value(&item.trace, |out| scalar(value, out)),
    }
    out.attribute(start, None, item.trace.lineage)
}

fn scalar(value: &Value, out: &mut Buffer<'_>) -> Result<()> {
    match value {
        Value::Str(text) => string(text, out),
        Value::Time(time) => out.push(time.to_rfc3339()),
        Value::Float(number) if !number.is_finite() => out.push(number.to_string().to_lowercase()),
        Value::Float(number) => {
            // Helm 3 never writes an exponent.
            let digits = match out.run.helm() {
                Some(Dialect::Helm3) => out.run.copy(number.to_string())?,
                _ => super::to_str(out.run, value)?,
            };
            out.push(&digits)?;
            out.push(if digits.contains(&b'.') || digits.contains(&b'e') { "" } else { ".0" })
        }
        _ => super::write(value, out),
    }
}

fn key(name: &[u8], out: &mut Buffer<'_>) -> Result<()> {
    let is_bare = !name.is_empty() && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte));
    if is_bare { out.push(name) } else { string(name, out) }
}

fn string(text: &[u8], out: &mut Buffer<'_>) -> Result<()> {
    out.push("\"")?;
    for (letter, bytes) in unicode::pieces(text) {
        match letter {
            '"' | '\\' => out.push([b'\\', bytes[0]])?,
            '\x08' => out.push("\\b")?,
            '\x0c' => out.push("\\f")?,
            '\t' | '\n' | '\r' => out.push(letter.escape_default().to_string())?,
            _ if letter.is_ascii_control() => out.push(format!("\\u{:04x}", bytes[0]))?,
            _ => out.push(bytes)?,
        }
    }
    out.push("\"")
}
