//! The user's own clone, from which a manifest's pinned revision is read without a fetch.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bytes::Bytes;

use super::commit::{self, Commit, Found};
use crate::budget::Budget;
use crate::folder::{DirEntry, EntryKind, Folder};
use crate::report::{Error, ErrorCode, Result};
use crate::source::git::LocalGit;
use crate::source::links;
use crate::source::path::FileSet;

pub(crate) struct LocalClone {
    top: PathBuf,
    /// In full, as in `refs/tags/v1`.
    pub refs: BTreeSet<String>,
}

/// The files that one commit keeps, by their paths from its top.
pub(crate) struct CommitFiles {
    commit: Commit,
    /// The branch, tag or id by which the user knows it.
    name: String,
}

impl LocalClone {
    /// `None` unless `top` is the top of a work tree, and git can read it.
    pub fn open(top: &str) -> Option<Self> {
        let top = Path::new(top).canonicalize().ok().filter(|top| top.join(".git").exists())?;
        let listed = LocalGit::new(&top, &["for-each-ref", "--format=%(refname)"]).output().ok()?;
        Some(Self { top, refs: String::from_utf8_lossy(&listed).lines().map(str::to_owned).collect() })
    }

    /// `None` if the clone lacks this ref or commit.
    pub fn files_at(&self, revision: &str, name: &str) -> Option<CommitFiles> {
        let id = commit::id_of(&self.top, &format!("{revision}^{{commit}}")).ok()?;
        let commit = Commit::with_id(self.top.clone(), &id).ok()?;
        Some(CommitFiles { commit, name: name.to_owned() })
    }
}

impl CommitFiles {
    fn follow(&self, path: &str) -> Result<(PathBuf, Found<'_>)> {
        let real = links::follow(self.commit.top(), path, |path| Ok(self.commit.find(path)?.into_target()))?;
        if !real.starts_with(self.commit.top()) {
            return Err(Error::forbidden("this path leads out of the repository"));
        }
        let found = self.commit.find(&real)?;
        Ok((real, found))
    }

    fn absent(&self) -> Error {
        Error::not_found(format!("there is no such file at {}", self.name))
    }
}

impl Folder for CommitFiles {
    fn read(&self, path: &str, budget: &Budget) -> Result<Bytes> {
        match self.follow(path)? {
            (real, Found::File(commit, id)) => commit.contents(&real, id, budget),
            (_, Found::Directory(_)) => Err(Error::invalid_source("this is a directory; name a file")),
            _ => Err(self.absent()),
        }
    }

    fn list(&self, path: &str, budget: &Budget) -> Result<Vec<DirEntry>> {
        let (real, Found::Directory(commit)) = self.follow(path)? else { return Err(self.absent()) };
        self.commit.listing(&real, commit.own_names_in(&real)?, budget, |path| match self.kind(path, budget) {
            // A link that leads outside is listed as a broken one is.
            Err(error) if error.code() == ErrorCode::SourceForbidden => Ok(None),
            kind => kind,
        })
    }

    fn kind(&self, path: &str, _: &Budget) -> Result<Option<EntryKind>> {
        Ok(self.follow(path)?.1.kind())
    }
}

impl FileSet for CommitFiles {
    /// As `git show` takes it.
    fn label(&self, path: &str) -> String {
        format!("{}:{path}", self.name)
    }

    fn revision(&self) -> Option<&str> {
        Some(self.commit.id())
    }
}
