//! The one view of files: a [`SourcePath`] is a place among them, wherever they are.
//!
//! A [`FileSet`] is the local files, a commit, a chart's package or a Flux artifact. A request asks it each question
//! once, so it never sees two versions of one file.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::sync::{Arc, PoisonError, RwLock};

use bytes::Bytes;

use super::blob::Blob;
use super::glob::{self, Part};
use super::location::Location;
use crate::budget::Budget;
use crate::folder::{self, DirEntry, EntryKind, Folder};
use crate::report::Result;
use crate::value::Stamp;
use crate::work::{self, Look, Memo, Note, Reading, Record};

/// What a path costs beside its text, in a memo and in the records.
const PATH_BYTES: usize = 512;

/// A set of files. One that is made of others reads them through their own paths, which keeps the record whole.
pub(crate) trait FileSet: Folder {
    /// What the user can open.
    fn label(&self, path: &str) -> String;

    fn blob(&self, path: &str, budget: &Budget) -> Result<Blob> {
        self.read(path, budget).map(Blob::from)
    }

    /// The file, if it has at most this many bytes and can be had without waiting.
    fn blob_if_small(&self, _path: &str, _most_bytes: usize, _budget: &Budget) -> Option<Blob> {
        None
    }

    /// What was fetched to get these files, unless they are local.
    fn location(&self) -> Option<&Location> {
        None
    }

    /// Whether all that a file holds is secret.
    fn is_secret(&self, _path: &str) -> bool {
        self.location().is_some_and(Location::is_secret)
    }

    /// Tells `-v` of a file that is about to be read, if that is of interest.
    fn log_reading(&self, _label: &str) {}

    /// A commit, a chart's version or a Kubernetes `resourceVersion`.
    fn revision(&self) -> Option<&str> {
        None
    }

    /// Whether the caller sent this file along.
    fn is_upload(&self, _path: &str) -> bool {
        false
    }

    /// If these files are local: the absolute path that this one leads to, without links.
    fn real_path(&self, _path: &str) -> Option<PathBuf> {
        None
    }

    /// If these files are copies: the file that this one is, or those that are merged into it.
    fn originals(&self, _path: &str, _budget: &Budget) -> Option<Result<Vec<SourcePath>>> {
        None
    }
}

/// A set of files, with its answers so far.
struct Tree {
    files: Arc<dyn FileSet>,
    blobs: Memo<String, Result<Blob>>,
    listings: Memo<String, Result<Vec<DirEntry>>>,
    kinds: Memo<String, Result<Option<EntryKind>>>,
    /// The paths that a secret went into, each with what labels call it.
    aliases: RwLock<BTreeMap<String, String>>,
}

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
    /// Where the relative paths of a set of files start.
    pub fn top_of(files: Arc<dyn FileSet>) -> Self {
        let tree = Tree {
            files,
            blobs: Memo::default(),
            listings: Memo::default(),
            kinds: Memo::default(),
            aliases: RwLock::default(),
        };
        Self { tree: Arc::new(tree), path: ".".to_owned() }
    }

    /// Another path among the same files, spelled as it is given.
    pub fn with_path(&self, path: impl Into<String>) -> Self {
        Self { tree: Arc::clone(&self.tree), path: path.into() }
    }

    /// `relative` as seen from this folder. An absolute path stands for itself.
    pub fn join(&self, relative: &str) -> Self {
        self.with_path(folder::join(&self.path, relative))
    }

    /// A path from this folder, which neither a leading slash nor `..` can leave.
    pub fn below(&self, path: &str) -> Self {
        self.join(&format!(".{}", folder::clean(&format!("/{path}"))))
    }

    pub fn parent(&self) -> Self {
        self.with_path(folder::parent(&folder::clean(&self.path)))
    }

    /// The top of the commit, or where local paths start.
    pub fn top(&self) -> Self {
        self.with_path(".")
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

    /// Notes that a secret went into this path. From now on its label is `alias`, and so is that of all below it.
    pub fn hide_name(&self, alias: &str) {
        let mut aliases = self.tree.aliases.write().unwrap_or_else(PoisonError::into_inner);
        aliases.entry(folder::clean(&self.path)).or_insert_with(|| alias.to_owned());
    }

    /// All the files of which this is one.
    pub fn folder(&self) -> &dyn Folder {
        self.tree.as_ref()
    }

    /// See [`FileSet::location`].
    pub fn location(&self) -> Option<&Location> {
        self.tree.files.location()
    }

    /// See [`FileSet::is_secret`].
    pub fn is_secret(&self) -> bool {
        self.tree.files.is_secret(&self.path)
    }

    /// See [`FileSet::is_upload`].
    pub fn is_upload(&self) -> bool {
        self.tree.files.is_upload(&self.path)
    }

    /// See [`FileSet::revision`].
    pub fn revision(&self) -> Option<&str> {
        self.tree.files.revision()
    }

    /// See [`FileSet::real_path`].
    pub fn real_path(&self) -> Option<PathBuf> {
        self.tree.files.real_path(&self.path)
    }

    /// The files that the user has written for this one, which is itself unless it is a copy.
    pub fn originals(&self, budget: &Budget) -> Result<Vec<Self>> {
        self.tree.files.originals(&self.path, budget).unwrap_or_else(|| Ok(vec![self.clone()]))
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
        Ok(paths.map(|paths| paths.into_iter().map(|path| self.with_path(path)).collect()))
    }

    /// What fits a project's pattern below this folder, with paths from it.
    pub fn walk(&self, parts: &[Part], budget: &Budget) -> Result<Vec<(String, EntryKind)>> {
        glob::walk(&self.path, parts, self.folder(), budget).map_err(|error| error.in_source(&self.label()))
    }

    pub fn read(&self, budget: &Budget) -> Result<File> {
        self.file(self.label(), self.tree.listed_blob(&self.path, budget))
    }

    /// Reads a file that an explanation does not list by its path: a layer, which the caller notes, or git's own.
    pub fn read_as(&self, label: String, budget: &Budget) -> Result<File> {
        self.file(label, self.tree.blob(&self.path, budget))
    }

    /// The file's bytes, if they are at most `most_bytes` and can be had without waiting.
    pub fn peek(&self, most_bytes: usize, budget: &Budget) -> Option<Blob> {
        if glob::is_pattern(&self.path) {
            return None;
        }
        let Tree { files, blobs, .. } = &*self.tree;
        let known = blobs.unless_none(self.path(), || files.blob_if_small(&self.path, most_bytes, budget).map(Ok))?;
        known.ok().filter(|blob| blob.bytes.len() <= most_bytes)
    }

    /// The file among these that has been read, and has this label.
    pub(super) fn read_with_label(&self, label: &str) -> Option<Self> {
        let has_label = |path: &String, blob: &Result<Blob>, _: &Record| {
            (blob.is_ok() && self.tree.label(path) == label).then(|| self.with_path(path))
        };
        self.tree.blobs.collect(has_label).pop()
    }

    /// Every look that has been taken at these files, if they are the local ones, for whichever release.
    pub(super) fn looks(&self) -> Vec<Look> {
        fn look_in<V>(_: &impl Sized, _: &V, record: &Record) -> Option<Look> {
            record
                .own_notes()
                .iter()
                .find_map(|note| if let Note::Look(look) = note { Some(look.clone()) } else { None })
        }
        let Tree { blobs, listings, kinds, .. } = &*self.tree;
        [blobs.collect(look_in), listings.collect(look_in), kinds.collect(look_in)].into_iter().flatten().collect()
    }

    fn file(&self, label: String, read: Result<Blob>) -> Result<File> {
        let blob = read.map_err(|error| error.in_source(&label))?;
        Ok(File { label, path: self.clone(), blob, is_secret: self.is_secret() })
    }
}

