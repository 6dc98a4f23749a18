//! The binary operators.

use bigdecimal::Zero;

use super::data::Item;
use super::failure::fatal;
use super::syntax::Operator;
use crate::report::Result;

pub(super) fn apply(operator: Operator, left: &Item, right: &Item) -> Result<Item> {
    let order = || -> Result<_> { Ok(left.to_number()?.cmp(&right.to_number()?)) };
    let flag = match operator {
        Operator::Or => left.to_flag()? || right.to_flag()?,
        Operator::And => left.to_flag()? && right.to_flag()?,
        Operator::Equal => left == right,
        Operator::Unequal => left != right,
        Operator::AtMost => order()?.is_le(),
        Operator::AtLeast => order()?.is_ge(),
        Operator::Below => order()?.is_lt(),
        Operator::Above => order()?.is_gt(),
        _ => return arithmetic(operator, left, right),
    };
    Ok(Item::flag(flag))
}

fn arithmetic(operator: Operator, left: &Item, right: &Item) -> Result<Item> {
    let left = &*left.to_number()?;
    let right = &*right.to_number()?;
    Item::number(match operator {
        Operator::Add => left + right,
        Operator::Subtract => left - right,
        Operator::Multiply => (left * right).with_prec(100),
        _ if right.is_zero() => return Err(fatal("this divides by zero")),
        Operator::Divide => left / right,
        _ => left % right,
    })
}
