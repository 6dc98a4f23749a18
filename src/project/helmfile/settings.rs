//! The fields that say how Helm installs a release, and that no value depends on.

use super::field::Field;
use crate::value::{Map, Value};

/// Those of `helmDefaults` that have no part in an installation, or that are compared in another form.
const NOT_OF_DEFAULTS: [&str; 7] =
    ["args", "templateArgs", "diffArgs", "kubeContext", "skipDeps", "skipRefresh", "context"];

#[derive(Clone, Default)]
pub(super) struct Settings(Map);

impl Settings {
    pub fn add(&mut self, key: &str, field: Field<'_>) {
        if field.is_null() {
            return;
        }
        // `kubeVersion: 1.30` is a text to helmfile, and no number.
        let as_written = if key == "kubeVersion" { field.text().ok() } else { None };
        self.0.insert(key.into(), as_written.unwrap_or_else(|| field.node.clone()));
    }

    pub fn add_default(&mut self, key: &str, field: Field<'_>) {
        if !NOT_OF_DEFAULTS.contains(&key) {
            self.add(key, field);
        }
    }

    /// Lays `upper` over these, as `inherit` and `bases` do: lists join, and any other field wins.
    pub fn join(&mut self, upper: Self) {
        for (key, node) in upper.0.iter() {
            let joined = match (self.0.get(key).and_then(|lower| lower.value.as_list()), node.value.as_list()) {
                (Some(lower), Some(items)) => node.sibling(Value::list([lower, items].concat())),
                _ => node.clone(),
            };
            self.0.insert(key.clone(), joined);
        }
    }

    /// Lays `upper` over these, each field as a whole.
    pub fn replace(&mut self, upper: &Self) {
        for (key, node) in upper.0.iter() {
            self.0.insert(key.clone(), node.clone());
        }
    }

    pub fn into_map(self) -> Map {
        self.0
    }
}
