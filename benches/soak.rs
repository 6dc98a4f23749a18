//! Five minutes of 256 connections against an upstream that fails one time in five, ended by a SIGTERM
//! under that load: `cargo bench --bench soak [-- SECONDS]`. For a fifth of that time, four more clients explain a
//! 6 MB file.
//!
//! It fails on a wrong 200, on an accepted request that gets no reply, and on memory that passes the documented
//! sizing, does not come back, or keeps growing.
#![allow(clippy::unwrap_used)]

#[path = "../tests/support/mod.rs"]
mod support;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::Path;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use futures_util::{StreamExt, stream};
use http::StatusCode;
use serde_json::{Value, json};
use support::{Service, Upstream, folder, large};
use tokio::time::Instant;

const CONNECTIONS: u32 = 256;
const DOCUMENTS: u32 = 2000;
const KEYS: u32 = 50;
const LARGE_BYTES: usize = 6_000_000;
const LARGE_CLIENTS: usize = 4;

fn document(number: u32) -> String {
    (0..KEYS).map(|key| format!("key{key}: {}\n", number + key)).collect()
}

/// One reply in ten is a 503, and one in ten stops halfway, at a line's end, where it is still valid YAML.
async fn unreliable(Path(number): Path<u32>) -> Response {
    let text = document(number);
    match rand::random_range(0..10) {
        0 => StatusCode::SERVICE_UNAVAILABLE.into_response(),
        1 => {
            let half = stream::iter([Ok(text.split_inclusive('\n').take(KEYS as usize / 2).collect::<String>())]);
            let failure =
                stream::once(tokio::time::sleep(Duration::from_millis(2))).map(|()| Err(std::io::Error::other("cut")));
            Body::from_stream(half.chain(failure)).into_response()
        }
        _ => text.into_response(),
    }
}

/// Sends requests until the listener has closed, and counts what becomes of each.
async fn caller(service: &Service, upstream: &Upstream, sent: &Cell<u32>, outcomes: &RefCell<BTreeMap<String, u32>>) {
    let client = support::service::http_client();
    loop {
        let id = sent.replace(sent.get() + 1);
        let number = rand::random_range(0..DOCUMENTS);
        let request = json!({"sources": [upstream.at(&format!("/{number}"))], "set": [format!("id=r{id}")]});
        let mut expected: Value = (0..KEYS).map(|key| (format!("key{key}"), number + key)).collect();
        expected["id"] = format!("r{id}").into();
        let outcome = match client.post(format!("{}/merge", service.url)).body(request.to_string()).send().await {
            Err(error) if error.is_connect() => return,
            Err(_) => "lost".to_owned(),
            Ok(reply) => match (reply.status().as_u16(), reply.bytes().await) {
                (_, Err(_)) => "lost".to_owned(),
                (200, Ok(body)) if serde_json::from_slice(&body).ok() != Some(expected) => "wrong 200".to_owned(),
                (status, _) => status.to_string(),
            },
        };
        *outcomes.borrow_mut().entry(outcome).or_default() += 1;
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let seconds = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(300);
    let upstream = Upstream::start(Router::new().route("/{number}", get(unreliable))).await;
    let root = folder(&[("large.yaml", &large::file(LARGE_BYTES))]);
    let mut service = Service::open_to_loopback(&["--root", root.path().to_str().unwrap()]);
    large::cap(&service);
    let tenth = Duration::from_secs(seconds) / 10;
    let sent = Cell::new(0);
    let outcomes = RefCell::default();
    let callers =
        futures_util::future::join_all((0..CONNECTIONS).map(|_| caller(&service, &upstream, &sent, &outcomes)));
    let explainers = async {
        tokio::time::sleep(tenth).await;
        large::explain_until(&service, "large.yaml", LARGE_CLIENTS, Instant::now() + 2 * tenth).await
    };
    let watch = async {
        let mut resident = Vec::new();
        for _ in 0..10 {
            tokio::time::sleep(tenth).await;
            resident.push(service.process.mebibytes("VmRSS").round());
        }
        let peak = service.process.mebibytes("VmHWM").round();
        service.process.terminate();
        (resident, peak)
    };
    let all = async { tokio::join!(callers, explainers, watch) };
    let finished = tokio::time::timeout(Duration::from_secs(seconds + 60), all).await;
    let (_, explained, (resident, peak)) = finished.expect("the service did not stop");
    let outcomes = outcomes.into_inner();
    let status = service.process.exit().await;
    println!("outcomes: {outcomes:?}\nlarge explanations: {explained:?}");
    println!("resident MiB at each tenth: {resident:?}, and {peak} at the peak\n{status}");
    assert!(outcomes.contains_key("200") && !outcomes.contains_key("wrong 200") && !outcomes.contains_key("lost"));
    assert!(explained.contains_key(&200) && explained.keys().all(|status| [200, 503].contains(status)));
    assert!(peak < large::CAP_MIB as f64, "memory passed its sizing");
    assert!(resident[5] < large::RESTING_MIB, "memory did not come back");
    assert!(resident[9] <= resident[5] * 1.1 + 2.0, "memory grew");
    assert!(status.success());
}
