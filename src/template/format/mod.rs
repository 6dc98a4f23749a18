//! Values as text: Go's `fmt`, its JSON encoder, go-yaml's and TOML's.

pub(super) mod json;
mod number;
mod printf;
mod quote;
pub(super) mod toml;
mod verbs;
pub(super) mod yaml;
mod yaml_keys;
mod yaml_text;

pub(super) use printf::printf;
pub(super) use quote::quote;

use super::buffer::Buffer;
use super::data::{Str, Value};
use super::run::Run;
use crate::report::Result;

/// What an action prints for nil.
pub(super) const NO_VALUE: &str = "<no value>";

/// One directive of a `printf` format.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Spec {
    verb: char,
    plus: bool,
    minus: bool,
    sharp: bool,
    space: bool,
    zero: bool,
    /// `%+v`.
    names_fields: bool,
    /// `%#v`.
    is_go_syntax: bool,
    width: usize,
    precision: Option<usize>,
}

impl Spec {
    fn pad(self, text: impl AsRef<[u8]>, out: &mut Buffer<'_>) -> Result<()> {
        let missing = self.width - super::unicode::chars(text.as_ref()).take(self.width).count();
        if self.minus {
            out.push(text)?;
            return out.repeat(" ", missing);
        }
        out.repeat(if self.zero { "0" } else { " " }, missing)?;
        out.push(text)
    }
}

/// As `%v`.
pub(super) fn write(value: &Value, out: &mut Buffer<'_>) -> Result<()> {
    verbs::write(value, Spec { verb: 'v', ..Spec::default() }, out)
}

/// As an action prints it, which unlike a function also finds the `String` method of a pointer to the value.
pub(super) fn write_addressable(value: &Value, out: &mut Buffer<'_>) -> Result<()> {
    write(super::helm::kube_version_text(out.run, value)?.as_ref().map_or(value, |text| &text.value), out)
}

pub(super) fn to_str(run: &Run<'_>, value: &Value) -> Result<Str> {
    if let Value::Str(text) | Value::Bytes(text) = value {
        Ok(text.clone())
    } else {
        run.build(|out| write(value, out))
    }
}

/// As `print`, which puts a space between two values if neither is a string.
pub(super) fn print(values: &[Value], out: &mut Buffer<'_>) -> Result<()> {
    let mut follows_string = true;
    for value in values {
        let is_string = matches!(value, Value::Str(_));
        if !is_string && !follows_string {
            out.push(" ")?;
        }
        write(value, out)?;
        follows_string = is_string;
    }
    Ok(())
}
