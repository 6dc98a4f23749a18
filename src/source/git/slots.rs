//! How many git processes run at once. The bounds keep memory and disk in check, and are split up so that slow
//! repositories cannot take all of them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use url::{Position, Url};

const LOOK_UPS: usize = 24;
const LOOK_UPS_PER_HOST: usize = 16;
const LOOK_UPS_PER_REPOSITORY: usize = 8;
const DOWNLOADS_PER_HOST: usize = 8;
const DOWNLOADS_PER_REPOSITORY: usize = 4;
const FULL_DOWNLOADS: usize = 4;
/// Together they may take the disk of one full download.
pub(super) const SMALL_DOWNLOADS: usize = 8;
/// Readers that stay open between the files of their request.
const OPEN_READERS: usize = 16;

pub(super) type Slot = Option<OwnedSemaphorePermit>;

pub(super) struct Slots {
    look_ups: Arc<Semaphore>,
    look_up_shares: Shares,
    full_downloads: Arc<Semaphore>,
    small_downloads: Arc<Semaphore>,
    download_shares: Shares,
    pub readers: Arc<Semaphore>,
}

impl Slots {
    pub fn new() -> Self {
        Self {
            look_ups: Arc::new(Semaphore::new(LOOK_UPS)),
            look_up_shares: Shares::new(LOOK_UPS_PER_HOST, LOOK_UPS_PER_REPOSITORY),
            full_downloads: Arc::new(Semaphore::new(FULL_DOWNLOADS)),
            small_downloads: Arc::new(Semaphore::new(SMALL_DOWNLOADS)),
            download_shares: Shares::new(DOWNLOADS_PER_HOST, DOWNLOADS_PER_REPOSITORY),
            readers: Arc::new(Semaphore::new(OPEN_READERS)),
        }
    }

    pub async fn look_up(&self, repository: &Url) -> ([Slot; 2], Slot) {
        let share = self.look_up_shares.take(repository).await;
        (share, take(&self.look_ups).await)
    }

    /// What a download needs before it may wait for a full slot or a small one.
    pub async fn download_share(&self, repository: &Url) -> [Slot; 2] {
        self.download_shares.take(repository).await
    }

    pub async fn full_download(&self) -> Slot {
        take(&self.full_downloads).await
    }

    pub async fn small_download(&self) -> Slot {
        take(&self.small_downloads).await
    }
}

/// A bound for each host, and a lower one for each repository.
struct Shares {
    per_host: usize,
    per_repository: usize,
    in_use: Mutex<HashMap<String, Weak<Semaphore>>>,
}

impl Shares {
    fn new(per_host: usize, per_repository: usize) -> Self {
        Self { per_host, per_repository, in_use: Mutex::default() }
    }

    async fn take(&self, url: &Url) -> [Slot; 2] {
        let repository = self.semaphore(&url[Position::BeforeHost..Position::AfterPath], self.per_repository);
        let host = self.semaphore(&url[Position::BeforeHost..Position::AfterPort], self.per_host);
        [take(&repository).await, take(&host).await]
    }

    fn semaphore(&self, name: &str, permits: usize) -> Arc<Semaphore> {
        let mut in_use = self.in_use.lock().unwrap_or_else(PoisonError::into_inner);
        in_use.retain(|_, semaphore| semaphore.strong_count() > 0);
        in_use.get(name).and_then(Weak::upgrade).unwrap_or_else(|| {
            let semaphore = Arc::new(Semaphore::new(permits));
            in_use.insert(name.to_owned(), Arc::downgrade(&semaphore));
            semaphore
        })
    }
}

/// No semaphore here is ever closed.
async fn take(semaphore: &Arc<Semaphore>) -> Slot {
    Arc::clone(semaphore).acquire_owned().await.ok()
}
