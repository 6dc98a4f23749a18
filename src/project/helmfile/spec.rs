//! A release, or a template of releases, as it is written.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::errors::ends_request;
use super::field::{Field, ValuesItem};
use super::known;
use super::settings::Settings;
use crate::report::{Error, Result, Warning};
use crate::value::Node;

#[derive(Clone, Default)]
pub(super) struct Spec {
    /// Where it is declared.
    pub origin: Node,
    pub name: Option<Node>,
    pub namespace: Option<Node>,
    pub chart: Option<Node>,
    pub version: Option<Node>,
    pub kube_context: Option<Node>,
    pub condition: Option<Node>,
    pub path_prefix: Option<Node>,
    pub labels: BTreeMap<String, Node>,
    pub installed: SharedField<bool>,
    pub installed_template: SharedField<Node>,
    pub condition_template: SharedField<Node>,
    pub missing_file_handler: SharedField<Node>,
    pub ignores_missing_branch: Option<bool>,
    pub devel: Option<bool>,
    pub skip_deps: Option<bool>,
    pub skips_schemas: bool,
    pub values: Vec<ValuesItem>,
    pub values_template: Vec<ValuesItem>,
    pub secrets: Vec<ValuesItem>,
    pub set: Vec<SetEntry>,
    pub set_template: Vec<SetEntry>,
    pub set_string: Vec<SetEntry>,
    pub env: Vec<SetEntry>,
    pub inherit: Vec<Inherit>,
    /// The first of its `dependencies`, which add subcharts.
    pub dependency: Option<Node>,
    pub patches: Patches,
    pub force_namespace: Option<Node>,
    pub settings: Settings,
    pub warnings: Vec<Warning>,
    /// The first field that could not be read. It fails this release alone.
    pub fault: Option<Error>,
}

/// A release's `jsonPatches`, `strategicMergePatches` and `transformers`, which apply in this order.
#[derive(Clone, Default)]
pub(super) struct Patches {
    pub json: Vec<ValuesItem>,
    pub merge: Vec<ValuesItem>,
    pub transformers: Vec<ValuesItem>,
}

impl Patches {
    pub fn iter(&self) -> impl Iterator<Item = &ValuesItem> {
        self.json.iter().chain(&self.merge).chain(&self.transformers)
    }
}

#[derive(Clone, Default)]
pub(super) struct SetEntry {
    pub origin: Node,
    pub name: Option<Node>,
    pub value: Option<Node>,
    pub file: Option<Node>,
    pub values: Vec<Node>,
}

#[derive(Clone, Default)]
pub(super) struct Inherit {
    pub template: Option<Node>,
    pub except: Vec<Node>,
}

/// A field that helmfile holds by pointer. A release that overrides it writes into the template that it inherits,
/// and so into the later releases that inherit that template too.
#[derive(Clone, Default)]
pub(super) struct SharedField<T>(Option<Arc<Mutex<T>>>);

impl<T: Clone> SharedField<T> {
    fn new(value: Option<T>) -> Self {
        Self(value.map(|value| Arc::new(Mutex::new(value))))
    }

    pub fn get(&self) -> Option<T> {
        self.0.as_ref().map(|held| held.lock().unwrap_or_else(PoisonError::into_inner).clone())
    }

    /// Takes on `upper`, unless this has a value already and `upper`'s is one that Go counts as empty.
    pub fn overlay(&mut self, upper: &Self, is_filled: impl Fn(&T) -> bool) {
        let Some(held) = &self.0 else {
            self.0.clone_from(&upper.0);
            return;
        };
        if let Some(value) = upper.get().filter(is_filled) {
            *held.lock().unwrap_or_else(PoisonError::into_inner) = value;
        }
    }

    /// Stops sharing, so that no later release changes it.
    pub fn detach(&mut self) {
        *self = Self::new(self.get());
    }
}

