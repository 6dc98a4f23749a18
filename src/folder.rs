//! A tree of files, as globs, templates and charts see one.
//!
//! [`Folder`] is what they read through, and [`MemoryFolder`] is one that lies in memory. The functions work on
//! slash-separated paths by their text alone.

use std::collections::BTreeMap;

use bytes::Bytes;

use crate::budget::Budget;
use crate::report::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EntryKind {
    File,
    Directory,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct DirEntry {
    pub name: String,
    /// For a link, that of what it leads to.
    pub kind: EntryKind,
    /// For a link, its target as it is written.
    pub link: Option<String>,
}

/// Enough of a file's status that any edit changes it. No program can set the change time back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FileIdentity {
    pub device: u64,
    pub inode: u64,
    pub size: u64,
    pub modified: (i64, i64),
    pub changed: (i64, i64),
}

/// A file on the disk as it was when it was read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FileVersion {
    pub identity: FileIdentity,
    /// Timestamps are coarse, so a file that had only just changed can change again and keep its identity.
    pub had_settled: bool,
}

/// Files by slash-separated path. An implementation confines paths and charges what it reads.
///
/// Absent things are `source_not_found`, and paths that lead outside are `source_forbidden`.
/// Calls may block.
pub(crate) trait Folder: Send + Sync {
    fn read(&self, path: &str, budget: &Budget) -> Result<Bytes>;

    /// A directory's entries, in the byte order of their names.
    fn list(&self, path: &str, budget: &Budget) -> Result<Vec<DirEntry>>;

    /// What is at `path`, if anything.
    fn kind(&self, path: &str, budget: &Budget) -> Result<Option<EntryKind>>;

    /// If these are the files of a commit: git's id of each, by its path.
    fn file_ids(&self) -> Option<BTreeMap<String, &str>> {
        None
    }
}

/// Resolves `.`, `..` and doubled slashes by name alone. The empty path becomes `.`.
pub(crate) fn clean(path: &str) -> String {
    join("", path)
}

/// `path` as seen from `directory`. An absolute path stands for itself.
pub(crate) fn join(directory: &str, path: &str) -> String {
    let directory = if path.starts_with('/') { "/" } else { directory };
    let is_absolute = directory.starts_with('/');
    let mut joined = String::with_capacity(directory.len() + 1 + path.len());
    if is_absolute {
        joined.push('/');
    }
    // `..` removes nothing before this: the root, or earlier `..` that had nothing to remove.
    let mut floor = joined.len();
    for name in directory.split('/').chain(path.split('/')) {
        match name {
            "" | "." => {}
            ".." if joined.len() > floor => joined.truncate(joined.rfind('/').unwrap_or(0).max(floor)),
            ".." if is_absolute => {}
            _ => {
                if !joined.is_empty() && !joined.ends_with('/') {
                    joined.push('/');
                }
                joined.push_str(name);
                if name == ".." {
                    floor = joined.len();
                }
            }
        }
    }
    if joined.is_empty() { ".".to_owned() } else { joined }
}

/// The way from `directory` to `path`. Both are cleaned, and start at the same place.
pub(crate) fn relative(path: &str, directory: &str) -> String {
    let names = |path| str::split(path, '/').filter(|name| !matches!(*name, "" | "."));
    let shared = names(path).zip(names(directory)).take_while(|(one, other)| one == other).count();
    let up = names(directory).skip(shared).map(|_| "..");
    clean(&up.chain(names(path).skip(shared)).collect::<Vec<_>>().join("/"))
}

/// The directory that holds `path`.
pub(crate) fn parent(path: &str) -> String {
    clean(&path[..path.rfind('/').map_or(0, |slash| slash + 1)])
}

pub(crate) fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Whether a cleaned path leads out of the folder that it is relative to.
pub(crate) fn escapes(cleaned: &str) -> bool {
    cleaned.starts_with('/') || cleaned == ".." || cleaned.starts_with("../")
}