impl Tree {
    fn label(&self, path: &str) -> String {
        self.alias(path).unwrap_or_else(|| self.files.label(path))
    }

    /// A file below a hidden path keeps its own name, which tells it from its neighbours.
    fn alias(&self, path: &str) -> Option<String> {
        let aliases = self.aliases.read().unwrap_or_else(PoisonError::into_inner);
        if aliases.is_empty() {
            return None;
        }
        let path = folder::clean(path);
        let parents = path.rmatch_indices('/').map(|(end, _)| &path[..end]).chain(["."]);
        let of_parent = || {
            Some(format!("{}/{}", parents.clone().find_map(|parent| aliases.get(parent))?, folder::base_name(&path)))
        };
        aliases.get(&path).cloned().or_else(of_parent)
    }

    fn blob(&self, path: &str, budget: &Budget) -> Result<Blob> {
        self.blobs.once(path, || {
            charge_path(path, budget)?;
            self.files.log_reading(&self.label(path));
            self.files.blob(path, budget)
        })
    }

    /// As [`Self::blob`], and an explanation lists the file.
    fn listed_blob(&self, path: &str, budget: &Budget) -> Result<Blob> {
        let blob = self.blob(path, budget)?;
        // A copy's originals are listed in its place.
        if self.files.originals(path, budget).is_none() {
            let revision = self.files.revision().map(str::to_owned);
            work::note(Note::File(Reading { label: self.label(path), bytes: blob.bytes.clone(), revision }));
        }
        Ok(blob)
    }
}

impl Folder for Tree {
    fn read(&self, path: &str, budget: &Budget) -> Result<Bytes> {
        self.listed_blob(path, budget).map(|blob| blob.bytes)
    }

    fn list(&self, path: &str, budget: &Budget) -> Result<Vec<DirEntry>> {
        self.listings.once(path, || {
            charge_path(path, budget)?;
            self.files.list(path, budget)
        })
    }

    fn kind(&self, path: &str, budget: &Budget) -> Result<Option<EntryKind>> {
        self.kinds.once(path, || {
            charge_path(path, budget)?;
            self.files.kind(path, budget)
        })
    }

    fn file_ids(&self) -> Option<BTreeMap<String, &str>> {
        self.files.file_ids()
    }
}

fn charge_path(path: &str, budget: &Budget) -> Result<()> {
    budget.charge_memory(3 * path.len() + PATH_BYTES)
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
