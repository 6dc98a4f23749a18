//! Numbers from text as Go reads them, and from any value as Sprig does, where a failure gives zero.

use super::{IntType, Value};

impl Value {
    pub fn to_int(&self) -> i64 {
        match self {
            Self::Bool(flag) => (*flag).into(),
            Self::Int(_, IntType::Duration) => 0,
            Self::Int(number, _) => *number,
            Self::Uint(number) => number.cast_signed(),
            Self::Float(number) if number.abs() < -(i64::MIN as f64) => *number as i64,
            // What Go gives on x86-64 for a float that does not fit.
            Self::Float(_) => i64::MIN,
            Self::Str(text) => {
                let text = str::from_utf8(text).unwrap_or_default();
                let is_zero = |fraction: &str| !fraction.is_empty() && fraction.bytes().all(|digit| digit == b'0');
                let whole =
                    text.rsplit_once('.').filter(|(_, fraction)| is_zero(fraction)).map_or(text, |split| split.0);
                parse_integer(whole).and_then(|number| number.try_into().ok()).unwrap_or(0)
            }
            _ => 0,
        }
    }

    pub fn to_float(&self) -> f64 {
        match self {
            Self::Uint(number) => *number as f64,
            Self::Float(number) => *number,
            Self::Str(text) => str::from_utf8(text).ok().and_then(parse_float).unwrap_or(0.0),
            other => other.to_int() as f64,
        }
    }
}

fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['+', '-']).unwrap_or(text))
}

/// The digits without underscores, each of which must stand between digits or after a base prefix.
fn without_underscores(digits: &str, radix: u32, has_prefix: bool) -> Option<String> {
    let is_digit = |letter: char| letter.is_digit(radix);
    let is_placed = |(at, _): (usize, &str)| {
        digits[at + 1..].starts_with(is_digit) && (digits[..at].ends_with(is_digit) || (at == 0 && has_prefix))
    };
    digits.match_indices('_').all(is_placed).then(|| digits.replace('_', ""))
}

/// An integer in Go's syntax, where a leading zero means octal.
pub(in crate::template) fn parse_integer(text: &str) -> Option<i128> {
    let (is_negative, unsigned) = split_sign(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', _, ..] => (8, &unsigned[1..]),
        _ => (10, unsigned),
    };
    let digits = without_underscores(digits, radix, radix != 10).filter(|digits| !digits.starts_with('+'))?;
    let magnitude = i128::from(u64::from_str_radix(&digits, radix).ok()?);
    Some(if is_negative { -magnitude } else { magnitude })
}

pub(in crate::template) fn parse_float(text: &str) -> Option<f64> {
    let (is_negative, unsigned) = split_sign(text);
    let magnitude = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => hexadecimal(&without_underscores(&unsigned[2..], 16, true)?)?,
        [b'0'..=b'9' | b'.', ..] => without_underscores(unsigned, 10, false)?.parse().ok()?,
        [b'n' | b'N', ..] if unsigned.len() < text.len() => return None,
        _ => return text.parse().ok(),
    };
    magnitude.is_finite().then_some(if is_negative { -magnitude } else { magnitude })
}

fn hexadecimal(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok().filter(|_| !whole.starts_with('+'))?;
    let exponent = exponent.parse::<f64>().ok().filter(|_| exponent.parse::<i32>().is_ok())?;
    Some(digits as f64 * (exponent - 4.0 * fraction.len() as f64).exp2())
}
