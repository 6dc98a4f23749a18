//! Files, remote replies and parsed trees that later requests can use, under one bound in bytes.

use std::any::{Any, TypeId};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::blob::{Blob, Digest};
use crate::budget::{Budget, NODE_BYTES};
use crate::dialect::Dialect;
use crate::folder::FileIdentity;
use crate::report::{Result, Warning};
use crate::value::Document;
use crate::{json, yaml};

/// What an entry costs beside its contents.
const ENTRY_BYTES: usize = 512;

/// What the client of a remote host keeps, or what is worked out from files. Each type has its own keys.
pub(crate) trait Kept: Any + Send + Sync {
    /// In bytes.
    fn weight(&self) -> usize;
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    File(FileIdentity),
    Remote(TypeId, Digest),
    Parsed(u64, Dialect),
}

#[derive(Clone)]
enum Cached {
    File(Blob),
    Remote(Arc<dyn Kept>),
    Parsed(Arc<Parsed>),
}

pub(super) struct Parsed {
    blob: Blob,
    dialect: Dialect,
    pub document: Arc<Document>,
    has_json: AtomicBool,
}

/// The default keeps nothing, which suits a command that runs once.
#[derive(Clone, Default)]
pub(crate) struct Cache(Option<moka::sync::Cache<Key, Cached, foldhash::fast::RandomState>>);

impl Cache {
    pub fn new(max_bytes: usize) -> Self {
        let cache = moka::sync::Cache::builder()
            .max_capacity(max_bytes as u64)
            .eviction_policy(moka::policy::EvictionPolicy::lru())
            .weigher(|_, entry: &Cached| u32::try_from(ENTRY_BYTES + entry.weight()).unwrap_or(u32::MAX));
        Self((max_bytes > 0).then(|| cache.build_with_hasher(Default::default())))
    }

    pub fn bytes(&self) -> u64 {
        self.0.as_ref().map_or(0, |cache| {
            cache.run_pending_tasks();
            cache.weighted_size()
        })
    }

    /// A values file as the dialect reads it.
    pub fn parse(&self, blob: &Blob, dialect: Dialect, budget: &Budget) -> Result<Arc<Document>> {
        if let Some(parsed) = self.parsed(blob, dialect) {
            return parsed.reuse(budget);
        }
        // The strings of the tree, and a copy of the text if it has to be converted.
        budget.charge_memory(2 * blob.bytes.len())?;
        let document = Arc::new(yaml::read_file(&blob.bytes, dialect, budget)?);
        self.insert(Key::Parsed(blob.hash, dialect), || {
            let document = Arc::clone(&document);
            Cached::Parsed(Arc::new(Parsed { blob: blob.clone(), dialect, document, has_json: AtomicBool::new(false) }))
        });
        Ok(document)
    }

    /// What [`Self::parse`] would give without parsing.
    pub(super) fn parsed(&self, blob: &Blob, dialect: Dialect) -> Option<Arc<Parsed>> {
        let Cached::Parsed(parsed) = self.get(&Key::Parsed(blob.hash, dialect))? else { return None };
        parsed.is_of(blob, dialect).then_some(parsed)
    }

    pub(super) fn file(&self, identity: FileIdentity) -> Option<Blob> {
        if let Cached::File(blob) = self.get(&Key::File(identity))? { Some(blob) } else { None }
    }

    pub(super) fn keep_file(&self, identity: FileIdentity, blob: &Blob) {
        self.insert(Key::File(identity), || Cached::File(blob.clone()));
    }

    pub(super) fn remote<T: Kept>(&self, key: Digest) -> Option<Arc<T>> {
        let Cached::Remote(kept) = self.get(&Key::Remote(TypeId::of::<T>(), key))? else { return None };
        (kept as Arc<dyn Any + Send + Sync>).downcast().ok()
    }

    pub(super) fn keep_remote<T: Kept>(&self, key: Digest, kept: Arc<T>) {
        self.insert(Key::Remote(TypeId::of::<T>(), key), || Cached::Remote(kept));
    }

    /// What `make` gives, which must depend on nothing but what `key` is the digest of.
    pub fn derived<T: Kept>(
        &self,
        key: impl FnOnce() -> Digest,
        make: impl FnOnce() -> Result<Arc<T>>,
    ) -> Result<Arc<T>> {
        if self.0.is_none() {
            return make();
        }
        let key = key();
        if let Some(kept) = self.remote(key) {
            return Ok(kept);
        }
        let made = make()?;
        self.keep_remote(key, Arc::clone(&made));
        Ok(made)
    }

    pub(super) fn forget_remote<T: Kept>(&self, key: Digest) {
        if let Some(cache) = &self.0 {
            cache.invalidate(&Key::Remote(TypeId::of::<T>(), key));
        }
    }

    fn get(&self, key: &Key) -> Option<Cached> {
        self.0.as_ref()?.get(key)
    }

    fn insert(&self, key: Key, entry: impl FnOnce() -> Cached) {
        let Some(cache) = &self.0 else { return };
        let entry = entry();
        let is_large = entry.weight() > 1 << 20;
        cache.insert(key, entry);
        // Eviction otherwise waits for dozens of writes, and large ones would overrun the bound by far.
        if is_large {
            cache.run_pending_tasks();
        }
    }
}

impl Cached {
    fn weight(&self) -> usize {
        match self {
            Self::File(blob) => blob.bytes.len(),
            Self::Remote(kept) => kept.weight(),
            Self::Parsed(parsed) => {
                let warnings: usize = parsed.document.warnings.iter().map(Warning::weight).sum();
                let nodes = parsed.document.nodes * if parsed.document.pieces.is_empty() { 1 } else { 2 };
                2 * parsed.blob.bytes.len() + parsed.json_room() + nodes * NODE_BYTES + warnings
            }
        }
    }
}

impl Parsed {
    pub fn is_of(&self, blob: &Blob, dialect: Dialect) -> bool {
        self.dialect == dialect && self.blob == *blob
    }

    pub fn reuse(&self, budget: &Budget) -> Result<Arc<Document>> {
        budget.shared_nodes(self.document.nodes)?;
        budget.shared_bytes(self.document.aliased_bytes)?;
        self.prepare_for_reuse(budget);
        Ok(Arc::clone(&self.document))
    }

    /// Aliases can make the JSON far longer than the text; such a tree goes without.
    fn json_room(&self) -> usize {
        2 * self.blob.bytes.len() + ENTRY_BYTES
    }

    /// Text that comes twice is likely to come often, so its JSON is written once and kept.
    fn prepare_for_reuse(&self, budget: &Budget) {
        if !self.has_json.swap(true, Ordering::Relaxed) {
            let mut room = budget.detached();
            room.limits.max_reply_bytes = self.json_room();
            json::remember(&self.document.root.value, &room).ok();
        }
    }
}
