//! Numbers as Go prints them.

use super::{Spec, quote};
use crate::report::Result;
use crate::template::buffer::Buffer;
use crate::template::unicode;

/// No float has more digits than this, before its point or after it.
const MOST_DIGITS: usize = 1100;

fn sign(is_negative: bool, spec: Spec) -> &'static str {
    match spec {
        _ if is_negative => "-",
        Spec { plus: true, .. } => "+",
        Spec { space: true, .. } => " ",
        _ => "",
    }
}

fn zeros(count: usize, out: &Buffer<'_>) -> Result<String> {
    out.run.allocate(2 * count)?;
    Ok("0".repeat(count))
}

pub(super) fn integer(number: i128, is_unsigned: bool, mut spec: Spec, out: &mut Buffer<'_>) -> Result<()> {
    if matches!(spec.verb, 'c' | 'q' | 'U') {
        return character(number, spec, out);
    }
    if spec.is_go_syntax && is_unsigned {
        (spec.verb, spec.sharp) = ('x', true);
    }
    let unfilled = Spec { zero: false, ..spec };
    if spec.precision == Some(0) && number == 0 {
        return unfilled.pad("", out);
    }
    let magnitude = number.unsigned_abs();
    let sign = sign(number < 0, spec);
    let (digits, prefix) = match spec.verb {
        'b' => (format!("{magnitude:b}"), "0b"),
        'o' | 'O' => (format!("{magnitude:o}"), "0"),
        'x' => (format!("{magnitude:x}"), "0x"),
        'X' => (format!("{magnitude:X}"), "0X"),
        _ => (magnitude.to_string(), ""),
    };
    let least = spec.precision.unwrap_or(if spec.zero { spec.width.saturating_sub(sign.len()) } else { 0 });
    let digits = zeros(least.saturating_sub(digits.len()), out)? + &digits;
    let prefix = if spec.sharp && !(prefix == "0" && digits.starts_with('0')) { prefix } else { "" };
    unfilled.pad([sign, if spec.verb == 'O' { "0o" } else { "" }, prefix, &digits].concat(), out)
}

fn character(number: i128, spec: Spec, out: &mut Buffer<'_>) -> Result<()> {
    let valid = u32::try_from(number).ok().and_then(char::from_u32);
    let letter = valid.unwrap_or(char::REPLACEMENT_CHARACTER).to_string();
    match spec.verb {
        'c' => spec.pad(letter, out),
        'q' => spec.pad(out.run.build(|out| quote::quote_with(letter.as_bytes(), '\'', spec.plus, out))?, out),
        _ => {
            let digits = format!("{:04X}", number as u64);
            let fill = zeros(spec.precision.unwrap_or(0).saturating_sub(digits.len()), out)?;
            let shown = if spec.sharp && valid.is_some_and(unicode::is_printable) {
                format!(" '{letter}'")
            } else {
                String::new()
            };
            Spec { zero: false, ..spec }.pad(format!("U+{fill}{digits}{shown}"), out)
        }
    }
}

