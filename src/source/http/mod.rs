//! The one HTTP client: egress policy, redirects, credentials, retries and the cache of replies.

mod body;
mod parse;
mod proxy;
mod replies;
mod retry;
mod revalidation;
pub(crate) mod tls;
mod transport;

use std::sync::Arc;

use bytes::Bytes;
use http::header::{ACCEPT, ACCEPT_ENCODING, AUTHORIZATION, LOCATION};
use http::{HeaderMap, HeaderValue};
use reqwest::Response;
use url::Url;

pub(crate) use super::credentials::{Credential, Secret, caller_headers};
pub(crate) use body::{Content, read_body, try_read_body};
pub(crate) use parse::parse_url;
pub(crate) use proxy::{is_loopback, proxy_for};
pub(crate) use replies::{Replies, Wanted, expect_ok};
pub(crate) use retry::{Failure, Retries, with_retries};
pub(crate) use revalidation::Stored;
pub(crate) use tls::read_authorities;
pub(crate) use transport::{builder_with_tls, classify, client_builder, describe, tls_fault};

use super::{Access, Blob, Cache, Digest, credentials};
use crate::budget::{Budget, Limits, over_count};
use crate::report::{Error, Result};
use transport::Transport;

/// What Helm asks for. Some hosts, such as GitHub's API, otherwise describe the file in place of sending it.
const ARCHIVE_TYPES: &str = "application/gzip,application/octet-stream";

pub(crate) struct Client {
    pub(super) replies: Replies,
    access: Arc<Access>,
    transport: Transport,
}

impl Client {
    pub fn new(access: Arc<Access>, cache: Cache, limits: Limits) -> Self {
        let transport = Transport::new(Arc::clone(&access), limits);
        Self { replies: Replies::new(cache, access.cache_ttl), access, transport }
    }

    /// A client for a host that has TLS settings of its own. It shares no reply with this one.
    pub fn with_tls(&self, tls: rustls::ClientConfig) -> Self {
        let replies = Replies::new(Cache::default(), self.access.cache_ttl);
        Self { replies, access: Arc::clone(&self.access), transport: self.transport.with_tls(tls) }
    }

    pub(super) fn access(&self) -> &Access {
        &self.access
    }

    /// The body of a 200, from the cache if it still holds. Concurrent callers share one fetch.
    pub async fn file(
        self: &Arc<Self>,
        url: &Url,
        headers: &HeaderMap,
        pinned: Option<Digest>,
        budget: &Budget,
    ) -> Result<Blob> {
        self.download(url, headers, self.wanted(url, headers, Content::of_path(url.path()), pinned)?, budget).await
    }

    pub(super) fn wanted(
        &self,
        url: &Url,
        headers: &HeaderMap,
        content: Content,
        pinned: Option<Digest>,
    ) -> Result<Wanted> {
        let key = Digest::of([self.cache_key(url, headers)?.as_bytes(), &[content as u8]].concat());
        Ok(Wanted { key, content, pinned, checks_access: self.has_credentials(url, headers)? })
    }

    pub(super) async fn download(
        self: &Arc<Self>,
        url: &Url,
        headers: &HeaderMap,
        wanted: Wanted,
        budget: &Budget,
    ) -> Result<Blob> {
        let request = Arc::new((Arc::clone(self), url.clone(), headers.clone()));
        let ask = move |stored: Option<Arc<Stored>>, budget: Arc<Budget>| {
            let request = Arc::clone(&request);
            async move {
                let (client, url, headers) = &*request;
                let adjust = |url: &Url, sent: &mut HeaderMap| {
                    ask_for(wanted.content, sent);
                    sent.extend(stored.as_ref().map(|stored| stored.conditions(url)).unwrap_or_default());
                };
                Ok(client.follow(url, &mut headers.clone(), adjust, &budget).await?)
            }
        };
        self.replies.get(wanted, budget, ask).await
    }

    /// The reply at the end of any redirects, whatever its status, with its body unread.
    pub async fn get(&self, url: &Url, headers: &HeaderMap, budget: &Budget) -> Result<Response> {
        self.follow(url, &mut headers.clone(), |_, _| {}, budget).await
    }

    /// A GET, or a POST of `body`, with exactly these headers. It is retried, and follows no redirect.
    pub async fn send(
        &self,
        url: &Url,
        headers: &HeaderMap,
        body: Option<&Bytes>,
        budget: &Budget,
    ) -> Result<Response> {
        retry::with_retries(budget, || self.transport.send(url, headers, body)).await
    }

    /// Leaves in `headers` those that the last URL was sent. `adjust` has the last word on each request's headers.
    pub(super) async fn follow(
        &self,
        first: &Url,
        headers: &mut HeaderMap,
        adjust: impl Fn(&Url, &mut HeaderMap),
        budget: &Budget,
    ) -> Result<Response> {
        let mut url = first.clone();
        if let Some(authorization) = credentials::take_from_url(&mut url) {
            headers.entry(AUTHORIZATION).or_insert(authorization);
        }
        for _ in 0..=budget.limits.max_redirects {
            let mut sent = self.bound_headers(&url)?;
            sent.extend(headers.clone());
            adjust(&url, &mut sent);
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

    /// Any header, and any query, may hold one.
    pub(super) fn has_credentials(&self, url: &Url, headers: &HeaderMap) -> Result<bool> {
        let is_in_url = url.authority().contains('@') || url.query().is_some();
        Ok(is_in_url || !headers.is_empty() || !self.bound_headers(url)?.is_empty())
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

pub(crate) fn redirect_target(response: &Response) -> Result<Option<Url>> {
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

fn ask_for(content: Content, headers: &mut HeaderMap) {
    match content {
        Content::Document | Content::Index => {
            headers.entry(ACCEPT_ENCODING).or_insert(HeaderValue::from_static("gzip"))
        }
        Content::Archive => headers.entry(ACCEPT).or_insert(HeaderValue::from_static(ARCHIVE_TYPES)),
    };
}
