//! When a cached reply is used, and when its host is asked.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::response::IntoResponse;
use axum::routing::get;
use futures_util::future::join_all;
use http::{HeaderMap, StatusCode};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::sync::Semaphore;

use crate::support::{Service, Upstream};

/// What a host has at `/v`. Like a careless one, it answers 304 to any condition while `confirms` is set.
#[derive(Clone)]
struct File {
    text: &'static str,
    headers: Vec<(&'static str, &'static str)>,
    confirms: bool,
    is_denied: bool,
}

const LONG_AGO: (&str, &str) = ("last-modified", "Mon, 01 Jan 2024 00:00:00 GMT");
const EARLIER: (&str, &str) = ("last-modified", "Sun, 01 Jan 2023 00:00:00 GMT");

async fn host(text: &'static str, headers: &[(&'static str, &'static str)]) -> (Upstream, Arc<Mutex<File>>) {
    let file = Arc::new(Mutex::new(File { text, headers: headers.to_vec(), confirms: true, is_denied: false }));
    let served = Arc::clone(&file);
    let answer = async move |asked: HeaderMap| {
        let file = served.lock().unwrap().clone();
        let headers = axum::response::AppendHeaders(file.headers);
        if file.is_denied {
            StatusCode::UNAUTHORIZED.into_response()
        } else if file.confirms && is_conditional(&asked) {
            (StatusCode::NOT_MODIFIED, headers).into_response()
        } else {
            (headers, file.text).into_response()
        }
    };
    (Upstream::start(Router::new().route("/v", get(answer))).await, file)
}

fn is_conditional(asked: &HeaderMap) -> bool {
    asked.contains_key("if-none-match") || asked.contains_key("if-modified-since")
}

fn conditional(host: &Upstream) -> Vec<bool> {
    host.requests("/v").iter().map(is_conditional).collect()
}

fn pinned(host: &Upstream, text: &str) -> Value {
    json!({"sources": [{"url": host.at("/v"), "sha256": data_encoding::HEXLOWER.encode(&Sha256::digest(text))}]})
}

#[tokio::test]
async fn the_cache_revalidates_and_keeps_credentials_apart() {
    let (host, file) = host("a: 1", &[("etag", "W/\"1\"")]).await;
    let service = Service::open_to_loopback(&[]);
    let fetch =
        async |key| service.merge(json!({"sources": [{"url": host.at("/v"), "headers": {"x-key": key}}]})).await.ok();
    assert_eq!(fetch("one").await, json!({"a": 1}));
    file.lock().unwrap().headers = vec![("etag", "\"1\"")];
    assert_eq!([fetch("one").await, fetch("two").await], [json!({"a": 1}), json!({"a": 1})]);
    assert_eq!(conditional(&host), [false, true, false]);
    file.lock().unwrap().text = "a: 2";
    file.lock().unwrap().confirms = false;
    assert_eq!(fetch("one").await, json!({"a": 2}));
}

#[tokio::test]
async fn a_file_that_is_rolled_back_shows_at_once() {
    let service = Service::open_to_loopback(&[]);
    for (before, after) in [
        (&[LONG_AGO][..], &[][..]),
        (&[("etag", "\"2\""), LONG_AGO], &[("etag", "\"1\"")]),
        (&[("etag", "\"same\""), LONG_AGO], &[("etag", "\"same\""), EARLIER]),
    ] {
        let (host, file) = host("a: 2", before).await;
        let request = json!({"sources": [host.at("/v")]});
        assert_eq!(service.merge(request.clone()).await.ok(), json!({"a": 2}));
        file.lock().unwrap().text = "a: 1";
        file.lock().unwrap().headers = after.to_vec();
        assert_eq!(service.merge(request).await.ok(), json!({"a": 1}), "{before:?}");
    }
}

#[tokio::test]
async fn a_digest_is_compared_with_a_whole_fetch() {
    let (host, file) = host("a: 1", &[("etag", "\"fixed\"")]).await;
    let service = Service::open_to_loopback(&["--cache-ttl", "1h"]);
    service.merge(pinned(&host, "a: 1")).await.ok();
    file.lock().unwrap().text = "a: 2";
    assert_eq!(service.merge(pinned(&host, "a: 2")).await.ok(), json!({"a": 2}));
    service.merge(pinned(&host, "a: 3")).await.refused(422, "digest_mismatch", "update the digest");
    assert_eq!(conditional(&host), [false; 3]);
}

#[tokio::test]
async fn a_pin_does_not_outlive_its_credentials() {
    let (host, file) = host("a: 1", &[("etag", "\"1\"")]).await;
    let service = Service::open_to_loopback(&[]);
    let mut request = pinned(&host, "a: 1");
    request["sources"][0]["headers"] = json!({"authorization": "Bearer t0ken"});
    service.merge(request.clone()).await.ok();
    file.lock().unwrap().is_denied = true;
    service.merge(request).await.refused(502, "upstream_failed", "401");
}

#[tokio::test]
async fn a_ttl_and_a_pin_each_spare_the_host() {
    for has_ttl in [true, false] {
        let (host, _) = host("{}", &[]).await;
        let service = Service::open_to_loopback(if has_ttl { &["--cache-ttl", "1h"] } else { &[] });
        let request = if has_ttl { json!({"sources": [host.at("/v")]}) } else { pinned(&host, "{}") };
        for _ in 0..2 {
            service.merge(request.clone()).await.ok();
        }
        assert_eq!(host.requests("/v").len(), 1);
    }
}

#[tokio::test]
async fn concurrent_requests_share_a_fetch() {
    const REQUESTS: u32 = 20;
    // Each request also fetches a URL of its own, and the shared one waits until all of those have been asked for.
    let arrivals = Arc::new(Semaphore::new(0));
    let counted = Arc::clone(&arrivals);
    let shared = async move || arrivals.acquire_many(REQUESTS).await.map(|_| "a: 1").unwrap();
    let own = async move || counted.add_permits(1);
    let host = Upstream::start(Router::new().route("/v", get(shared)).route("/own", get(own))).await;
    let service = Service::open_to_loopback(&[]);
    let merge = |number| service.merge(json!({"sources": [host.at("/v"), host.at(&format!("/own?n={number}"))]}));
    for reply in join_all((0..REQUESTS).map(merge)).await {
        assert_eq!(reply.ok(), json!({"a": 1}));
    }
    assert!(host.requests("/v").len() < REQUESTS as usize);
}