pub(super) fn float(number: f64, spec: Spec, out: &mut Buffer<'_>) -> Result<()> {
    let sign = sign(number.is_sign_negative() && !number.is_nan(), spec);
    if !number.is_finite() {
        let (sign, name) =
            if number.is_nan() { (sign, "NaN") } else { (if sign.is_empty() { "+" } else { sign }, "Inf") };
        return Spec { zero: false, ..spec }.pad([sign, name].concat(), out);
    }
    out.run.steps(spec.precision.unwrap_or(0).min(MOST_DIGITS) / 4)?;
    let magnitude = number.abs();
    let verb = spec.verb.to_ascii_lowercase();
    let precision = spec.precision.map(|precision| precision.min(MOST_DIGITS));
    let (mut digits, exponent) = match verb {
        'b' => binary(magnitude),
        'x' => hexadecimal(magnitude, precision),
        'e' => scientific(magnitude, Some(precision.unwrap_or(6))),
        'f' => (format!("{magnitude:.*}", precision.unwrap_or(6)), String::new()),
        _ => general(magnitude, precision),
    };
    if spec.sharp && verb != 'b' && !digits.contains('.') {
        digits.push('.');
    }
    let significant = digits.trim_start_matches(['0', '.']).bytes().filter(|digit| *digit != b'.').count().max(1);
    let missing = match spec.verb {
        'v' | 'g' | 'G' | 'x' if spec.sharp => spec.precision.unwrap_or(6).saturating_sub(significant),
        'e' | 'E' | 'f' | 'F' | 'x' | 'X' => spec.precision.unwrap_or(0).saturating_sub(MOST_DIGITS),
        _ => 0,
    };
    let mut text = digits + &zeros(missing, out)? + &exponent;
    if spec.verb.is_ascii_uppercase() {
        text.make_ascii_uppercase();
    }
    if spec.zero {
        out.push(sign)?;
        return Spec { width: spec.width.saturating_sub(sign.len()), ..spec }.pad(text, out);
    }
    spec.pad(sign.to_owned() + &text, out)
}

/// The digits and the power of ten: rounded to `decimals` places, or the fewest that read back.
fn decimal(magnitude: f64, decimals: Option<usize>) -> (String, i32) {
    let text = decimals.map_or_else(|| format!("{magnitude:e}"), |decimals| format!("{magnitude:.decimals$e}"));
    let (digits, exponent) = text.split_once('e').unwrap_or_default();
    (digits.to_owned(), exponent.parse().unwrap_or(0))
}

fn scientific(magnitude: f64, decimals: Option<usize>) -> (String, String) {
    let (digits, exponent) = decimal(magnitude, decimals);
    (digits, format!("e{exponent:+03}"))
}

/// As `%g`.
fn general(magnitude: f64, precision: Option<usize>) -> (String, String) {
    let precision = precision.map(|precision| precision.max(1));
    let (digits, exponent) = decimal(magnitude, precision.map(|precision| precision - 1));
    let trim = |digits: String| match digits.contains('.') {
        true => digits.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => digits,
    };
    match precision {
        _ if exponent < -4 || exponent >= precision.unwrap_or(6) as i32 => (trim(digits), format!("e{exponent:+03}")),
        None => (magnitude.to_string(), String::new()),
        Some(precision) => (trim(format!("{magnitude:.*}", (precision as i32 - 1 - exponent) as usize)), String::new()),
    }
}

/// The integer and the power of two whose product is `magnitude`.
fn decompose(magnitude: f64) -> (u64, i32) {
    let fraction = magnitude.to_bits() & ((1 << 52) - 1);
    let exponent = (magnitude.to_bits() >> 52) as i32;
    if exponent == 0 { (fraction, -1074) } else { (fraction | 1 << 52, exponent - 1075) }
}

fn binary(magnitude: f64) -> (String, String) {
    let (mantissa, exponent) = decompose(magnitude);
    (mantissa.to_string(), format!("p{exponent:+}"))
}

fn hexadecimal(magnitude: f64, precision: Option<usize>) -> (String, String) {
    let (mut mantissa, mut exponent) = decompose(magnitude);
    let shift = if mantissa == 0 { 0 } else { mantissa.leading_zeros() - 11 };
    (mantissa, exponent) = (mantissa << shift, if mantissa == 0 { 0 } else { exponent + 52 - shift as i32 });
    if let Some(kept @ ..13) = precision {
        let unit = (1_u64 << (52 - 4 * kept)) as f64;
        mantissa = ((mantissa as f64 / unit).round_ties_even() * unit) as u64;
        if mantissa >> 53 == 1 {
            (mantissa, exponent) = (mantissa >> 1, exponent + 1);
        }
    }
    let digits = format!("{mantissa:014x}");
    let width = precision.unwrap_or(0);
    let fraction = format!("{:0<width$}", digits[1..].trim_end_matches('0'));
    let point = if fraction.is_empty() { "" } else { "." };
    (format!("0x{}{point}{fraction}", &digits[..1]), format!("p{exponent:+03}"))
}
