//! Packaged charts from classic repositories and OCI registries.

mod challenge;
mod index;
mod registry;
mod repository;

use std::sync::Arc;

use ::http::HeaderMap;

pub(crate) use registry::Reference;
pub(crate) use repository::Query;

use super::{Blob, Digest, Fetched, http};
use crate::budget::Budget;
use crate::report::{Error, Result, excerpt};
use crate::version::{Range, Version};

/// Look-ups in indexes that are kept, so that an unchanged index is scanned once.
const KEPT_LOOKUPS: u64 = 512;

/// A location that only a chart can have.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Address {
    Repository(Query),
    Registry(Reference),
}

pub(crate) struct Client {
    http: Arc<http::Client>,
    lookups: moka::sync::Cache<Digest, Arc<index::Entry>>,
}

/// A chart's `.tgz`, with its version in a repository or its manifest's digest in a registry.
struct Package {
    blob: Blob,
    revision: String,
}

impl Client {
    pub fn new(http: Arc<http::Client>) -> Self {
        Self { http, lookups: moka::sync::Cache::new(KEPT_LOOKUPS) }
    }

    pub async fn fetch(&self, address: &Address, headers: &HeaderMap, budget: &Arc<Budget>) -> Result<Fetched> {
        let Package { blob, revision } = match address {
            Address::Repository(query) => self.download(query, headers, budget).await?,
            Address::Registry(reference) => registry::pull(&self.http, reference, headers, budget).await?,
        };
        Ok(Fetched::File { blob, revision: Some(revision) })
    }
}

/// Chooses among versions as Helm does: the one that is spelled as asked, or else the highest in the range.
struct Choice<T> {
    wanted: String,
    range: Range,
    best: Option<((bool, Version), T)>,
}

impl<T> Choice<T> {
    /// Without a version, it takes the highest that is not a prerelease.
    fn new(wanted: Option<&str>) -> Result<Self> {
        let wanted = wanted.unwrap_or("*").to_owned();
        let malformed = || Error::invalid_request("`version` must be a version or a range, such as 1.2.3 or ^1.2");
        Ok(Self { range: Range::parse(&wanted).ok_or_else(malformed)?, wanted, best: None })
    }

    fn offer(&mut self, spelled: &str, item: T) {
        let Some(version) = Version::parse(spelled).filter(|version| self.range.contains(version)) else { return };
        let merit = (spelled == self.wanted, version);
        if self.best.as_ref().is_none_or(|(best, _)| merit > *best) {
            self.best = Some((merit, item));
        }
    }

    fn finish(self) -> Result<T> {
        let none = || {
            let wanted = excerpt(&self.wanted);
            Error::not_found(format!("no version of the chart matches `{wanted}`; to take prereleases too, add -0"))
        };
        self.best.map(|(_, item)| item).ok_or_else(none)
    }
}

/// Checks bytes against the digest that their host gave for them.
fn verify(digest: Digest, bytes: &[u8], listed_in: &str) -> Result<()> {
    digest.verify(bytes).map_err(|error| {
        error.map_detail(|_| format!("the download does not have the digest that {listed_in} gives it, {digest}"))
    })
}
