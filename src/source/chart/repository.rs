//! A classic repository: an `index.yaml` that lists each version's URL and digest.

use std::sync::Arc;

use ::http::HeaderMap;
use url::Url;

use super::index::{self, Entry};
use super::{Choice, Client, Package, Reference, registry, verify};
use crate::budget::{Budget, over_size};
use crate::report::{Error, ErrorCode, Result};
use crate::source::location::parse_url;
use crate::source::{Blob, Digest};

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

impl Client {
    pub(super) async fn download(&self, query: &Query, headers: &HeaderMap, budget: &Arc<Budget>) -> Result<Package> {
        let entry = self.look_up(query, headers, budget).await?;
        let unusable = |field| index::malformed(&format!("this version has no usable {field}"));
        let digest = match entry.digest.as_str() {
            "" | "null" => None,
            written => Some(Digest::parse(written).ok_or_else(|| unusable("digest"))?),
        };
        let blob = if entry.url.starts_with("oci://") {
            let reference = Reference::parse(&entry.url, None).map_err(|_| unusable("URL"))?;
            registry::pull(&self.http, &reference, &HeaderMap::new(), budget).await?.blob
        } else {
            let url = query.locate(&entry.url).ok_or_else(|| unusable("URL"))?;
            let headers = if url.origin() == query.repository.origin() { headers } else { &HeaderMap::new() };
            self.http.file(&url, headers, digest, budget).await?
        };
        digest.map_or(Ok(()), |digest| verify(digest, &blob.bytes, "the repository's index"))?;
        Ok(Package { blob, revision: entry.version.clone() })
    }

    async fn look_up(&self, query: &Query, headers: &HeaderMap, budget: &Arc<Budget>) -> Result<Arc<Entry>> {
        // An index has a limit of its own, and its memory is returned once it has been scanned.
        let mut room = budget.detached();
        let limit = budget.limits.max_index_bytes;
        (room.limits.max_source_bytes, room.limits.max_total_bytes) = (limit, usize::MAX);
        let url = query.locate("index.yaml").ok_or_else(|| Error::invalid_request("`repo` is malformed"))?;
        let index = self.http.file(&url, headers, None, &room).await.map_err(|error| match error.code() {
            ErrorCode::LimitExceeded if error.detail().contains("max-source-bytes") => {
                over_size("the size of the repository's index", limit, "max-index-bytes")
            }
            _ => error.map_detail(|detail| format!("index.yaml: {detail}")),
        })?;
        // The quick hash can be forged, but only by the host at this URL, which writes the index anyway.
        let Query { repository, name, version } = query;
        let key =
            Digest::of(serde_json::json!([repository.as_str(), name, version, index.hash.to_string()]).to_string());
        if let Some(entry) = self.lookups.get(&key) {
            return Ok(entry);
        }
        let (query, budget) = (query.clone(), Arc::clone(budget));
        let scanned = tokio::task::spawn_blocking(move || (scan(&index, &query, &budget), drop(room)).0).await;
        let entry = Arc::new(scanned.map_err(|_| Error::new(ErrorCode::Internal, "the index could not be scanned"))??);
        self.lookups.insert(key, Arc::clone(&entry));
        Ok(entry)
    }
}

fn scan(index: &Blob, query: &Query, budget: &Budget) -> Result<Entry> {
    crate::text::decode(&index.bytes)
        .and_then(|text| index::find(&text, &query.name, query.version.as_deref(), budget))
        .map_err(|error| error.invalid_as(ErrorCode::InvalidChart))
}
