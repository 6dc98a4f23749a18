//! Functions of numbers.

use bigdecimal::{BigDecimal, RoundingMode, Signed, ToPrimitive, Zero};

use crate::budget::Budget;
use crate::hcl::data::Item;
use crate::hcl::failure::{fatal, invalid};
use crate::report::Result;

/// HCL's own limit.
const LONGEST_RANGE: usize = 1024;

pub(super) fn call(name: &str, arguments: &[Item], _: &Budget) -> Result<Option<Item>> {
    let rounded = |number: &Item, mode| Item::number(number.to_number()?.with_scale_round(0, mode));
    let numbers = || arguments.iter().map(|item| Ok((*item.to_number()?).clone())).collect::<Result<Vec<_>>>();
    Ok(Some(match (name, arguments) {
        ("abs", [number]) => Item::number(number.to_number()?.abs())?,
        ("signum", [number]) => Item::number(number.to_integer()?.signum())?,
        ("ceil", [number]) => rounded(number, RoundingMode::Ceiling)?,
        ("floor", [number]) => rounded(number, RoundingMode::Floor)?,
        ("int", [number]) => rounded(number, RoundingMode::Down)?,
        ("max", [_, ..]) => Item::number(numbers()?.into_iter().max().unwrap_or_default())?,
        ("min", [_, ..]) => Item::number(numbers()?.into_iter().min().unwrap_or_default())?,
        ("pow", [base, exponent]) => power(base, exponent)?,
        ("parseint", [text, base]) => {
            let radix = u32::try_from(base.to_count()?).ok().filter(|radix| (2..=36).contains(radix));
            let radix = radix.ok_or_else(|| fatal("`parseint` is implemented for the bases 2 to 36"))?;
            Item::number(i128::from_str_radix(&text.to_text()?, radix).map_err(|_| invalid("this is not an integer"))?)?
        }
        ("range", [_] | [_, _] | [_, _, _]) => range(numbers()?)?,
        _ => return Ok(None),
    }))
}

/// HCL computes it in floats, so only what a float holds exactly is sure to agree.
fn power(base: &Item, exponent: &Item) -> Result<Item> {
    let base = base.to_number()?;
    let exponent = exponent.to_number()?;
    let exact = match (base.to_i64(), exponent.to_u32()) {
        (Some(whole), Some(times)) if base.is_integer() && exponent.is_integer() => whole.checked_pow(times),
        _ => None,
    };
    let exact = exact.filter(|result| result.unsigned_abs() <= 1 << 53);
    Item::number(exact.ok_or_else(|| fatal("`pow` is implemented for whole results up to 2^53"))?)
}

fn range(mut bounds: Vec<BigDecimal>) -> Result<Item> {
    if bounds.len() == 1 {
        bounds.insert(0, BigDecimal::zero());
    }
    let mut next = bounds[0].clone();
    let end = &bounds[1];
    let step = bounds.get(2).cloned().unwrap_or_else(|| BigDecimal::from(if next > *end { -1 } else { 1 }));
    if step.is_zero() || (next != *end && step.is_negative() != (next > *end)) {
        return Err(invalid("this step does not lead to the range's end"));
    }
    let is_before_end = |number: &BigDecimal| if step.is_negative() { number > end } else { number < end };
    let mut items = Vec::new();
    while is_before_end(&next) {
        if items.len() == LONGEST_RANGE {
            return Err(invalid(format!("a range has {LONGEST_RANGE} numbers at most")));
        }
        items.push(Item::number(next.clone())?);
        next += &step;
    }
    Ok(Item::list(items))
}
