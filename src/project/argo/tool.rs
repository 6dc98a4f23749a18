//! Which tool Argo CD gives a source to.

use super::application::{Source, Tool};
use super::repositories::SourceFolder;
use super::{Context, source_overrides};
use crate::folder::EntryKind;
use crate::project::kustomize;
use crate::report::Result;

pub(super) fn of(source: &Source, context: &Context<'_>) -> Result<Tool> {
    if let Some(tool) = source.declared_tool()? {
        return Ok(tool);
    }
    let folder = SourceFolder::of(source, context)?.path();
    if let Some(tool) = source_overrides::apply(source, &folder, context)?.declared_tool()? {
        return Ok(tool);
    }
    let entries = folder.list(context.budget())?;
    let has = |is_wanted: fn(&str) -> bool| {
        entries.iter().any(|entry| entry.kind == EntryKind::File && is_wanted(&entry.name))
    };
    Ok(if has(kustomize::is_file_name) {
        Tool::Kustomize
    } else if has(|name| name.ends_with("Chart.yaml")) {
        Tool::Helm
    } else {
        Tool::Directory
    })
}
