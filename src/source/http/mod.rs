//! The one HTTP client: egress policy, redirects, credentials, retries and the cache of replies.

mod body;
mod credentials;
mod retry;
mod revalidation;
mod transport;

use std::sync::Arc;

use bytes::Bytes;
use http::header::{AUTHORIZATION, LOCATION};
use http::{HeaderMap, StatusCode};
use reqwest::Response;
use url::Url;

pub(crate) use body::read_body;
pub(crate) use credentials::{Credential, Secret, caller_headers};
pub(super) use retry::pause_before_retry;
pub(super) use revalidation::Stored;
pub(crate) use transport::{client_builder, describe, is_loopback, read_authorities};

use super::flights::Flights;
use super::{Access, Blob, Cache, Digest};
use crate::budget::{Budget, Limits, over_count};
use crate::report::{Error, Result};
use transport::Transport;

pub(crate) struct Client {
    access: Arc<Access>,
    cache: Cache,
    transport: Transport,
    flights: Flights<Digest, Result<Blob>>,
}

impl Client {
    pub fn new(access: Arc<Access>, cache: Cache, limits: Limits) -> Self {
        Self { transport: Transport::new(Arc::clone(&access), limits), access, cache, flights: Flights::default() }
    }

    /// The body of a 200, from the cache if it still holds. Concurrent callers share one fetch.
    pub async fn file(
        self: &Arc<Self>,
        url: &Url,
        headers: &HeaderMap,
        pinned: Option<Digest>,
        budget: &Budget,
    ) -> Result<Blob> {
        let key = self.cache_key(url, headers)?;
        let (client, url, mut headers) = (Arc::clone(self), url.clone(), headers.clone());
        let ask = move |stored: Option<Arc<Stored>>, budget: Arc<Budget>| async move {
            let conditions = |url: &Url| stored.as_ref().map(|stored| stored.conditions(url)).unwrap_or_default();
            client.follow(&url, &mut headers, conditions, &budget).await
        };
        self.cached(key, pinned, budget, ask).await
    }

    /// As [`Self::file`], where `ask` makes the request, on the conditions of the stored reply if there is one.
    pub(super) async fn cached<F: Future<Output = Result<Response>> + Send + 'static>(
        self: &Arc<Self>,
        key: Digest,
        pinned: Option<Digest>,
        budget: &Budget,
        ask: impl FnOnce(Option<Arc<Stored>>, Arc<Budget>) -> F,
    ) -> Result<Blob> {
        let stored = self.cache.reply(key);
        let is_current = |stored: &&Arc<Stored>| match pinned {
            Some(digest) => digest == Digest::of(&stored.blob.bytes),
            None => stored.is_younger_than(self.access.cache_ttl),
        };
        let blob = match stored.as_ref().filter(is_current) {
            Some(stored) => stored.blob.clone(),
            None => {
                let (client, budget) = (Arc::clone(self), Arc::new(budget.detached()));
                let response = ask(stored.clone(), Arc::clone(&budget));
                self.flights
                    .join(key, async move { client.refresh(key, response.await?, stored, &budget).await })
                    .await?
            }
        };
        budget.bytes(blob.bytes.len())?;
        Ok(blob)
    }

    /// The reply at the end of any redirects, whatever its status, with its body unread.
    pub async fn get(&self, url: &Url, headers: &HeaderMap, budget: &Budget) -> Result<Response> {
        self.follow(url, &mut headers.clone(), |_| HeaderMap::new(), budget).await
    }

    /// A GET, or a POST of `body`, with exactly these headers. It is retried, and follows no redirect.
    pub(super) async fn send(
        &self,
        url: &Url,
        headers: &HeaderMap,
        body: Option<&Bytes>,
        budget: &Budget,
    ) -> Result<Response> {
        retry::with_retries(budget, || self.transport.send(url, headers, body)).await
    }

    async fn refresh(
        &self,
        key: Digest,
        response: Response,
        stored: Option<Arc<Stored>>,
        budget: &Budget,
    ) -> Result<Blob> {
        let fresh = match stored.filter(|stored| stored.is_confirmed_by(&response)) {
            Some(stored) => stored.renewed(),
            None => {
                self.cache.forget_reply(key);
                Stored::read(expect_ok(response)?, budget).await?
            }
        };
        let blob = fresh.blob.clone();
        if fresh.may_be_kept {
            self.cache.keep_reply(key, fresh);
        }
        Ok(blob)
    }

    /// Leaves in `headers` those that the last URL was sent. `public` gives headers that any origin may see.
    pub(super) async fn follow(
        &self,
        first: &Url,
        headers: &mut HeaderMap,
        public: impl Fn(&Url) -> HeaderMap,
        budget: &Budget,
    ) -> Result<Response> {
        let mut url = first.clone();
        if let Some(authorization) = credentials::take_from_url(&mut url) {
            headers.entry(AUTHORIZATION).or_insert(authorization);
        }
        for _ in 0..=budget.limits.max_redirects {
            let mut sent = self.bound_headers(&url)?;
            sent.extend(headers.clone());
            sent.extend(public(&url));
            let response = self.send(&url, &sent, None, budget).await?;
            let Some(mut next) = redirect_target(&response)? else { return Ok(response) };
            credentials::take_from_url(&mut next);
            // Once gone, they stay gone: another origin must not be able to steer them back.
            if next.origin() != url.origin() {
                headers.clear();
            }
            url = next;
        }
        Err(over_count("the number of redirects", budget.limits.max_redirects, "max-redirects"))
    }

    /// The headers that the server's config binds to this URL.
    pub fn bound_headers(&self, url: &Url) -> Result<HeaderMap> {
        credentials::bound_to(&self.access.credentials, url)
    }

    /// Callers with different credentials never share a reply.
    pub(super) fn cache_key(&self, url: &Url, headers: &HeaderMap) -> Result<Digest> {
        let mut identity = url.as_str().as_bytes().to_vec();
        for (name, value) in headers.iter().chain(&self.bound_headers(url)?) {
            identity.extend([b"\n", name.as_str().as_bytes(), b":", value.as_bytes()].concat());
        }
        Ok(Digest::of(identity))
    }
}

fn redirect_target(response: &Response) -> Result<Option<Url>> {
    if !matches!(response.status().as_u16(), 301 | 302 | 303 | 307 | 308) {
        return Ok(None);
    }
    let target = response.headers().get(LOCATION).and_then(|target| std::str::from_utf8(target.as_bytes()).ok());
    let target = target.and_then(|target| response.url().join(target).ok());
    let target = target.ok_or_else(|| Error::upstream("the host redirects without a usable Location"))?;
    match (response.url().scheme(), target.scheme()) {
        (_, "https") | ("http", "http") => Ok(Some(target)),
        (_, "http") => Err(Error::forbidden("the host redirects from https to plain http, which is not followed")),
        _ => Err(Error::forbidden("the host redirects to a location that is not http or https")),
    }
}

/// Only a 200 holds the whole file, and only 404 and 410 mean that there is none.
pub(crate) fn expect_ok(response: Response) -> Result<Response> {
    match response.status() {
        StatusCode::OK => Ok(response),
        status @ (StatusCode::NOT_FOUND | StatusCode::GONE) => {
            Err(Error::not_found(format!("the host answered {status}; check the URL and its credentials")))
        }
        status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => {
            Err(Error::upstream(format!("the host answered {status}; check the source's credentials")))
        }
        status => Err(Error::upstream(format!("the host answered {status}"))),
    }
}
