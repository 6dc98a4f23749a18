//! The data that a template starts with.

use super::{Dict, Element, Str, Value, import};
use crate::report::Result;
use crate::template::run::Run;

/// One of helmfile's two structs. Each field is made on first use, since the values may be large.
#[derive(Clone)]
pub(in crate::template) struct Context {
    pub part: Part,
    /// The fields made so far.
    pub made: Dict,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::template) enum Part {
    Root,
    Environment,
}

impl Context {
    pub fn root(run: &Run<'_>) -> Result<Self> {
        Self::new(run, Part::Root)
    }

    fn new(run: &Run<'_>, part: Part) -> Result<Self> {
        Ok(Self { part, made: Dict::new(run, Element::Any, [])? })
    }

    pub fn field_names(&self) -> &'static [&'static str] {
        match self.part {
            Part::Root => &["Environment", "Namespace", "Values", "StateValues"],
            Part::Environment => &["Name", "KubeContext", "Values", "Defaults", "CLIOverrides"],
        }
    }

    pub fn fields(&self, run: &Run<'_>) -> Result<Vec<(&'static str, Value)>> {
        self.field_names().iter().map(|name| Ok((*name, self.field(run, name)?.unwrap_or_default()))).collect()
    }

    /// Every field, by name.
    pub fn complete(&self, run: &Run<'_>) -> Result<Dict> {
        self.fields(run).map(|_| self.made.clone())
    }

    pub fn field(&self, run: &Run<'_>, name: &str) -> Result<Option<Value>> {
        let Some(&name) = self.field_names().iter().find(|known| **known == name) else { return Ok(None) };
        let name = if name == "StateValues" { "Values" } else { name };
        if let made @ Some(_) = self.made.get(name.as_bytes()) {
            return Ok(made);
        }
        let value = match name {
            "Environment" => Value::Context(Self::new(run, Part::Environment)?),
            "Namespace" => Value::Str(run.copy(run.template.namespace)?),
            "Name" => Value::Str(run.copy(run.template.environment)?),
            "KubeContext" => Value::Str(Str::new()),
            "Defaults" => Value::Dict(Dict::new(run, Element::Any, [])?),
            _ if matches!(self.part, Part::Root) => import::values(run, run.template.values)?,
            _ => import::values(run, run.template.state_values.unwrap_or(run.template.values))?,
        };
        self.made.set(run, name.into(), value.clone())?;
        Ok(Some(value))
    }
}
