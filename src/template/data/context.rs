//! The data that a template starts with.

use super::{Dict, Element, Value, import};
use crate::report::Result;
use crate::template::run::Run;

/// One of helmfile's two structs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::template) enum Context {
    Root,
    Environment,
}

impl Context {
    pub fn field_names(self) -> &'static [&'static str] {
        match self {
            Self::Root => &["Environment", "Namespace", "Values", "StateValues"],
            Self::Environment => &["Name", "KubeContext", "Values", "Defaults", "CLIOverrides"],
        }
    }

    pub fn fields(self, run: &Run<'_>) -> Result<Vec<(&'static str, Value)>> {
        self.field_names().iter().map(|name| Ok((*name, self.field(run, name)?.unwrap_or_default()))).collect()
    }

    pub fn field(self, run: &Run<'_>, name: &str) -> Result<Option<Value>> {
        let values = || import::values(run, run.template.values);
        let dict = |slot: usize, make: &dyn Fn() -> Result<Value>| match run.dicts[slot].get() {
            Some(made) => Ok(made.clone()),
            None => make().map(|made| run.dicts[slot].get_or_init(|| made).clone()),
        };
        Ok(Some(match (self, name) {
            (Self::Root, "Environment") => Value::Context(Self::Environment),
            (Self::Root, "Namespace") => Value::Str(run.copy(run.template.namespace)?),
            (Self::Root, "Values" | "StateValues") => dict(0, &values)?,
            (Self::Environment, "Name") => Value::Str(run.copy(run.template.environment)?),
            (Self::Environment, "KubeContext") => Value::Str(Default::default()),
            (Self::Environment, "Values") => dict(1, &values)?,
            (Self::Environment, "CLIOverrides") => dict(2, &values)?,
            (Self::Environment, "Defaults") => dict(3, &|| Dict::new(run, Element::Any, []).map(Value::Dict))?,
            _ => return Ok(None),
        }))
    }
}
