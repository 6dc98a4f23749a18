//! JSON as Go's encoder writes it.

use data_encoding::BASE64;

use crate::report::Result;
use crate::template::buffer::Buffer;
use crate::template::data::{Str, Traced, Value};
use crate::template::run::Run;
use crate::template::unicode;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::template) enum Style {
    Compact,
    Pretty,
    /// Compact, with `<`, `>` and `&` left as they are.
    Raw,
}

/// Gives nothing if the value holds an infinity or a NaN.
pub(in crate::template) fn encode(run: &Run<'_>, item: &Traced, style: Style) -> Result<Option<Traced<Str>>> {
    let mut encoder = Encoder { style, is_finite: true };
    let text = run.build_traced(|out| encoder.node(item, 0, out))?;
    Ok(encoder.is_finite.then_some(text))
}

/// As JSON holds bytes.
pub(super) fn base64(run: &Run<'_>, bytes: &[u8]) -> Result<Str> {
    run.allocate(BASE64.encode_len(bytes.len()))?;
    Ok(BASE64.encode(bytes).into())
}

struct Encoder {
    style: Style,
    is_finite: bool,
}

impl Encoder {
    fn node(&mut self, item: &Traced, level: usize, out: &mut Buffer<'_>) -> Result<()> {
        out.note_absent_entries(&item.value)?;
        if !item.value.is_container() || item.value.is_empty() {
            return out.write_value(&item.trace, |out| self.value(&item.value, level, out));
        }
        let start = out.position();
        self.value(&item.value, level, out)?;
        out.attribute(start, None, item.trace.lineage)
    }

    fn value(&mut self, value: &Value, level: usize, out: &mut Buffer<'_>) -> Result<()> {
        match value {
            _ if value.is_any_nil() => out.push("null"),
            Value::Int(number, _) => out.push(itoa::Buffer::new().format(*number)),
            Value::Float(number) if *number == 0.0 => out.push(number.to_string()),
            Value::Float(number) => {
                self.is_finite &= number.is_finite();
                out.push(crate::json::scalar_to_string(&crate::value::Value::Float(*number)))
            }
            Value::Str(text) => self.string(text, out),
            Value::Bytes(bytes) => self.string(&base64(out.run, bytes)?, out),
            Value::Time(time) => self.string(time.to_rfc3339().as_bytes(), out),
            Value::Version { version, .. } => self.string(version.to_string().as_bytes(), out),
            Value::DirEntry(_) => out.push("{}"),
            Value::List(list) => self.members(*b"[]", list.items().iter().map(|item| (None, item)), level, out),
            Value::Dict(dict) => self.members(
                *b"{}",
                dict.entries(out.run)?.iter().map(|(key, item)| (Some(&key[..]), item)),
                level,
                out,
            ),
            Value::Struct(fields) => {
                let fields = fields.json_fields(out.run)?;
                self.members(*b"{}", fields.iter().map(|(name, item)| (Some(name.as_bytes()), item)), level, out)
            }
            Value::Nil | Value::Bool(_) | Value::Uint(_) => super::write(value, out),
        }
    }

    fn members<'a>(
        &mut self,
        [open, close]: [u8; 2],
        members: impl ExactSizeIterator<Item = (Option<&'a [u8]>, &'a Traced)>,
        level: usize,
        out: &mut Buffer<'_>,
    ) -> Result<()> {
        let breaks_lines = self.style == Style::Pretty && members.len() > 0;
        let new_line = |level, out: &mut Buffer<'_>| -> Result<()> {
            if breaks_lines {
                out.push("\n")?;
                out.repeat("  ", level)?;
            }
            Ok(())
        };
        out.push([open])?;
        out.join(",", members, |out, (key, item)| {
            new_line(level + 1, out)?;
            if let Some(key) = key {
                out.write_value(&item.trace.of_key(), |out| self.string(key, out))?;
                out.push(if breaks_lines { ": " } else { ":" })?;
            }
            out.run.descend(|| self.node(item, level + 1, out))
        })?;
        new_line(level, out)?;
        out.push([close])
    }

    fn string(&self, text: &[u8], out: &mut Buffer<'_>) -> Result<()> {
        out.push("\"")?;
        let plain = text.iter().take_while(|byte| matches!(byte, b' '..=b'~') && !b"\"\\<>&".contains(byte)).count();
        out.push(&text[..plain])?;
        for piece @ (letter, bytes) in unicode::pieces(&text[plain..]) {
            let is_html = matches!(letter, '<' | '>' | '&') && self.style != Style::Raw;
            match letter {
                '"' | '\\' => out.push([b'\\', bytes[0]])?,
                '\x08' | '\t' | '\n' | '\x0c' | '\r' => out.push([b'\\', b"btn-fr"[usize::from(bytes[0] - 8)]])?,
                _ if letter < ' '
                    || matches!(letter, '\u{2028}' | '\u{2029}')
                    || is_html
                    || unicode::is_invalid(piece) =>
                {
                    out.push(format!("\\u{:04x}", u32::from(letter)))?;
                }
                _ => out.push(bytes)?,
            }
        }
        out.push("\"")
    }
}
