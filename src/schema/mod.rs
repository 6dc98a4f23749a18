//! JSON Schema, with the drafts and formats as Helm applies them.

mod cost;
mod documents;
mod formats;
mod outline;
mod pattern;
mod respell;

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{PatternOptions, PatternSyntax, ReferencingError, ValidationError, Validator};
use serde_json::Value as Json;

use crate::budget::Budget;
use crate::report::{Error, Place, Result, Violation, excerpt};
use crate::value::{Step, Value, pointer};
use cost::weight;
use documents::Documents;
pub(crate) use documents::References;
use outline::Outline;

/// The address that a schema's own references are relative to.
const BASE: &str = "file:///values.schema.json";
const LONGEST_DETAIL: usize = 300;

pub(crate) struct Schema {
    validator: Validator,
    outline: Outline,
}

impl Schema {
    /// Faults are `invalid_source`.
    pub fn compile(document: &Value, references: &dyn References, budget: &Budget) -> Result<Self> {
        let (documents, outline) = Documents::gather(document, references, budget)?;
        let Documents { root, draft, patterns, checks_formats, others, .. } = documents;
        let options =
            jsonschema::options().with_draft(draft).with_base_uri(BASE).with_retriever(others).with_pattern_options(
                PatternOptions::regex().syntax(PatternSyntax::Engine).size_limit(pattern::LARGEST),
            );
        let options = patterns.register(options);
        let validator = formats::as_helm(options, checks_formats).build(&root).map_err(|error| bad_schema(&error))?;
        Ok(Self { validator, outline })
    }

    /// Every violation in `values`, which stand at `path`. Each has a pointer and no source.
    pub fn violations(&self, values: &Value, path: &[Step], budget: &Budget) -> Result<Vec<Violation>> {
        let worst_case = cost::measure(&self.outline, values, path, budget)?;
        budget.charge_memory(weight(values))?;
        let json = to_json(values);
        if self.validator.is_valid(&json) {
            return Ok(Vec::new());
        }
        budget.charge_memory(worst_case)?;
        let mut violations = Vec::new();
        for error in self.validator.iter_errors(&json) {
            for (key, detail) in describe(&error) {
                let mut at = pointer(path) + error.instance_path().as_str();
                key.into_iter().for_each(|key| Step::Key(key.into()).append_to_pointer(&mut at));
                budget.charge_memory(at.len() + detail.len())?;
                let place = Place { pointer: Some(at), ..Place::default() };
                violations.push(Violation {
                    code: error.kind().keyword().replace(pattern::KEYWORD, "pattern"),
                    place,
                    detail,
                });
            }
        }
        Ok(violations)
    }
}

/// The faults in one error, each with the key that it is about, if it is about one. None quotes the value.
fn describe<'a>(error: &'a ValidationError<'_>) -> Vec<(Option<&'a str>, String)> {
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

/// Helm holds every number of a file as a double, so `3.0` is an integer in every draft.
pub(crate) fn to_json(value: &Value) -> Json {
    match value {
        Value::Null => Json::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Int(number) => (*number).into(),
        Value::Uint(number) => (*number).into(),
        Value::Float(number) if *number == (*number as i64) as f64 => (*number as i64).into(),
        Value::Float(number) => (*number).into(),
        Value::Text(text) => text.as_str().into(),
        Value::List(items) => items.iter().map(|item| to_json(&item.value)).collect(),
        Value::Map(map) => map.iter().map(|(key, node)| (key.as_str(), to_json(&node.value))).collect(),
    }
}

/// An address without its credentials and query, and relative if it was written so.
fn shown(address: &str) -> String {
    let Ok(mut url) = url::Url::parse(address) else { return excerpt(address) };
    url.set_query(None);
    let _ = (url.set_username(""), url.set_password(None));
    excerpt(url.as_str().trim_start_matches("file:///"))
}

fn bad_reference(error: &ReferencingError) -> Error {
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

fn bad_schema(error: &ValidationError<'_>) -> Error {
    if let Kind::Referencing(error) = error.kind() {
        return bad_reference(error);
    }
    let at = excerpt(error.instance_path().as_str());
    let fault = error.masked_with("the keyword's value");
    Error::invalid_source(shortened(format!("this is not a valid JSON Schema: at #{at}, {fault}")))
}
