use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use bytes::Bytes;

use super::disk::OpenDisk;
use super::{Blob, Cache, Disk};
use crate::budget::Budget;
use crate::folder::{DirEntry, EntryKind, Folder, MemoryFolder};
use crate::report::{ErrorCode, Result};

/// What one request's paths see: its `files` on top of the disk.
pub(crate) struct LocalFolder<'a> {
    uploads: &'a MemoryFolder,
    disk: OpenDisk<'a>,
    /// Each file is read once, so that a request sees one version of it, and a pipe can be named twice.
    seen: Mutex<BTreeMap<String, Blob>>,
}

impl<'a> LocalFolder<'a> {
    pub fn new(uploads: &'a MemoryFolder, disk: &'a Disk, cache: &'a Cache) -> Self {
        Self { uploads, disk: OpenDisk::new(disk, cache), seen: Mutex::default() }
    }

    pub fn read_blob(&self, path: &str, budget: &Budget) -> Result<Blob> {
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(blob) = seen.get(path) {
            return Ok(blob.clone());
        }
        let blob = match self.uploads.get(path) {
            Some(_) => self.uploads.read(path, budget)?.into(),
            None => self.disk.read(path, budget)?,
        };
        budget.charge_memory(path.len() + size_of::<(String, Blob)>())?;
        seen.insert(path.to_owned(), blob.clone());
        Ok(blob)
    }
}

impl Folder for LocalFolder<'_> {
    fn read(&self, path: &str, budget: &Budget) -> Result<Bytes> {
        self.read_blob(path, budget).map(|blob| blob.bytes)
    }

    fn list(&self, path: &str, budget: &Budget) -> Result<Vec<DirEntry>> {
        let mut entries = self.uploads.list(path, budget).unwrap_or_default();
        budget.nodes(entries.len())?;
        match self.disk.list(path, budget) {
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
            None if !self.disk.is_closed() => self.disk.kind(path),
            found => Ok(found),
        }
    }
}

fn is_out_of_sight(code: ErrorCode) -> bool {
    matches!(code, ErrorCode::SourceNotFound | ErrorCode::SourceForbidden)
}
