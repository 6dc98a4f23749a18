//! Packaged charts from URLs, classic repositories and OCI registries.

mod address;
mod challenge;
mod choice;
mod host;
mod index;
mod json_index;
mod query;
mod reference;
mod registry;
mod repository;
mod session;
mod setup;
mod store;

use std::sync::Arc;

use ::http::HeaderMap;

pub(crate) use address::Address;
pub(crate) use query::Query;
pub(crate) use reference::Reference;
pub(crate) use setup::HelmSetup;
pub(crate) use store::Store;

use super::{Digest, Fetched, http};
use crate::budget::Budget;
use crate::report::Result;
use host::Host;
use repository::Repositories;

pub(crate) struct Client {
    http: Arc<http::Client>,
    repositories: Repositories,
}

impl Client {
    pub fn new(http: Arc<http::Client>) -> Self {
        Self { repositories: Repositories::new(Arc::clone(&http)), http }
    }

    /// A chart's `.tgz`. Its revision is its version in a repository, or its manifest's digest in a registry.
    pub async fn fetch(
        &self,
        address: &Address,
        headers: &HeaderMap,
        pinned: Option<Digest>,
        budget: &Arc<Budget>,
    ) -> Result<Fetched> {
        let (blob, revision) = match address {
            Address::Archive(url) => {
                let blob = Host::at(url, headers, &self.http)?.archive(url, pinned, budget).await?;
                return Ok(Fetched::File { blob, revision: None });
            }
            Address::Repository(query) => self.repositories.download(query, headers, pinned, budget).await?,
            Address::Registry(reference) => registry::pull(&self.http, reference, headers, budget).await?,
        };
        Ok(Fetched::File { blob, revision: Some(revision) })
    }
}
