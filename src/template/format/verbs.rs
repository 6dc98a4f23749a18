//! What each `printf` verb makes of each type.

use super::{Spec, number, quote};
use crate::folder::EntryKind;
use crate::report::Result;
use crate::template::buffer::Buffer;
use crate::template::data::{IntType, Value};
use crate::template::{failed, time, unicode};

pub(super) fn write(value: &Value, spec: Spec, out: &mut Buffer<'_>) -> Result<()> {
    match (value, spec.verb) {
        (Value::Nil, 'v' | 'T') => spec.pad("<nil>", out),
        (_, 'T') => string(value.type_name().as_bytes(), Spec { verb: 's', ..spec }, out),
        (Value::Nil, _) | (_, 'p' | 'w') => bad_verb(value, spec, out),
        _ => nested(value, spec, out),
    }
}

fn nested(value: &Value, spec: Spec, out: &mut Buffer<'_>) -> Result<()> {
    let takes_text = matches!(spec.verb, 'v' | 's' | 'q' | 'x' | 'X');
    if takes_text
        && !spec.is_go_syntax
        && let Some(text) = own_text(value)
    {
        return string(text.as_bytes(), spec, out);
    }
    match (value, spec.verb) {
        (Value::Nil, _) => out.push(if spec.is_go_syntax { "interface {}(nil)" } else { "<nil>" }),
        (Value::Bool(flag), 'v' | 't') => spec.pad(flag.to_string(), out),
        (Value::Int(..) | Value::Uint(_), 'v' | 'd' | 'b' | 'o' | 'O' | 'x' | 'X' | 'c' | 'q' | 'U') => {
            number::integer(value.integer().unwrap_or(0), value.kind().starts_with('u'), spec, out)
        }
        (Value::Float(float), 'v' | 'b' | 'e' | 'E' | 'f' | 'F' | 'g' | 'G' | 'x' | 'X') => {
            number::float(*float, spec, out)
        }
        (Value::Str(text), _) if takes_text => string(text, spec, out),
        (Value::Bytes(bytes), 's' | 'q' | 'x' | 'X') => string(bytes, spec, out),
        // A slip in a chart can print all of its files so, which must not take long.
        (Value::Bytes(bytes), 'v') if spec.width == 0 => {
            out.push("[")?;
            out.join(" ", bytes.chunks(1024), |out, chunk| {
                let mut text = Vec::with_capacity(4 * chunk.len());
                for byte in chunk {
                    text.extend_from_slice(itoa::Buffer::new().format(*byte).as_bytes());
                    text.push(b' ');
                }
                out.push(text.trim_ascii_end())
            })?;
            out.push("]")
        }
        (Value::Bytes(bytes), _) => {
            out.push("[")?;
            out.join(" ", bytes, |out, byte| nested(&Value::Int((*byte).into(), IntType::Byte), spec, out))?;
            out.push("]")
        }
        (Value::List(_) | Value::Dict(_), _) if spec.is_go_syntax && value.is_any_nil() => {
            out.push(format!("{}(nil)", value.type_name()))
        }
        (Value::List(_) | Value::Dict(_) | Value::Struct(_), _) => out.run.descend(|| collection(value, spec, out)),
        (Value::Time(_) | Value::Version { .. } | Value::DirEntry(_), _) => {
            Err(failed(format!("{} can be printed only as text; use %s or %v", value.type_name())))
        }
        _ => bad_verb(value, spec, out),
    }
}

/// What the `String` method gives, for the types that have one.
fn own_text(value: &Value) -> Option<String> {
    Some(match value {
        Value::Int(number, IntType::Duration) => time::duration::format(*number),
        Value::Int(number, IntType::Month) => (*time::MONTHS.get(usize::try_from(number - 1).ok()?)?).to_owned(),
        Value::Int(number, IntType::Weekday) => (*time::WEEKDAYS.get(usize::try_from(*number).ok()?)?).to_owned(),
        Value::Time(time) => time.to_string(),
        Value::Version { version, .. } => version.to_string(),
        Value::DirEntry(entry) if entry.kind == EntryKind::Directory => format!("d {}/", entry.name),
        Value::DirEntry(entry) => format!("- {}", entry.name),
        _ => return None,
    })
}

