//! How any reply travels: not at all if the caller has it, compressed on request, and with its memory reserved.

use std::io::Write;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::Request;
use axum::response::Response;
use bytes::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;
use http::header::{ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_LENGTH, ETAG, IF_NONE_MATCH, VARY};
use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode};
use http_body_util::BodyExt;
use hyper::body::Body as _;

use super::App;
use crate::budget::Budget;
use crate::report::{Error, Result};

/// A body up to this size is not worth compressing, or counting.
const SMALL_BODY: u64 = 1024;
/// A longer body is compressed on another thread.
const LONGEST_QUICK_BODY: usize = 128 << 10;

/// Keeps a body's memory reserved until its last byte has been sent.
struct Reserved {
    bytes: Bytes,
    _reservation: Arc<Budget>,
}

impl AsRef<[u8]> for Reserved {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// What a request says about how its reply may travel.
pub(super) struct Delivery {
    takes_gzip: bool,
    known_tags: Vec<String>,
}

impl Delivery {
    pub fn wanted_by(request: &Request) -> Self {
        let known_tags = match *request.method() {
            Method::POST => Vec::new(),
            _ => items(request.headers(), IF_NONE_MATCH).map(String::from).collect(),
        };
        Self { takes_gzip: takes_gzip(request.headers()), known_tags }
    }

    pub async fn prepare(self, response: Response, app: &App) -> Result<Response> {
        let Self { takes_gzip, known_tags } = self;
        let (mut parts, body) = response.into_parts();
        // The request's budget rides here, and covers the body until that has its own reservation.
        let budget = parts.extensions.remove::<Arc<Budget>>();
        let is_small = body.size_hint().lower() <= SMALL_BODY;
        let is_compressed = takes_gzip && !is_small;
        if !is_small {
            parts.headers.append(VARY, HeaderValue::from_static("accept-encoding"));
        }
        let is_known = parts.headers.get(ETAG).is_some_and(|tag| known_tags.iter().any(|known| fits(known, tag)));
        if is_compressed {
            weaken_etag(&mut parts.headers);
        }
        if is_known {
            parts.status = StatusCode::NOT_MODIFIED;
            parts.headers.remove(CONTENT_LENGTH);
            return Ok(Response::from_parts(parts, Body::empty()));
        }
        if is_small {
            return Ok(Response::from_parts(parts, body));
        }
        let mut bytes = body.collect().await.map_err(|_| Error::internal())?.to_bytes();
        if is_compressed {
            bytes = compress(bytes).await?;
            parts.headers.remove(CONTENT_LENGTH);
            parts.headers.insert(CONTENT_ENCODING, HeaderValue::from_static("gzip"));
        }
        let reservation = app.resolver.budget();
        reservation.hold_memory(bytes.len());
        drop(budget);
        let reserved = Reserved { bytes, _reservation: reservation };
        Ok(Response::from_parts(parts, Bytes::from_owner(reserved).into()))
    }
}

/// The items of a header that is a list.
pub(super) fn items(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &str> {
    headers.get_all(name).into_iter().flat_map(|list| list.to_str().unwrap_or_default().split(',')).map(str::trim)
}

/// Takes apart an item such as `gzip;q=0.5`.
pub(super) fn weighted(item: &str) -> (&str, f32) {
    let mut parts = item.split(';').map(str::trim);
    let name = parts.next().unwrap_or_default();
    let weight = parts.find_map(|part| part.strip_prefix(['q', 'Q'])?.strip_prefix('=')?.parse().ok());
    (name, weight.unwrap_or(1.0))
}

/// A caller that takes neither gzip nor plain text gets plain text, as RFC 9110 allows.
fn takes_gzip(headers: &HeaderMap) -> bool {
    let weight = |coding: &str| {
        let mut offers = items(headers, ACCEPT_ENCODING).map(weighted);
        offers.find(|(name, _)| name.eq_ignore_ascii_case(coding)).map(|(_, weight)| weight)
    };
    let gzip = weight("gzip").or_else(|| weight("x-gzip")).or_else(|| weight("*"));
    gzip.is_some_and(|gzip| gzip > 0.0 && gzip >= weight("identity").unwrap_or(0.0))
}

fn fits(known: &str, tag: &HeaderValue) -> bool {
    known == "*" || known.strip_prefix("W/").unwrap_or(known) == tag
}

/// A strong tag promises the very same bytes, and it is the plain body's.
fn weaken_etag(headers: &mut HeaderMap) {
    if let Some(tag) = headers.get_mut(ETAG)
        && let Ok(weak) = HeaderValue::from_bytes(&[b"W/", tag.as_bytes()].concat())
    {
        *tag = weak;
    }
}

async fn compress(plain: Bytes) -> Result<Bytes> {
    let is_quick = plain.len() <= LONGEST_QUICK_BODY;
    let job = move || {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(&plain)?;
        encoder.finish()
    };
    let packed =
        if is_quick { job() } else { tokio::task::spawn_blocking(job).await.map_err(|_| Error::internal())? };
    packed.map(Bytes::from).map_err(|_| Error::internal())
}
