use std::time::{Duration, Instant, SystemTime};

use http::header::{CACHE_CONTROL, DATE, ETAG, IF_MODIFIED_SINCE, IF_NONE_MATCH, LAST_MODIFIED};
use http::{HeaderMap, StatusCode};
use reqwest::Response;
use url::Url;

use super::read_body;
use crate::budget::Budget;
use crate::report::Result;
use crate::source::Blob;

/// `Last-Modified`, and the ETags that servers make from it, count whole seconds. A file this young
/// can be edited again without changing either.
const SETTLING_TIME: Duration = Duration::from_secs(2);

/// A cached reply, and how to ask its host whether it still holds.
#[derive(Clone)]
pub(crate) struct Stored {
    pub blob: Blob,
    pub may_be_kept: bool,
    /// Where the redirects ended. The validators mean nothing anywhere else.
    url: Url,
    conditions: HeaderMap,
    checked: Instant,
}

impl Stored {
    pub(super) async fn read(response: Response, budget: &Budget) -> Result<Self> {
        let headers = response.headers();
        let time = |name| httpdate::parse_http_date(headers.get(name)?.to_str().ok()?).ok();
        let age = |modified| time(DATE).unwrap_or_else(SystemTime::now).duration_since(modified).unwrap_or_default();
        let has_settled = time(LAST_MODIFIED).is_none_or(|modified| age(modified) >= SETTLING_TIME);
        // The value is copied, so that the cache does not keep the connection's whole read buffer.
        let validator = [(ETAG, IF_NONE_MATCH), (LAST_MODIFIED, IF_MODIFIED_SINCE)]
            .into_iter()
            .find_map(|(given, asked)| Some((asked, headers.get(given)?.as_bytes().try_into().ok()?)));
        let forbids = |value: &http::HeaderValue| value.to_str().is_ok_and(|value| value.contains("no-store"));
        Ok(Self {
            may_be_kept: !headers.get_all(CACHE_CONTROL).iter().any(forbids),
            conditions: validator.filter(|_| has_settled).into_iter().collect(),
            url: response.url().clone(),
            checked: Instant::now(),
            blob: read_body(response, budget).await?.into(),
        })
    }

    pub fn conditions(&self, url: &Url) -> HeaderMap {
        if *url == self.url { self.conditions.clone() } else { HeaderMap::new() }
    }

    pub(super) fn is_confirmed_by(&self, response: &Response) -> bool {
        response.status() == StatusCode::NOT_MODIFIED && !self.conditions(response.url()).is_empty()
    }

    pub(super) fn is_younger_than(&self, age: Duration) -> bool {
        self.checked.elapsed() < age
    }

    pub(super) fn renewed(&self) -> Self {
        Self { checked: Instant::now(), ..self.clone() }
    }

    pub fn weight(&self) -> usize {
        self.blob.bytes.len()
            + self.url.as_str().len()
            + self.conditions.values().map(|value| value.len()).sum::<usize>()
    }
}