/// Files held in memory, by cleaned path.
#[derive(Clone, Debug, Default)]
pub(crate) struct MemoryFolder {
    files: BTreeMap<String, Bytes>,
    /// Where relative paths start, if these files are a whole file system.
    working_directory: Option<String>,
}

impl MemoryFolder {
    /// A whole file system, with nothing beneath it.
    pub fn standing_alone(working_directory: &str) -> Self {
        Self { working_directory: Some(join("/", working_directory)), ..Self::default() }
    }

    pub fn stands_alone(&self) -> bool {
        self.working_directory.is_some()
    }

    /// The one spelling of a path under which its file is held.
    pub fn key(&self, path: &str) -> String {
        join(self.working_directory.as_deref().unwrap_or_default(), path)
    }

    /// Adds a file, and returns the one that had the same cleaned path.
    pub fn insert(&mut self, path: &str, bytes: Bytes) -> Option<Bytes> {
        self.files.insert(self.key(path), bytes)
    }

    pub fn get(&self, path: &str) -> Option<&Bytes> {
        if self.files.is_empty() { None } else { self.files.get(&self.key(path)) }
    }

    /// The paths below a directory, relative to it.
    fn below(&self, directory: &str) -> impl Iterator<Item = &str> {
        let prefix = match self.key(directory).as_str() {
            "." => String::new(),
            cleaned => format!("{}/", cleaned.trim_end_matches('/')),
        };
        let paths = self.files.range(prefix.clone()..).map_while(move |(path, _)| path.strip_prefix(&prefix));
        paths.filter(|path| !escapes(path))
    }
}

impl Folder for MemoryFolder {
    fn read(&self, path: &str, budget: &Budget) -> Result<Bytes> {
        let bytes = self.get(path).ok_or_else(|| crate::Error::not_found("there is no such file"))?;
        budget.check_source_size(bytes.len())?;
        budget.shared_bytes(bytes.len())?;
        Ok(bytes.clone())
    }

    fn list(&self, path: &str, _: &Budget) -> Result<Vec<DirEntry>> {
        let entry = |below: &str| match below.split_once('/') {
            Some((name, _)) => DirEntry { name: name.to_owned(), kind: EntryKind::Directory, link: None },
            None => DirEntry { name: below.to_owned(), kind: EntryKind::File, link: None },
        };
        let mut entries: Vec<DirEntry> = self.below(path).map(entry).collect();
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        entries.dedup_by(|a, b| a.name == b.name);
        if entries.is_empty() { Err(crate::Error::not_found("there is no such directory")) } else { Ok(entries) }
    }

    fn kind(&self, path: &str, _: &Budget) -> Result<Option<EntryKind>> {
        Ok(match self.get(path) {
            None if self.files.is_empty() => None,
            Some(_) => Some(EntryKind::File),
            None => self.below(path).next().map(|_| EntryKind::Directory),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_cleaned_by_name() {
        for (path, cleaned) in [("", "."), ("a//b/./c/..", "a/b"), ("a/../../b", "../b"), ("/../a/", "/a")] {
            assert_eq!(clean(path), cleaned);
        }
        for (directory, path, joined) in [
            ("a/b", "../../../../c", "../../c"),
            ("../a", "..", ".."),
            ("/a", "../../b/", "/b"),
            ("/a/b", "..", "/a"),
            ("a", "/b/..", "/"),
            ("a", "..", "."),
        ] {
            assert_eq!(join(directory, path), joined);
        }
        assert_eq!((parent("a.yaml"), parent("/a"), parent("a/b/c")), (".".into(), "/".into(), "a/b".into()));
    }

    #[test]
    fn a_memory_folder_lists_each_directory_once() {
        let mut folder = MemoryFolder::default();
        for path in ["a/x", "a.b", "a/y/z", "../up"] {
            folder.insert(path, Bytes::new());
        }
        let names = |path| folder.list(path, &Budget::default()).unwrap().into_iter().map(|entry| entry.name);
        assert!(names(".").eq(["a", "a.b"]));
        assert!(names("a/").eq(["x", "y"]));
        assert!(names("..").eq(["up"]));
    }
}
