//! Probes, logs, metrics, compression and shutdown.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::routing::get;
use reqwest::Method;
use serde_json::{Value, json};
use tokio::sync::Notify;

use crate::support::{Reply, Service, Upstream, eventually, stdout, valuesd};

#[tokio::test]
async fn the_service_describes_itself() {
    let service = Service::start(&[]);
    let version = service.get("/version").await.ok();
    assert_eq!(version["version"], env!("CARGO_PKG_VERSION"));
    assert!(version["features"].as_array().unwrap().contains(&json!("merge")));
    assert!(service.get("/openapi.json").await.ok()["paths"]["/merge"]["post"].is_object());
    assert_eq!(stdout(valuesd().args(["health", "--server", &service.url])), "ok\n");
}

#[tokio::test]
async fn logs_and_metrics_hold_nothing_of_a_request() {
    let service = Service::start(&["--log-format", "json"]);
    let tagged = Reply::to(service.request(Method::GET, "/merge?set=a=s3cret").header("x-request-id", "job-7")).await;
    assert_eq!(tagged.header("x-request-id"), "job-7");
    service.get("/s3cret").await.refused(404, "route_not_found", "route");
    service.merge(json!({"set": ["s3cret"]})).await.refused(422, "invalid_override", "no value");
    eventually("all three are logged", async || service.log().lines().count() == 3).await;
    let lines: Vec<Value> = service.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        (&lines[0]["id"], &lines[0]["route"], &lines[2]["code"]),
        (&json!("job-7"), &json!("/merge"), &json!("invalid_override"))
    );
    let metrics = service.get("/metrics").await.text;
    assert!(metrics.contains("valuesd_requests_total{route=\"/merge\",status=\"422\"} 1"), "{metrics}");
    assert!(!metrics.contains("s3cret") && !service.log().contains("s3cret"));
}

#[tokio::test]
async fn a_reply_is_compressed_on_request() {
    let service = Service::start(&[]);
    let path = "/merge?set=a[1000]=1";
    let response = service.request(Method::GET, path).header("accept-encoding", "gzip").send().await.unwrap();
    let mut text = String::new();
    flate2::read::GzDecoder::new(&response.bytes().await.unwrap()[..]).read_to_string(&mut text).unwrap();
    assert_eq!(text, service.get(path).await.text);
}

#[tokio::test]
async fn a_compressed_reply_has_a_weak_tag_and_a_304_has_the_headers_of_its_200() {
    let service = Service::start(&[]);
    let ask = async |encoding: &str, known: &str| {
        let request = service.request(Method::GET, "/merge?set=a[1000]=1").header("accept-encoding", encoding);
        Reply::to(request.header("if-none-match", known)).await
    };
    let vary = |reply: &Reply| reply.headers.get_all("vary").iter().cloned().collect::<Vec<_>>();
    let strong = ask("identity", "").await.header("etag").to_owned();
    let weak = format!("W/{strong}");
    for (encoding, coding, tag) in [
        ("gzip", "gzip", &weak),
        ("br, *;q=0.1", "gzip", &weak),
        ("GZIP, identity;q=0", "gzip", &weak),
        ("", "", &strong),
        ("gzip;q=0, *", "", &strong),
        ("gzip;q=0.5, identity", "", &strong),
        ("identity;q=0", "", &strong),
        ("*;q=0", "", &strong),
    ] {
        let whole = ask(encoding, "\"other\"").await;
        assert_eq!((whole.status, whole.header("content-encoding"), whole.header("etag")), (200, coding, &**tag));
        assert_eq!(vary(&whole), ["accept", "accept-encoding"]);
        for known in [&strong, &weak] {
            let unchanged = ask(encoding, known).await;
            assert_eq!((unchanged.status, unchanged.header("etag"), vary(&unchanged)), (304, &**tag, vary(&whole)));
        }
    }
}

#[tokio::test]
async fn an_error_keeps_its_status_when_no_encoding_is_taken() {
    let service = Service::start(&[]);
    let request = service.request(Method::GET, "/merge?set=a").header("accept-encoding", "identity;q=0");
    Reply::to(request).await.refused(422, "invalid_override", "no value");
}

#[tokio::test]
async fn an_id_that_is_not_plain_is_replaced() {
    let service = Service::start(&[]);
    for id in ["", "a b", "a\"", &"x".repeat(65)] {
        let reply = Reply::to(service.request(Method::GET, "/absent").header("x-request-id", id)).await;
        assert!(reply.header("x-request-id").len() == 16 && reply.header("x-content-type-options") == "nosniff");
    }
}

/// More lines than the pipe and the queue hold together.
async fn flood_the_log(service: &Service) {
    let id = "x".repeat(64);
    while service.metric("log_lines_dropped_total").await == 0 {
        for _ in 0..200 {
            let reply = Reply::to(service.request(Method::GET, "/absent").header("x-request-id", &id));
            assert_eq!(tokio::time::timeout(Duration::from_secs(30), reply).await.unwrap().status, 404);
        }
    }
}

#[tokio::test]
async fn a_log_that_nobody_reads_loses_lines_and_stops_nothing() {
    let mut service = Service::run_unheard(Service::command().args(["--log-format=json", "--shutdown-delay=0s"]));
    flood_the_log(&service).await;
    assert_eq!(service.get("/healthz").await.status, 200);
    service.process.terminate();
    assert!(service.process.exit().await.success());
}

#[tokio::test]
async fn a_log_that_is_read_again_tells_of_its_gap() {
    let mut service = Service::run_unheard(Service::command().arg("--log-format=json"));
    flood_the_log(&service).await;
    service.hear_log();
    eventually("the gap is told", async || service.log().contains("lines were dropped")).await;
    assert!(service.log().lines().all(|line| serde_json::from_str::<Value>(line).is_ok()));
}

#[tokio::test]
async fn sigterm_fails_readiness_then_drains_then_exits_cleanly() {
    let release = Arc::new(Notify::new());
    let released = Arc::clone(&release);
    let upstream =
        Upstream::start(Router::new().route("/held", get(async move || (released.notified().await, "a: 1").1))).await;
    let mut service = Service::open_to_loopback(&["--shutdown-delay", "2s"]);
    let shut_down = async {
        eventually("the request is under way", async || upstream.requests("/held").len() == 1).await;
        service.process.terminate();
        eventually("readiness fails", async || service.get("/readyz").await.status == 503).await;
        eventually("the listener closes", async || service.request(Method::GET, "/healthz").send().await.is_err())
            .await;
        release.notify_one();
    };
    let (reply, ()) = tokio::join!(service.merge(json!({"sources": [upstream.at("/held")]})), shut_down);
    assert_eq!(reply.ok(), json!({"a": 1}));
    assert!(service.process.0.wait().unwrap().success());
}
