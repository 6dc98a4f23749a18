//! `.argocd-source.yaml` and `.argocd-source-NAME.yaml`, which lie in a source's folder and override its settings.
//!
//! Argo CD decodes the patched source over the old one, so a null removes no field.

use super::application::{Source, Tool};
use super::context::Context;
use super::control_plane::UNKNOWN_NAMESPACE;
use super::patching::{Patcher, decode_over, merge_patch};
use super::schema;
use crate::folder::EntryKind;
use crate::project::objects::fields::fault;
use crate::project::objects::{Case, embedded};
use crate::report::Result;
use crate::source::SourcePath;
use crate::value::Value;

pub(super) fn apply(source: &Source, folder: &SourcePath, context: &Context<'_>) -> Result<Source> {
    let budget = context.budget();
    let mut patched = source.clone();
    for path in override_files(source, folder, context)? {
        let text = context.reader().text(&path)?;
        let mut patch = embedded::values(&text, budget)?;
        patched.warnings.extend(schema::SOURCE.unknown_in(&patch, Case::Any).iter().map(schema::warning));
        // The place of the source cannot be overridden.
        let is_tool = |key: &str| Tool::FIELDS.iter().any(|(tool, _)| tool.eq_ignore_ascii_case(key));
        let tools = patch.value.as_map().into_iter().flat_map(|map| map.iter()).filter(|(key, _)| is_tool(key));
        patch.value = Value::Map(tools.map(|(key, node)| (key.clone(), node.clone())).collect());
        let mut merged = patched.node.clone();
        merge_patch(&mut merged, &patch, Patcher::Json);
        decode_over(&mut patched.node, &merged, &schema::SOURCE);
    }
    Ok(patched)
}

fn override_files(source: &Source, folder: &SourcePath, context: &Context<'_>) -> Result<Vec<SourcePath>> {
    if source.is_packaged()? {
        return Ok(Vec::new());
    }
    let existing = |name: &str| -> Result<Option<SourcePath>> {
        let path = folder.join(name);
        Ok((path.kind(context.budget())? == Some(EntryKind::File)).then_some(path))
    };
    let mut own = Vec::new();
    for name in context.instance_names(&source.application) {
        own.extend(existing(&format!(".argocd-source-{name}.yaml"))?);
    }
    if own.len() > 1 {
        return Err(fault(&source.node, format!("which .argocd-source file applies {UNKNOWN_NAMESPACE}")));
    }
    Ok(existing(".argocd-source.yaml")?.into_iter().chain(own).collect())
}
