//! Indexes that are stale, or in JSON.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::Path;
use axum::routing::get;
use serde_json::json;

use super::{digest, entry, from_repository, repository};
use crate::support::charts::packaged;
use crate::support::{Service, Upstream};

async fn serve(index: &Arc<Mutex<String>>) -> Upstream {
    let index = Arc::clone(index);
    let routes = Router::new()
        .route("/index.yaml", get(async move || index.lock().unwrap().clone()))
        .route("/{version}/app.tgz", get(async |version: Path<String>| packaged(&version)));
    Upstream::start(routes).await
}

#[tokio::test]
async fn the_callers_digest_outranks_a_stale_index() {
    let host = repository(format!("  app:\n{}", entry("1.0.0", "1.0.1/app.tgz"))).await;
    let service = Service::open_to_loopback(&[]);
    let mut request = from_repository(&host.at("/r"), None);
    let real = digest(packaged("1.0.1"));
    for mention in [&real, "`sha256`"] {
        service.merge(request.clone()).await.refused(422, "digest_mismatch", mention);
    }
    request["chart"]["sha256"] = json!(real);
    assert_eq!(service.merge(request).await.ok(), json!({"version": "1.0.1"}));
}

#[tokio::test]
async fn a_cached_index_is_fetched_again_before_it_is_blamed() {
    let listing = |version| format!("entries:\n  app:\n{}", entry(version, "2.0.0/app.tgz"));
    let index = Arc::new(Mutex::new(listing("1.0.0")));
    let host = serve(&index).await;
    let service = Service::open_to_loopback(&["--cache-ttl", "1h"]);
    service.merge(from_repository(&host.url, None)).await.refused(422, "digest_mismatch", "index");
    *index.lock().unwrap() = listing("2.0.0");
    assert_eq!(service.merge(from_repository(&host.url, None)).await.ok(), json!({"version": "2.0.0"}));
}

#[tokio::test]
async fn an_index_may_be_any_json() {
    let listed = r#"{"apiVersion": "v1", "entries": {"other": [{"version": "9.0.0"}], "app": [
        {"description": "\ud83d\ude80", "version": "1.0.0", "urls": ["1.0.0\/app.tgz"], "digest": null},
        null, {"version": "0.9.0", "urls": null}]}}"#;
    let index = Arc::new(Mutex::new(String::new()));
    let host = serve(&index).await;
    let service = Service::open_to_loopback(&[]);
    let merge = async |text: &str| {
        *index.lock().unwrap() = text.to_owned();
        service.merge(from_repository(&host.url, None)).await
    };
    for text in [listed.to_owned(), format!("\u{feff}{}\r\n", listed.replace('\n', "\r\n\t"))] {
        assert_eq!(merge(&text).await.ok(), json!({"version": "1.0.0"}));
    }
    merge(r#"{"entries": {}}"#).await.refused(422, "source_not_found", "no chart called");
    merge("[]").await.refused(422, "invalid_chart", "`entries`");
    merge(r#"{"entries": {"app": [{"version": 1}]}}"#).await.refused(422, "invalid_chart", "not text");
    merge(&listed[..listed.len() / 2]).await.refused(422, "invalid_chart", "cannot be used");
}
