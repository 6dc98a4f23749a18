//! What a scalar's text means under each typing.

use data_encoding::BASE64_MIME_PERMISSIVE;

use super::events::{Scalar, Style};
use super::timestamp;
use crate::dialect::Typing;
use crate::value::{Text, Value};

const CORE_TAG: &str = "tag:yaml.org,2002:";

/// A scalar's meaning, before it is made a value or a key.
#[derive(Debug)]
pub(super) enum Meaning {
    /// The text as written.
    Text,
    Typed(Value),
    Timestamp(String),
    Binary(String),
}

impl Meaning {
    pub fn into_value(self, text: &str) -> Value {
        match self {
            Self::Text => Value::text(text),
            Self::Typed(value) => value,
            Self::Timestamp(text) | Self::Binary(text) => Value::text(text),
        }
    }
}

/// The meaning of a scalar, or what is wrong with its tag.
pub(super) fn resolve(scalar: &Scalar<'_>, typing: Typing) -> Result<Meaning, String> {
    // Only go-yaml 3 takes a bare `!` for no tag at all.
    let tag = scalar.tag.filter(|tag| *tag != "!" || typing != Typing::Helmfile);
    let Some(tag) = tag else {
        return Ok(if scalar.style == Style::Plain { plain(scalar.text, typing) } else { Meaning::Text });
    };
    let name = tag.strip_prefix(CORE_TAG).filter(|_| typing != Typing::Verbatim).unwrap_or_default();
    let meaning = match (name, plain(scalar.text, typing)) {
        ("binary", _) => decode_binary(scalar.text).map(Meaning::Binary),
        ("timestamp", found @ Meaning::Timestamp(_)) => Some(found),
        ("timestamp", _) => timestamp::normalise(scalar.text).map(|_| Meaning::Text),
        ("float", Meaning::Typed(Value::Int(whole))) => Some(Meaning::Typed(Value::Float(whole as f64))),
        ("float", found @ Meaning::Typed(Value::Float(_)))
        | ("int", found @ Meaning::Typed(Value::Int(_) | Value::Uint(_)))
        | ("bool", found @ Meaning::Typed(Value::Bool(_)))
        | ("null", found @ Meaning::Typed(Value::Null)) => Some(found),
        ("float" | "int" | "bool" | "null", _) => None,
        _ => Some(Meaning::Text),
    };
    meaning.ok_or_else(|| format!("this scalar does not fit its tag !!{name}; correct it, or remove the tag"))
}

/// Whether a scalar, used as a key, merges other maps in.
pub(super) fn is_merge_key(scalar: &Scalar<'_>, typing: Typing) -> bool {
    scalar.text == "<<"
        && match scalar.tag {
            None => scalar.style == Style::Plain,
            Some("!") => scalar.style == Style::Plain || typing != Typing::Helmfile,
            Some(tag) => tag.strip_prefix(CORE_TAG) == Some("merge"),
        }
}

/// The meaning of text without quotes or a tag.
pub(super) fn plain(text: &str, typing: Typing) -> Meaning {
    let value = match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        _ if typing == Typing::Verbatim => None,
        "true" | "True" | "TRUE" => Some(Value::Bool(true)),
        "false" | "False" | "FALSE" => Some(Value::Bool(false)),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" if typing == Typing::Helm => Some(Value::Bool(true)),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" if typing == Typing::Helm => Some(Value::Bool(false)),
        _ if !matches!(text.as_bytes()[0], b'0'..=b'9' | b'+' | b'-' | b'.') => None,
        ".nan" | ".NaN" | ".NAN" => Some(Value::Float(f64::NAN)),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Some(Value::Float(f64::INFINITY)),
        "-.inf" | "-.Inf" | "-.INF" => Some(Value::Float(f64::NEG_INFINITY)),
        _ if typing == Typing::Helmfile
            && let Some(moment) = timestamp::normalise(text) =>
        {
            return Meaning::Timestamp(moment);
        }
        _ => number(text, typing),
    };
    value.map_or(Meaning::Text, Meaning::Typed)
}

fn number(text: &str, typing: Typing) -> Option<Value> {
    if !text.contains('_') {
        return integer(text, typing).or_else(|| float(text));
    }
    // After a leading point, Go's own syntax applies: an underscore only between digits.
    let between_digits = |(at, _): (usize, &str)| {
        [at - 1, at + 1].iter().all(|&beside| text.as_bytes().get(beside).is_some_and(u8::is_ascii_digit))
    };
    if text.starts_with('.') && !text.match_indices('_').all(between_digits) {
        return None;
    }
    number(&text.replace('_', ""), typing)
}

fn integer(text: &str, typing: Typing) -> Option<Value> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', _, ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    if digits.starts_with(['+', '-']) {
        // go-yaml takes a sign after these prefixes too.
        let lenient = text.starts_with("0b") || (text.starts_with("0o") && typing == Typing::Helmfile);
        return i64::from_str_radix(digits, radix).ok().filter(|_| lenient).map(Value::Int);
    }
    let magnitude = u64::from_str_radix(digits, radix).ok()?;
    match text.as_bytes()[0] {
        b'-' => 0_i64.checked_sub_unsigned(magnitude).map(Value::Int),
        b'+' => i64::try_from(magnitude).ok().map(Value::Int),
        _ => Some(Value::unsigned(magnitude)),
    }
}

/// Rust's syntax for floats is go-yaml's, but for the words `inf` and `nan`, which are not finite.
fn float(text: &str) -> Option<Value> {
    text.parse::<f64>().ok().filter(|number| number.is_finite()).map(Value::Float)
}

/// Each byte that is not UTF-8 becomes U+FFFD, as it does on the tools' way through JSON.
fn decode_binary(text: &str) -> Option<String> {
    // data-encoding reads on after padding, and Go does not.
    if text.trim_end_matches(['=', '\r', '\n']).contains('=') {
        return None;
    }
    let bytes = BASE64_MIME_PERMISSIVE.decode(text.as_bytes()).ok()?;
    let mend = |chunk: std::str::Utf8Chunk<'_>| chunk.valid().to_owned() + &"\u{fffd}".repeat(chunk.invalid().len());
    Some(bytes.utf8_chunks().map(mend).collect())
}

/// The JSON key that Helm makes of a typed YAML key.
pub(super) fn helm_key(value: &Value) -> Option<Text> {
    match value {
        Value::Text(text) => Some(text.clone()),
        Value::Bool(flag) => Some(flag.to_string().into()),
        Value::Int(number) => Some(number.to_string().into()),
        Value::Float(number) => Some(float_key(*number as f32).into()),
        _ => None,
    }
}

/// Helm prints a float key in single precision, with an exponent outside 0.0001 to 999999.
fn float_key(number: f32) -> String {
    let scientific = format!("{number:e}");
    match scientific.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        None => scientific.to_lowercase().replace("inf", ".inf").replace("nan", ".nan"),
        Some((_, -4..6)) => number.to_string(),
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
    }
}
