//! The functions that helmfile gives HCL. Each group answers `None` to a name, or a count of arguments, that it lacks.

mod collections;
mod format;
mod networks;
mod numbers;
mod strings;

use super::data::Item;
use super::failure::fatal;
use crate::budget::Budget;
use crate::report::{Result, excerpt};

pub(super) fn call(name: &str, arguments: &[Item], budget: &Budget) -> Result<Item> {
    for group in [strings::call, format::call, collections::call, numbers::call, networks::call] {
        if let Some(result) = group(name, arguments, budget)? {
            return Ok(result);
        }
    }
    let count = arguments.len();
    Err(fatal(format!("the function `{}`, with {count} arguments, is not implemented", excerpt(name))))
}
