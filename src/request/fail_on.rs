//! The warnings that fail a request.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::{Value as Json, json};

use super::choices::warning_codes;
use super::fields::Field;
use super::item::{Components, Item, named, reference};
use crate::report::{Result, WarningCode};

/// An item of `failOn`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FailOn {
    /// Every warning, also of the codes that later versions add.
    All,
    /// The warnings of one code.
    Code(WarningCode),
}

impl From<WarningCode> for FailOn {
    fn from(code: WarningCode) -> Self {
        Self::Code(code)
    }
}

impl Serialize for FailOn {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::All => out.serialize_str("all"),
            Self::Code(code) => code.serialize(out),
        }
    }
}

impl Item for FailOn {
    fn decode(field: &Field<'_>) -> Result<Self> {
        let mut choices = vec![("all", Self::All)];
        choices.extend(warning_codes().into_iter().map(|(name, code)| (name, Self::Code(code))));
        field.choice(&choices)
    }

    fn describe(components: &mut Components) -> Json {
        let choices = json!([{"type": "string", "enum": ["all"]}, reference::<WarningCode>(components)]);
        named("FailOn", json!({"oneOf": choices}), components)
    }

    fn show(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{self:?}")
    }
}

/// The codes that `strict` and `failOn` cover together.
pub(super) fn failing_codes(strict: bool, fail_on: &[FailOn]) -> Vec<WarningCode> {
    let mut codes = if strict { WarningCode::STRICT.to_vec() } else { Vec::new() };
    for item in fail_on {
        match item {
            FailOn::All => return warning_codes().into_iter().map(|(_, code)| code).collect(),
            FailOn::Code(code) if !codes.contains(code) => codes.push(*code),
            FailOn::Code(_) => {}
        }
    }
    codes
}
