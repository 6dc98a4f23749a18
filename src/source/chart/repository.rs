//! A classic repository: an `index.yaml` that lists each version's URL and digest.

use std::sync::Arc;

use ::http::HeaderMap;
use url::Url;

use super::choice::Choice;
use super::index::{self, Entry};
use super::reference::Reference;
use super::{json_index, registry};
use crate::budget::Budget;
use crate::report::{Error, ErrorCode, Result};
use crate::source::http::{self, Content, parse_url};
use crate::source::{Blob, Digest};

/// Look-ups in indexes that are kept, so that an unchanged index is scanned once.
const KEPT_LOOKUPS: u64 = 512;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Query {
    /// Its path ends in a slash.
    repository: Url,
    name: String,
    version: Option<String>,
}

impl Query {
    pub fn new(repository: &str, name: &str, version: Option<&str>) -> Result<Self> {
        let mut repository = parse_url(repository)?;
        if !matches!(repository.scheme(), "http" | "https") {
            return Err(Error::invalid_request("`repo` must be an https, http or oci URL"));
        }
        repository.set_path(&format!("{}/", repository.path().trim_end_matches('/')));
        Choice::<()>::new(version)?;
        Ok(Self { repository, name: name.to_owned(), version: version.map(str::to_owned) })
    }

    /// A relative URL keeps the repository's query, and one of the same origin its user and password.
    fn locate(&self, written: &str) -> Option<Url> {
        let mut url = self.repository.join(written).ok()?;
        if url.origin() == self.repository.origin() && url.username().is_empty() {
            url.set_username(self.repository.username()).ok()?;
            url.set_password(self.repository.password()).ok()?;
        }
        if url.origin() == self.repository.origin() && Url::parse(written).is_err() {
            url.set_query(self.repository.query());
        }
        Some(url).filter(|url| !written.is_empty() && matches!(url.scheme(), "http" | "https"))
    }
}

pub(super) struct Repositories {
    http: Arc<http::Client>,
    lookups: moka::sync::Cache<Digest, Arc<Entry>>,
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
        let index_url = query.locate("index.yaml").ok_or_else(|| Error::invalid_request("`repo` is malformed"))?;
        let mut entry = self.look_up(&index_url, query, headers, budget).await?;
        let mut blob = self.archive(query, &entry, headers, pinned, budget).await?;
        if expected_digest(&entry, pinned)?.is_some_and(|expected| expected != Digest::of(&blob.bytes)) {
            // The cached index may be what is stale.
            self.http.replies.forget(self.http.wanted(&index_url, headers, Content::Index, None)?.key);
            let current = self.look_up(&index_url, query, headers, budget).await?;
            if current != entry {
                blob = self.archive(query, &current, headers, pinned, budget).await?;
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
        query: &Query,
        entry: &Entry,
        headers: &HeaderMap,
        pinned: Option<Digest>,
        budget: &Budget,
    ) -> Result<Blob> {
        if entry.url.starts_with("oci://") {
            let reference = Reference::parse(&entry.url, None).map_err(|_| unusable("URL"))?;
            let (blob, _) = registry::pull(&self.http, &reference, &HeaderMap::new(), budget).await?;
            return Ok(blob);
        }
        let url = query.locate(&entry.url).ok_or_else(|| unusable("URL"))?;
        let is_own_origin = url.origin() == query.repository.origin();
        let headers = if is_own_origin { headers } else { &HeaderMap::new() };
        let mut wanted = self.http.wanted(&url, headers, Content::Archive, expected_digest(entry, pinned)?)?;
        // The index has just been read with the same credentials.
        wanted.checks_access &= !is_own_origin;
        self.http.download(&url, headers, wanted, budget).await
    }

    async fn look_up(&self, url: &Url, query: &Query, headers: &HeaderMap, budget: &Arc<Budget>) -> Result<Arc<Entry>> {
        // An index is no source, and its memory is returned once it has been scanned.
        let mut index_budget = budget.detached();
        index_budget.limits.max_total_bytes = usize::MAX;
        let wanted = self.http.wanted(url, headers, Content::Index, None)?;
        let index = self.http.download(url, headers, wanted, &index_budget).await;
        let index = index.map_err(|error| error.map_detail(|detail| format!("index.yaml: {detail}")))?;
        // The quick hash can be forged, but only by the host at this URL, which writes the index anyway.
        let Query { repository, name, version } = query;
        let key =
            Digest::of(serde_json::json!([repository.as_str(), name, version, index.hash.to_string()]).to_string());
        if let Some(entry) = self.lookups.get(&key) {
            return Ok(entry);
        }
        let query = query.clone();
        let budget = Arc::clone(budget);
        let scanned = tokio::task::spawn_blocking(move || {
            let _held_until_scanned = index_budget;
            scan(&index, &query, &budget).map_err(|error| error.invalid_as(ErrorCode::InvalidChart))
        });
        let entry = Arc::new(scanned.await.map_err(|_| Error::internal())??);
        self.lookups.insert(key, Arc::clone(&entry));
        Ok(entry)
    }
}

fn scan(index: &Blob, query: &Query, budget: &Budget) -> Result<Entry> {
    let text = crate::text::decode(&index.bytes)?;
    let version = query.version.as_deref();
    match serde_json::from_str(&text) {
        Ok(json) => json_index::find(json, &query.name, version),
        Err(_) => index::find(&text, &query.name, version, budget),
    }
}

fn expected_digest(entry: &Entry, pinned: Option<Digest>) -> Result<Option<Digest>> {
    if pinned.is_some() || matches!(entry.digest.as_str(), "" | "null") {
        return Ok(pinned);
    }
    let unusable = || unusable("digest").map_detail(|detail| format!("{detail}, or give the chart's `sha256`"));
    Digest::parse(&entry.digest).map(Some).ok_or_else(unusable)
}

/// Helm does not check this, so an index that was not rebuilt after a repackaging is common.
fn check_listed_digest(entry: &Entry, blob: &Blob) -> Result<()> {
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
