//! What a source of plain manifests or of kustomize deploys, among which may be further Applications.

use super::application::Source;
use super::context::Context;
use super::patterns::Loose;
use super::repositories::SourceFolder;
use super::schema::GROUP;
use super::{links, source_overrides};
use crate::folder::EntryKind;
use crate::project::objects::fields::{self, fault};
use crate::project::objects::{Object, makers};
use crate::report::{Error, Result};
use crate::source::SourcePath;
use crate::value::{Node, Value};

pub(super) const SKIP_MARKER: &str = "+argocd:skip-file-rendering";

/// The objects of each file, or why it cannot be read.
pub(super) fn of_directory(source: &Source, context: &Context<'_>) -> Result<Vec<Result<Vec<Object>>>> {
    let budget = context.budget();
    let folder = git_folder(source, context)?;
    let source = source_overrides::apply(source, &folder, context)?;
    let settings = fields::at(&source.node, &["directory"]).cloned().unwrap_or_default();
    let pattern = |key| fields::text(&settings, key)?.map(|text| Loose::with_braces(text, &settings)).transpose();
    let include = pattern("include")?;
    let exclude = pattern("exclude")?;
    let entries = if fields::flag(&settings, "recurse")? {
        links::walk(&folder, budget)?
    } else {
        folder.list(budget)?.into_iter().map(|entry| (entry.name, entry.kind)).collect()
    };
    let is_wanted = |path: &str| {
        [".yaml", ".yml", ".json", ".jsonnet"].iter().any(|ending| path.ends_with(ending))
            && include.as_ref().is_none_or(|include| include.matches(path))
            && !exclude.as_ref().is_some_and(|exclude| exclude.matches(path))
    };
    let mut objects = Vec::new();
    for (path, kind) in &entries {
        budget.take_turn()?;
        if *kind == EntryKind::File && is_wanted(path) {
            objects.push(of_file(&folder.join(path), context));
        }
    }
    Ok(objects)
}

fn of_file(path: &SourcePath, context: &Context<'_>) -> Result<Vec<Object>> {
    let file = path.read(context.budget())?;
    let text = file.text()?;
    if text.contains(SKIP_MARKER) {
        tracing::debug!("skipping {}, since it has {SKIP_MARKER}", file.label);
        return Ok(Vec::new());
    }
    if path.name().ends_with(".jsonnet") {
        let detail = "valuesd does not run Jsonnet, so it cannot tell whether this file makes Applications";
        return Err(Error::invalid_source(detail).in_source(&file.label));
    }
    // Every object that matters here has one of these in its API group, its name or a label.
    if !text.contains("argo") && !text.contains("toolkit.fluxcd.io") && !makers::are_mentioned_in(&text) {
        return Ok(Vec::new());
    }
    let looks_like_manifest =
        path.name().ends_with(".json") || ["apiVersion:", "kind:", "metadata:"].iter().all(|key| text.contains(key));
    if looks_like_manifest { context.reader().file(path) } else { Ok(Vec::new()) }
}

pub(super) fn of_kustomization(source: &Source, context: &Context<'_>) -> Result<Vec<Object>> {
    let folder = git_folder(source, context)?;
    let source = source_overrides::apply(source, &folder, context)?;
    let mut settings = context.kustomizer.settings(&folder)?;
    let edits = fields::at(&source.node, &["kustomize"]).cloned().unwrap_or_default();
    edit(&mut settings, &edits, &folder, context)?;
    let objects = context.kustomizer.build(&folder, &settings)?.objects;
    let has_images = |object: &Object| {
        object.group() == GROUP && object.kind().starts_with("Application") && has_containers(&object.root)
    };
    if !fields::list(&edits, "images")?.is_empty() && objects.iter().any(has_images) {
        let detail = "valuesd does not apply `kustomize.images` to the containers in an Application's values; \
            set the images in kustomization.yaml";
        return Err(fault(&edits, detail));
    }
    Ok(objects)
}

fn git_folder(source: &Source, context: &Context<'_>) -> Result<SourcePath> {
    if source.is_packaged()? {
        return Err(fault(&source.node, "valuesd reads a packaged source only if it is a Helm chart"));
    }
    Ok(SourceFolder::of(source, context)?.path())
}

/// Changes a kustomization as Argo CD does before it builds.
fn edit(settings: &mut Node, edits: &Node, folder: &SourcePath, context: &Context<'_>) -> Result<()> {
    for key in ["namePrefix", "nameSuffix", "namespace"] {
        if let Some(node) = edits.get(key).filter(|node| !super::application::is_blank(node)) {
            fields::set(settings, &[key], node.clone());
        }
    }
    for key in ["commonLabels", "commonAnnotations"] {
        for (name, node) in fields::entries(edits, key)? {
            fields::set(settings, &[key, name], node.clone());
        }
    }
    append(settings, "patches", fields::list(edits, "patches")?)?;
    let may_lack = fields::flag(edits, "ignoreMissingComponents")?;
    for component in fields::list(edits, "components")? {
        let is_lacking = may_lack && folder.join(fields::as_text(component)?).kind(context.budget())?.is_none();
        if !is_lacking && !fields::list(settings, "components")?.contains(component) {
            append(settings, "components", std::slice::from_ref(component))?;
        }
    }
    Ok(())
}

fn append(settings: &mut Node, key: &str, items: &[Node]) -> Result<()> {
    if let Some(first) = items.first() {
        let all = [fields::list(settings, key)?, items].concat();
        fields::set(settings, &[key], first.sibling(Value::list(all)));
    }
    Ok(())
}

fn has_containers(node: &Node) -> bool {
    node.get("containers").is_some() || node.get("initContainers").is_some() || node.value.nodes().any(has_containers)
}
