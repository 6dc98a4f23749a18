//! What a remote location gives, and how that is read as files.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;

use super::blob::Blob;
use super::location::Location;
use super::path::FileSet;
use crate::budget::Budget;
use crate::folder::{DirEntry, EntryKind, Folder};
use crate::report::{Error, Result};

#[derive(Clone)]
pub(crate) enum Fetched {
    File {
        blob: Blob,
        revision: Option<String>,
    },
    /// A tree of files, in which a source's path or glob is then looked up.
    Tree {
        folder: Arc<dyn Folder>,
        revision: String,
    },
}

impl PartialEq for Fetched {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File { blob, revision }, Self::File { blob: other_blob, revision: other_revision }) => {
                blob == other_blob && revision == other_revision
            }
            (Self::Tree { revision, .. }, Self::Tree { revision: other_revision, .. }) => revision == other_revision,
            _ => false,
        }
    }
}

/// A commit, or a file that has nothing beside it.
pub(super) struct RemoteFiles {
    pub fetched: Fetched,
    pub location: Location,
    pub label: String,
}

impl Folder for RemoteFiles {
    fn read(&self, path: &str, budget: &Budget) -> Result<Bytes> {
        self.blob(path, budget).map(|blob| blob.bytes)
    }

    fn list(&self, path: &str, budget: &Budget) -> Result<Vec<DirEntry>> {
        match &self.fetched {
            Fetched::Tree { folder, .. } => folder.list(path, budget),
            Fetched::File { .. } => Err(Error::not_found("there is no such directory")),
        }
    }

    fn kind(&self, path: &str, budget: &Budget) -> Result<Option<EntryKind>> {
        match &self.fetched {
            Fetched::Tree { folder, .. } => folder.kind(path, budget),
            Fetched::File { .. } => Ok((self.location.path() == path).then_some(EntryKind::File)),
        }
    }

    fn file_ids(&self) -> Option<BTreeMap<String, &str>> {
        match &self.fetched {
            Fetched::Tree { folder, .. } => folder.file_ids(),
            Fetched::File { .. } => None,
        }
    }
}

impl FileSet for RemoteFiles {
    fn label(&self, path: &str) -> String {
        self.location.label_of(path).unwrap_or_else(|| self.label.clone())
    }

    fn blob(&self, path: &str, budget: &Budget) -> Result<Blob> {
        match &self.fetched {
            Fetched::Tree { folder, .. } => Ok(folder.read(path, budget)?.into()),
            Fetched::File { blob, .. } if self.location.path() == path => Ok(blob.clone()),
            Fetched::File { .. } => Err(Error::not_found("there is no such file")),
        }
    }

    fn blob_if_small(&self, path: &str, _: usize, budget: &Budget) -> Option<Blob> {
        match self.fetched {
            Fetched::File { .. } => self.blob(path, budget).ok(),
            Fetched::Tree { .. } => None,
        }
    }

    fn location(&self) -> Option<&Location> {
        Some(&self.location)
    }

    fn revision(&self) -> Option<&str> {
        match &self.fetched {
            Fetched::File { revision, .. } => revision.as_deref(),
            Fetched::Tree { revision, .. } => Some(revision),
        }
    }
}
