//! Writes any `Serialize` type with the spelling and the limits of [`super::write`].

use std::io;

use bytes::Bytes;
use serde::Serialize;
use serde_json::ser::Formatter;

use super::{Output, is_unsafe_in_yaml, scalar_to_string};
use crate::budget::Budget;
use crate::report::{Error, Result};
use crate::value::Value;

/// Compact JSON with a final newline.
pub(crate) fn serialize(value: &impl Serialize, budget: &Budget) -> Result<Bytes> {
    let mut out = Output::new(budget);
    let written = value.serialize(&mut serde_json::Serializer::with_formatter(&mut out, AlsoYaml));
    written.map_err(|failure| io::Error::from(failure).downcast().unwrap_or_else(|_| Error::internal()))?;
    out.push("\n");
    out.finish()
}

impl io::Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.push(bytes);
        self.charge().map_err(io::Error::other)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct AlsoYaml;

impl Formatter for AlsoYaml {
    fn write_f64<W: io::Write + ?Sized>(&mut self, out: &mut W, number: f64) -> io::Result<()> {
        out.write_all(scalar_to_string(&Value::Float(number)).as_bytes())
    }

    fn write_string_fragment<W: io::Write + ?Sized>(&mut self, out: &mut W, text: &str) -> io::Result<()> {
        let mut written = 0;
        for (at, letter) in text.char_indices().filter(|(_, letter)| is_unsafe_in_yaml(*letter)) {
            write!(out, "{}\\u{:04x}", &text[written..at], u32::from(letter))?;
            written = at + letter.len_utf8();
        }
        out.write_all(&text.as_bytes()[written..])
    }
}