fn collection(value: &Value, spec: Spec, out: &mut Buffer<'_>) -> Result<()> {
    let (open, separator, close) = match value {
        _ if spec.is_go_syntax => ("{", ", ", "}"),
        Value::List(_) => ("[", " ", "]"),
        Value::Dict(_) => ("map[", " ", "]"),
        Value::Struct(fields) if fields.is_pointer() => ("&{", " ", "}"),
        _ => ("{", " ", "}"),
    };
    out.push(if spec.is_go_syntax { value.type_name() } else { "" })?;
    out.push(open)?;
    match value {
        Value::List(list) => out.join(separator, list.items().iter(), |out, item| nested(&item.value, spec, out))?,
        Value::Dict(dict) => out.join(separator, dict.entries(out.run)?.iter(), |out, (key, item)| {
            nested(&Value::Str(key.clone()), spec, out)?;
            out.push(":")?;
            nested(&item.value, spec, out)
        })?,
        Value::Struct(fields) => out.join(separator, fields.in_order(out.run)?, |out, (name, item)| {
            if spec.names_fields || spec.is_go_syntax {
                out.push(format!("{name}:"))?;
            }
            nested(&item.value, spec, out)
        })?,
        _ => {}
    }
    out.push(close)
}

fn bad_verb(value: &Value, spec: Spec, out: &mut Buffer<'_>) -> Result<()> {
    out.push(format!("%!{}(", spec.verb))?;
    match value {
        // Here Go prints the number, and not its name.
        Value::Int(number, IntType::Duration | IntType::Month | IntType::Weekday) => {
            out.push(format!("{}=", value.type_name()))?;
            nested(&Value::int(*number), Spec { verb: 'v', ..spec }, out)?;
        }
        _ => with_type(value, spec, out)?,
    }
    out.push(")")
}

/// As in `int=1`.
pub(super) fn with_type(value: &Value, spec: Spec, out: &mut Buffer<'_>) -> Result<()> {
    if !value.is_nil() {
        out.push(format!("{}=", value.type_name()))?;
    }
    nested(value, Spec { verb: 'v', ..spec }, out)
}

fn string(text: &[u8], spec: Spec, out: &mut Buffer<'_>) -> Result<()> {
    if matches!(spec.verb, 'x' | 'X') {
        let bytes = &text[..spec.precision.unwrap_or(text.len()).min(text.len())];
        return spec.pad(out.run.build(|out| hexadecimal(bytes, spec, out))?, out);
    }
    let length = |most| unicode::pieces(text).take(most).map(|(_, bytes)| bytes.len()).sum();
    let text = &text[..spec.precision.map_or(text.len(), length)];
    if spec.verb != 'q' && !spec.is_go_syntax {
        return spec.pad(text, out);
    }
    let quoted = out.run.build(|out| match spec.sharp && quote::suits_backquotes(text) {
        true => [b"`", text, b"`"].iter().try_for_each(|part| out.push(part)),
        false => quote::quote_with(text, '"', spec.plus, out),
    })?;
    spec.pad(quoted, out)
}

fn hexadecimal(bytes: &[u8], spec: Spec, out: &mut Buffer<'_>) -> Result<()> {
    for (position, byte) in bytes.iter().enumerate() {
        let gap = if spec.space && position > 0 { " " } else { "" };
        let prefix = if spec.sharp && (spec.space || position == 0) { "0x" } else { "" };
        let digits = format!("{gap}{prefix}{byte:02x}");
        out.push(if spec.verb == 'X' { digits.to_ascii_uppercase() } else { digits })?;
    }
    Ok(())
}
