//! The local files of one request, and whether they are still as it saw them.

use std::path::PathBuf;
use std::sync::Arc;

use bytes::Bytes;

use super::blob::Blob;
use super::cache::Cache;
use super::disk::{Disk, OpenDisk};
use super::path::FileSet;
use super::revision::Revision;
use super::work_tree::WorkTree;
use crate::budget::Budget;
use crate::folder::{DirEntry, EntryKind, FileVersion, Folder, MemoryFolder};
use crate::report::{Error, ErrorCode, Result};
use crate::work::{self, Look, Note, Seen};

/// What one request's paths see: its `files` on top of the disk. Every look at them is noted.
pub(crate) struct LocalFolder {
    uploads: MemoryFolder,
    disk: OpenDisk,
    /// In place of the disk.
    base: Option<Arc<Revision>>,
    /// If there is one, all that lies outside it is secret.
    work_tree: Option<Arc<WorkTree>>,
}

impl LocalFolder {
    pub fn new(uploads: MemoryFolder, disk: Disk, cache: Cache) -> Self {
        let disk = if uploads.stands_alone() { Disk::Closed } else { disk };
        Self { uploads, disk: OpenDisk::new(disk, cache), base: None, work_tree: None }
    }

    /// With the disk as a revision has it, if one is given.
    #[must_use]
    pub fn at(self, base: Option<Arc<Revision>>) -> Self {
        Self { base, ..self }
    }

    /// For a project, whose many files must all be of one version.
    #[must_use]
    pub fn with_pinned_links(self) -> Self {
        Self { disk: self.disk.with_pinned_links(), ..self }
    }

    /// For a reply that may be published.
    #[must_use]
    pub fn secret_outside(self, work_tree: WorkTree) -> Self {
        Self { work_tree: Some(Arc::new(work_tree)), ..self }
    }

    pub fn base(&self) -> Option<&Revision> {
        self.base.as_deref()
    }

    /// The same files as they are now. A pipe among `looks` cannot be read again, and keeps what it gave.
    pub(super) fn afresh(&self, looks: &[Look]) -> Self {
        let mut uploads = self.uploads.clone();
        for look in looks.iter().filter(|look| look.version.is_none() && self.base.is_none()) {
            if let Seen::Contents(Ok(bytes)) = &look.seen {
                uploads.insert(&look.path, bytes.clone());
            }
        }
        Self { uploads, disk: self.disk.afresh(), base: self.base.clone(), work_tree: self.work_tree.clone() }
    }

    /// Whether the disk takes no part in these files, so that they cannot change.
    pub(super) fn is_fixed(&self) -> bool {
        self.disk.is_closed() || self.base.is_some()
    }

    pub(super) fn is_being_checked_out(&self, path: &str) -> bool {
        self.disk.is_being_checked_out(path)
    }

    /// Whether a look would see the same here.
    pub(super) fn shows_the_same(&self, look: &Look, budget: &Budget) -> bool {
        let has_identity = |version: FileVersion| self.disk.identity(&look.path) == Some(version.identity);
        look.version.is_some_and(|version| version.had_settled && has_identity(version)) || look.holds_in(self, budget)
    }

    /// As [`Self::shows_the_same`], and a file must not have been written meanwhile, even with what it held before.
    pub(super) fn is_untouched(&self, look: &Look, budget: &Budget) -> bool {
        let Some(version) = look.version else { return look.holds_in(self, budget) };
        self.disk.identity(&look.path) == Some(version.identity) && (version.had_settled || look.holds_in(self, budget))
    }

    fn versioned(&self, path: &str, budget: &Budget) -> Result<(Blob, Option<FileVersion>)> {
        if self.is_upload(path) || self.uploads.stands_alone() {
            Ok((self.uploads.read(path, budget)?.into(), None))
        } else if let Some(base) = &self.base {
            Ok((base.read(path, budget)?.into(), None))
        } else {
            self.disk.read(path, budget)
        }
    }

