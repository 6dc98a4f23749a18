//! The file system as it would be with another revision of a work tree checked out. Nothing is written.
//!
//! What a checkout would leave alone comes from the disk: ignored files, and all that is outside the work tree.

mod changes;
mod clone;
mod commit;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use bytes::Bytes;

use super::cache::Cache;
use super::disk::{Disk, OpenDisk};
use super::links;
use crate::budget::Budget;
use crate::folder::{DirEntry, EntryKind, Folder};
use crate::report::{Error, Result};
pub(crate) use clone::LocalClone;
use commit::{Commit, Found};

pub(crate) struct Revision {
    commit: Commit,
    /// The command's own, which are no changes.
    outputs: Vec<PathBuf>,
    changed_files: OnceLock<Result<Vec<String>>>,
    /// The working directory, without links.
    directory: PathBuf,
    real_paths: links::RealPaths,
    disk: OpenDisk,
    read_from_disk: Mutex<BTreeSet<String>>,
}

impl Revision {
    /// `top` is that of a work tree, without links. `name` is anything that git takes for a revision.
    pub fn open(top: PathBuf, name: &str, outputs: Vec<PathBuf>) -> Result<Arc<Self>> {
        let directory = std::env::current_dir().map_err(|_| Error::not_found("the working directory is gone"))?;
        let id = commit::id_of(&top, name)?;
        let revision = Arc::new(Self {
            commit: Commit::with_id(top, &id).map_err(|error| commit::unknown(name, &error))?,
            outputs,
            changed_files: OnceLock::new(),
            directory,
            real_paths: links::RealPaths::default(),
            disk: OpenDisk::new(Disk::Host { pipes: false }, Cache::default()),
            read_from_disk: Mutex::default(),
        });
        // Only the end of a diff needs them, so git looks for them while the project is read.
        let ahead = Arc::clone(&revision);
        std::thread::Builder::new().spawn(move || ahead.changed_files().is_ok()).ok();
        Ok(revision)
    }

    /// The files in which the work tree differs, as paths from the working directory.
    pub fn changed_files(&self) -> Result<&[String]> {
        let find = || changes::changed_files(self.commit.top(), self.id(), &self.directory, &self.outputs);
        self.changed_files.get_or_init(find).as_deref().map_err(Error::clone)
    }

    /// The commit's id.
    pub fn id(&self) -> &str {
        self.commit.id()
    }

    /// The files so far that git does not keep, and that were read as they are now.
    pub fn read_from_disk(&self) -> Vec<String> {
        self.read_from_disk.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    /// Where a path leads, if the revision itself has a file or a folder there.
    pub fn kept_at(&self, path: &str) -> Result<Option<PathBuf>> {
        let (real, found) = self.follow(path)?;
        Ok(found.kind().map(|_| real))
    }

    /// Where a path leads once the revision's links are followed.
    pub(super) fn real_path(&self, path: &str) -> Option<PathBuf> {
        self.follow_links(path).ok()
    }

    /// The real path that `path` leads to, and what is there.
    fn follow(&self, path: &str) -> Result<(PathBuf, Found<'_>)> {
        let real = self.follow_links(path)?;
        let found = self.commit.find(&real)?;
        Ok((real, found))
    }

    fn follow_links(&self, path: &str) -> Result<PathBuf> {
        let target_of = |path: &Path| {
            Ok(match self.commit.find(path)? {
                Found::OnDisk => std::fs::read_link(path).ok(),
                found => found.into_target(),
            })
        };
        self.real_paths.follow(&self.directory, path, target_of)
    }
}

impl Folder for Revision {
    fn read(&self, path: &str, budget: &Budget) -> Result<Bytes> {
        match self.follow(path)? {
            (real, Found::File(commit, id)) => commit.contents(&real, id, budget),
            (_, Found::Directory(..)) => {
                Err(Error::invalid_source("this is a directory; name a file, or use a glob such as *.yaml in it"))
            }
            (real, Found::OnDisk) => {
                let bytes = self.disk.read(&real.to_string_lossy(), budget)?.0.bytes;
                if !real.iter().any(|name| name == ".git") {
                    self.read_from_disk.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
                }
                Ok(bytes)
            }
            (_, Found::Link(_) | Found::Absent) => Err(Error::not_found("the base revision has no such file")),
        }
    }

    fn list(&self, path: &str, budget: &Budget) -> Result<Vec<DirEntry>> {
        let (real, names) = match self.follow(path)? {
            (real, Found::Directory(commit)) => {
                let names = commit.names_in(&real)?;
                (real, names)
            }
            (real, Found::OnDisk) => return self.disk.list(&real.to_string_lossy(), budget),
            _ => return Err(Error::not_found("the base revision has no such directory")),
        };
        self.commit.listing(&real, names, budget, |path| self.kind(path, budget))
    }

    fn kind(&self, path: &str, _: &Budget) -> Result<Option<EntryKind>> {
        match self.follow(path)? {
            (real, Found::OnDisk) => self.disk.kind(&real.to_string_lossy()),
            (_, found) => Ok(found.kind()),
        }
    }
}
