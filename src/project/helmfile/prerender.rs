//! The releases whose chart helmfile renders beforehand, with its library chartify.
//!
//! To patch a chart, helmfile runs `helm template` on it, edits the output, and makes a new chart of that. Helm then
//! installs the new chart with all of the release's values, but no template is left to read them. So only the values of
//! the first run count, and that run gets the files and `set` alone.

use super::chart;
use super::deployment::Deployment;
use super::field::{fault, line_of};
use super::files::is_remote;
use super::reader::Reader;
use crate::fold::Assignment;
use crate::folder::EntryKind;
use crate::report::{Result, Warning, WarningCode};
use crate::value::{Node, Value};

/// Why a release's chart is rendered beforehand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Prerender {
    Patches,
    ForceNamespace,
    /// The chart is a folder without a `Chart.yaml`.
    Manifests,
    /// The same, with a `kustomization.yaml`.
    Kustomization,
}

impl Prerender {
    /// `None` for a release that goes to Helm as it is.
    pub fn of(deployment: &Deployment, reader: &Reader<'_>, warnings: &mut Vec<Warning>) -> Result<Option<Self>> {
        let has_patches = has_patches(deployment, reader, warnings)?;
        let prerender = match Self::of_folder(deployment, reader) {
            None if has_patches => Self::Patches,
            None if deployment.spec.force_namespace.is_some() => Self::ForceNamespace,
            None => return Ok(None),
            Some(prerender) => prerender,
        };
        let line = line_of(&deployment.spec.origin);
        tracing::debug!("taking only the files and `set` of the release at {line}, since {}", prerender.reason());
        Ok(Some(prerender))
    }

    /// A folder that may not be read counts as a chart, since the release's own values do not need it.
    fn of_folder(deployment: &Deployment, reader: &Reader<'_>) -> Option<Self> {
        let written = chart::written(deployment);
        if written.contains("://") {
            return None;
        }
        let folder = deployment.helmfile.directory.join(written);
        if folder.kind(reader.budget()).ok()? != Some(EntryKind::Directory) {
            return None;
        }
        let has = |name| folder.join(name).kind(reader.budget()).ok().map(|kind| kind.is_some());
        if has("Chart.yaml")? {
            return None;
        }
        Some(if has("kustomization.yaml")? { Self::Kustomization } else { Self::Manifests })
    }

    fn reason(self) -> &'static str {
        match self {
            Self::Patches => "it has patches or transformers",
            Self::ForceNamespace => "it has `forceNamespace`",
            Self::Manifests | Self::Kustomization => "its chart is a folder without a Chart.yaml",
        }
    }

    /// Refuses a `set` entry on which helmfile fails.
    pub fn check(self, set: &Assignment) -> Result<()> {
        if self == Self::Kustomization {
            return Err(fault(&set.origin, "helmfile takes no `set` for a kustomization; move this to `values`"));
        }
        // chartify joins Helm's arguments into one line, and cuts that at each space.
        if set.text.contains(' ') {
            let reason = self.reason();
            let detail = format!("helmfile fails on a space in this release's `set`, since {reason}; use `values`");
            return Err(fault(&set.origin, detail));
        }
        Ok(())
    }

    /// The warning about a value that the first run does not get. `field` is where it is written.
    pub fn lost(self, field: &str, origin: &Node) -> Warning {
        let reason = self.reason();
        let detail = format!(
            "helmfile renders this release's chart beforehand, since {reason}, and does so without `{field}`; \
             move this to the release's `values`"
        );
        Warning::new(WarningCode::NoEffect, detail).with_place(origin.place())
    }
}

/// A patch does not count if its file is missing, and `missingFileHandler` lets that pass.
fn has_patches(deployment: &Deployment, reader: &Reader<'_>, warnings: &mut Vec<Warning>) -> Result<bool> {
    let handler = deployment.spec.missing_file_handler.get();
    let missing = deployment.missing(handler.as_ref());
    let mut has_any = false;
    for patch in deployment.spec.patches.iter() {
        has_any |= match &patch.node.value {
            Value::Map(_) => true,
            // Nothing in a patch changes a value, so one that must exist is not fetched.
            Value::Text(location) if is_remote(location) && missing.is_error() && !missing.ignores_branch => true,
            Value::Text(location) => {
                !reader.find(location, &patch.node, &deployment.helmfile.directory, missing, warnings)?.is_empty()
            }
            _ => return Err(patch.neither_path_nor_map()),
        };
    }
    Ok(has_any)
}
