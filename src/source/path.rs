//! A place among the files that a request can read, wherever those are.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::tree::Tree;
use super::{Blob, Location, glob};
use crate::budget::Budget;
use crate::folder::{self, DirEntry, EntryKind, Folder};
use crate::report::Result;
use crate::value::Stamp;

/// A path in the local files or in a commit, or a fetched file that stands alone.
#[derive(Clone)]
pub(crate) struct SourcePath {
    tree: Arc<Tree>,
    path: String,
}

#[derive(Clone)]
pub(crate) struct File {
    /// What errors and origins call it.
    pub label: String,
    pub path: SourcePath,
    pub blob: Blob,
    pub is_secret: bool,
}

impl SourcePath {
    pub(super) fn new(tree: Arc<Tree>, path: impl Into<String>) -> Self {
        Self { tree, path: path.into() }
    }

    /// `relative` as seen from this folder. An absolute path stands for itself.
    pub fn join(&self, relative: &str) -> Self {
        self.beside(folder::join(&self.path, relative))
    }

    pub fn parent(&self) -> Self {
        self.beside(folder::parent(&folder::clean(&self.path)))
    }

    /// The top of the commit, or where local paths start.
    pub fn top(&self) -> Self {
        self.beside(".".to_owned())
    }

    fn beside(&self, path: String) -> Self {
        Self { tree: Arc::clone(&self.tree), path }
    }

    /// The path within [`Self::folder`].
    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn name(&self) -> &str {
        folder::base_name(&self.path)
    }

    /// What the user can open.
    pub fn label(&self) -> String {
        self.tree.label(&self.path)
    }

    /// All the files of which this is one.
    pub fn folder(&self) -> &dyn Folder {
        self.tree.as_ref()
    }

    /// What was fetched to get here, unless the path is local.
    pub fn location(&self) -> Option<&Location> {
        self.tree.location()
    }

    /// Whether the caller sent this file along.
    pub fn is_upload(&self) -> bool {
        self.tree.is_upload(&self.path)
    }

    /// A commit, a chart's version or a Kubernetes `resourceVersion`.
    pub fn revision(&self) -> Option<&str> {
        self.tree.revision()
    }

    pub fn kind(&self, budget: &Budget) -> Result<Option<EntryKind>> {
        self.tree.kind(&self.path, budget).map_err(|error| error.in_source(&self.label()))
    }

    pub fn list(&self, budget: &Budget) -> Result<Vec<DirEntry>> {
        self.tree.list(&self.path, budget).map_err(|error| error.in_source(&self.label()))
    }

    /// What this glob matches, in order. A path that is no glob stands for itself, whether or not it exists.
    pub fn glob(&self, budget: &Budget) -> Result<Vec<Self>> {
        let matches = self.matches(budget).map_err(|error| error.in_source(&self.label()))?;
        Ok(matches.unwrap_or_else(|| vec![self.clone()]))
    }

    /// What this path matches, if it is a glob.
    pub fn matches(&self, budget: &Budget) -> Result<Option<Vec<Self>>> {
        let paths = glob::matches(&self.path, self.folder(), budget)?;
        Ok(paths.map(|paths| paths.into_iter().map(|path| self.beside(path)).collect()))
    }

    pub fn read(&self, budget: &Budget) -> Result<File> {
        self.file(self.label(), self.tree.read_recorded(&self.path, budget))
    }

    /// Reads a file that the caller will record as a layer.
    pub fn read_as(&self, label: String, budget: &Budget) -> Result<File> {
        self.file(label, self.tree.read_unrecorded(&self.path, budget))
    }

    /// The file's bytes, if they are at most `most_bytes` and can be had without waiting.
    pub fn peek(&self, most_bytes: usize, budget: &Budget) -> Option<Blob> {
        if glob::is_pattern(&self.path) { None } else { self.tree.peek(&self.path, most_bytes, budget) }
    }

    fn file(&self, label: String, read: Result<Blob>) -> Result<File> {
        let blob = read.map_err(|error| error.in_source(&label))?;
        Ok(File { label, path: self.clone(), blob, is_secret: self.location().is_some_and(Location::is_secret) })
    }
}

impl PartialEq for SourcePath {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.tree, &other.tree) && self.path == other.path
    }
}

impl Eq for SourcePath {}

impl Hash for SourcePath {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (Arc::as_ptr(&self.tree), &self.path).hash(state);
    }
}

impl fmt::Debug for SourcePath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.label())
    }
}

impl File {
    pub fn text(&self) -> Result<Cow<'_, str>> {
        crate::text::decode(&self.blob.bytes).map_err(|error| error.in_source(&self.label))
    }

    /// Renaming a source does not change what it is, and a name can say what a URL does not.
    pub fn has_ending(&self, ending: &str) -> bool {
        self.path.path().ends_with(ending) || self.label.ends_with(ending)
    }

    /// A new writer for the nodes that are read from this file.
    pub fn stamp(&self) -> Stamp {
        Stamp::new(&self.label).secret_if(self.is_secret)
    }
}
