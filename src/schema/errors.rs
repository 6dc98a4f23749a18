//! The validator's errors, in words that quote no value.

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{ReferencingError, ValidationError};
use serde_json::Value as Json;

use crate::report::{Error, excerpt};

const LONGEST_DETAIL: usize = 300;

/// The faults in one error, each with the key that it is about, if it is about one. None quotes the value.
pub(super) fn describe<'a>(error: &'a ValidationError<'_>) -> Vec<(Option<&'a str>, String)> {
    match error.kind() {
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            let detail = "the schema does not allow this key; remove it, or check its spelling";
            unexpected.iter().map(|key| (Some(key.as_str()), detail.to_owned())).collect()
        }
        Kind::Required { property } => vec![(property.as_str(), "the schema requires this key; set it".to_owned())],
        Kind::Not { .. } => vec![(None, "the schema rules this value out with `not`".to_owned())],
        Kind::UnevaluatedItems { .. } | Kind::AdditionalItems { .. } => {
            vec![(None, "the list has more items than the schema allows".to_owned())]
        }
        Kind::Type { .. } => {
            vec![(None, format!("{}, but {}", error.masked_with("the value"), kind_of(error.instance())))]
        }
        _ => vec![(None, shortened(error.masked_with("the value").to_string()))],
    }
}

fn kind_of(json: &Json) -> &'static str {
    match json {
        Json::Null => "null",
        Json::Bool(_) => "a boolean",
        Json::Number(_) => "a number",
        Json::String(_) => "a string",
        Json::Array(_) => "an array",
        Json::Object(_) => "an object",
    }
}

fn shortened(mut detail: String) -> String {
    if detail.len() > LONGEST_DETAIL {
        detail.truncate(detail.floor_char_boundary(LONGEST_DETAIL));
        detail.push('…');
    }
    detail
}

/// An address without its credentials and query, and relative if it was written so.
pub(super) fn shown(address: &str) -> String {
    let Ok(mut url) = url::Url::parse(address) else { return excerpt(address) };
    url.set_query(None);
    // These fail only for an address that can have no credentials.
    let _ = url.set_username("");
    let _ = url.set_password(None);
    excerpt(url.as_str().trim_start_matches("file:///"))
}

pub(super) fn bad_reference(error: &ReferencingError) -> Error {
    Error::invalid_source(match error {
        ReferencingError::Unretrievable { uri, .. } => {
            format!("a reference names {}, which is not fetched; use a plain `$ref`", shown(uri))
        }
        ReferencingError::PointerToNowhere { pointer: name } | ReferencingError::NoSuchAnchor { anchor: name } => {
            format!("a `$ref` names #{}, which the schema does not have", excerpt(name))
        }
        _ => "a `$ref`, `$id` or `$schema` in the schema is malformed".to_owned(),
    })
}

pub(super) fn bad_schema(error: &ValidationError<'_>) -> Error {
    if let Kind::Referencing(error) = error.kind() {
        return bad_reference(error);
    }
    let at = excerpt(error.instance_path().as_str());
    let fault = error.masked_with("the keyword's value");
    Error::invalid_source(shortened(format!("this is not a valid JSON Schema: at #{at}, {fault}")))
}
