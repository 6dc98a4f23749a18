//! Git sources: ask the host which commit a ref means, and fetch that commit unless it is here already.

mod failure;
mod location;
mod process;
mod relay;
mod room;
mod scratch;
mod shelf;
mod snapshot;
mod ssh;
mod tree;
mod upstream;

use std::sync::Arc;

use ::http::HeaderMap;
use tokio::sync::Semaphore;

pub(crate) use location::GitLocation;
pub(crate) use ssh::SshSettings;

use super::flights::Flights;
use super::{Access, Cache, Digest, Fetched, http};
use crate::budget::Budget;
use crate::report::Result;
use room::Room;
use shelf::Shelf;
use snapshot::Snapshot;
use upstream::{Upstream, is_whole_id};

/// These bound the processes of all requests together, and with them git's memory and disk.
const LOOK_UPS_AT_ONCE: usize = 16;
const DOWNLOADS_AT_ONCE: usize = 4;

/// An [`Upstream::identity`], with a ref or an object's id.
type Key = (Digest, String);

pub(super) struct Client {
    access: Arc<Access>,
    http: Arc<http::Client>,
    cache: Cache,
    shelf: Arc<Shelf>,
    room: Room,
    look_ups: Flights<Key, Result<String>>,
    look_up_slots: Arc<Semaphore>,
    downloads: Flights<Key, Result<Arc<Snapshot>>>,
    download_slots: Arc<Semaphore>,
}

impl Client {
    pub fn new(access: Arc<Access>, http: Arc<http::Client>, cache: Cache, limits: &crate::Limits) -> Self {
        Self {
            access,
            http,
            cache,
            shelf: Arc::default(),
            room: Room::default(),
            look_ups: Flights::default(),
            look_up_slots: Arc::new(Semaphore::new(LOOK_UPS_AT_ONCE)),
            downloads: Flights::joinable_for(limits.fetch_timeout),
            download_slots: Arc::new(Semaphore::new(DOWNLOADS_AT_ONCE)),
        }
    }

    pub async fn fetch(&self, location: &GitLocation, headers: &HeaderMap, budget: &Budget) -> Result<Fetched> {
        let upstream = Arc::new(Upstream::new(location, headers, &self.access, &self.http)?);
        let id = self.look_up(&upstream, location, budget).await?;
        let snapshot = self.download(upstream, id, budget).await?;
        // The request keeps the list of files alive, even once the shelf has let go of it.
        budget.charge_memory(snapshot.memory_bytes)?;
        Ok(Fetched::Tree { revision: snapshot.commit.clone(), folder: snapshot })
    }

    async fn look_up(&self, upstream: &Arc<Upstream>, location: &GitLocation, budget: &Budget) -> Result<String> {
        let name = location.reference.clone().unwrap_or_else(|| "HEAD".to_owned());
        if is_whole_id(&name) {
            return Ok(name.to_ascii_lowercase());
        }
        let key = Digest::of([upstream.identity.as_bytes(), name.as_bytes()].concat());
        if let Some(id) = self.cache.tip(key, self.access.cache_ttl).filter(|_| !location.always_asks) {
            return Ok(id);
        }
        let (upstream, slots) = (Arc::clone(upstream), Arc::clone(&self.look_up_slots));
        let (cache, budget) = (self.cache.clone(), budget.detached());
        let flight = self.look_ups.join((upstream.identity, name.clone()), async move {
            let _slot = slots.acquire().await;
            upstream.find(&name, &budget).await.inspect(|id| cache.keep_tip(key, id))
        });
        flight.await
    }

    async fn download(&self, upstream: Arc<Upstream>, id: String, budget: &Budget) -> Result<Arc<Snapshot>> {
        let key = (upstream.identity, id);
        if let Some(snapshot) = self.shelf.get(&key) {
            return Ok(snapshot);
        }
        let (shelf, slots) = (Arc::clone(&self.shelf), Arc::clone(&self.download_slots));
        let (cache, room, budget) = (self.cache.clone(), self.room.clone(), budget.detached());
        let flight = self.downloads.join(key.clone(), async move {
            let _slot = slots.acquire().await;
            let share = room.reserve(&budget.limits).or_else(|_| {
                shelf.drop_unused();
                room.reserve(&budget.limits)
            })?;
            let snapshot = Arc::new(Snapshot::fetch(&upstream, &key.1, share, cache, &budget).await?);
            shelf.keep(key, &snapshot, &budget.limits);
            Ok(snapshot)
        });
        flight.await
    }
}
