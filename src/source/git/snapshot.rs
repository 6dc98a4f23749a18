//! One commit in a bare repository of its own, read without a checkout.

use std::collections::BTreeMap;
use std::time::Duration;

use bytes::Bytes;

use super::failure::too_large;
use super::process::{Git, Rights};
use super::room::Share;
use super::scratch::Scratch;
use super::upstream::Upstream;
use crate::budget::Budget;
use crate::report::{Error, Result};
use crate::source::{Cache, Digest};

/// An entry in its map, beside its name and id.
const ENTRY_BYTES: usize = 128;

pub(super) struct Snapshot {
    pub commit: String,
    pub disk_bytes: usize,
    pub memory_bytes: usize,
    /// By the path of the directory, which is empty for the top, and then by name.
    pub directories: BTreeMap<String, BTreeMap<String, Entry>>,
    identity: Digest,
    folder: Scratch,
    _share: Share,
    cache: Cache,
}

pub(super) enum Entry {
    File(Object),
    Link(Object),
    Directory,
    Submodule,
}

pub(super) struct Object {
    id: String,
    size: usize,
}

impl Snapshot {
    pub async fn fetch(upstream: &Upstream, id: &str, mut share: Share, cache: Cache, budget: &Budget) -> Result<Self> {
        let (folder, limits) = (Scratch::new()?, &budget.limits);
        let git = |arguments: &[&str]| Git::new(folder.path(), Rights::Sealed, limits).args(arguments);
        let format = if id.len() > 40 { "--object-format=sha256" } else { "--object-format=sha1" };
        git(&["init", "--quiet", "--bare", "--template=", format]).output(0).await?;
        upstream.fetch(id, folder.path(), budget).await?;
        let disk_bytes = folder.bytes()?;
        if disk_bytes > limits.max_git_bytes {
            return Err(too_large(limits));
        }
        share.shrink_to(disk_bytes);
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
            folder,
            _share: share,
            cache,
        })
    }

    /// A cleaner of the temporary folder may have taken it.
    pub fn is_intact(&self) -> bool {
        self.folder.path().join("HEAD").exists()
    }

    /// Blocks until git has answered, or the request is over.
    pub fn contents(&self, object: &Object, budget: &Budget) -> Result<Bytes> {
        budget.check_source_size(object.size)?;
        let key = Digest::of([self.identity.as_bytes(), object.id.as_bytes()].concat());
        if let Some(bytes) = self.cache.object(key) {
            return budget.shared_bytes(object.size).map(|()| bytes);
        }
        budget.bytes(object.size)?;
        let git = Git::new(self.folder.path(), Rights::Sealed, &budget.limits).args(&["cat-file", "blob", &object.id]);
        let printed = tokio::runtime::Handle::current().block_on(async {
            let mut output = std::pin::pin!(git.output(object.size));
            loop {
                budget.check_time()?;
                if let Ok(printed) = tokio::time::timeout(Duration::from_millis(50), &mut output).await {
                    return printed.map_err(Error::from);
                }
            }
        });
        let bytes = Bytes::from(printed?.into_boxed_slice());
        self.cache.keep_object(key, &bytes);
        Ok(bytes)
    }
}

fn index(listing: &[u8]) -> Option<BTreeMap<String, BTreeMap<String, Entry>>> {
    let mut directories: BTreeMap<String, BTreeMap<String, Entry>> = BTreeMap::new();
    for line in String::from_utf8_lossy(listing).split_terminator('\0') {
        let (facts, path) = line.split_once('\t')?;
        let mut facts = facts.split_ascii_whitespace();
        let (mode, kind, id, size) = (facts.next()?, facts.next()?, facts.next()?, facts.next()?);
        let object = || Some(Object { id: id.to_owned(), size: size.parse().ok()? });
        let entry = match (kind, mode) {
            ("tree", _) => Entry::Directory,
            ("commit", _) => Entry::Submodule,
            (_, "120000") => Entry::Link(object()?),
            _ => Entry::File(object()?),
        };
        let (directory, name) = path.rsplit_once('/').unwrap_or(("", path));
        directories.entry(directory.to_owned()).or_default().insert(name.to_owned(), entry);
    }
    Some(directories)
}
