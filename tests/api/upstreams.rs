//! Upstreams that fail, stall or change: retries, deadlines and the cache.

use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::Router;
use axum::body::Body;
use axum::response::{IntoResponse, Redirect};
use axum::routing::get;
use futures_util::{StreamExt, stream};
use http::{HeaderMap, StatusCode};
use serde_json::json;

use crate::support::{Service, Upstream, eventually, free_port};

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A line every few milliseconds, for ever. `held` is dropped when the client leaves.
fn drip(held: impl Send + 'static) -> Body {
    Body::from_stream(stream::unfold(held, async |held| {
        tokio::time::sleep(Duration::from_millis(10)).await;
        Some((Ok::<_, std::io::Error>("# more\n"), held))
    }))
}

#[tokio::test]
async fn passing_failures_are_retried_within_the_deadline() {
    let calls = Arc::new(AtomicUsize::new(0));
    let flaky = async move || match calls.fetch_add(1, SeqCst) {
        0 => StatusCode::BAD_GATEWAY.into_response(),
        1 => (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "1")]).into_response(),
        _ => "a: 1".into_response(),
    };
    let routes = Router::new()
        .route("/flaky", get(flaky))
        .route("/down", get(async || StatusCode::SERVICE_UNAVAILABLE))
        .route("/much-later", get(async || (StatusCode::SERVICE_UNAVAILABLE, [("retry-after", "3600")])));
    let (upstream, service, started) = (Upstream::start(routes).await, Service::open_to_loopback(&[]), Instant::now());
    assert_eq!(service.merge(json!({"sources": [upstream.at("/flaky")]})).await.ok(), json!({"a": 1}));
    assert!(started.elapsed() >= Duration::from_secs(1));
    for (path, attempts) in [("/down", 4), ("/much-later", 1)] {
        service.merge(json!({"sources": [upstream.at(path)]})).await.refused(502, "upstream_failed", "503");
        assert_eq!(upstream.requests(path).len(), attempts);
    }
    let closed = format!("http://127.0.0.1:{}/", free_port());
    service.merge(json!({"sources": [closed], "missingFileHandler": "Warn"})).await.refused(
        502,
        "upstream_failed",
        "refused",
    );
}

#[tokio::test]
async fn a_reply_that_is_cut_short_or_never_ends_is_an_error() {
    let cut = async || {
        let failure = stream::once(async {
            Err(std::io::Error::other(format!("{:?}", tokio::time::sleep(Duration::from_millis(50)).await)))
        });
        Body::from_stream(stream::iter([Ok("a: 1\n")]).chain(failure))
    };
    let (whole, bomb) = (gzip(b"a: 1\nb: 2\n"), gzip(&vec![b'#'; 2 << 20]));
    let zipped = |bytes: &[u8]| {
        let bytes = bytes.to_vec();
        get(async move || ([("content-encoding", "gzip")], bytes))
    };
    let routes = Router::new()
        .route("/cut", get(cut))
        .route("/gzip", zipped(&whole))
        .route("/cut-gzip", zipped(&whole[..whole.len() - 6]))
        .route("/bomb", zipped(&bomb))
        .route("/drip", get(async || drip(())))
        .route("/loop", get(async || Redirect::temporary("/loop")));
    let upstream = Upstream::start(routes).await;
    let service = Service::open_to_loopback(&["--max-source-bytes", "1MiB", "--fetch-timeout", "2s"]);
    let fetch = async |path| service.merge(json!({"sources": [upstream.at(path)], "missingFileHandler": "Warn"})).await;
    fetch("/cut").await.refused(502, "upstream_failed", "broke off");
    fetch("/cut-gzip").await.refused(502, "upstream_failed", "broke off");
    fetch("/bomb").await.refused(422, "limit_exceeded", "--max-source-bytes");
    fetch("/drip").await.refused(504, "timeout", "--fetch-timeout");
    fetch("/loop").await.refused(422, "limit_exceeded", "--max-redirects");
    assert_eq!(fetch("/gzip").await.ok(), json!({"a": 1, "b": 2}));
}

#[tokio::test]
async fn a_client_that_leaves_cancels_its_fetch() {
    let streams = Arc::new(());
    let watched = Arc::downgrade(&streams);
    let upstream = Upstream::start(Router::new().route("/drip", get(async move || drip(watched.upgrade())))).await;
    let service = Service::open_to_loopback(&["--fetch-timeout", "10m", "--request-timeout", "10m"]);
    tokio::select! {
        reply = service.merge(json!({"sources": [upstream.at("/drip")]})) => panic!("{reply:?}"),
        () = eventually("the fetch starts", async || Arc::strong_count(&streams) == 2) => {}
    }
    eventually("the fetch ends", async || Arc::strong_count(&streams) == 1).await;
}

/// A file whose text is its own ETag.
async fn versioned(text: &Arc<Mutex<&'static str>>) -> Upstream {
    let text = Arc::clone(text);
    let answer = async move |headers: HeaderMap| {
        let text = *text.lock().unwrap();
        tokio::time::sleep(Duration::from_millis(300)).await;
        match headers.get("if-none-match").is_some_and(|known| known == text) {
            true => StatusCode::NOT_MODIFIED.into_response(),
            false => ([("etag", text)], text).into_response(),
        }
    };
    Upstream::start(Router::new().route("/v", get(answer))).await
}

#[tokio::test]
async fn the_cache_revalidates_and_keeps_credentials_apart() {
    let text = Arc::new(Mutex::new("a: 1"));
    let (upstream, service) = (versioned(&text).await, Service::open_to_loopback(&[]));
    let fetch = async |key| {
        service.merge(json!({"sources": [{"url": upstream.at("/v"), "headers": {"x-key": key}}]})).await.ok()
    };
    assert_eq!([fetch("one").await, fetch("one").await, fetch("two").await], [0; 3].map(|_| json!({"a": 1})));
    let conditional: Vec<bool> =
        upstream.requests("/v").iter().map(|headers| headers.contains_key("if-none-match")).collect();
    assert_eq!(conditional, [false, true, false]);
    *text.lock().unwrap() = "a: 2";
    assert_eq!(fetch("one").await, json!({"a": 2}));
}

#[tokio::test]
async fn a_ttl_a_pin_and_a_shared_fetch_each_spare_the_host() {
    let text = Arc::new(Mutex::new("{}"));
    let pin = "44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a";
    for (flags, pin) in [(&["--cache-ttl", "1h"][..], None), (&[], Some(pin))] {
        let (upstream, service) = (versioned(&text).await, Service::open_to_loopback(flags));
        for _ in 0..2 {
            service.merge(json!({"sources": [{"url": upstream.at("/v"), "sha256": pin}]})).await.ok();
        }
        assert_eq!(upstream.requests("/v").len(), 1);
    }
    let (upstream, service) = (versioned(&text).await, Service::open_to_loopback(&[]));
    let replies =
        futures_util::future::join_all((0..20).map(|_| service.merge(json!({"sources": [upstream.at("/v")]})))).await;
    assert!(replies.iter().all(|reply| reply.ok() == json!({})) && upstream.requests("/v").len() < 10);
}
