//! Upstreams that fail, stall or label their bytes oddly.

mod cache;
mod tls;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use axum::Router;
use axum::body::Body;
use axum::response::{IntoResponse, Redirect};
use axum::routing::get;
use futures_util::{StreamExt, stream};
use http::StatusCode;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::support::charts::{gzip, packaged};
use crate::support::{Service, Upstream, eventually, free_port};

/// One line, and then nothing for ever. `held` is dropped when the client leaves.
fn stalled(held: impl Send + 'static) -> Body {
    let rest = stream::once(async move {
        let _held = held;
        std::future::pending().await
    });
    Body::from_stream(stream::iter([Ok::<_, std::io::Error>("a: 1\n")]).chain(rest))
}

/// The URL of a host that hangs up in the middle of its first `cuts` bodies.
async fn cutting(cuts: usize) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async move {
        for number in 0.. {
            let (mut stream, _) = listener.accept().await.unwrap();
            let mut lines = BufReader::new(&mut stream).lines();
            while lines.next_line().await.unwrap().is_some_and(|line| !line.is_empty()) {}
            let body = if number < cuts { "a: 1\n" } else { "a: 1\nb: 2\n" };
            let reply = format!("HTTP/1.1 200 OK\r\ncontent-length: 10\r\nconnection: close\r\n\r\n{body}");
            stream.write_all(reply.as_bytes()).await.unwrap();
        }
    });
    url
}

