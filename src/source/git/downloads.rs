//! Fetching commits within the bounds on processes and disk, and keeping them.

use std::sync::Arc;

use super::cache::SnapshotCache;
use super::quota::DiskQuota;
use super::slots::{SMALL_DOWNLOADS, Slots};
use super::snapshot::Snapshot;
use super::upstream::Upstream;
use crate::budget::Budget;
use crate::report::{ErrorCode, Result};

pub(super) struct Downloads {
    pub kept: SnapshotCache,
    quota: DiskQuota,
    slots: Arc<Slots>,
}

impl Downloads {
    pub fn new(slots: Arc<Slots>) -> Self {
        Self { kept: SnapshotCache::default(), quota: DiskQuota::default(), slots }
    }

    /// Most commits are small. While slow fetches hold every full slot, one is tried under a lower limit.
    pub async fn fetch(&self, upstream: &Upstream, wanted: &str, budget: &Budget) -> Result<Snapshot> {
        let limit = budget.limits.max_git_bytes;
        let _share = self.slots.download_share(&upstream.url).await;
        let (slot, first_limit) = tokio::select! {
            biased;
            slot = self.slots.full_download() => (slot, limit),
            slot = self.slots.small_download() => (slot, limit / SMALL_DOWNLOADS),
        };
        match self.fetch_within(first_limit, upstream, wanted, budget).await {
            Err(error) if first_limit < limit && error.code() == ErrorCode::LimitExceeded => {
                drop(slot);
                let _slot = self.slots.full_download().await;
                self.fetch_within(limit, upstream, wanted, budget).await
            }
            outcome => outcome,
        }
    }

    async fn fetch_within(&self, bytes: usize, upstream: &Upstream, wanted: &str, budget: &Budget) -> Result<Snapshot> {
        let reservation = self.quota.reserve(bytes, &budget.limits).or_else(|_| {
            self.kept.drop_unused();
            self.quota.reserve(bytes, &budget.limits)
        })?;
        let mut budget = budget.detached();
        budget.limits.max_git_bytes = bytes;
        Snapshot::fetch(upstream, wanted, reservation, &budget).await
    }
}
