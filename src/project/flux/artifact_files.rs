//! What a Flux ArtifactGenerator copies together from several repositories.

use std::collections::BTreeMap;

use bytes::Bytes;

use crate::budget::Budget;
use crate::folder::{DirEntry, EntryKind, Folder};
use crate::report::{Error, Result};
use crate::source::{FileSet, SourcePath};

pub(super) struct Artifact {
    pub name: String,
    /// By cleaned path: the file of a repository that stands there, or several whose YAML is merged in order.
    pub files: BTreeMap<String, Vec<SourcePath>>,
}

impl Artifact {
    /// The files below a folder, relative to it.
    pub fn below(&self, folder: &str) -> impl Iterator<Item = &str> {
        let prefix = if folder == "." { String::new() } else { format!("{folder}/") };
        self.files.range(prefix.clone()..).map_while(move |(path, _)| path.strip_prefix(&prefix))
    }

    fn copied_to(&self, path: &str) -> Result<&[SourcePath]> {
        let absent = || Error::not_found(format!("there is no {}", self.label(path)));
        self.files.get(path).map(Vec::as_slice).ok_or_else(absent)
    }
}

impl Folder for Artifact {
    fn read(&self, path: &str, budget: &Budget) -> Result<Bytes> {
        match self.copied_to(path)? {
            [only] => Ok(only.read(budget)?.blob.bytes),
            _ => Err(Error::invalid_source("a file that an ArtifactGenerator merges is not implemented here")),
        }
    }

    fn list(&self, path: &str, _: &Budget) -> Result<Vec<DirEntry>> {
        let kinds = self.below(path).map(|below| match below.split_once('/') {
            Some((name, _)) => (name, EntryKind::Directory),
            None => (below, EntryKind::File),
        });
        let kinds: BTreeMap<&str, EntryKind> = kinds.collect();
        Ok(kinds.into_iter().map(|(name, kind)| DirEntry { name: name.to_owned(), kind, link: None }).collect())
    }

    fn kind(&self, path: &str, _: &Budget) -> Result<Option<EntryKind>> {
        if self.files.contains_key(path) {
            return Ok(Some(EntryKind::File));
        }
        Ok(self.below(path).next().map(|_| EntryKind::Directory))
    }
}

impl FileSet for Artifact {
    fn label(&self, path: &str) -> String {
        format!("{path} in the artifact {}", self.name)
    }

    fn originals(&self, path: &str, _: &Budget) -> Option<Result<Vec<SourcePath>>> {
        Some(self.copied_to(path).map(<[SourcePath]>::to_vec))
    }
}
