//! Which helmfiles a path stands for.

use super::reader::Reader;
use super::{known, parts};
use crate::budget::Budget;
use crate::folder::{self, EntryKind, Folder};
use crate::report::{Error, Result};
use crate::source::SourcePath;
use crate::text;

const USUAL_NAMES: [&str; 3] = ["helmfile.yaml", "helmfile.yaml.gotmpl", "helmfile.d"];

pub(super) struct TopHelmfiles {
    /// Where the user would run helmfile.
    pub working_folder: SourcePath,
    pub files: Vec<SourcePath>,
    /// Helmfiles beside the usual one. Those that it includes itself are not read a second time.
    pub beside: Vec<SourcePath>,
}

impl Reader<'_> {
    /// The helmfiles of the path that a request names.
    ///
    /// `helmfile -f FOLDER` takes every YAML file there for a helmfile, and fails on a repository's other files.
    /// Such a folder is read as plain `helmfile` reads it, by the usual names.
    pub fn entries(&self, entry: &SourcePath) -> Result<TopHelmfiles> {
        let mut entries = TopHelmfiles { working_folder: entry.top(), files: Vec::new(), beside: Vec::new() };
        if entry.kind(self.budget())? == Some(EntryKind::Directory) {
            for path in USUAL_NAMES.map(|name| entry.join(name)) {
                if path.kind(self.budget())?.is_some() {
                    entries.files.extend(self.helmfiles_at(&path)?);
                }
            }
        }
        if entries.files.is_empty() {
            entries.files = self.helmfiles_at(entry)?;
        } else {
            entries.working_folder = entry.clone();
            entries.beside = self.beside_usual(entry)?;
        }
        if entries.files.is_empty() {
            let detail = "this folder has no helmfile.yaml, helmfile.yaml.gotmpl, helmfile.d or other YAML file";
            return Err(Error::not_found(detail).in_source(&entry.label()));
        }
        Ok(entries)
    }

    /// A file, or the YAML files of a folder.
    pub fn helmfiles_at(&self, path: &SourcePath) -> Result<Vec<SourcePath>> {
        if path.kind(self.budget())? != Some(EntryKind::Directory) {
            return Ok(vec![path.clone()]);
        }
        let listed = path.list(self.budget())?;
        Ok(listed.iter().filter(|entry| is_yaml(&entry.name)).map(|entry| path.join(&entry.name)).collect())
    }

    fn beside_usual(&self, folder: &SourcePath) -> Result<Vec<SourcePath>> {
        let mut found = Vec::new();
        for path in self.helmfiles_at(folder)?.into_iter().filter(|path| !USUAL_NAMES.contains(&path.name())) {
            let file = path.read(self.budget())?;
            let text = file.text().unwrap_or_default();
            let keys: Vec<&str> = parts::top_keys(&text).collect();
            if keys.is_empty() || !keys.iter().all(|key| known::is_among(known::TOP_LEVEL, key)) {
                tracing::debug!(
                    "taking only the usual names in {}, since {} is no helmfile",
                    folder.label(),
                    file.label
                );
                return Ok(Vec::new());
            }
            if keys.iter().any(|key| leads_to_releases(key)) {
                found.push(path);
            } else {
                tracing::debug!("skipping {}, since it has no `releases`, `helmfiles` or `bases`", file.label);
            }
        }
        Ok(found)
    }
}

/// helmfile moves to the folder of a helmfile that stands alone, and stays where it is for a folder of several.
pub(super) fn working_folder(files: &[SourcePath], current: &SourcePath) -> SourcePath {
    match files {
        [only] => only.parent(),
        _ => current.clone(),
    }
}

/// Whether [`Reader::entries`] would find a project in this folder, and not only other YAML.
pub(crate) fn holds_helmfile(directory: &str, files: &dyn Folder, budget: &Budget) -> Result<bool> {
    for entry in files.list(directory, budget)? {
        if USUAL_NAMES.contains(&entry.name.as_str()) {
            return Ok(true);
        }
        if entry.kind == EntryKind::File && is_yaml(&entry.name) {
            let bytes = files.read(&folder::join(directory, &entry.name), budget)?;
            if parts::top_keys(&text::decode(&bytes).unwrap_or_default()).any(leads_to_releases) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn leads_to_releases(key: &str) -> bool {
    matches!(key, "releases" | "helmfiles" | "bases")
}

/// Whether a name fits `*.y*ml` or `*.y*ml.gotmpl`.
fn is_yaml(name: &str) -> bool {
    let name = name.strip_suffix(".gotmpl").unwrap_or(name);
    name.strip_suffix("ml").is_some_and(|stem| stem.contains(".y"))
}
