//! One commit of the user's own repository, asked of the user's own git.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use bytes::Bytes;
use data_encoding::HEXLOWER;
use foldhash::HashMap;
use sha1::{Digest, Sha1};
use sha2::Sha256;

use crate::budget::Budget;
use crate::folder::{DirEntry, EntryKind};
use crate::report::{Error, ErrorCode, Result, excerpt};
use crate::source::git::LocalGit;

pub(super) struct Commit {
    top: PathBuf,
    id: String,
    /// By the folder's path from the top, and then by name.
    folders: HashMap<OsString, BTreeMap<String, TreeEntry>>,
    /// The topmost ignored files and folders of the work tree.
    ignored: OnceLock<Result<HashSet<PathBuf>>>,
}

enum TreeEntry {
    File(String),
    Link(String, OnceLock<Result<PathBuf>>),
    Directory,
    Submodule(String, OnceLock<Result<Box<Commit>>>),
}

pub(super) enum Found<'a> {
    /// The commit that has it, which may be a submodule's, and its id.
    File(&'a Commit, &'a str),
    Directory(&'a Commit),
    Link(PathBuf),
    /// Git has no say over this path.
    OnDisk,
    Absent,
}

impl Found<'_> {
    /// If the commit itself has a file or a folder there.
    pub fn kind(&self) -> Option<EntryKind> {
        match self {
            Self::File(..) => Some(EntryKind::File),
            Self::Directory(_) => Some(EntryKind::Directory),
            Self::Link(_) | Self::OnDisk | Self::Absent => None,
        }
    }

    pub fn into_target(self) -> Option<PathBuf> {
        if let Self::Link(target) = self { Some(target) } else { None }
    }
}

/// The id of what git takes a name for. `A...B` is their merge base, as for `git diff`.
pub(super) fn id_of(top: &Path, name: &str) -> Result<String> {
    let or_head = |name| if str::is_empty(name) { "HEAD" } else { name };
    let printed = match name.split_once("...").filter(|_| !name.starts_with(":/")) {
        Some((one, other)) => git(top, &["merge-base", "--end-of-options", or_head(one), or_head(other)]),
        None => git(top, &["rev-parse", "--verify", "--end-of-options", name]),
    };
    let id = String::from_utf8_lossy(&printed.map_err(|error| unknown(name, &error))?).trim().to_owned();
    tracing::debug!("{name} is {id}");
    Ok(id)
}

pub(super) fn unknown(name: &str, cause: &Error) -> Error {
    let hint = "in a shallow clone, fetch it first";
    Error::not_found(format!("git cannot give the revision `{}` ({hint}): {}", excerpt(name), cause.detail()))
}

impl Commit {
    pub fn with_id(top: PathBuf, id: &str) -> Result<Self> {
        let listing = git(&top, &["ls-tree", "-r", "-t", "-z", "--end-of-options", id])?;
        let mut folders: HashMap<OsString, BTreeMap<String, TreeEntry>> = HashMap::default();
        for line in String::from_utf8_lossy(&listing).split_terminator('\0') {
            let (facts, path) = line.split_once('\t').ok_or_else(Error::internal)?;
            let entry = match facts.split(' ').collect::<Vec<_>>()[..] {
                [_, "tree", _] => TreeEntry::Directory,
                [_, "commit", id] => TreeEntry::Submodule(id.to_owned(), OnceLock::new()),
                ["120000", _, id] => TreeEntry::Link(id.to_owned(), OnceLock::new()),
                [_, _, id] => TreeEntry::File(id.to_owned()),
                _ => return Err(Error::internal()),
            };
            let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
            folders.entry(folder.into()).or_default().insert(name.to_owned(), entry);
        }
        Ok(Self { top, id: id.to_owned(), folders, ignored: OnceLock::new() })
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn top(&self) -> &Path {
        &self.top
    }

    /// `path` is absolute, and only its last name may be a link.
    pub fn find(&self, path: &Path) -> Result<Found<'_>> {
        let Ok(inner) = path.strip_prefix(&self.top) else { return Ok(Found::OnDisk) };
        if inner.as_os_str().is_empty() {
            return Ok(Found::Directory(self));
        }
        match inner.ancestors().find_map(|above| Some((above, self.entry(above)?))) {
            // A submodule that cannot be read must not pass for an empty one, and matters only if it is entered.
            Some((above, TreeEntry::Submodule(id, opened))) if above == inner => {
                Ok(Found::Directory(self.submodule(above, id, opened).unwrap_or(self)))
            }
            Some((above, TreeEntry::Submodule(id, opened))) => self.submodule(above, id, opened)?.find(path),
            Some((above, TreeEntry::File(id))) if above == inner => Ok(Found::File(self, id)),
            Some((above, TreeEntry::Directory)) if above == inner => Ok(Found::Directory(self)),
            Some((above, TreeEntry::Link(id, target))) if above == inner => {
                target.get_or_init(|| self.link_target(path, id)).clone().map(Found::Link)
            }
            _ if path.symlink_metadata().is_ok() && self.is_left_alone(inner)? => Ok(Found::OnDisk),
            _ => Ok(Found::Absent),
        }
    }