impl Spec {
    pub fn read(map: Field<'_>) -> Result<Self> {
        let mut spec = Self { origin: map.node.clone(), ..Self::default() };
        for (key, field) in map.fields()? {
            match spec.read_field(key, field) {
                Err(error) if ends_request(&error) => return Err(error),
                Err(error) if spec.fault.is_none() => spec.fault = Some(error),
                _ => {}
            }
        }
        Ok(spec)
    }

    fn read_field(&mut self, key: &str, field: Field<'_>) -> Result<()> {
        if known::is_setting(key) {
            self.settings.add(key, field);
        }
        match key {
            "name" => self.name = field.filled()?,
            "namespace" => self.namespace = field.filled()?,
            "chart" => self.chart = field.filled()?,
            "version" => self.version = field.filled()?,
            "kubeContext" => self.kube_context = field.filled()?,
            "condition" => self.condition = field.filled()?,
            "valuesPathPrefix" => self.path_prefix = field.filled()?,
            "labels" => self.labels = field.map(Field::text)?,
            "installed" => self.installed = SharedField::new(field.flag()?),
            "installedTemplate" => self.installed_template = shared_text(field)?,
            "conditionTemplate" => self.condition_template = shared_text(field)?,
            "missingFileHandler" => self.missing_file_handler = shared_text(field)?,
            "missingFileHandlerConfig" => self.ignores_missing_branch = ignores_missing_branch(field)?,
            "devel" => self.devel = field.flag()?,
            "skipDeps" => self.skip_deps = field.flag()?,
            "skipSchemaValidation" => self.skips_schemas = field.flag()?.unwrap_or_default(),
            "values" => self.values = field.entries()?,
            "valuesTemplate" => self.values_template = field.entries()?,
            "secrets" => self.secrets = field.entries()?,
            "set" => self.set = field.list(SetEntry::read)?,
            "setTemplate" => self.set_template = field.list(SetEntry::read)?,
            "setString" => self.set_string = field.list(SetEntry::read)?,
            "env" => self.env = field.list(SetEntry::read)?,
            "inherit" if field.is_map() => self.inherit = vec![Inherit::read(field)?],
            "inherit" => self.inherit = field.list(Inherit::read)?,
            "dependencies" => self.dependency = field.items()?.first().map(|item| item.node.clone()),
            "jsonPatches" => self.patches.json = field.entries()?,
            "strategicMergePatches" => self.patches.merge = field.entries()?,
            "transformers" => self.patches.transformers = field.entries()?,
            "forceNamespace" => self.force_namespace = field.filled()?,
            _ => self.warnings.extend(known::pass_release_field(key, field)?),
        }
        Ok(())
    }
}

fn shared_text(field: Field<'_>) -> Result<SharedField<Node>> {
    Ok(SharedField::new(if field.is_null() { None } else { Some(field.text()?) }))
}

pub(super) fn ignores_missing_branch(config: Field<'_>) -> Result<Option<bool>> {
    const NAME: &str = "ignoreMissingGitBranch";
    let mut ignores = config.is_map().then_some(false);
    for (key, field) in config.fields()? {
        if key != NAME {
            return Err(known::unknown(key, field, NAME));
        }
        ignores = field.flag()?.or(ignores);
    }
    Ok(ignores)
}

impl SetEntry {
    fn read(map: Field<'_>) -> Result<Self> {
        let mut entry = Self { origin: map.node.clone(), ..Self::default() };
        for (key, field) in map.fields()? {
            match key {
                "name" => entry.name = field.filled()?,
                "value" => entry.value = field.filled()?,
                "file" => entry.file = field.filled()?,
                "values" => entry.values = field.list(Field::text)?,
                _ => return Err(known::unknown(key, field, "name value values file")),
            }
        }
        Ok(entry)
    }
}

impl Inherit {
    fn read(map: Field<'_>) -> Result<Self> {
        let mut inherit = Self::default();
        for (key, field) in map.fields()? {
            match key {
                "template" => inherit.template = field.filled()?,
                "except" => inherit.except = field.list(Field::text)?,
                _ => return Err(known::unknown(key, field, "template except")),
            }
        }
        Ok(inherit)
    }
}
