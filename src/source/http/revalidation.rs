//! A cached reply, and how to ask its host whether it still holds.

use std::time::{Duration, Instant, SystemTime};

use http::header::{CACHE_CONTROL, DATE, ETAG, IF_NONE_MATCH, LAST_MODIFIED};
use http::{HeaderMap, HeaderValue};
use reqwest::Response;
use url::Url;

use super::body::{Content, try_read_body};
use super::retry::Failure;
use crate::budget::Budget;
use crate::source::blob::Blob;
use crate::source::cache::Kept;

/// `Last-Modified`, and the ETags that servers make from it, count whole seconds. A file this young
/// can be edited again without changing either.
const SETTLING_TIME: Duration = Duration::from_secs(2);
/// An ETag made of a size and a date misses an edit that keeps both, so none is believed for longer.
const WHOLE_FETCH_INTERVAL: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub(crate) struct Stored {
    pub blob: Blob,
    pub may_be_kept: bool,
    /// Where the redirects ended. The ETag means nothing anywhere else.
    url: Url,
    /// A date alone is never a condition: to its host, a file that was rolled back is "not modified since".
    etag: Option<HeaderValue>,
    modified: Option<SystemTime>,
    fetched: Instant,
    checked: Instant,
}

impl Stored {
    pub(super) async fn read(response: Response, content: Content, budget: &Budget) -> Result<Self, Failure> {
        let headers = response.headers();
        let now = time(headers.get(DATE)).unwrap_or_else(SystemTime::now);
        let modified = time(headers.get(LAST_MODIFIED));
        let has_settled = modified.is_none_or(|then| now.duration_since(then).is_ok_and(|age| age >= SETTLING_TIME));
        // The value is copied, so that the cache does not keep the connection's whole read buffer.
        let etag = headers.get(ETAG).and_then(|etag| HeaderValue::from_bytes(etag.as_bytes()).ok());
        let forbids = |value: &HeaderValue| value.to_str().is_ok_and(|value| value.contains("no-store"));
        Ok(Self {
            may_be_kept: !headers.get_all(CACHE_CONTROL).iter().any(forbids),
            url: response.url().clone(),
            etag: etag.filter(|_| has_settled),
            modified,
            fetched: Instant::now(),
            checked: Instant::now(),
            blob: try_read_body(response, content, budget).await?.into(),
        })
    }

    pub(super) fn can_be_revalidated(&self, now: Instant) -> bool {
        self.etag.is_some() && now.duration_since(self.fetched) < WHOLE_FETCH_INTERVAL
    }

    pub fn conditions(&self, url: &Url) -> HeaderMap {
        let etag = self.etag.clone().filter(|_| *url == self.url);
        etag.map(|etag| (IF_NONE_MATCH, etag)).into_iter().collect()
    }

    /// Whether a 304 is about these very bytes, as far as it tells.
    pub(super) fn is_confirmed_by(&self, not_modified: &Response) -> bool {
        let headers = not_modified.headers();
        let has_same_etag = headers.get(ETAG).is_none_or(|etag| Some(opaque(etag)) == self.etag.as_ref().map(opaque));
        let has_same_date = time(headers.get(LAST_MODIFIED)).zip(self.modified).is_none_or(|(new, old)| new == old);
        *not_modified.url() == self.url && has_same_etag && has_same_date
    }

    pub(super) fn is_younger_than(&self, age: Duration) -> bool {
        self.checked.elapsed() < age
    }

    pub(super) fn renewed(&self) -> Self {
        Self { checked: Instant::now(), ..self.clone() }
    }
}

impl Kept for Stored {
    fn weight(&self) -> usize {
        self.blob.bytes.len() + self.url.as_str().len() + self.etag.as_ref().map_or(0, HeaderValue::len)
    }
}

fn time(header: Option<&HeaderValue>) -> Option<SystemTime> {
    httpdate::parse_http_date(header?.to_str().ok()?).ok()
}

/// nginx marks the ETag of a gzipped 200 as weak, and not that of its 304.
fn opaque(etag: &HeaderValue) -> &[u8] {
    etag.as_bytes().strip_prefix(b"W/").unwrap_or(etag.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn no_number_of_confirmations_puts_off_the_whole_fetch() {
        let reply = http::Response::builder().header(ETAG, "\"1\"").body("a: 1").unwrap();
        let stored = Stored::read(reply.into(), Content::Document, &Budget::default()).await.ok().unwrap();
        let due = stored.fetched + WHOLE_FETCH_INTERVAL;
        assert!(stored.renewed().can_be_revalidated(due - Duration::from_nanos(1)));
        assert!(!stored.renewed().can_be_revalidated(due));
    }
}
