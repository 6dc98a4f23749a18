//! One request's view of a set of files: each is read once, so that the request sees one version of it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use bytes::Bytes;

use super::record::{Reading, Record};
use super::{Blob, Fetch, Fetched, LocalFolder, Location};
use crate::budget::Budget;
use crate::folder::{DirEntry, EntryKind, Folder};
use crate::report::{Error, Result};

pub(super) struct Tree {
    files: Files,
    record: Arc<Record>,
    /// A slot is filled outside the lock, so that threads read different files at the same time.
    seen: Mutex<HashMap<String, Arc<OnceLock<Result<Blob>>>>>,
}

enum Files {
    Local(LocalFolder),
    /// A commit, or a file that has nothing beside it.
    Remote {
        fetched: Fetched,
        location: Location,
        label: String,
    },
}

impl Tree {
    pub fn local(folder: LocalFolder, record: Arc<Record>) -> Self {
        Self { files: Files::Local(folder), record, seen: Mutex::default() }
    }

    pub fn remote(fetch: &Fetch, fetched: Fetched, record: Arc<Record>) -> Self {
        let files = Files::Remote { fetched, location: fetch.location.clone(), label: fetch.label.clone() };
        Self { files, record, seen: Mutex::default() }
    }

    pub fn label(&self, path: &str) -> String {
        match &self.files {
            Files::Local(_) => path.to_owned(),
            Files::Remote { location, label, .. } => location.label_of(path).unwrap_or_else(|| label.clone()),
        }
    }

    /// The path of a file that was read, and has this label.
    pub fn path_labelled(&self, label: &str) -> Option<String> {
        let seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        let mut read = seen.iter().filter(|(_, slot)| slot.get().is_some_and(Result::is_ok));
        read.find(|(path, _)| self.label(path) == label).map(|(path, _)| path.clone())
    }

    /// What was fetched, unless these are the local files.
    pub fn location(&self) -> Option<&Location> {
        match &self.files {
            Files::Local(_) => None,
            Files::Remote { location, .. } => Some(location),
        }
    }

    pub fn is_upload(&self, path: &str) -> bool {
        matches!(&self.files, Files::Local(folder) if folder.is_upload(path))
    }

    pub fn revision(&self) -> Option<&str> {
        match &self.files {
            Files::Local(_) => None,
            Files::Remote { fetched: Fetched::File { revision, .. }, .. } => revision.as_deref(),
            Files::Remote { fetched: Fetched::Tree { revision, .. }, .. } => Some(revision),
        }
    }

    /// Reads a file that the caller will record under a label of its own.
    pub fn read_unrecorded(&self, path: &str, budget: &Budget) -> Result<Blob> {
        self.slot(path, budget)?.get_or_init(|| self.load(path, budget)).clone()
    }

    pub fn read_recorded(&self, path: &str, budget: &Budget) -> Result<Blob> {
        let blob = self.read_unrecorded(path, budget)?;
        let revision = self.revision().map(str::to_owned);
        self.record.add_other(Reading { label: self.label(path), bytes: blob.bytes.clone(), revision });
        Ok(blob)
    }

    /// The file, if it has at most `most_bytes` and can be had without waiting.
    pub fn peek(&self, path: &str, most_bytes: usize, budget: &Budget) -> Option<Blob> {
        let slot = self.slot(path, budget).ok()?;
        if slot.get().is_none() {
            let blob = match &self.files {
                Files::Local(folder) => folder.read_if_small(path, most_bytes, budget)?,
                Files::Remote { fetched: Fetched::File { .. }, .. } => self.load(path, budget).ok()?,
                Files::Remote { fetched: Fetched::Tree { .. }, .. } => return None,
            };
            slot.get_or_init(|| Ok(blob));
        }
        slot.get()?.clone().ok().filter(|blob| blob.bytes.len() <= most_bytes)
    }

    fn slot(&self, path: &str, budget: &Budget) -> Result<Arc<OnceLock<Result<Blob>>>> {
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(slot) = seen.get(path) {
            return Ok(Arc::clone(slot));
        }
        // The path stands here and in the record.
        budget.charge_memory(3 * path.len() + size_of::<(String, Blob, String, Reading)>())?;
        Ok(Arc::clone(seen.entry(path.to_owned()).or_default()))
    }

    fn load(&self, path: &str, budget: &Budget) -> Result<Blob> {
        match &self.files {
            Files::Local(folder) => folder.read_blob(path, budget),
            Files::Remote { fetched: Fetched::Tree { folder, .. }, .. } => Ok(folder.read(path, budget)?.into()),
            Files::Remote { fetched: Fetched::File { blob, .. }, location, .. } if location.path() == path => {
                Ok(blob.clone())
            }
            Files::Remote { .. } => Err(Error::not_found("there is no such file")),
        }
    }
}

impl Folder for Tree {
    fn read(&self, path: &str, budget: &Budget) -> Result<Bytes> {
        self.read_recorded(path, budget).map(|blob| blob.bytes)
    }

    fn list(&self, path: &str, budget: &Budget) -> Result<Vec<DirEntry>> {
        match &self.files {
            Files::Local(folder) => folder.list(path, budget),
            Files::Remote { fetched: Fetched::Tree { folder, .. }, .. } => folder.list(path, budget),
            Files::Remote { .. } => Err(Error::not_found("there is no such directory")),
        }
    }

    fn kind(&self, path: &str, budget: &Budget) -> Result<Option<EntryKind>> {
        match &self.files {
            Files::Local(folder) => folder.kind(path, budget),
            Files::Remote { fetched: Fetched::Tree { folder, .. }, .. } => folder.kind(path, budget),
            Files::Remote { location, .. } => Ok((location.path() == path).then_some(EntryKind::File)),
        }
    }
}
