//! Sprig's arithmetic and number conversions. Integers wrap, as in Go.

use bigdecimal::{BigDecimal, RoundingMode, Zero};
use bstr::ByteSlice;

use super::Table;
use super::signature::Rest;
use crate::report::Result;
use crate::template::data::{Element, List, Str, Value};
use crate::template::run::Run;
use crate::template::{failed, format};

/// `divf` rounds to this many decimal places.
const QUOTIENT_PLACES: i64 = 16;

pub(super) fn register(table: &mut Table) {
    table.add("int", |value: Value| Value::int(value.to_int()));
    table.add("int64", |value: Value| Value::int64(value.to_int()));
    table.add("float64", |value: Value| value.to_float());
    table.add("atoi", |text: Str| Value::int(parse_saturating(&text)));
    table.add("toDecimal", |run: &Run<'_>, value: Value| {
        let text = format::to_str(run, &value)?;
        Result::Ok(Value::int64(i64::from_str_radix(&text.to_str_lossy(), 8).unwrap_or(0)))
    });

    table.add("add", |rest: Rest<Value>| integers(Value::Nil, rest, i64::wrapping_add));
    table.add("add1", |value: Value| Value::int64(value.to_int().wrapping_add(1)));
    table.add("sub", |a: Value, b: Value| Value::int64(a.to_int().wrapping_sub(b.to_int())));
    table.add("mul", |first: Value, rest: Rest<Value>| integers(first, rest, i64::wrapping_mul));
    table.add("div", |a: Value, b: Value| divisor(&b).map(|b| Value::int64(a.to_int().wrapping_div(b))));
    table.add("mod", |a: Value, b: Value| divisor(&b).map(|b| Value::int64(a.to_int().wrapping_rem(b))));
    table.add("max biggest", |first: Value, rest: Rest<Value>| integers(first, rest, i64::max));
    table.add("min", |first: Value, rest: Rest<Value>| integers(first, rest, i64::min));

    table.add("addf", |run: &Run<'_>, rest: Rest<Value>| decimals(run, Value::Nil, rest, |a, b| Some(a + b)));
    table.add("add1f", |run: &Run<'_>, value: Value| {
        decimals(run, value, Rest(vec![Value::int(1)]), |a, b| Some(a + b))
    });
    table.add("subf", |run: &Run<'_>, first: Value, rest: Rest<Value>| decimals(run, first, rest, |a, b| Some(a - b)));
    table.add("mulf", |run: &Run<'_>, first: Value, rest: Rest<Value>| decimals(run, first, rest, |a, b| Some(a * b)));
    table.add("divf", |run: &Run<'_>, first: Value, rest: Rest<Value>| {
        decimals(run, first, rest, |a, b| {
            (!b.is_zero()).then(|| (a / b).with_scale_round(QUOTIENT_PLACES, RoundingMode::HalfUp))
        })
    });
    table.add("maxf", |first: Value, rest: Rest<Value>| floats(first, rest, f64::max));
    table.add("minf", |first: Value, rest: Rest<Value>| floats(first, rest, f64::min));
    table.add("floor", |value: Value| value.to_float().floor());
    table.add("ceil", |value: Value| value.to_float().ceil());
    table.add("round", round);

    table
        .add("until", |run: &Run<'_>, stop: i64| List::new(run, Element::Int, sequence(0, stop.into(), stop.signum())));
    table.add("untilStep", |run: &Run<'_>, start: i64, stop: i64, step: i64| {
        List::new(run, Element::Int, sequence(start, stop.into(), step))
    });
    table.add("seq", seq);
}

/// A decimal integer, or the nearest that fits, or else zero.
pub(super) fn parse_saturating(text: &[u8]) -> i64 {
    text.to_str_lossy().parse().unwrap_or_else(|error: std::num::ParseIntError| match error.kind() {
        std::num::IntErrorKind::PosOverflow => i64::MAX,
        std::num::IntErrorKind::NegOverflow => i64::MIN,
        _ => 0,
    })
}

fn divisor(value: &Value) -> Result<i64> {
    Some(value.to_int()).filter(|number| *number != 0).ok_or_else(|| failed("division by zero"))
}

fn integers(first: Value, Rest(rest): Rest<Value>, combine: fn(i64, i64) -> i64) -> Value {
    Value::int64(rest.iter().map(Value::to_int).fold(first.to_int(), combine))
}

fn floats(first: Value, Rest(rest): Rest<Value>, combine: fn(f64, f64) -> f64) -> f64 {
    let keeping_nan = |a: f64, b: f64| if a.is_nan() || b.is_nan() { f64::NAN } else { combine(a, b) };
    rest.iter().map(Value::to_float).fold(first.to_float(), keeping_nan)
}

/// Sprig calculates on the decimal digits of floats, so 0.1 and 0.2 make 0.3.
fn decimals(
    run: &Run<'_>,
    first: Value,
    Rest(rest): Rest<Value>,
    combine: fn(BigDecimal, BigDecimal) -> Option<BigDecimal>,
) -> Result<f64> {
    let decimal = |value: &Value| {
        format!("{:e}", value.to_float()).parse::<BigDecimal>().map_err(|_| failed("a number is not finite"))
    };
    let mut total = decimal(&first)?;
    for value in &rest {
        total = combine(total, decimal(value)?).ok_or_else(|| failed("division by zero"))?;
        run.steps(20 + (total.digits() + total.fractional_digit_count().unsigned_abs()) as usize)?;
    }
    let (digits, places) = total.into_bigint_and_exponent();
    format!("{digits}e{}", -places).parse().map_err(|_| failed("the result is not a number"))
}

fn round(value: Value, places: i64, Rest(threshold): Rest<f64>) -> f64 {
    let scale = 10_f64.powf(places as f64);
    let scaled = scale * value.to_float();
    (if scaled.fract() >= threshold.first().copied().unwrap_or(0.5) { scaled.ceil() } else { scaled.floor() }) / scale
}

/// From `start` up to but without `stop`. Empty if `step` leads away from it.
fn sequence(start: i64, stop: i128, step: i64) -> impl Iterator<Item = Value> {
    let distance = (stop - i128::from(start)) * i128::from(step.signum());
    let count = u128::try_from(distance).unwrap_or(0).div_ceil(step.unsigned_abs().max(1).into());
    (0..usize::try_from(count).unwrap_or(usize::MAX))
        .map(move |index| Value::int(start.wrapping_add(step.wrapping_mul(index as i64))))
}

fn seq(run: &Run<'_>, Rest(numbers): Rest<i64>) -> Result<Str> {
    let (start, step, last) = match numbers[..] {
        [last] => (1, None, last),
        [start, last] => (start, None, last),
        [start, step, last] => (start, Some(step), last),
        _ => return Ok(Str::new()),
    };
    let direction = if last < start { -1 } else { 1 };
    let numbers = sequence(start, i128::from(last) + i128::from(direction), step.unwrap_or(direction));
    run.build(|out| out.join(" ", numbers, |out, number| format::write(&number, out)))
}