    pub fn own_names_in(&self, folder: &Path) -> Result<BTreeSet<String>> {
        let inner = folder.strip_prefix(&self.top).map_err(|_| Error::internal())?;
        if let Some(TreeEntry::Submodule(id, opened)) = self.entry(inner) {
            return self.submodule(inner, id, opened)?.own_names_in(folder);
        }
        Ok(self.folders.get(inner.as_os_str()).into_iter().flat_map(BTreeMap::keys).cloned().collect())
    }

    /// The commit's own, and the ignored ones on the disk.
    pub fn names_in(&self, folder: &Path) -> Result<BTreeSet<String>> {
        let inner = folder.strip_prefix(&self.top).map_err(|_| Error::internal())?;
        let mut names = self.own_names_in(folder)?;
        for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if !names.contains(&name) && self.is_left_alone(&inner.join(&name))? {
                names.insert(name);
            }
        }
        Ok(names)
    }

    /// These names in a folder, as its listing. `follow` tells what a link, or a name on the disk, leads to.
    pub fn listing(
        &self,
        folder: &Path,
        names: BTreeSet<String>,
        budget: &Budget,
        follow: impl Fn(&str) -> Result<Option<EntryKind>>,
    ) -> Result<Vec<DirEntry>> {
        budget.nodes(names.len())?;
        let describe = |name: String| {
            let path = folder.join(&name);
            let found = self.find(&path)?;
            let kind = match found.kind().map_or_else(|| follow(&path.to_string_lossy()), |kind| Ok(Some(kind))) {
                // A link that is broken is listed, so that reading it says what is wrong.
                Err(error) if error.code() == ErrorCode::InvalidSource => None,
                kind => kind?,
            };
            let link = found.into_target().map(|target| target.to_string_lossy().into_owned());
            Ok(DirEntry { name, kind: kind.unwrap_or(EntryKind::File), link })
        };
        names.into_iter().map(describe).collect()
    }

    /// A file as a checkout would write it, through the user's filters and with the user's line endings.
    pub fn contents(&self, path: &Path, id: &str, budget: &Budget) -> Result<Bytes> {
        budget.take_turn()?;
        // Most files have not changed, and their id shows that in less time than git takes to start.
        let limit = budget.limits.max_source_bytes as u64;
        let is_small = path.symlink_metadata().is_ok_and(|status| status.is_file() && status.len() <= limit);
        let bytes = match is_small.then(|| std::fs::read(path)) {
            Some(Ok(bytes)) if has_id(&bytes, id) => bytes,
            _ => {
                let inner = path.strip_prefix(&self.top).map_err(|_| Error::internal())?;
                let flag = format!("--path={}", inner.display());
                LocalGit::new(&self.top, &["cat-file", "--filters", &flag, id]).output_up_to(limit.saturating_add(1))?
            }
        };
        budget.check_source_size(bytes.len())?;
        budget.bytes(bytes.len())?;
        Ok(bytes.into())
    }

    fn entry(&self, inner: &Path) -> Option<&TreeEntry> {
        self.folders.get(inner.parent()?.as_os_str())?.get(inner.file_name()?.to_str()?)
    }

    fn link_target(&self, path: &Path, id: &str) -> Result<PathBuf> {
        match std::fs::read_link(path) {
            Ok(target) if has_id(target.as_os_str().as_bytes(), id) => Ok(target),
            _ => Ok(OsStr::from_bytes(&git(&self.top, &["cat-file", "blob", id])?).into()),
        }
    }

    fn submodule<'a>(&self, inner: &Path, id: &str, opened: &'a OnceLock<Result<Box<Self>>>) -> Result<&'a Self> {
        let top = self.top.join(inner);
        let open = || {
            let commit = top.join(".git").exists().then(|| Self::with_id(top.clone(), id).ok()).flatten();
            let detail = format!("the submodule {} lacks the base's commit {id}; fetch it there", inner.display());
            commit.map(Box::new).ok_or_else(|| Error::invalid_source(detail))
        };
        opened.get_or_init(open).as_deref().map_err(Error::clone)
    }

    /// Whether a checkout of this commit would leave a path that the commit lacks on the disk.
    fn is_left_alone(&self, inner: &Path) -> Result<bool> {
        if inner.starts_with(".git") {
            return Ok(true);
        }
        let list = || {
            let listed =
                git(&self.top, &["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"])?;
            let paths = listed.split(|byte| *byte == 0).filter(|path| !path.is_empty());
            Ok(paths.map(|path| OsStr::from_bytes(path).into()).collect())
        };
        let ignored = self.ignored.get_or_init(list).as_ref().map_err(Error::clone)?;
        Ok(inner.ancestors().any(|above| ignored.contains(above)))
    }
}

fn has_id(bytes: &[u8], id: &str) -> bool {
    fn id_of<D: Digest>(bytes: &[u8]) -> String {
        HEXLOWER.encode(&D::new().chain_update(format!("blob {}\0", bytes.len())).chain_update(bytes).finalize())
    }
    id == if id.len() == 2 * Sha1::output_size() { id_of::<Sha1>(bytes) } else { id_of::<Sha256>(bytes) }
}

fn git(top: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    LocalGit::new(top, arguments).output()
}
