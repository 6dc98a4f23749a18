//! Runs a kustomization's transformers in kustomize's order: its own fields, and then its `transformers`.

use super::build::Step;
use super::field_specs::{FieldSpec, add_new};
use super::names::Affix;
use crate::project::objects::Object;
use crate::project::objects::fields::{self, fault};
use crate::report::{Error, Result};
use crate::value::Node;

impl Step<'_, '_> {
    pub fn transform(&mut self, settings: &Node) -> Result<()> {
        for entry in fields::list(settings, "patchesStrategicMerge")? {
            self.strategic_merge(entry)?;
        }
        for entry in fields::list(settings, "patches")? {
            self.patch(entry)?;
        }
        self.transform_metadata(settings)?;
        for entry in fields::list(settings, "patchesJson6902")? {
            self.json_6902(entry, "patch")?;
        }
        for entry in fields::list(settings, "replicas")? {
            self.set_replicas(entry, &self.build.config.section("replicas"))?;
        }
        for entry in fields::list(settings, "images")?.iter().chain(fields::list(settings, "imageTags")?) {
            self.set_image(entry, &self.build.config.section("images"))?;
        }
        self.replace_all(settings)?;
        self.plugins(settings, "transformers")?.iter().try_for_each(|plugin| self.run_transformer(plugin))
    }

    fn transform_metadata(&mut self, settings: &Node) -> Result<()> {
        if let Some(namespace) = fields::at(settings, &["namespace"]) {
            self.set_namespace(namespace, &self.specs("name", &["namespace"]), false)?;
        }
        for (affix, field) in [(Affix::Prefix, "namePrefix"), (Affix::Suffix, "nameSuffix")] {
            if let Some(setting) = fields::at(settings, &[field]) {
                self.add_affix(affix, setting, &self.specs("name", &[field]))?;
            }
        }
        for entry in fields::list(settings, "labels")? {
            let mut sections = vec!["labels"];
            if fields::flag(entry, "includeSelectors")? {
                sections.push("commonLabels");
            } else if fields::flag(entry, "includeTemplates")? {
                sections.push("templateLabels");
            }
            let mut specs = self.specs("labels", &sections);
            add_new(&mut specs, FieldSpec::read_all(entry, "fields")?);
            self.add_pairs(entry, "pairs", &specs)?;
        }
        for (field, metadata) in [("commonLabels", "labels"), ("commonAnnotations", "annotations")] {
            if settings.get(field).is_some() {
                self.add_pairs(settings, field, &self.specs(metadata, &[field]))?;
            }
        }
        Ok(())
    }

    /// A field of every object's metadata, and what these sections of the configuration add.
    fn specs(&self, metadata: &str, sections: &[&str]) -> Vec<FieldSpec> {
        let mut specs = vec![FieldSpec::of_metadata(metadata)];
        let configured = sections.iter().flat_map(|section| self.build.config.section(section));
        add_new(&mut specs, configured.filter(|spec| !spec.is_metadata(metadata)));
        specs
    }

    pub fn run_transformer(&mut self, plugin: &Object) -> Result<()> {
        let settings = &plugin.root;
        fields::check(settings)?;
        let specs = FieldSpec::read_all(settings, "fieldSpecs")?;
        let kind = if plugin.text(&["apiVersion"]) == "builtin" { plugin.kind() } else { "" };
        let given = |key| fields::at(settings, &[key]);
        match kind {
            "PatchTransformer" => self.patch(settings),
            "PatchJson6902Transformer" => self.json_6902(settings, "jsonOp"),
            "PatchStrategicMergeTransformer" => {
                let mut entries = fields::list(settings, "paths")?.iter().chain(given("patches"));
                entries.try_for_each(|entry| self.strategic_merge(entry))
            }
            "NamespaceTransformer" => match plugin.at(&["metadata", "namespace"]) {
                Some(namespace) => self.set_namespace(namespace, &specs, fields::flag(settings, "unsetOnly")?),
                None => Ok(()),
            },
            "PrefixTransformer" | "SuffixTransformer" | "PrefixSuffixTransformer" => {
                given("prefix").map_or(Ok(()), |prefix| self.add_affix(Affix::Prefix, prefix, &specs))?;
                given("suffix").map_or(Ok(()), |suffix| self.add_affix(Affix::Suffix, suffix, &specs))
            }
            "LabelTransformer" => self.add_pairs(settings, "labels", &specs),
            "AnnotationsTransformer" => self.add_pairs(settings, "annotations", &specs),
            "ImageTagTransformer" => given("imageTag").map_or(Ok(()), |image| self.set_image(image, &specs)),
            "ReplicaCountTransformer" => given("replica").map_or(Ok(()), |entry| self.set_replicas(entry, &specs)),
            "ReplacementTransformer" => self.replace_all(settings),
            _ => self.defer_error_on_all(&not_run(plugin, "transformer")),
        }
    }

    pub fn defer_error_on_all(&mut self, cause: &Error) -> Result<()> {
        self.build.resources.edit_all(self.budget, |_| Err(cause.clone()))
    }
}

pub(super) fn not_run(plugin: &Object, role: &str) -> Error {
    let detail =
        format!("valuesd does not run the kustomize {role} {}, which could change a release", plugin.describe());
    fault(&plugin.root, detail)
}
