//! URL sources against real servers: order, credentials, TLS, redirects and the egress policy.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::Path;
use axum::response::Redirect;
use axum::routing::get;
use http::StatusCode;
use serde_json::json;
use tokio::sync::Barrier;

use crate::support::{Service, Upstream, folder};

fn values() -> Router {
    Router::new().route("/v.yaml", get(async || "a: 1")).route("/team/v.yaml", get(async || "a: 1"))
}

fn redirect_to(target: String) -> axum::routing::MethodRouter {
    get(async move || Redirect::temporary(&target))
}

#[tokio::test]
async fn urls_are_fetched_at_once_and_once_each_and_merge_in_order() {
    // No reply comes until all eight requests have, and then the last comes first.
    let all_arrived = Arc::new(Barrier::new(8));
    let answer = async move |Path(number): Path<u64>| {
        all_arrived.wait().await;
        tokio::time::sleep(Duration::from_millis(20 * (8 - number))).await;
        format!("last: {number}\nk{number}: true")
    };
    let upstream = Upstream::start(Router::new().route("/{number}", get(answer))).await;
    let sources = [0, 1, 2, 3, 4, 5, 6, 7, 2].map(|number| upstream.at(&format!("/{number}")));
    let merged = Service::open_to_loopback(&[]).merge(json!({"sources": sources})).await.ok();
    assert_eq!((&merged["last"], merged.as_object().unwrap().len()), (&json!(2), 9));
    assert_eq!(upstream.requests("/2").len(), 1);
}

#[tokio::test]
async fn the_first_failure_in_the_requests_order_is_reported() {
    let slow_and_bad = async || (tokio::time::sleep(Duration::from_millis(200)).await, "a: [").1;
    let routes = Router::new().route("/slow", get(slow_and_bad)).route("/denied", get(async || StatusCode::FORBIDDEN));
    let upstream = Upstream::start(routes).await;
    let service = Service::open_to_loopback(&[]);
    let reply = service.merge(json!({"sources": [upstream.at("/slow"), upstream.at("/denied")]})).await;
    assert_eq!(reply.refused(422, "invalid_source", "YAML")["source"], upstream.at("/slow"));
}

#[tokio::test]
async fn only_404_and_410_are_missing() {
    let status = async |Path(code): Path<u16>| StatusCode::from_u16(code).unwrap();
    let (upstream, service) =
        (Upstream::start(Router::new().route("/{code}", get(status))).await, Service::open_to_loopback(&[]));
    let optional =
        async |path| service.merge(json!({"sources": [{"url": upstream.at(path), "missing": "Info"}]})).await;
    for path in ["/404", "/410"] {
        assert_eq!(optional(path).await.ok(), json!({}));
    }
    for path in ["/204", "/206", "/304", "/401", "/500"] {
        optional(path).await.refused(502, "upstream_failed", &path[1..]);
    }
}

#[tokio::test]
async fn tls_needs_a_trusted_authority() {
    let plain = Upstream::start(values()).await;
    let (upstream, authority) = Upstream::start_tls(values().route("/down", redirect_to(plain.at("/v.yaml")))).await;
    let request = json!({"sources": [upstream.at("/v.yaml")]});
    Service::open_to_loopback(&[]).merge(request.clone()).await.refused(502, "upstream_failed", "--ca-file");

    let trust = folder(&[("ca.pem", &authority)]);
    let pem = trust.path().join("ca.pem");
    let extra = Service::open_to_loopback(&["--ca-file", pem.to_str().unwrap()]);
    let system = Service::run(Service::command().args(["--allow-private", "127.0.0.1"]).env("SSL_CERT_FILE", &pem));
    for service in [&extra, &system] {
        assert_eq!(service.merge(request.clone()).await.ok(), json!({"a": 1}));
    }
    extra.merge(json!({"sources": [upstream.at("/down")]})).await.refused(403, "source_forbidden", "plain http");
}

