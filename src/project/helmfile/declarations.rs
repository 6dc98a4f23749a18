//! The items of `environments`, `helmfiles` and `repositories`, and `helmDefaults`.

use super::field::{Field, ValuesItem, fault, text_of};
use super::settings::Settings;
use super::{known, spec};
use crate::report::Result;
use crate::value::Node;

#[derive(Default)]
pub(super) struct EnvironmentSpec {
    pub defaults: Vec<ValuesItem>,
    pub values: Vec<ValuesItem>,
    pub secrets: Vec<ValuesItem>,
    pub kube_context: Option<Node>,
    pub missing_file_handler: Option<Node>,
    pub ignores_missing_branch: Option<bool>,
    pub merge_strategy: Option<Node>,
}

impl EnvironmentSpec {
    pub fn read(map: Field<'_>) -> Result<Self> {
        let mut spec = Self::default();
        for (key, field) in map.fields()? {
            match key {
                "defaults" => spec.defaults = field.entries()?,
                "values" => spec.values = field.entries()?,
                "secrets" => spec.secrets = field.entries()?,
                "kubeContext" => spec.kube_context = field.filled()?,
                "missingFileHandler" => spec.missing_file_handler = field.filled()?,
                "missingFileHandlerConfig" => spec.ignores_missing_branch = spec::ignores_missing_branch(field)?,
                "mergeStrategy" => spec.merge_strategy = field.filled()?,
                _ => {
                    let names = "values defaults secrets mergeStrategy kubeContext missingFileHandler";
                    return Err(known::unknown(key, field, names));
                }
            }
        }
        Ok(spec)
    }

    /// Adds a later layer's declaration, whose values win under either strategy.
    pub fn join(&mut self, upper: Self) {
        self.kube_context = upper.kube_context.or(self.kube_context.take());
        self.missing_file_handler = upper.missing_file_handler.or(self.missing_file_handler.take());
        self.ignores_missing_branch = upper.ignores_missing_branch.or(self.ignores_missing_branch);
        self.merge_strategy = upper.merge_strategy.or(self.merge_strategy.take());
        self.defaults.extend(upper.defaults);
        self.secrets.extend(upper.secrets);
        let position = if text_of(self.merge_strategy.as_ref()) == "fallback" { 0 } else { self.values.len() };
        self.values.splice(position..position, upper.values);
    }
}

#[derive(Clone, Default)]
pub(super) struct Nested {
    pub path: Node,
    /// An empty list differs from none: it cancels the parent's.
    pub selectors: Option<Vec<Node>>,
    pub inherits_selectors: bool,
    pub values: Vec<ValuesItem>,
    /// A later helmfile's `inherits`.
    pub inherits: Option<Node>,
}

impl Nested {
    pub fn read(item: Field<'_>) -> Result<Self> {
        if !item.is_map() {
            return Ok(Self { path: item.text()?, ..Self::default() });
        }
        let mut nested = Self::default();
        for (key, field) in item.fields()? {
            match key {
                "path" => nested.path = field.text()?,
                "selectors" if field.is_null() => {}
                "selectors" => nested.selectors = Some(field.list(Field::text)?),
                "selectorsInherited" => nested.inherits_selectors = field.flag()?.unwrap_or_default(),
                "values" => nested.values = field.entries()?,
                "inherits" => nested.inherits = Some(field.node.clone()).filter(|node| !node.value.is_leaf()),
                _ => return Err(known::unknown(key, field, "path values selectors selectorsInherited")),
            }
        }
        if text_of(Some(&nested.path)).is_empty() {
            return Err(fault(item.node, "this item of `helmfiles` has no path"));
        }
        if nested.inherits_selectors && nested.selectors.as_ref().is_some_and(|own| !own.is_empty()) {
            return Err(fault(item.node, "this has both `selectors` and `selectorsInherited`; remove one"));
        }
        Ok(nested)
    }
}

#[derive(Clone, Default)]
pub(super) struct Repository {
    pub name: String,
    pub url: String,
    /// What labels call the URL, if a secret went into it.
    pub alias: Option<String>,
    pub is_oci: bool,
    pub username: Option<Node>,
    pub password: Option<Node>,
}

impl Repository {
    pub fn read(map: Field<'_>) -> Result<Self> {
        let mut repository = Self::default();
        for (key, field) in map.fields()? {
            match key {
                "name" => repository.name = text_of(field.filled()?.as_ref()).to_owned(),
                "url" => {
                    repository.url = text_of(field.filled()?.as_ref()).to_owned();
                    repository.alias = field.node.alias();
                }
                "oci" => repository.is_oci = field.flag()?.unwrap_or_default(),
                "username" => repository.username = field.filled()?,
                "password" => repository.password = field.filled()?,
                _ => {}
            }
        }
        Ok(repository)
    }
}

#[derive(Default)]
pub(super) struct HelmDefaults {
    pub kube_context: Option<Node>,
    pub devel: bool,
    pub skip_deps: bool,
    pub skips_schemas: bool,
    pub args: Vec<Node>,
    /// Arguments that only some of helmfile's commands pass on.
    pub sync_args: Vec<Node>,
    pub template_args: Vec<Node>,
    pub settings: Settings,
}

impl HelmDefaults {
    pub fn read(map: Field<'_>) -> Result<Self> {
        let mut defaults = Self::default();
        for (key, field) in map.fields()? {
            defaults.settings.add_default(key, field);
            match key {
                "kubeContext" => defaults.kube_context = field.filled()?,
                "devel" => defaults.devel = field.flag()?.unwrap_or_default(),
                "skipDeps" => defaults.skip_deps = field.flag()?.unwrap_or_default(),
                "skipSchemaValidation" => defaults.skips_schemas = field.flag()?.unwrap_or_default(),
                "args" => defaults.args = field.list(Field::text)?,
                "templateArgs" => defaults.template_args = field.list(Field::text)?,
                "syncArgs" => defaults.sync_args = field.list(Field::text)?,
                _ => {}
            }
        }
        Ok(defaults)
    }
}
