//! Which tool Argo CD gives a source to.

use super::application::{Source, Tool};
use super::context::Context;
use super::repositories::SourceFolder;
use super::source_overrides;
use crate::folder::EntryKind;
use crate::project::kustomize;
use crate::report::Result;

pub(super) fn of(source: &Source, context: &Context<'_>) -> Result<Tool> {
    if let Some(tool) = source.declared_tool()?.filter(|tool| *tool != Tool::Directory) {
        return Ok(tool);
    }
    if source.is_packaged()? && source.declared_tool()?.is_some() {
        return Ok(Tool::Directory);
    }
    let own = SourceFolder::of(source, context)?;
    let folder = own.path();
    match source_overrides::apply(source, &folder, context)?.declared_tool()? {
        None | Some(Tool::Directory) if own.is_link(context.budget())? => return Ok(Tool::None),
        Some(tool) => return Ok(tool),
        None => {}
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
