//! `.argocd-source.yaml` and `.argocd-source-NAME.yaml`, which lie in a source's folder and override its settings.
//!
//! Argo CD decodes the patched source over the old one, as Go's JSON decoder does. So a field's name may be in any
//! case, a null changes nothing, and an item of a list keeps the fields that it omits from the item it replaces.

use super::Context;
use super::application::{Source, Tool};
use super::installation::UNKNOWN_NAMESPACE;
use super::set::merge_patch;
use crate::folder::EntryKind;
use crate::project::objects::embedded;
use crate::project::objects::fields::{self, fault};
use crate::report::Result;
use crate::source::SourcePath;
use crate::value::{Node, Value};

/// The fields that are read, in their usual spelling.
const FIELDS: &str = "helm kustomize directory plugin valueFiles parameters fileParameters values valuesObject version \
    ignoreMissingValueFiles name value forceString path namePrefix nameSuffix namespace images patches components \
    ignoreMissingComponents commonLabels commonAnnotations recurse include exclude skipSchemaValidation";

pub(super) fn apply(source: &Source, folder: &SourcePath, context: &Context<'_>) -> Result<Source> {
    let budget = context.budget();
    let mut patched = source.clone();
    for path in override_files(source, folder, context)? {
        let text = context.reader().text(&path)?;
        let mut patch = embedded::values(&text, budget)?;
        // The place of the source cannot be overridden.
        let is_tool = |key: &str| Tool::FIELDS.iter().any(|(tool, _)| tool.eq_ignore_ascii_case(key));
        let tools = patch.value.as_map().into_iter().flat_map(|map| map.iter()).filter(|(key, _)| is_tool(key));
        patch.value = Value::Map(tools.map(|(key, node)| (key.clone(), node.clone())).collect());
        decode_over(&mut patched.node, &patch);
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

fn decode_over(old: &mut Node, new: &Node) {
    match &new.value {
        Value::Null => {}
        Value::Map(map) => {
            if old.value.as_map().is_none() {
                *old = new.sibling(Value::empty_map());
            }
            for (key, node) in map.iter().filter(|(_, node)| !node.value.is_null()) {
                let key = FIELDS.split_whitespace().find(|field| field.eq_ignore_ascii_case(key)).unwrap_or(key);
                let mut held = fields::remove(old, &[key]).unwrap_or_default();
                if key == "valuesObject" {
                    merge_patch(&mut held, node);
                } else {
                    decode_over(&mut held, node);
                }
                fields::set(old, &[key], held);
            }
        }
        Value::List(items) => {
            let mut replaced = old.value.as_list().unwrap_or_default().iter();
            let decoded = items.iter().map(|item| {
                let mut held = replaced.next().cloned().unwrap_or_default();
                decode_over(&mut held, item);
                held
            });
            *old = new.sibling(Value::list(decoded.collect()));
        }
        _ => *old = new.clone(),
    }
}