fn labelled(encoding: &'static str, bytes: &[u8]) -> axum::routing::MethodRouter {
    get(([("content-encoding", encoding)], bytes.to_vec()))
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
    let upstream = Upstream::start(routes).await;
    let service = Service::open_to_loopback(&[]);
    let started = Instant::now();
    assert_eq!(service.merge(json!({"sources": [upstream.at("/flaky")]})).await.ok(), json!({"a": 1}));
    // No load on the machine can make a pause shorter.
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
async fn a_body_that_stops_midway_is_fetched_again_and_counts_once() {
    let service = Service::open_to_loopback(&["--max-total-bytes", "12"]);
    for source in [format!("{}/v", cutting(3).await), format!("s3::{}/bucket/v", cutting(3).await)] {
        assert_eq!(service.merge(json!({"sources": [source]})).await.ok(), json!({"a": 1, "b": 2}));
    }
    service.merge(json!({"sources": [cutting(4).await]})).await.refused(502, "upstream_failed", "broke off");
}

#[tokio::test]
async fn a_store_is_asked_again_after_a_500() {
    let calls = Arc::new(AtomicUsize::new(0));
    let flaky = async move || match calls.fetch_add(1, SeqCst) {
        0 => (StatusCode::INTERNAL_SERVER_ERROR, "<Error><Code>InternalError</Code></Error>"),
        _ => (StatusCode::OK, "a: 1"),
    };
    let store = Upstream::start(Router::new().route("/bucket/v", get(flaky))).await;
    let request = json!({"sources": [format!("s3::{}", store.at("/bucket/v"))]});
    assert_eq!(Service::open_to_loopback(&[]).merge(request).await.ok(), json!({"a": 1}));
}

#[tokio::test]
async fn a_reply_that_is_cut_short_or_never_ends_is_an_error() {
    let whole = gzip(b"a: 1\nb: 2\n");
    let routes = Router::new()
        .route("/cut-gzip", labelled("gzip", &whole[..whole.len() - 6]))
        .route("/bomb", labelled("gzip", &gzip(&vec![b'#'; 2 << 20])))
        .route("/stalled", get(async || stalled(())))
        .route("/loop", get(async || Redirect::temporary("/loop")));
    let upstream = Upstream::start(routes).await;
    let optional = |path| json!({"sources": [upstream.at(path)], "missingFileHandler": "Warn"});
    let service = Service::open_to_loopback(&["--max-source-bytes", "1MiB"]);
    service.merge(optional("/cut-gzip")).await.refused(502, "upstream_failed", "broke off");
    service.merge(optional("/bomb")).await.refused(422, "limit_exceeded", "--max-source-bytes");
    service.merge(optional("/loop")).await.refused(422, "limit_exceeded", "--max-redirects");
    let impatient = Service::open_to_loopback(&["--fetch-timeout", "200ms"]);
    impatient.merge(optional("/stalled")).await.refused(504, "timeout", "--fetch-timeout");
}

#[tokio::test]
async fn only_a_compression_counts_in_content_encoding() {
    let service = Service::open_to_loopback(&[]);
    let fetch = async |encoding, bytes: &[u8]| {
        let host = Upstream::start(Router::new().route("/v", labelled(encoding, bytes))).await;
        service.merge(json!({"sources": [host.at("/v")]})).await
    };
    for encoding in ["", "identity", "aws-chunked", "utf-8", "UTF-8, none"] {
        assert_eq!(fetch(encoding, b"a: 1").await.ok(), json!({"a": 1}), "{encoding}");
    }
    let in_two_members = [gzip(b"a: 1\n"), gzip(b"b: 2\n")].concat();
    for encoding in ["gzip", "GZIP", "x-gzip", "gzip,aws-chunked"] {
        assert_eq!(fetch(encoding, &in_two_members).await.ok(), json!({"a": 1, "b": 2}), "{encoding}");
    }
    fetch("br", b"a: 1").await.refused(502, "upstream_failed", "Content-Encoding br");
}

#[tokio::test]
async fn a_chart_is_asked_for_as_helm_asks_and_is_not_unzipped_in_transit() {
    let archive = labelled("gzip", &packaged("1.0.0"));
    let routes = Router::new()
        .route("/bucket/app.tgz", archive.clone())
        .route("/assets/7", get(async || Redirect::temporary("/bytes")))
        .route("/bytes", archive);
    let host = Upstream::start(routes).await;
    let service = Service::open_to_loopback(&[]);
    for chart in [host.at("/bucket/app.tgz"), host.at("/assets/7"), format!("s3::{}", host.at("/bucket/app.tgz"))] {
        assert_eq!(service.merge(json!({"chart": chart})).await.ok(), json!({"version": "1.0.0"}), "{chart}");
    }
    for path in ["/bucket/app.tgz", "/assets/7", "/bytes"] {
        let asked = &host.requests(path)[0];
        assert_eq!(asked["accept"], "application/gzip,application/octet-stream");
        assert!(!asked.contains_key("accept-encoding"));
    }
}

#[tokio::test]
async fn a_client_that_leaves_cancels_its_fetch() {
    let streams = Arc::new(());
    let watched = Arc::downgrade(&streams);
    let upstream =
        Upstream::start(Router::new().route("/stalled", get(async move || stalled(watched.upgrade())))).await;
    let service = Service::open_to_loopback(&["--fetch-timeout", "10m", "--request-timeout", "10m"]);
    tokio::select! {
        reply = service.merge(json!({"sources": [upstream.at("/stalled")]})) => panic!("{reply:?}"),
        () = eventually("the fetch starts", async || Arc::strong_count(&streams) == 2) => {}
    }
    eventually("the fetch ends", async || Arc::strong_count(&streams) == 1).await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_fetch_without_descriptors_is_an_overload() {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    let host = Upstream::start(Router::new()).await;
    let service = Service::open_to_loopback(&["--client-timeout", "10m"]);
    // The service could not accept another connection, and a client's pool may open one.
    let mut connection = service.connect().await;
    let mut merge = async |sources: serde_json::Value| {
        let body = json!({"sources": sources}).to_string();
        let head = "POST /merge HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json";
        let request = format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        connection.write_all(request.as_bytes()).await.unwrap();
        let mut reply = Vec::new();
        while !reply.trim_ascii_end().ends_with(b"}") {
            assert!(connection.read_buf(&mut reply).await.unwrap() > 0);
        }
        String::from_utf8(reply).unwrap()
    };
    assert!(merge(json!([])).await.starts_with("HTTP/1.1 200"));
    // The main thread accepts until nothing waits. If that failed for want of descriptors, it would close this connection.
    let status = format!("/proc/{}/status", service.process.0.id());
    while !std::fs::read_to_string(&status).unwrap().contains("State:\tS") {
        tokio::task::yield_now().await;
    }
    let none = Rlimit { current: Some(0), maximum: Some(0) };
    prlimit(Some(Pid::from_child(&service.process.0)), Resource::Nofile, none).unwrap();
    let repository = format!("git::{}/repo.git@v.yaml", host.url);
    for source in [host.at("/v"), format!("{repository}?ref={}", "1".repeat(40)), repository] {
        let reply = merge(json!([source])).await;
        assert!(reply.starts_with("HTTP/1.1 503") && reply.contains("file descriptors"), "{reply}");
    }
}
