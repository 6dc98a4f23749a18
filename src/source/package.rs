//! The files in a chart's archive.

use std::sync::Arc;

use bytes::Bytes;

use super::location::Location;
use super::path::{FileSet, SourcePath};
use crate::budget::Budget;
use crate::folder::{DirEntry, EntryKind, Folder, MemoryFolder};
use crate::report::Result;

struct Package {
    archive: SourcePath,
    files: MemoryFolder,
}

/// The top of the chart that `archive` holds.
pub(crate) fn unpacked(archive: SourcePath, budget: &Budget) -> Result<SourcePath> {
    let files = crate::chart::unpack_whole(&archive.read(budget)?.blob.bytes, budget)?;
    Ok(SourcePath::top_of(Arc::new(Package { archive, files })))
}

impl Folder for Package {
    fn read(&self, path: &str, budget: &Budget) -> Result<Bytes> {
        self.files.read(path, budget)
    }

    fn list(&self, path: &str, budget: &Budget) -> Result<Vec<DirEntry>> {
        self.files.list(path, budget)
    }

    fn kind(&self, path: &str, budget: &Budget) -> Result<Option<EntryKind>> {
        self.files.kind(path, budget)
    }
}

impl FileSet for Package {
    fn label(&self, path: &str) -> String {
        format!("{}/{path}", self.archive.label())
    }

    fn location(&self) -> Option<&Location> {
        self.archive.location()
    }

    fn revision(&self) -> Option<&str> {
        self.archive.revision()
    }
}
