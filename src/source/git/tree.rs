//! A commit as a folder. Links are followed as long as they stay in the repository.

use std::collections::BTreeMap;

use bytes::Bytes;

use super::reader::Reader;
use super::snapshot::TreeEntry;
use crate::budget::Budget;
use crate::folder::{DirEntry, EntryKind, Folder};
use crate::report::{Error, ErrorCode, Result};

/// As in Linux.
const MOST_LINKS: usize = 40;
const LONGEST_LINK: usize = 4096;
const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/v1\n";

pub(super) struct Tree(pub Reader);

impl Tree {
    /// What `path` leads to, and its own path once the links are resolved.
    fn look_up(&self, path: &str, budget: &Budget) -> Result<(&TreeEntry, String)> {
        let mut ahead = steps(path)?;
        let mut behind = Vec::new();
        let mut found = &TreeEntry::Directory;
        let mut links = 0;
        while let Some(name) = ahead.pop() {
            refuse_submodule(found)?;
            if !matches!(found, TreeEntry::Directory) {
                return Err(absent());
            }
            if name == ".." {
                behind.pop().ok_or_else(outside)?;
                continue;
            }
            match self
                .0
                .snapshot
                .directories
                .get(&behind.join("/"))
                .and_then(|entries| entries.get(&name))
                .ok_or_else(absent)?
            {
                TreeEntry::Link(target) => {
                    let target = self.0.contents(target, budget)?;
                    links += 1;
                    if links > MOST_LINKS || target.len() > LONGEST_LINK {
                        return Err(Error::invalid_source("this path's links form a loop, or are too long"));
                    }
                    ahead.extend(steps(&String::from_utf8_lossy(&target))?);
                }
                entry => {
                    found = entry;
                    behind.push(name);
                }
            }
        }
        Ok((found, behind.join("/")))
    }
}

impl Folder for Tree {
    fn file_ids(&self) -> Option<BTreeMap<String, &str>> {
        let mut ids = BTreeMap::new();
        for (directory, entries) in &self.0.snapshot.directories {
            for (name, entry) in entries {
                let id = match entry {
                    TreeEntry::File(object) | TreeEntry::Link(object) => &object.id,
                    TreeEntry::Submodule(commit) => commit,
                    TreeEntry::Directory => continue,
                };
                ids.insert(crate::folder::join(directory, name), id.as_str());
            }
        }
        Some(ids)
    }

    fn read(&self, path: &str, budget: &Budget) -> Result<Bytes> {
        let (entry, _) = self.look_up(path, budget)?;
        refuse_submodule(entry)?;
        let TreeEntry::File(object) = entry else {
            return Err(Error::invalid_source(
                "this is a directory; name a file after the @, or a glob such as *.yaml",
            ));
        };
        let bytes = self.0.contents(object, budget)?;
        if bytes.starts_with(LFS_POINTER) {
            return Err(Error::invalid_source("this file is kept in Git LFS, which is not fetched; use its raw URL"));
        }
        Ok(bytes)
    }

    fn list(&self, path: &str, budget: &Budget) -> Result<Vec<DirEntry>> {
        let (entry, directory) = self.look_up(path, budget)?;
        refuse_submodule(entry)?;
        let entries = self.0.snapshot.directories.get(&directory).ok_or_else(absent)?;
        budget.nodes(entries.len())?;
        let describe = |(name, entry): (&String, &TreeEntry)| {
            let kind = match entry {
                TreeEntry::Link(_) => match self.kind(&format!("./{directory}/{name}"), budget) {
                    // A link that is broken or leads outside is listed, so that reading it says what is wrong.
                    Err(error) if matches!(error.code(), ErrorCode::SourceForbidden | ErrorCode::InvalidSource) => None,
                    kind => kind?,
                },
                entry => Some(kind_of(entry)),
            };
            let link = match entry {
                TreeEntry::Link(target) => {
                    Some(String::from_utf8_lossy(&self.0.contents(target, budget)?).into_owned())
                }
                _ => None,
            };
            Ok(DirEntry { name: name.clone(), kind: kind.unwrap_or(EntryKind::File), link })
        };
        entries.iter().map(describe).collect()
    }

    fn kind(&self, path: &str, budget: &Budget) -> Result<Option<EntryKind>> {
        match self.look_up(path, budget) {
            Err(error) if error.code() == ErrorCode::SourceNotFound => Ok(None),
            found => Ok(Some(kind_of(found?.0))),
        }
    }
}

/// The names in a path, last first.
fn steps(path: &str) -> Result<Vec<String>> {
    if path.starts_with('/') {
        return Err(outside());
    }
    Ok(path.rsplit('/').filter(|name| !matches!(*name, "" | ".")).map(String::from).collect())
}

fn kind_of(entry: &TreeEntry) -> EntryKind {
    if matches!(entry, TreeEntry::Directory | TreeEntry::Submodule(_)) { EntryKind::Directory } else { EntryKind::File }
}

/// Not "not found": the file may well be there, and must not be skipped as optional.
fn refuse_submodule(entry: &TreeEntry) -> Result<()> {
    if matches!(entry, TreeEntry::Submodule(_)) {
        return Err(Error::invalid_source("this is in a submodule, which is not fetched; name its own repository"));
    }
    Ok(())
}

fn absent() -> Error {
    Error::not_found("there is no such file in this commit; check the path and ref, or set missing to Warn")
}

fn outside() -> Error {
    Error::forbidden("this path, or a link in it, leads outside the repository")
}
