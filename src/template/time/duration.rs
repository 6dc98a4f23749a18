//! Go's durations: nanoseconds, written as `1h2m3.5s`.

use super::SECOND;

pub(in crate::template) const MINUTE: i64 = 60 * SECOND;
pub(in crate::template) const HOUR: i64 = 60 * MINUTE;

pub(in crate::template) fn format(nanos: i64) -> String {
    let decimal = |number: u64, places: u32| {
        let unit = 10_u64.pow(places);
        let width = places as usize;
        let fraction = format!(".{:0width$}", number % unit);
        format!("{}{}", number / unit, fraction.trim_end_matches('0').trim_end_matches('.'))
    };
    let sign = if nanos < 0 { "-" } else { "" };
    let length = nanos.unsigned_abs();
    let minutes = length / MINUTE as u64;
    let seconds = decimal(length % MINUTE as u64, 9);
    match (length, minutes) {
        (1..1_000, _) => format!("{nanos}ns"),
        (1_000..1_000_000, _) => format!("{sign}{}µs", decimal(length, 3)),
        (1_000_000..1_000_000_000, _) => format!("{sign}{}ms", decimal(length, 6)),
        (_, 0) => format!("{sign}{seconds}s"),
        (_, 1..60) => format!("{sign}{minutes}m{seconds}s"),
        _ => format!("{sign}{}h{}m{seconds}s", minutes / 60, minutes % 60),
    }
}

pub(in crate::template) fn parse(text: &[u8]) -> Option<i64> {
    let text = str::from_utf8(text).ok()?;
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let is_numeric = |letter: char| letter.is_ascii_digit() || letter == '.';
    let mut total = 0_u64;
    loop {
        let (number, after) = rest.split_at(rest.find(|letter| !is_numeric(letter))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        total = total.checked_add(amount(number, unit)?)?;
        rest = after;
        if rest.is_empty() {
            return if text.starts_with('-') { 0_i64.checked_sub_unsigned(total) } else { total.try_into().ok() };
        }
    }
}

fn amount(number: &str, unit: &str) -> Option<u64> {
    let unit = match unit {
        "ns" => 1,
        "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
        "ms" => 1_000_000,
        "s" => SECOND,
        "m" => MINUTE,
        "h" => HOUR,
        _ => return None,
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if matches!(number, "" | ".") || fraction.contains('.') {
        return None;
    }
    let fraction = &fraction[..fraction.len().min(18)];
    let value = |digits: &str| if digits.is_empty() { Some(0) } else { digits.parse::<u64>().ok() };
    let part = value(fraction)? as f64 * (unit as f64 / 10_f64.powi(fraction.len() as i32));
    value(whole)?.checked_mul(unit.cast_unsigned())?.checked_add(part as u64)
}

/// To the nearest multiple of `unit`, and halves away from zero.
pub(in crate::template) fn round(nanos: i64, unit: i64) -> i64 {
    if unit <= 0 {
        return nanos;
    }
    let nanos = i128::from(nanos);
    let unit = i128::from(unit);
    ((nanos + nanos.signum() * (unit / 2)) / unit * unit).clamp(i64::MIN.into(), i64::MAX.into()) as i64
}
