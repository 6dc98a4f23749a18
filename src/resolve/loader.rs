//! From a planned source to the files that it stands for.

use std::cell::Cell;
use std::sync::LazyLock;

use super::fetching::Fetches;
use super::plan::{Origin, PlannedSource};
use crate::budget::Budget;
use crate::folder::{self, Folder, MemoryFolder};
use crate::report::{Error, ErrorCode, Result, Warning, WarningCode};
use crate::request::Missing;
use crate::source::{Blob, Cache, Disk, Fetched, LocalFolder, Location, glob};

/// What a file that stands alone, such as one at a URL, has beside it.
static NO_FILES: LazyLock<MemoryFolder> = LazyLock::new(MemoryFolder::default);

pub(super) struct Loader<'a> {
    pub local: LocalFolder<'a>,
    pub cache: &'a Cache,
    pub fetches: &'a Fetches,
    pub budget: &'a Budget,
    files_loaded: Cell<usize>,
}

pub(super) struct File<'a> {
    pub label: String,
    /// Its path within `folder`.
    pub path: String,
    pub folder: &'a dyn Folder,
    pub blob: Blob,
    pub revision: Option<&'a str>,
    pub is_secret: bool,
}

impl File<'_> {
    /// Renaming a source does not change what it is, and a name can say what a URL does not.
    pub fn has_ending(&self, ending: &str) -> bool {
        self.path.ends_with(ending) || self.label.ends_with(ending)
    }
}

impl<'a> Loader<'a> {
    pub fn new(
        uploads: &'a MemoryFolder,
        disk: &'a Disk,
        cache: &'a Cache,
        fetches: &'a Fetches,
        budget: &'a Budget,
    ) -> Self {
        Self { local: LocalFolder::new(uploads, disk, cache), cache, fetches, budget, files_loaded: Cell::new(0) }
    }

    /// Gives `take` each file of a source, in order. A skipped source gives its warning, if any, instead.
    pub fn each_file(
        &self,
        source: &PlannedSource,
        missing: Missing,
        mut take: impl FnMut(File<'_>) -> Result<()>,
    ) -> Result<Option<Warning>> {
        let mut skipped = None;
        let mut excuse = |error: Error| match (error.code(), source.missing.unwrap_or(missing)) {
            (ErrorCode::SourceNotFound, Missing::Info | Missing::Debug) => Ok(()),
            (ErrorCode::SourceNotFound, Missing::Warn) => {
                let warning = Warning::new(WarningCode::SourceSkipped, WarningCode::SourceSkipped.summary());
                skipped = Some(warning.in_source(error.place().source.as_ref().unwrap_or(&source.label)));
                Ok(())
            }
            _ => Err(error.in_source(&source.label)),
        };
        match self.matches(source) {
            Err(error) => excuse(error)?,
            Ok(matches) => {
                for path in matches {
                    match self.load(source, path) {
                        Ok(file) => take(file)?,
                        Err(error) => excuse(error)?,
                    }
                }
            }
        }
        Ok(skipped)
    }

    /// The one file of a source that is not a layer. Its path is not a glob.
    pub fn one_file(&self, source: &PlannedSource) -> Result<File<'_>> {
        self.load(source, None)
    }

    /// Starts the count of files again, for a second pass over the same sources.
    pub fn recount(&self) {
        self.files_loaded.set(0);
        self.budget.recount();
    }

    /// The paths that a glob matches, or one `None` for a source that is not a glob.
    fn matches(&self, source: &PlannedSource) -> Result<Vec<Option<String>>> {
        let paths = match &source.origin {
            Origin::Local(path) => glob::matches(path, &self.local, self.budget)?,
            Origin::Remote(index, location) => match self.fetches.get(*index)? {
                Fetched::Tree { folder, .. } => glob::matches(location.path_in_tree(), folder.as_ref(), self.budget)?,
                _ => None,
            },
            _ => None,
        };
        Ok(paths.map_or_else(|| vec![None], |paths| paths.into_iter().map(Some).collect()))
    }

    fn load(&self, source: &PlannedSource, matched: Option<String>) -> Result<File<'_>> {
        let label = match (&matched, &source.origin) {
            (Some(path), _) if source.is_named => format!("{} ({path})", source.label),
            (Some(path), Origin::Remote(_, Location::Git(location))) => location.label_of(path),
            (Some(path), _) => path.clone(),
            (None, _) => source.label.clone(),
        };
        let loaded = self.read(source, matched, label.clone()).and_then(|file| {
            self.files_loaded.set(self.files_loaded.get() + 1);
            self.budget.check_source_count(self.files_loaded.get())?;
            if let Some(digest) = source.sha256 {
                self.budget.refuse_trial()?;
                self.budget.check_time()?;
                digest.verify(&file.blob.bytes)?;
            }
            Ok(file)
        });
        loaded.map_err(|error| error.in_source(&label))
    }

    fn read(&self, source: &PlannedSource, matched: Option<String>, label: String) -> Result<File<'_>> {
        let local = |path: &str, blob| File {
            label: label.clone(),
            path: folder::clean(path),
            folder: &self.local,
            blob,
            revision: None,
            is_secret: false,
        };
        match &source.origin {
            Origin::Values(_) => Err(Error::invalid_request("this needs a file, and `values` is a map; use `content`")),
            Origin::Content(bytes) => {
                self.budget.check_source_size(bytes.len())?;
                self.budget.shared_bytes(bytes.len())?;
                Ok(local(&source.label, bytes.clone().into()))
            }
            Origin::Local(path) => {
                let path = matched.as_ref().unwrap_or(path);
                Ok(local(path, self.local.read_blob(path, self.budget)?))
            }
            Origin::Remote(index, location) => match self.fetches.get(*index)? {
                Fetched::File { blob, revision } => Ok(File {
                    label,
                    path: location.file_name(),
                    folder: &*NO_FILES,
                    blob: blob.clone(),
                    revision: revision.as_deref(),
                    is_secret: location.is_secret(),
                }),
                Fetched::Tree { folder, revision } => {
                    let path = matched.unwrap_or_else(|| location.path_in_tree().to_owned());
                    let blob = folder.read(&path, self.budget)?.into();
                    Ok(File { label, path, folder: folder.as_ref(), blob, revision: Some(revision), is_secret: false })
                }
            },
        }
    }
}
