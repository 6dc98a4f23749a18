//! A URL that serves charts, with what it takes to reach it.

use std::sync::Arc;

use ::http::HeaderMap;
use ::http::header::AUTHORIZATION;
use url::Url;

use super::query::{Repository, folder_url};
use super::setup::AddedRepository;
use crate::budget::Budget;
use crate::report::{Error, ErrorCode, Result, excerpt};
use crate::source::http::{self, Content};
use crate::source::{Blob, Digest};

pub(super) struct Host {
    pub url: Url,
    pub headers: HeaderMap,
    pub http: Arc<http::Client>,
    /// What goes to the other origins that its index names.
    headers_elsewhere: HeaderMap,
}

impl Host {
    pub fn of(repository: &Repository, headers: &HeaderMap, http: &Arc<http::Client>) -> Result<Self> {
        let name = match repository {
            Repository::At(url) => return Self::at(url, headers, http),
            Repository::Added(name) => name,
        };
        let unknown = || {
            let name = excerpt(name);
            Error::not_found(format!("no repository is called `{name}` here; give its URL, or run `helm repo add`"))
        };
        let added = http.access().helm.repository(name)?.ok_or_else(unknown)?;
        let url = folder_url(&added.url).map_err(|_| {
            let detail = "this repository's URL is not https or http, and Helm's plugins are not run";
            Error::new(ErrorCode::InvalidChart, detail)
        })?;
        Self::new(url, headers, Some(added), http)
    }

    pub fn at(url: &Url, headers: &HeaderMap, http: &Arc<http::Client>) -> Result<Self> {
        Self::new(url.clone(), headers, http.access().helm.repository_holding(url), http)
    }

    /// The caller's own credentials outrank those that Helm has.
    fn new(url: Url, headers: &HeaderMap, added: Option<AddedRepository>, http: &Arc<http::Client>) -> Result<Self> {
        let mut host =
            Self { url, headers: headers.clone(), http: Arc::clone(http), headers_elsewhere: HeaderMap::new() };
        let Some(added) = added else { return Ok(host) };
        if let Some(tls) = added.tls()? {
            host.http = Arc::new(http.with_tls(tls));
        }
        let has_own = headers.contains_key(AUTHORIZATION) || !host.url.username().is_empty();
        if let Some(authorization) = added.authorization().filter(|_| !has_own) {
            if added.pass_credentials_all {
                host.headers_elsewhere.insert(AUTHORIZATION, authorization.clone());
            }
            host.headers.insert(AUTHORIZATION, authorization);
        }
        Ok(host)
    }

    /// A relative URL keeps the repository's query, and one of the same origin its user and password.
    pub fn locate(&self, written: &str) -> Option<Url> {
        let mut url = self.url.join(written).ok()?;
        if url.origin() == self.url.origin() && url.username().is_empty() {
            url.set_username(self.url.username()).ok()?;
            url.set_password(self.url.password()).ok()?;
        }
        if url.origin() == self.url.origin() && Url::parse(written).is_err() {
            url.set_query(self.url.query());
        }
        Some(url).filter(|url| !written.is_empty() && matches!(url.scheme(), "http" | "https"))
    }

    /// The `.tgz` at this host's own URL, or at one that its index lists.
    pub async fn archive(&self, url: &Url, digest: Option<Digest>, budget: &Budget) -> Result<Blob> {
        let is_own_origin = url.origin() == self.url.origin();
        let headers = if is_own_origin { &self.headers } else { &self.headers_elsewhere };
        let mut wanted = self.http.wanted(url, headers, Content::Archive, digest)?;
        // The index has just been read with the same credentials.
        if is_own_origin && *url != self.url {
            wanted.checks_access = false;
        }
        let download = async { Ok(self.http.download(url, headers, wanted, budget).await?.bytes) };
        self.http.access().chart_store.get_or(digest, budget, download).await.map(Blob::from)
    }
}
