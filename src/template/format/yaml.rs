//! YAML as go-yaml writes it: version 3 for helmfile, and version 2 for Helm and Argo CD.
//! People hash this text, so it matches to the byte.

use super::{json, yaml_keys};
use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::yaml_text::{self, new_line};
use crate::report::Result;
use crate::template::buffer::Buffer;
use crate::template::data::{IntType, Traced, Value};
use crate::template::run::Run;
use crate::template::{failed, unicode};

/// A longer key is written in the explicit `?` form.
const LONGEST_SIMPLE_KEY: usize = 128;
/// YAML looks no further for the colon after a key in quotes.
const LONGEST_JSON_KEY: usize = 1022;

pub(in crate::template) fn write(item: &Traced, out: &mut Buffer<'_>) -> Result<()> {
    node(item, if is_block(&item.value) { 0 } else { 2 }, Library::Helmfile, out)?;
    new_line(0, out)
}

/// As Kubernetes' library writes it, with go-yaml 2.
pub(in crate::template) fn write_as_kubernetes(item: &Traced, out: &mut Buffer<'_>) -> Result<()> {
    node(item, if is_block(&item.value) { 0 } else { 2 }, Library::Kubernetes, out)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Library {
    Helmfile,
    /// It turns a value into JSON first, puts a list's dashes right below their key, and folds long lines.
    Kubernetes,
}

fn is_block(value: &Value) -> bool {
    value.is_container() && !value.is_empty()
}

/// The cursor stands where the node starts, and `indent` is that of its further lines.
fn node(item: &Traced, indent: usize, library: Library, out: &mut Buffer<'_>) -> Result<()> {
    out.note_absent_entries(&item.value)?;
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
            let entries = yaml_keys::sorted(out.run, dict.snapshot(out.run)?, library)?;
            lines(entries.iter(), indent, out, |(key, item), out| entry(key, item, indent, library, out))
        }
        Value::Struct(fields) if library == Library::Kubernetes => {
            let fields = fields.json_fields(out.run)?.into_iter().map(|(name, item)| (name.into(), item));
            let entries = yaml_keys::sorted(out.run, fields.collect(), library)?;
            lines(entries.iter(), indent, out, |(key, item), out| entry(key, item, indent, library, out))
        }
        Value::Struct(fields) => lines(fields.public_fields(out.run)?.iter(), indent, out, |(name, item), out| {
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
        Value::Str(text) | Value::Bytes(text) => yaml_text::write(text, indent, Library::Helmfile, false, out),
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
        Value::Float(number) if !number.is_finite() => Err(failed("YAML from JSON cannot hold an infinity or a NaN")),
        Value::Str(text) => folded(text, indent, out),
        Value::Bytes(bytes) => folded(&json::base64(out.run, bytes)?, indent, out),
        Value::Version { version, .. } => folded(version.to_string().as_bytes(), indent, out),
        Value::Int(number, _) => out.push(itoa::Buffer::new().format(*number)),
        Value::Time(time) => folded(time.to_rfc3339().as_bytes(), indent, out),
        Value::Dict(dict) if dict.is_nil() => out.push("null"),
        Value::List(list) if list.is_nil() => out.push("null"),
        _ => scalar(value, indent, out),
    }
}

/// A string as it is after Kubernetes' library has written it as JSON, and read that as YAML.
fn through_json<'t>(bytes: &'t [u8], run: &Run<'_>) -> Result<Cow<'t, str>> {
    const NEXT_LINE: char = '\u{85}';
    let text = unicode::text(bytes);
    let is_unreadable = |letter| matches!(letter, '\x7f'..='\u{9f}' | '\u{fffe}' | '\u{ffff}') && letter != NEXT_LINE;
    if text.contains(is_unreadable) {
        return Err(failed("YAML from JSON cannot hold a control character between U+007F and U+009F"));
    }
    if text.is_ascii() || !text.contains(NEXT_LINE) {
        return Ok(text);
    }
    // JSON leaves that line break as it is, and YAML folds it.
    static BREAKS: LazyLock<Regex> = LazyLock::new(|| Regex::new(" *(\u{85} *)+").expect("the pattern is valid"));
    run.allocate(text.len())?;
    let folded = |found: &Captures<'_>| match found[0].matches(NEXT_LINE).count() {
        1 => " ".to_owned(),
        breaks => "\n".repeat(breaks - 1),
    };
    Ok(BREAKS.replace_all(&text, folded).into_owned().into())
}

fn folded(text: &[u8], indent: usize, out: &mut Buffer<'_>) -> Result<()> {
    yaml_text::write(through_json(text, out.run)?.as_bytes(), indent, Library::Kubernetes, true, out)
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
    if library == Library::Kubernetes
        && (key.len() > LONGEST_JSON_KEY || *through_json(key, out.run)? != *unicode::text(key))
    {
        return Err(failed("YAML from JSON cannot hold a key that is this long, or that has the character U+0085"));
    }
    let is_simple = key.len() <= LONGEST_SIMPLE_KEY && !yaml_text::is_multiline(key);
    if !is_simple {
        out.push("? ")?;
    }
    out.write_value(&item.trace.of_key(), |out| yaml_text::write(key, indent + 2, library, !is_simple, out))?;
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
