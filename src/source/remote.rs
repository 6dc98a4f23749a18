use std::sync::Arc;

use ::http::HeaderMap;

use super::{Access, Cache, Digest, Fetched, Location, chart, git, http, kube, s3};
use crate::budget::{Budget, Limits, over_time};
use crate::report::Result;

/// A remote file, glob or folder to read. A request fetches what several have in common once.
#[derive(Clone)]
pub(crate) struct Fetch {
    pub location: Location,
    /// The location as errors and origins give it, without its credentials.
    pub label: String,
    /// A secret went into the location, and the label is an alias.
    pub is_hidden: bool,
    pub headers: HeaderMap,
    /// A cached copy with this digest needs no revalidation.
    pub pinned: Option<Digest>,
}

impl Fetch {
    pub fn parse(text: &str) -> Result<Self> {
        let label = Location::label(text);
        let location = Location::parse(text).map_err(|error| error.in_source(&label))?;
        Ok(Self::of(location, label))
    }

    /// For a location that takes no headers, or has none.
    pub fn of(location: Location, label: String) -> Self {
        Self { location, label, is_hidden: false, headers: HeaderMap::new(), pinned: None }
    }

    /// For a location that a secret went into.
    pub fn hide_name(&mut self, alias: &str) {
        alias.clone_into(&mut self.label);
        self.is_hidden = true;
    }
}

/// What all requests share: the rights, the cache and the connections.
pub(crate) struct Sources {
    pub access: Arc<Access>,
    pub cache: Cache,
    pub remote: Remote,
}

impl Sources {
    pub fn new(access: Access, cache: Cache, limits: &Limits) -> Self {
        let access = Arc::new(access);
        Self { remote: Remote::new(&access, &cache, limits), access, cache }
    }
}

/// The clients for every kind of remote location. Each starts on its first use.
pub(crate) struct Remote {
    pub http: Arc<http::Client>,
    charts: chart::Client,
    #[cfg(feature = "kubernetes")]
    kube: Arc<kube::Client>,
    git: git::Client,
    #[cfg(feature = "s3")]
    s3: s3::Client,
}

impl Remote {
    pub fn new(access: &Arc<Access>, cache: &Cache, limits: &Limits) -> Self {
        let http = Arc::new(http::Client::new(Arc::clone(access), cache.clone(), *limits));
        let git = git::Client::new(Arc::clone(access), Arc::clone(&http), cache.clone(), limits);
        Self {
            git,
            #[cfg(feature = "s3")]
            s3: s3::Client::new(access, cache.clone(), *limits),
            #[cfg(feature = "kubernetes")]
            kube: Arc::new(kube::Client::new(Arc::clone(access), cache.clone())),
            charts: chart::Client::new(Arc::clone(&http)),
            http,
        }
    }

    pub async fn fetch(&self, fetch: &Fetch, budget: &Arc<Budget>) -> Result<Fetched> {
        tracing::debug!("fetching {}", fetch.label);
        let limit = budget.limits.fetch_timeout;
        let fetched = tokio::time::timeout(limit, self.dispatch(fetch, budget)).await;
        fetched.unwrap_or_else(|_| Err(over_time("the fetch", limit, "fetch-timeout")))
    }

    async fn dispatch(&self, fetch: &Fetch, budget: &Arc<Budget>) -> Result<Fetched> {
        match &fetch.location {
            Location::Chart(address) => self.charts.fetch(address, &fetch.headers, fetch.pinned, budget).await,
            Location::Http(url) => {
                let blob = self.http.file(url, &fetch.headers, fetch.pinned, budget).await?;
                Ok(Fetched::File { blob, revision: None })
            }
            #[cfg(not(feature = "kubernetes"))]
            Location::Kube(_) | Location::Release(_) | Location::Cluster(_) => {
                Err(crate::Error::invalid_request("this build lacks the Cargo feature `kubernetes`"))
            }
            #[cfg(feature = "kubernetes")]
            Location::Kube(location) => self.kube.file(location, budget).await,
            #[cfg(feature = "kubernetes")]
            Location::Release(location) => self.kube.release(location, budget).await,
            #[cfg(feature = "kubernetes")]
            Location::Cluster(query) => self.kube.query(query, budget).await,
            #[cfg(feature = "s3")]
            Location::S3(location) => self.s3.fetch(location, fetch.pinned, budget).await,
            #[cfg(not(feature = "s3"))]
            Location::S3(_) => Err(crate::Error::invalid_request("this build lacks the Cargo feature `s3`")),
            Location::Git(location) => self.git.fetch(location, &fetch.headers, budget).await,
        }
    }
}