    fn entries(&self, path: &str, budget: &Budget) -> Result<Vec<DirEntry>> {
        if self.uploads.stands_alone() {
            let entries = self.uploads.list(path, budget)?;
            budget.nodes(entries.len())?;
            return Ok(entries);
        }
        let mut entries = self.uploads.list(path, budget).unwrap_or_default();
        budget.nodes(entries.len())?;
        match self.base().map_or_else(|| self.disk.list(path, budget), |base| base.list(path, budget)) {
            Ok(on_disk) => entries.extend(on_disk),
            Err(error) if !entries.is_empty() && is_out_of_sight(error.code()) => {}
            Err(error) => return Err(error),
        }
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        entries.dedup_by(|a, b| a.name == b.name);
        Ok(entries)
    }

    fn kind_at(&self, path: &str, budget: &Budget) -> Result<Option<EntryKind>> {
        match self.uploads.kind(path, budget)? {
            None if let Some(base) = &self.base => base.kind(path, budget),
            None if !self.disk.is_closed() => self.disk.kind(path),
            found => Ok(found),
        }
    }
}

impl Folder for LocalFolder {
    fn read(&self, path: &str, budget: &Budget) -> Result<Bytes> {
        self.blob(path, budget).map(|blob| blob.bytes)
    }

    fn list(&self, path: &str, budget: &Budget) -> Result<Vec<DirEntry>> {
        let entries = self.entries(path, budget);
        note(path, Seen::Listing(entries.as_ref().cloned().map_err(Error::code)), None);
        entries
    }

    fn kind(&self, path: &str, budget: &Budget) -> Result<Option<EntryKind>> {
        let kind = self.kind_at(path, budget);
        note(path, Seen::Kind(kind.as_ref().copied().map_err(Error::code)), None);
        kind
    }
}

impl FileSet for LocalFolder {
    fn label(&self, path: &str) -> String {
        path.to_owned()
    }

    fn blob(&self, path: &str, budget: &Budget) -> Result<Blob> {
        let failed = |error: &Error| note(path, Seen::Contents(Err(error.code())), None);
        let (blob, version) = self.versioned(path, budget).inspect_err(failed)?;
        note(path, Seen::Contents(Ok(blob.bytes.clone())), version);
        Ok(blob)
    }

    fn blob_if_small(&self, path: &str, most_bytes: usize, budget: &Budget) -> Option<Blob> {
        match self.uploads.get(path) {
            Some(bytes) if bytes.len() > most_bytes => None,
            Some(_) => self.blob(path, budget).ok(),
            None if self.base.is_some() => None,
            None => {
                let (blob, version) = self.disk.read_if_small(path, most_bytes, budget)?;
                tracing::debug!("reading {path}");
                note(path, Seen::Contents(Ok(blob.bytes.clone())), version);
                Some(blob)
            }
        }
    }

    fn log_reading(&self, label: &str) {
        tracing::debug!("reading {label}{}", if self.base.is_some() { " at the base" } else { "" });
    }

    fn is_secret(&self, path: &str) -> bool {
        let Some(work_tree) = self.work_tree.as_ref().filter(|_| !self.is_upload(path) && !self.uploads.stands_alone())
        else {
            return false;
        };
        self.real_path(path).is_none_or(|real| !work_tree.holds(path, &real))
    }

    fn is_upload(&self, path: &str) -> bool {
        self.uploads.get(path).is_some()
    }

    fn real_path(&self, path: &str) -> Option<PathBuf> {
        match &self.base {
            _ if self.uploads.stands_alone() => Some(self.uploads.key(path).into()),
            Some(base) => base.real_path(path),
            None => Some(self.disk.real_path(path)),
        }
    }
}

fn note(path: &str, seen: Seen, version: Option<FileVersion>) {
    work::note(Note::Look(Look { path: path.to_owned(), seen, version }));
}

fn is_out_of_sight(code: ErrorCode) -> bool {
    matches!(code, ErrorCode::SourceNotFound | ErrorCode::SourceForbidden)
}
