//! What one helmfile declares, and how its documents, bases and parts add up.

use std::collections::BTreeMap;

use super::declarations::{EnvironmentSpec, HelmDefaults, Nested, Repository};
use super::field::{Field, ValuesItem};
use super::known;
use super::settings::Settings;
use super::spec::{self, Spec};
use crate::report::Result;
use crate::value::Node;

#[derive(Default)]
pub(super) struct State {
    pub bases: Vec<Node>,
    pub values: Vec<ValuesItem>,
    pub environments: BTreeMap<String, EnvironmentSpec>,
    pub helmfiles: Vec<Nested>,
    pub repositories: Vec<Repository>,
    pub helm_defaults: HelmDefaults,
    pub templates: BTreeMap<String, Spec>,
    pub default_inherit: Vec<Node>,
    pub releases: Vec<Spec>,
    pub common_labels: BTreeMap<String, Node>,
    /// These three override every release's own.
    pub namespace: Option<Node>,
    pub kube_context: Option<Node>,
    pub chart: Option<Node>,
    pub missing_file_handler: Option<Node>,
    pub ignores_missing_branch: Option<bool>,
    pub lock_file: Option<Node>,
    /// Those at the top level, which apply to every release.
    pub settings: Settings,
}

/// What a later list does to an earlier one.
#[derive(Clone, Copy)]
enum Lists {
    Append,
    Replace,
}

impl State {
    /// Reads the documents of one part. Their lists join.
    pub fn read(documents: Field<'_>) -> Result<Self> {
        let mut state = Self::default();
        for document in documents.items()? {
            state.overlay(Self::read_document(document)?, Lists::Append);
        }
        Ok(state)
    }

    fn read_document(document: Field<'_>) -> Result<Self> {
        let mut state = Self::default();
        for (key, field) in document.fields()? {
            match key {
                "bases" => state.bases = field.list(Field::text)?,
                "values" => state.values = field.entries()?,
                "environments" => state.environments = field.map(EnvironmentSpec::read)?,
                "helmfiles" => state.helmfiles = field.list(Nested::read)?,
                "repositories" => state.repositories = field.list(Repository::read)?,
                "helmDefaults" => state.helm_defaults = HelmDefaults::read(field)?,
                "templates" => state.templates = field.map(Spec::read)?,
                "defaultInherit" if field.is_list() => state.default_inherit = field.list(Field::text)?,
                "defaultInherit" => state.default_inherit.extend(field.filled()?),
                "releases" => state.releases = field.list(Spec::read)?,
                "commonLabels" => state.common_labels = field.map(Field::text)?,
                "namespace" => state.namespace = field.filled()?,
                "kubeContext" => state.kube_context = field.filled()?,
                "chart" => state.chart = field.filled()?,
                "missingFileHandler" => state.missing_file_handler = field.filled()?,
                "missingFileHandlerConfig" => state.ignores_missing_branch = spec::ignores_missing_branch(field)?,
                "lockFilePath" => state.lock_file = field.filled()?,
                "apiVersions" | "kubeVersion" => state.settings.add(key, field),
                "hooks" => state.settings.add("helmfileHooks", field),
                // `helmfile build` writes these two, and helmfile computes them anew.
                "filepath" | "renderedvalues" => {}
                _ if known::is_among(known::TOP_LEVEL, key) => {}
                _ => return Err(known::unknown(key, field, known::TOP_LEVEL)),
            }
        }
        Ok(state)
    }

    /// Lays a base, or the part that names the bases, over this one. Lists join, those of an environment too.
    pub fn add_layer(&mut self, mut upper: Self) {
        for (name, environment) in std::mem::take(&mut upper.environments) {
            self.environments.entry(name).or_default().join(environment);
        }
        self.overlay(upper, Lists::Append);
    }

    /// Lays the next part over this one. A list that is not empty replaces the earlier one, `releases` too.
    pub fn add_part(&mut self, upper: Self) {
        self.overlay(upper, Lists::Replace);
    }

    fn overlay(&mut self, upper: Self, lists: Lists) {
        lists.apply(&mut self.bases, upper.bases);
        lists.apply(&mut self.values, upper.values);
        lists.apply(&mut self.helmfiles, upper.helmfiles);
        lists.apply(&mut self.repositories, upper.repositories);
        lists.apply(&mut self.default_inherit, upper.default_inherit);
        lists.apply(&mut self.releases, upper.releases);
        self.environments.extend(upper.environments);
        self.templates.extend(upper.templates);
        self.common_labels.extend(upper.common_labels);
        self.namespace = upper.namespace.or(self.namespace.take());
        self.kube_context = upper.kube_context.or(self.kube_context.take());
        self.chart = upper.chart.or(self.chart.take());
        self.missing_file_handler = upper.missing_file_handler.or(self.missing_file_handler.take());
        self.ignores_missing_branch = self.ignores_missing_branch.max(upper.ignores_missing_branch);
        self.lock_file = upper.lock_file.or(self.lock_file.take());
        lists.apply_to_settings(&mut self.settings, upper.settings);

        let defaults = &mut self.helm_defaults;
        let upper = upper.helm_defaults;
        lists.apply(&mut defaults.args, upper.args);
        lists.apply(&mut defaults.sync_args, upper.sync_args);
        lists.apply(&mut defaults.template_args, upper.template_args);
        lists.apply_to_settings(&mut defaults.settings, upper.settings);
        defaults.kube_context = upper.kube_context.or(defaults.kube_context.take());
        defaults.devel |= upper.devel;
        defaults.skip_deps |= upper.skip_deps;
        defaults.skips_schemas |= upper.skips_schemas;
    }
}

impl Lists {
    fn apply<T>(self, lower: &mut Vec<T>, upper: Vec<T>) {
        match self {
            Self::Replace if !upper.is_empty() => *lower = upper,
            _ => lower.extend(upper),
        }
    }

    fn apply_to_settings(self, lower: &mut Settings, upper: Settings) {
        match self {
            Self::Append => lower.join(upper),
            Self::Replace => lower.replace(&upper),
        }
    }
}
