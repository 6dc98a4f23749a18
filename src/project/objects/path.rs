//! Paths that a build starts from: in a repository, or in an artifact that was copied together from several.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::budget::Budget;
use crate::folder::{self, DirEntry, EntryKind};
use crate::report::{Error, Result};
use crate::source::SourcePath;

/// Files by cleaned path. Each is a file of a repository, so that origins name what the user can open.
#[derive(Debug)]
pub(crate) struct Artifact {
    pub name: String,
    pub files: BTreeMap<String, RepoFile>,
}

/// One file, or several whose YAML is merged in order.
type RepoFile = Vec<SourcePath>;

#[derive(Clone, Debug)]
pub(crate) enum RepoPath {
    Source(SourcePath),
    Copied(Arc<Artifact>, String),
}

impl From<SourcePath> for RepoPath {
    fn from(path: SourcePath) -> Self {
        Self::Source(path)
    }
}

impl RepoPath {
    pub fn join(&self, relative: &str) -> Self {
        match self {
            Self::Source(path) => Self::Source(path.join(relative)),
            Self::Copied(artifact, path) => Self::Copied(Arc::clone(artifact), folder::join(path, relative)),
        }
    }

    /// A path from the top of a source, which neither a leading slash nor `..` can leave.
    pub fn below(&self, path: &str) -> Self {
        self.join(&format!(".{}", folder::clean(&format!("/{path}"))))
    }

    pub fn path(&self) -> &str {
        match self {
            Self::Source(path) => path.path(),
            Self::Copied(_, path) => path,
        }
    }

    pub fn label(&self) -> String {
        match self {
            Self::Source(path) => path.label(),
            Self::Copied(artifact, path) => format!("{path} in the artifact {}", artifact.name),
        }
    }

    pub fn kind(&self, budget: &Budget) -> Result<Option<EntryKind>> {
        match self {
            Self::Source(path) => path.kind(budget),
            Self::Copied(artifact, path) if artifact.files.contains_key(path) => Ok(Some(EntryKind::File)),
            Self::Copied(artifact, path) => Ok(artifact.below(path).next().map(|_| EntryKind::Directory)),
        }
    }

    pub fn list(&self, budget: &Budget) -> Result<Vec<DirEntry>> {
        let (artifact, path) = match self {
            Self::Source(path) => return path.list(budget),
            Self::Copied(artifact, path) => (artifact, path),
        };
        let kinds = artifact.below(path).map(|below| match below.split_once('/') {
            Some((name, _)) => (name, EntryKind::Directory),
            None => (below, EntryKind::File),
        });
        let kinds: BTreeMap<&str, EntryKind> = kinds.collect();
        Ok(kinds.into_iter().map(|(name, kind)| DirEntry { name: name.to_owned(), kind }).collect())
    }

    /// The repository's files behind this one.
    pub fn originals(&self) -> Result<&[SourcePath]> {
        match self {
            Self::Source(path) => Ok(std::slice::from_ref(path)),
            Self::Copied(artifact, path) => {
                let absent = || Error::not_found(format!("there is no {}", self.label()));
                artifact.files.get(path).map(Vec::as_slice).ok_or_else(absent)
            }
        }
    }
}

impl Artifact {
    /// The files below a folder, relative to it.
    pub fn below(&self, folder: &str) -> impl Iterator<Item = &str> {
        let prefix = if folder == "." { String::new() } else { format!("{folder}/") };
        self.files.range(prefix.clone()..).map_while(move |(path, _)| path.strip_prefix(&prefix))
    }
}

impl PartialEq for RepoPath {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Source(own), Self::Source(other)) => own == other,
            (Self::Copied(own, own_path), Self::Copied(other, other_path)) => {
                Arc::ptr_eq(own, other) && own_path == other_path
            }
            _ => false,
        }
    }
}

impl Eq for RepoPath {}

impl Hash for RepoPath {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.path().hash(state);
    }
}
