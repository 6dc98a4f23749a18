//! Local files as Flux and Argo CD get them: they have the repository, and nothing around it.

use std::path::PathBuf;
use std::sync::Arc;

use bytes::Bytes;

use super::blob::Blob;
use super::path::{FileSet, SourcePath};
use crate::budget::Budget;
use crate::folder::{self, DirEntry, EntryKind, Folder};
use crate::report::{Error, Result};

/// It has the same paths as the local files.
struct Confined {
    top: SourcePath,
    real_top: PathBuf,
}

/// The same folder, from which neither a link nor `..` leads out. A commit has nothing around it as it is.
pub(crate) fn confined(top: &SourcePath) -> SourcePath {
    let Some(real_top) = top.real_path() else { return top.clone() };
    SourcePath::top_of(Arc::new(Confined { top: top.clone(), real_top })).with_path(top.path())
}

/// Whether a local path is in a local folder, once their links are followed.
pub(crate) fn is_within(path: &SourcePath, top: &SourcePath) -> bool {
    path.real_path().zip(top.real_path()).is_some_and(|(path, top)| path.starts_with(top))
}

impl Confined {
    fn inside(&self, path: &str) -> Result<SourcePath> {
        let local = self.top.with_path(path);
        if local.real_path().is_some_and(|real| real.starts_with(&self.real_top)) {
            return Ok(local);
        }
        let top = self.top.label();
        Err(Error::forbidden(format!(
            "this leads out of the repository, where Flux and Argo CD cannot read; if {top} is not its top, \
             give --repository-root"
        )))
    }
}

impl Folder for Confined {
    fn read(&self, path: &str, budget: &Budget) -> Result<Bytes> {
        self.blob(path, budget).map(|blob| blob.bytes)
    }

    /// A link to a folder outside holds nothing that is deployed. One to a file stays, so that reading it says why.
    fn list(&self, path: &str, budget: &Budget) -> Result<Vec<DirEntry>> {
        let mut entries = self.inside(path)?.list(budget)?;
        entries.retain(|entry| entry.kind == EntryKind::File || self.inside(&folder::join(path, &entry.name)).is_ok());
        Ok(entries)
    }

    fn kind(&self, path: &str, budget: &Budget) -> Result<Option<EntryKind>> {
        self.inside(path)?.kind(budget)
    }
}

impl FileSet for Confined {
    fn label(&self, path: &str) -> String {
        self.top.with_path(path).label()
    }

    fn blob(&self, path: &str, budget: &Budget) -> Result<Blob> {
        Ok(self.inside(path)?.read_as(self.label(path), budget)?.blob)
    }

    fn is_upload(&self, path: &str) -> bool {
        self.top.with_path(path).is_upload()
    }

    fn real_path(&self, path: &str) -> Option<PathBuf> {
        self.top.with_path(path).real_path()
    }
}
