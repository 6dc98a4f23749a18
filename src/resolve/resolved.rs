use bytes::Bytes;

use crate::budget::{Budget, Limits, MemoryPool};
use crate::json::{self, Output};
use crate::report::{Result, Warning};
use crate::value::Value;
use crate::yaml;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    Json,
    Yaml,
}

/// The answer to a request.
///
/// It implements `Serialize` as the values alone. Other serialisers do not know Helm's scalar rules,
/// so write a values file with [`Self::to_yaml`] or [`Self::to_json`].
#[derive(Clone, Debug)]
pub struct Resolved {
    pub(crate) values: Value,
    pub(crate) has_secrets: bool,
    warnings: Vec<Warning>,
    limits: Limits,
}

impl Resolved {
    pub(super) fn new(values: Value, warnings: Vec<Warning>, has_secrets: bool, budget: &Budget) -> Self {
        Self { values, has_secrets, warnings, limits: budget.limits }
    }

    /// Compact JSON with sorted keys and a final newline. It fails only on the limit of a reply's size.
    pub fn to_json(&self) -> Result<String> {
        self.to_text(Syntax::Json)
    }

    /// YAML that Helm and helmfile read back as the same values. It fails as [`Self::to_json`] does.
    pub fn to_yaml(&self) -> Result<String> {
        self.to_text(Syntax::Yaml)
    }

    /// What looks like a mistake.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    fn to_text(&self, syntax: Syntax) -> Result<String> {
        let bytes = write(&self.values, syntax, &Budget::new(self.limits, MemoryPool::default()))?;
        String::from_utf8(bytes.into()).map_err(|_| crate::Error::internal())
    }
}

impl serde::Serialize for Resolved {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.values.serialize(out)
    }
}

pub(crate) fn write(value: &Value, syntax: Syntax, budget: &Budget) -> Result<Bytes> {
    let mut out = Output::new(budget);
    match syntax {
        Syntax::Json => json::write_document(value, &mut out)?,
        Syntax::Yaml => yaml::write(value, &mut out)?,
    }
    out.finish()
}
