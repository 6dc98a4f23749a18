//! A classic repository: an `index.yaml` that lists each version's URL and digest.

use std::sync::Arc;

use ::http::HeaderMap;
use bytes::Bytes;
use url::Url;

use super::host::Host;
use super::index::{self, ChartVersion};
use super::query::{Query, Repository};
use super::reference::Reference;
use super::{json_index, registry};
use crate::budget::Budget;
use crate::report::{Error, ErrorCode, Result};
use crate::source::http::{self, Content};
use crate::source::{Blob, Digest};

/// Look-ups in indexes that are kept, so that an unchanged index is scanned once.
const KEPT_LOOKUPS: u64 = 512;

pub(super) struct Repositories {
    http: Arc<http::Client>,
    lookups: moka::sync::Cache<Digest, Arc<ChartVersion>>,
}

impl Repositories {
    pub fn new(http: Arc<http::Client>) -> Self {
        Self { http, lookups: moka::sync::Cache::new(KEPT_LOOKUPS) }
    }

    /// The archive and its version. The caller checks `pinned`, which outranks the index's digest.
    pub async fn download(
        &self,
        query: &Query,
        headers: &HeaderMap,
        pinned: Option<Digest>,
        budget: &Arc<Budget>,
    ) -> Result<(Blob, String)> {
        let host = Host::of(&query.repository, headers, &self.http)?;
        let index_url = host.locate("index.yaml").ok_or_else(|| Error::invalid_request("`repo` is malformed"))?;
        let mut query = query.clone();
        let mut entry = match self.look_up_in_helms_copy(&query, budget).await {
            Some(entry) => {
                // Helm installs this version, whatever has been published since.
                query.version = Some(entry.version.clone());
                Arc::new(entry)
            }
            None => self.look_up(&host, &index_url, &query, budget).await?,
        };
        let mut blob = self.archive(&host, &entry, pinned, budget).await?;
        if expected_digest(&entry, pinned)?.is_some_and(|expected| expected != Digest::of(&blob.bytes)) {
            // The cached index may be what is stale.
            host.http.replies.forget(host.http.wanted(&index_url, &host.headers, Content::Index, None)?.key);
            let current = self.look_up(&host, &index_url, &query, budget).await?;
            if current != entry {
                blob = self.archive(&host, &current, pinned, budget).await?;
                entry = current;
            }
            if pinned.is_none() {
                check_listed_digest(&entry, &blob)?;
            }
        }
        Ok((blob, entry.version.clone()))
    }

    async fn archive(
        &self,
        host: &Host,
        entry: &ChartVersion,
        pinned: Option<Digest>,
        budget: &Budget,
    ) -> Result<Blob> {
        if entry.url.starts_with("oci://") {
            let reference = Reference::parse(&entry.url, None).map_err(|_| unusable("URL"))?;
            let (blob, _) = registry::pull(&self.http, &reference, &HeaderMap::new(), budget).await?;
            return Ok(blob);
        }
        let url = host.locate(&entry.url).ok_or_else(|| unusable("URL"))?;
        host.archive(&url, expected_digest(entry, pinned)?, budget).await
    }

    /// Helm reads a named repository as of the last `helm repo update`. Where it would ask for another, there is none.
    async fn look_up_in_helms_copy(&self, query: &Query, budget: &Arc<Budget>) -> Option<ChartVersion> {
        let Repository::Added(name) = &query.repository else { return None };
        let file = self.http.access().helm.index_file(name)?;
        let query = query.clone();
        let budget = Arc::clone(budget);
        let read = move || {
            file.metadata().ok().filter(|status| status.len() <= budget.limits.max_index_bytes as u64)?;
            scan(&std::fs::read(&file).ok()?.into(), &query, &budget).ok()
        };
        tokio::task::spawn_blocking(read).await.ok()?
    }

    async fn look_up(&self, host: &Host, url: &Url, query: &Query, budget: &Arc<Budget>) -> Result<Arc<ChartVersion>> {
        // An index is no source, and its memory is returned once it has been scanned.
        let mut index_budget = budget.detached();
        index_budget.limits.max_total_bytes = usize::MAX;
        let wanted = host.http.wanted(url, &host.headers, Content::Index, None)?;
        let index = host.http.download(url, &host.headers, wanted, &index_budget).await;
        let index = index.map_err(|error| error.map_detail(|detail| format!("index.yaml: {detail}")))?;
        // The quick hash can be forged, but only by the host at this URL, which writes the index anyway.
        let key = Digest::of(
            serde_json::json!([url.as_str(), query.name, query.version, index.hash.to_string()]).to_string(),
        );
        if let Some(entry) = self.lookups.get(&key) {
            return Ok(entry);
        }
        let query = query.clone();
        let budget = Arc::clone(budget);
        let scanned = tokio::task::spawn_blocking(move || {
            let _held_until_scanned = index_budget;
            scan(&index.bytes, &query, &budget).map_err(|error| error.invalid_as(ErrorCode::InvalidChart))
        });
        let entry = Arc::new(scanned.await.map_err(|_| Error::internal())??);
        self.lookups.insert(key, Arc::clone(&entry));
        Ok(entry)
    }
}

fn scan(index: &Bytes, query: &Query, budget: &Budget) -> Result<ChartVersion> {
    let text = crate::text::decode(index)?;
    let version = query.version.as_deref();
    match serde_json::from_str(&text) {
        Ok(json) => json_index::find(json, &query.name, version),
        Err(_) => index::find(&text, &query.name, version, budget),
    }
}

fn expected_digest(entry: &ChartVersion, pinned: Option<Digest>) -> Result<Option<Digest>> {
    if pinned.is_some() || matches!(entry.digest.as_str(), "" | "null") {
        return Ok(pinned);
    }
    let unusable = || unusable("digest").map_detail(|detail| format!("{detail}, or give the chart's `sha256`"));
    Digest::parse(&entry.digest).map(Some).ok_or_else(unusable)
}

/// Helm does not check this, so an index that was not rebuilt after a repackaging is common.
fn check_listed_digest(entry: &ChartVersion, blob: &Blob) -> Result<()> {
    let found = Digest::of(&blob.bytes);
    let Some(listed) = expected_digest(entry, None)?.filter(|listed| *listed != found) else { return Ok(()) };
    let detail = format!(
        "the download's digest is {found}, and the repository's index gives {listed}; \
        if the index is stale, give the download's digest as the chart's `sha256`"
    );
    Err(Error::new(ErrorCode::DigestMismatch, detail))
}

fn unusable(field: &str) -> Error {
    index::malformed(&format!("this version has no usable {field}"))
}
