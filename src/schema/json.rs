//! Values as the validator takes them.

use serde_json::Value as Json;

use crate::value::Value;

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
