use std::sync::Arc;

use bytes::Bytes;

use super::disk::OpenDisk;
use super::{Blob, Cache, Disk, Revision};
use crate::budget::Budget;
use crate::folder::{DirEntry, EntryKind, Folder, MemoryFolder};
use crate::report::{ErrorCode, Result};

/// What one request's paths see: its `files` on top of the disk.
pub(crate) struct LocalFolder {
    uploads: MemoryFolder,
    disk: OpenDisk,
    /// In place of the disk.
    base: Option<Arc<Revision>>,
}

impl LocalFolder {
    pub fn new(uploads: MemoryFolder, disk: Disk, cache: Cache) -> Self {
        let disk = if uploads.stands_alone() { Disk::Closed } else { disk };
        Self { uploads, disk: OpenDisk::new(disk, cache), base: None }
    }

    /// With the disk as a revision has it, if one is given.
    #[must_use]
    pub fn at(self, base: Option<Arc<Revision>>) -> Self {
        Self { base, ..self }
    }

    pub fn base(&self) -> Option<&Revision> {
        self.base.as_deref()
    }

    pub fn is_upload(&self, path: &str) -> bool {
        self.uploads.get(path).is_some()
    }

    pub(super) fn read_blob(&self, path: &str, budget: &Budget) -> Result<Blob> {
        if self.is_upload(path) || self.uploads.stands_alone() {
            Ok(self.uploads.read(path, budget)?.into())
        } else if let Some(base) = &self.base {
            Ok(base.read(path, budget)?.into())
        } else {
            self.disk.read(path, budget)
        }
    }

    pub(super) fn read_if_small(&self, path: &str, most_bytes: usize, budget: &Budget) -> Option<Blob> {
        match self.uploads.get(path) {
            Some(bytes) if bytes.len() > most_bytes => None,
            Some(_) => self.read_blob(path, budget).ok(),
            None if self.base.is_some() => None,
            None => self.disk.read_if_small(path, most_bytes, budget),
        }
    }
}

impl Folder for LocalFolder {
    fn read(&self, path: &str, budget: &Budget) -> Result<Bytes> {
        self.read_blob(path, budget).map(|blob| blob.bytes)
    }

    fn list(&self, path: &str, budget: &Budget) -> Result<Vec<DirEntry>> {
        if self.uploads.stands_alone() {
            return self.uploads.list(path, budget).and_then(|entries| budget.nodes(entries.len()).map(|()| entries));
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

    fn kind(&self, path: &str, budget: &Budget) -> Result<Option<EntryKind>> {
        match self.uploads.kind(path, budget)? {
            None if let Some(base) = &self.base => base.kind(path, budget),
            None if !self.disk.is_closed() => self.disk.kind(path),
            found => Ok(found),
        }
    }
}

fn is_out_of_sight(code: ErrorCode) -> bool {
    matches!(code, ErrorCode::SourceNotFound | ErrorCode::SourceForbidden)
}
