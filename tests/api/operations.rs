//! Probes, logs, metrics, compression and shutdown.

use std::io::Read;
use std::sync::Arc;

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
    let (service, path) = (Service::start(&[]), "/merge?set=a[1000]=1");
    let response = service.request(Method::GET, path).header("accept-encoding", "gzip").send().await.unwrap();
    let mut text = String::new();
    flate2::read::GzDecoder::new(&response.bytes().await.unwrap()[..]).read_to_string(&mut text).unwrap();
    assert_eq!(text, service.get(path).await.text);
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
