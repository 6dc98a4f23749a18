//! `templatePatch`, which is a strategic merge patch. No list of an Application's `spec` has a merge key.

use crate::project::argo::patching::{Patcher, decode_over, merge_patch};
use crate::project::argo::schema;
use crate::project::objects::fields::{self, fault};
use crate::report::{Result, excerpt};
use crate::value::{Node, Value};

pub(super) fn apply(application: &mut Node, patch: &Node) -> Result<()> {
    match patch.value {
        Value::Null => return Ok(()),
        Value::Map(_) => refuse_directives(patch)?,
        _ => return Err(fields::wrong_type(patch, "a map")),
    }
    for source in [["spec", "source"].as_slice(), &["spec", "sourceHydrator", "drySource"]] {
        let values = [source, &["helm", "valuesObject"]].concat();
        if let Some((old, new)) = fields::at(application, &values).zip(fields::at(patch, &values)) {
            refuse_deep_merge(old, new)?;
        }
    }
    let project = fields::at(application, &["spec", "project"]).cloned();
    let mut patched = std::mem::take(application);
    merge_patch(&mut patched, patch, Patcher::Strategic);
    decode_over(application, &patched, &schema::APPLICATION);
    // A patch may not move an Application to another project.
    fields::remove(application, &["spec", "project"]);
    if let Some(project) = project {
        fields::set(application, &["spec", "project"], project);
    }
    Ok(())
}

fn refuse_directives(patch: &Node) -> Result<()> {
    const DIRECTIVES: [&str; 4] = ["$patch", "$retainKeys", "$setElementOrder/", "$deleteFromPrimitiveList/"];
    let mut entries = patch.value.as_map().into_iter().flat_map(|map| map.iter());
    if let Some((key, node)) = entries.find(|(key, _)| DIRECTIVES.iter().any(|directive| key.starts_with(directive))) {
        return Err(fault(node, format!("valuesd does not apply the directive `{}` in a templatePatch", excerpt(key))));
    }
    patch.value.nodes().try_for_each(refuse_directives)
}

/// Kubernetes' patcher looks up how to merge each map and list, and has no schema for what is in `valuesObject`.
fn refuse_deep_merge(old: &Node, patch: &Node) -> Result<()> {
    for (key, node) in patch.value.as_map().into_iter().flat_map(|map| map.iter()) {
        if let (Some(Value::Map(_)), Value::Map(_)) | (Some(Value::List(_)), Value::List(_)) =
            (old.get(key).map(|held| &held.value), &node.value)
        {
            let detail = "Argo CD cannot merge a map or a list that both the template and templatePatch have in \
                `valuesObject`; set this key in one of them";
            return Err(fault(node, detail));
        }
    }
    Ok(())
}
