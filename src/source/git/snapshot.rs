//! One commit in a bare repository of its own, read without a checkout.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::failure::{Failure, too_large};
use super::process::{Git, Rights};
use super::quota::Reservation;
use super::refs::is_whole_name;
use super::scratch::{Scratch, unusable};
use super::upstream::Upstream;
use crate::budget::Budget;
use crate::report::{Error, Result};
use crate::source::Digest;

/// An entry in its map, beside its name and id.
const ENTRY_BYTES: usize = 128;

pub(super) struct Snapshot {
    pub commit: String,
    pub disk_bytes: usize,
    pub memory_bytes: usize,
    /// By the path of the directory, which is empty for the top, and then by name.
    pub directories: BTreeMap<String, BTreeMap<String, TreeEntry>>,
    pub identity: Digest,
    folder: Scratch,
    /// What git cannot read the commit without.
    vital_paths: Vec<PathBuf>,
    is_damaged: AtomicBool,
    _reservation: Reservation,
}

pub(super) enum TreeEntry {
    File(Object),
    Link(Object),
    Directory,
    /// With the id of its commit.
    Submodule(String),
}

pub(super) struct Object {
    pub id: String,
    pub size: usize,
}

impl Snapshot {
    /// `wanted` is an id, the start of one, or a ref's whole name.
    pub async fn fetch(
        upstream: &Upstream,
        wanted: &str,
        mut reservation: Reservation,
        budget: &Budget,
    ) -> Result<Self> {
        let is_name = is_whole_name(wanted);
        let hash = if !is_name && wanted.len() > 40 { "sha256" } else { "sha1" };
        let folder = match download(upstream, wanted, hash, budget).await {
            Err(Failure::OtherHash) if hash == "sha1" => download(upstream, wanted, "sha256", budget).await?,
            folder => folder?,
        };
        let id = if is_name { "FETCH_HEAD" } else { wanted };
        let limits = &budget.limits;
        let git = |arguments: &[&str]| Git::new(folder.path(), Rights::Sealed, limits).args(arguments);
        let disk_bytes = folder.bytes()?;
        if disk_bytes > limits.max_git_bytes {
            return Err(too_large(limits));
        }
        reservation.shrink_to(disk_bytes);
        let commit = git(&["rev-parse", "--verify", &format!("{id}^{{commit}}")]).output(128).await?;
        let commit = String::from_utf8_lossy(&commit).trim().to_owned();
        // A few small trees that name each other many times can stand for a billion files.
        let listing = git(&["ls-tree", "-r", "-t", "-l", "-z", &commit]).output(limits.max_git_bytes / 8).await?;
        let memory_bytes = listing.len() + ENTRY_BYTES * memchr::memchr_iter(0, &listing).count();
        budget.charge_memory(listing.len() + memory_bytes)?;
        let directories = tokio::task::spawn_blocking(move || index(&listing)).await.ok().flatten();
        let directories = directories.ok_or_else(|| Error::upstream("the commit's tree is damaged"))?;
        Ok(Self {
            commit,
            disk_bytes,
            memory_bytes,
            directories,
            identity: upstream.identity,
            vital_paths: vital_paths(folder.path()).map_err(unusable)?,
            folder,
            is_damaged: AtomicBool::new(false),
            _reservation: reservation,
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// A cleaner of the temporary folder may have taken any part of it.
    pub fn is_intact(&self) -> bool {
        !self.is_damaged.load(Relaxed) && self.vital_paths.iter().all(|path| path.exists())
    }

    pub fn mark_damaged(&self) {
        self.is_damaged.store(true, Relaxed);
    }
}

async fn download(upstream: &Upstream, wanted: &str, hash: &str, budget: &Budget) -> Result<Scratch, Failure> {
    let folder = Scratch::new()?;
    let init = ["init", "--quiet", "--bare", "--template=", "--object-format", hash];
    Git::new(folder.path(), Rights::Sealed, &budget.limits).args(&init).output(0).await?;
    upstream.fetch(wanted, folder.path(), budget).await?;
    Ok(folder)
}

fn vital_paths(repository: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = Vec::from(["HEAD", "config", "refs"].map(|name| repository.join(name)));
    for pack in std::fs::read_dir(repository.join("objects/pack"))? {
        paths.push(pack?.path());
    }
    Ok(paths)
}

fn index(listing: &[u8]) -> Option<BTreeMap<String, BTreeMap<String, TreeEntry>>> {
    let mut directories: BTreeMap<String, BTreeMap<String, TreeEntry>> = BTreeMap::new();
    for line in String::from_utf8_lossy(listing).split_terminator('\0') {
        let (facts, path) = line.split_once('\t')?;
        let mut facts = facts.split_ascii_whitespace();
        let mode = facts.next()?;
        let kind = facts.next()?;
        let id = facts.next()?;
        let size = facts.next()?;
        let object = || Some(Object { id: id.to_owned(), size: size.parse().ok()? });
        let entry = match (kind, mode) {
            ("tree", _) => TreeEntry::Directory,
            ("commit", _) => TreeEntry::Submodule(id.to_owned()),
            (_, "120000") => TreeEntry::Link(object()?),
            _ => TreeEntry::File(object()?),
        };
        let (directory, name) = path.rsplit_once('/').unwrap_or(("", path));
        directories.entry(directory.to_owned()).or_default().insert(name.to_owned(), entry);
    }
    Some(directories)
}
