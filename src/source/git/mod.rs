//! Git sources: ask the host which commit a ref means, and fetch that commit unless it is here already.

mod cache;
mod downloads;
mod failure;
mod launch;
mod location;
mod process;
mod quota;
mod reader;
mod refs;
mod relay;
mod scratch;
mod slots;
mod snapshot;
mod ssh;
mod tree;
mod upstream;

use std::sync::Arc;
use std::time::Instant;

use ::http::HeaderMap;

pub(crate) use launch::LocalGit;
pub(crate) use location::{GitLocation, RefKind};

use super::cache::Kept;
use super::flights::Flights;
use super::{Access, Cache, Digest, Fetched, http};
use crate::budget::Budget;
use crate::report::{Error, Result};
use cache::Key;
use downloads::Downloads;
use failure::Failure;
use reader::Reader;
use slots::Slots;
use snapshot::Snapshot;
use tree::Tree;
use upstream::{Upstream, is_whole_id};

/// Any look-up shows whether the host accepts the credentials, and that of a branch lists the fewest refs.
const PROBE: &str = "refs/heads/HEAD";

/// What a ref pointed at, and when.
struct Tip {
    id: Option<String>,
    seen: Instant,
}

impl Kept for Tip {
    fn weight(&self) -> usize {
        self.id.as_ref().map_or(0, String::len)
    }
}

pub(super) struct Client {
    access: Arc<Access>,
    http: Arc<http::Client>,
    cache: Cache,
    slots: Arc<Slots>,
    downloads: Arc<Downloads>,
    shared_look_ups: Flights<Key, Result<Option<String>>>,
    shared_downloads: Flights<Key, Result<Arc<Snapshot>>>,
}

impl Client {
    pub fn new(access: Arc<Access>, http: Arc<http::Client>, cache: Cache, limits: &crate::Limits) -> Self {
        let slots = Arc::new(Slots::new());
        Self {
            access,
            http,
            cache,
            downloads: Arc::new(Downloads::new(Arc::clone(&slots))),
            slots,
            shared_look_ups: Flights::default(),
            shared_downloads: Flights::joinable_for(limits.fetch_timeout),
        }
    }

    pub async fn fetch(&self, location: &GitLocation, headers: &HeaderMap, budget: &Budget) -> Result<Fetched> {
        let upstream = Arc::new(Upstream::new(location, headers, &self.access, &self.http)?);
        let mut snapshot = Err(Failure::NoCommit.into());
        for name in location.ref_names() {
            if snapshot.as_ref().is_err_and(Error::lacks_revision) {
                snapshot = self.snapshot(Arc::clone(&upstream), &name, location, budget).await;
            }
        }
        let snapshot = snapshot?;
        // The request keeps the list of files alive, even once the cache has let go of it.
        budget.charge_memory(snapshot.memory_bytes)?;
        let revision = snapshot.commit.clone();
        let reader = Reader::new(snapshot, Arc::clone(&self.slots.readers), self.cache.clone());
        Ok(Fetched::Tree { revision, folder: Arc::new(Tree(reader)) })
    }

    async fn snapshot(
        &self,
        upstream: Arc<Upstream>,
        name: &str,
        location: &GitLocation,
        budget: &Budget,
    ) -> Result<Arc<Snapshot>> {
        if is_whole_id(name) {
            let key = (upstream.identity, name.to_ascii_lowercase());
            let Some(snapshot) = self.downloads.kept.get(&key) else {
                return self.download(upstream, key, budget).await;
            };
            // A commit never changes, but the right to read it does.
            if upstream.has_credentials()? {
                self.look_up(&upstream, PROBE, location, budget).await?;
            }
            return Ok(snapshot);
        }
        // Where nothing is kept, knowing the id first saves nothing, and `git fetch` asks for one ref alone.
        if budget.limits.max_cache_bytes == 0 && refs::is_whole_name(name) && !upstream.is_local() {
            return self.downloads.fetch(&upstream, name, budget).await.map(Arc::new);
        }
        let id = self.look_up(&upstream, name, location, budget).await?.ok_or(Failure::NoCommit)?;
        let key = (upstream.identity, id);
        match self.downloads.kept.get(&key) {
            Some(snapshot) => Ok(snapshot),
            None => self.download(upstream, key, budget).await,
        }
    }

    async fn look_up(
        &self,
        upstream: &Arc<Upstream>,
        name: &str,
        location: &GitLocation,
        budget: &Budget,
    ) -> Result<Option<String>> {
        let key = Digest::of([upstream.identity.as_bytes(), name.as_bytes()].concat());
        let is_recent = |tip: &Arc<Tip>| !location.always_asks && tip.seen.elapsed() < self.access.cache_ttl;
        if let Some(tip) = self.cache.remote::<Tip>(key).filter(is_recent) {
            return Ok(tip.id.clone());
        }
        let flight = (upstream.identity, name.to_owned());
        let upstream = Arc::clone(upstream);
        let name = name.to_owned();
        let slots = Arc::clone(&self.slots);
        let cache = self.cache.clone();
        let budget = budget.detached();
        let work = async move {
            let _slot = slots.look_up(&upstream.url).await;
            let id = refs::find(&upstream, &name, &budget).await?;
            // A branch that is about to be pushed must not stay absent.
            if id.is_some() || name == PROBE {
                cache.keep_remote(key, Arc::new(Tip { id: id.clone(), seen: Instant::now() }));
            }
            Ok(id)
        };
        self.shared_look_ups.join(flight, work).await
    }

    async fn download(&self, upstream: Arc<Upstream>, key: Key, budget: &Budget) -> Result<Arc<Snapshot>> {
        let downloads = Arc::clone(&self.downloads);
        let budget = budget.detached();
        let flight = self.shared_downloads.join(key.clone(), async move {
            let snapshot = Arc::new(downloads.fetch(&upstream, &key.1, &budget).await?);
            downloads.kept.keep(key, &snapshot, &budget.limits);
            Ok(snapshot)
        });
        flight.await
    }
}