#[tokio::test]
async fn a_callers_credentials_stay_with_their_origin_and_out_of_errors_and_logs() {
    let other = Upstream::start(values()).await;
    let routes = values().route("/near", redirect_to("/v.yaml".into())).route("/far", redirect_to(other.at("/v.yaml")));
    let upstream = Upstream::start(routes).await;
    let service = Service::open_to_loopback(&[]);
    let with_secrets = |path| {
        let url = upstream.at(path).replace("://", "://user:s3cret%2F@") + "?token=s3cret";
        json!({"sources": [{"url": url, "headers": {"X-Key": "s3cret"}}]})
    };
    for path in ["/near", "/far"] {
        assert_eq!(service.merge(with_secrets(path)).await.ok(), json!({"a": 1}));
    }
    let near = &upstream.requests("/v.yaml")[0];
    let far = &other.requests("/v.yaml")[0];
    assert_eq!(
        (&near["authorization"], &near["x-key"]),
        (&"Basic dXNlcjpzM2NyZXQv".parse().unwrap(), &"s3cret".parse().unwrap())
    );
    assert!(["authorization", "x-key", "referer"].iter().all(|name| !far.contains_key(*name)));

    let (failed, explained) =
        (service.merge(with_secrets("/absent")).await, service.post("/explain", &with_secrets("/near")).await);
    assert_eq!(failed.refused(422, "source_not_found", "404")["source"], upstream.at("/absent?token=***"));
    assert!([failed.text, explained.text, service.log()].iter().all(|text| !text.contains("s3cret")));
}

#[tokio::test]
async fn the_configs_credentials_go_only_under_their_prefix() {
    let upstream = Upstream::start(values().route("/team/moved", redirect_to("/v.yaml".into()))).await;
    let files = folder(&[("token", "first\n")]);
    let config = files.path().join("config.yaml");
    let token = files.path().join("token");
    crate::support::write(
        &config,
        json!({"credentials": [{"url": upstream.at("/team/"), "token-file": token}]}).to_string(),
    );
    let service = Service::open_to_loopback(&["--config", config.to_str().unwrap()]);
    service.merge(json!({"sources": [upstream.at("/team/v.yaml")]})).await.ok();
    crate::support::write(&token, "second");
    service.merge(json!({"sources": [upstream.at("/team/moved")]})).await.ok();
    assert_eq!(upstream.requests("/team/v.yaml")[0]["authorization"], "Bearer first");
    assert_eq!(upstream.requests("/team/moved")[0]["authorization"], "Bearer second");
    assert!(!upstream.requests("/v.yaml")[0].contains_key("authorization"));
}

#[tokio::test]
async fn private_addresses_are_closed_however_they_are_reached() {
    let target = Upstream::start(values()).await;
    let closed = Service::start(&[]);
    for host in ["127.0.0.1", "localhost", "0x7f.1", "[::ffff:127.0.0.1]"] {
        let source = json!({"url": format!("http://{host}:{}/v.yaml", target.port), "missing": "Warn"});
        closed.merge(json!({"sources": [source]})).await.refused(403, "source_forbidden", "--allow-private");
    }
    // The name is allowed and the address is not, so the redirect is the only step that can fail.
    let hop = Upstream::start(Router::new().route("/out", redirect_to(target.at("/v.yaml")))).await;
    let by_name = Service::start(&["--allow-private", "localhost"]);
    by_name.merge(json!({"sources": [format!("http://localhost:{}/out", hop.port)]})).await.refused(
        403,
        "source_forbidden",
        "127.0.0.1",
    );
    assert_eq!(hop.requests("/out").len(), 1);

    let narrowed = Service::open_to_loopback(&["--only-host", "*.example.com"]);
    narrowed.merge(json!({"sources": [target.at("/v.yaml")]})).await.refused(403, "source_forbidden", "--only-host");
    assert!(target.requests("/v.yaml").is_empty());
}

#[tokio::test]
async fn a_proxy_is_used_and_cannot_be_fetched_from_itself() {
    let proxy = Upstream::start(values()).await;
    let address = format!("http://localhost:{}", proxy.port);
    let with_login = address.replace("://", "://ci:s3cret@");
    let service = Service::run(Service::command().env("HTTP_PROXY", with_login).env("NO_PROXY", "*.corp.invalid,"));
    assert_eq!(service.merge(json!({"sources": ["http://config.invalid/v.yaml"]})).await.ok(), json!({"a": 1}));
    service.merge(json!({"sources": ["http://direct.corp.invalid/v.yaml"]})).await.refused(
        502,
        "upstream_failed",
        "resolve",
    );
    service.merge(json!({"sources": [address + "/v.yaml"]})).await.refused(403, "source_forbidden", "private");
    assert_eq!(
        proxy.requests("/v.yaml").iter().map(|headers| &headers["host"]).collect::<Vec<_>>(),
        ["config.invalid"]
    );
    assert_eq!(proxy.requests("/v.yaml")[0]["proxy-authorization"], "Basic Y2k6czNjcmV0");
}
