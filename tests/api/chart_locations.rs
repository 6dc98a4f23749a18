//! Charts from repositories and registries that misbehave. The interop suite has the real ones.

mod indexes;
mod registries;

use axum::Router;
use axum::routing::get;
use http::{HeaderMap, StatusCode};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::charts::{manifest, packaged};
use crate::support::git::{Repository, location};
use crate::support::{Service, Upstream, folder};

const BASIC: &str = "Basic Y2k6czNjcmV0";

fn digest(bytes: impl AsRef<[u8]>) -> String {
    data_encoding::HEXLOWER.encode(&Sha256::digest(bytes))
}

fn entry(version: &str, url: &str) -> String {
    let digest = digest(packaged(version));
    format!(
        "  - dependencies: [{{version: 9.9.9}}]\n    digest: {digest}\n    urls:\n    - {url}\n    version: {version}\n"
    )
}

async fn repository(entries: String) -> Upstream {
    let index = format!("apiVersion: v1\nentries:\n{entries}");
    let package = async |version: axum::extract::Path<String>| packaged(&version);
    Upstream::start(Router::new().route("/r/index.yaml", get(index)).route("/r/{version}/app.tgz", get(package))).await
}

fn from_repository(url: &str, version: Option<&str>) -> Value {
    json!({"chart": {"repo": url, "name": "app", "version": version}})
}

#[tokio::test]
async fn a_repository_gives_the_highest_version_in_the_range_and_checks_its_digest() {
    let versions = ["1.2.0", "2.0.0-rc.1", "1.10.0", "0.9.0"].map(|one| entry(one, &format!("{one}/app.tgz")));
    let host = repository(format!("  app:\n{}{}", versions.concat(), entry("0.1.0", "0.2.0/app.tgz"))).await;
    let service = Service::open_to_loopback(&[]);
    let url = host.at("/r");
    for (range, chosen) in [(None, "1.10.0"), (Some("~1.2"), "1.2.0"), (Some(">=1.0.0-0"), "2.0.0-rc.1")] {
        let explained = service.post("/explain", &from_repository(&url, range)).await.ok();
        assert_eq!(explained["values"], json!({"version": chosen}));
        let listed = json!({"name": host.at("/r/app"), "revision": chosen, "digest": format!("sha256:{}", digest(packaged(chosen)))});
        assert_eq!(explained["sources"][0], listed);
    }
    service.merge(from_repository(&url, Some("0.1.0"))).await.refused(422, "digest_mismatch", "index");
    service.merge(from_repository(&url, Some("3"))).await.refused(422, "source_not_found", "no version");
    service.merge(from_repository(&url, Some("newest"))).await.refused(400, "invalid_request", "range");
    service.merge(json!({"chart": {"repo": url, "name": "web"}})).await.refused(
        422,
        "source_not_found",
        "no chart called",
    );
    let pinned = json!({"chart": {"repo": url, "name": "app", "sha256": digest("other")}});
    service.merge(pinned).await.refused(422, "digest_mismatch", "update the digest");
    assert_eq!(service.merge(json!({"chart": host.at("/r/3.0.0/app.tgz")})).await.ok(), json!({"version": "3.0.0"}));
}

#[tokio::test]
async fn an_index_has_its_own_limit_and_counts_no_nodes() {
    let others = entry("1.0.0", "x").repeat(2000);
    let host = repository(format!("  another:\n{others}  app:\n{}", entry("1.0.0", "1.0.0/app.tgz"))).await;
    let request = from_repository(&host.at("/r/"), None);
    let tight = ["--max-source-bytes", "10KiB", "--max-total-bytes", "20KiB", "--max-nodes", "1000"];
    assert_eq!(Service::open_to_loopback(&tight).merge(request.clone()).await.ok(), json!({"version": "1.0.0"}));
    let service = Service::open_to_loopback(&["--max-index-bytes", "100KiB"]);
    service.merge(request).await.refused(422, "limit_exceeded", "max-index-bytes");
}

#[tokio::test]
async fn a_repositorys_credentials_stay_at_its_origin() {
    let elsewhere = repository(String::new()).await;
    let entries = entry("1.0.0", "1.0.0/app.tgz") + &entry("2.0.0", &elsewhere.at("/r/2.0.0/app.tgz"));
    let host = repository(format!("  app:\n{entries}")).await;
    let service = Service::open_to_loopback(&[]);
    for version in ["1.0.0", "2.0.0"] {
        let mut request = from_repository(&host.at("/r").replace("://", "://ci:s3cret@"), Some(version));
        request["chart"]["headers"] = json!({"X-Key": "k"});
        let reply = service.post("/explain", &request).await;
        assert!(reply.ok()["values"]["version"] == version && !reply.text.contains("s3cret"), "{}", reply.text);
    }
    let own = &host.requests("/r/1.0.0/app.tgz")[0];
    let other = &elsewhere.requests("/r/2.0.0/app.tgz")[0];
    assert!(own["authorization"] == BASIC && own["x-key"] == "k");
    assert!(!other.contains_key("authorization") && !other.contains_key("x-key"));
}

/// A registry with two pages of tags, in which `2.0.0` holds `layer`. With a realm, it wants a token.
fn registry(layer: Vec<u8>, realm: Option<String>) -> Router {
    let described = json!({"layers": [{
        "mediaType": "application/vnd.cncf.helm.chart.content.v1.tar+gzip",
        "digest": format!("sha256:{}", digest(packaged("2.0.0"))),
    }]});
    let manifest = async move |headers: HeaderMap| match realm {
        Some(realm) if headers.get("authorization").is_none_or(|given| given != "Bearer t0ken") => {
            Err((StatusCode::UNAUTHORIZED, [("www-authenticate", format!("Bearer realm=\"{realm}\""))]))
        }
        _ => Ok(described.to_string()),
    };
    let tags = async |uri: http::Uri| match uri.query() {
        None => ([("link", "</v2/app/tags/list?last=a>; rel=\"next\"")], r#"{"tags": ["1.0.0", "latest"]}"#),
        Some(_) => ([("x-page", "2")], r#"{"tags": ["2.0.0", "3.0.0-rc.1"]}"#),
    };
    Router::new()
        .route("/v2/app/tags/list", get(tags))
        .route("/v2/app/manifests/2.0.0", get(manifest))
        .route("/v2/app/manifests/image", get(r#"{"manifests": []}"#))
        .route("/v2/app/blobs/{digest}", get(layer))
}

#[tokio::test]
async fn a_registry_is_paged_and_its_layer_is_checked() {
    let (honest, authority) = Upstream::start_tls(registry(packaged("2.0.0"), None)).await;
    let tampered = Upstream::start(registry(packaged("6.6.6"), None)).await;
    let chart = |host: &Upstream, tag| json!({"chart": format!("oci://127.0.0.1:{}/app{tag}", host.port)});
    Service::open_to_loopback(&[]).merge(chart(&honest, "")).await.refused(502, "upstream_failed", "--ca-file");

    let trusted = folder(&[("ca.pem", &authority)]);
    let service = Service::open_to_loopback(&["--ca-file", trusted.path().join("ca.pem").to_str().unwrap()]);
    assert_eq!(service.merge(chart(&honest, "")).await.ok(), json!({"version": "2.0.0"}));
    service.merge(chart(&honest, ":image")).await.refused(422, "invalid_chart", "not a chart");
    service.merge(chart(&tampered, ":2.0.0")).await.refused(422, "digest_mismatch", "manifest");
    Service::start(&[]).merge(chart(&tampered, ":2.0.0")).await.refused(403, "source_forbidden", "");
}

#[tokio::test]
async fn a_token_service_gets_the_locations_password_but_no_headers_and_passes_the_egress_policy() {
    let tokens = Upstream::start(Router::new().route("/token", get(r#"{"access_token": "t0ken"}"#))).await;
    let realm = format!("http://localhost:{}/token", tokens.port);
    let host = Upstream::start(registry(packaged("2.0.0"), Some(realm))).await;
    let url = format!("oci+http://ci:s3cret@127.0.0.1:{}/app:2.0.0", host.port);
    let request = json!({"chart": {"url": url, "headers": {"X-Key": "k"}}});

    let narrowed = Service::open_to_loopback(&["--only-host", "127.0.0.1"]);
    narrowed.merge(request.clone()).await.refused(403, "source_forbidden", "signing in");
    assert_eq!(Service::open_to_loopback(&[]).merge(request).await.ok(), json!({"version": "2.0.0"}));
    let [asked] = &tokens.requests("/token")[..] else { panic!("it must ask for one token") };
    assert!(asked["authorization"] == BASIC && !asked.contains_key("x-key"));
}

#[tokio::test]
async fn a_chart_in_git_is_read_at_its_ref() {
    let app = manifest("app", "1.0.0", "");
    let db = manifest("db", "1.0.0", "");
    let repository = Repository::new(&[]);
    let commit = repository.commit(&[
        ("Chart.yaml", &app),
        ("values.yaml", "a: 1"),
        ("charts/db/Chart.yaml", &db),
        ("charts/db/values.yaml", "size: 1"),
    ]);
    repository.commit(&[("values.yaml", "a: 2")]);
    let host = repository.serve().await;
    let service = Service::open_to_loopback(&[]);
    let at = |path: &str| location(&host, &format!("{path}?ref={commit}"));
    assert_eq!(service.merge(json!({"chart": at(".")})).await.ok(), json!({"a": 1, "db": {"global": {}, "size": 1}}));
    let explained = service.post("/explain", &json!({"chart": at("charts/db")})).await.ok();
    assert_eq!(explained["origins"]["/size"][0]["source"], at("charts/db/values.yaml"));
    assert_eq!(explained["sources"][0]["revision"], commit);
}

#[tokio::test]
async fn options_that_do_not_fit_a_chart_are_refused() {
    let service = Service::start(&[]);
    for (chart, cause) in [
        (json!({"repo": "https://charts.invalid"}), "`name`"),
        (json!({"path": "app", "version": "1"}), "`version` needs"),
        (json!({"url": "oci://registry.invalid/app:1", "version": "2"}), "remove `version`"),
        (json!("oci://registry.invalid"), "oci://host/repository"),
        (json!({"path": "app", "missing": "Warn"}), "`missing`"),
        (json!({"path": "app", "at": "a"}), "do not apply"),
    ] {
        service.merge(json!({"chart": chart})).await.refused(400, "invalid_request", cause);
    }
}

#[tokio::test]
async fn only_a_registry_with_a_config_credential_gets_a_token_made_from_one() {
    let tokens = Upstream::start(Router::new().route("/token", get(r#"{"token": "t0ken"}"#))).await;
    let start = async |realm| Upstream::start(registry(packaged("2.0.0"), Some(realm))).await;
    let trusted = start(tokens.at("/token")).await;
    let stranger = start(tokens.at("/token")).await;
    let moved = (StatusCode::FOUND, [("location", tokens.at("/token"))]);
    let detour = Upstream::start(Router::new().route("/token", get(moved))).await;
    let redirecting = start(detour.at("/token")).await;
    let files = folder(&[("token", "bound")]);
    let config = files.path().join("config.yaml");
    let bound = [&tokens, &trusted].map(|host| json!({"url": host.at("/"), "token-file": files.path().join("token")}));
    crate::support::write(&config, json!({"credentials": bound}).to_string());
    let service = Service::open_to_loopback(&["--config", config.to_str().unwrap()]);
    let chart = |host: &Upstream| json!({"chart": format!("oci+http://127.0.0.1:{}/app:2.0.0", host.port)});

    service.merge(chart(&stranger)).await.ok();
    service.merge(chart(&redirecting)).await.refused(502, "upstream_failed", "signing in");
    service.merge(chart(&trusted)).await.ok();
    let [first, second] = &tokens.requests("/token")[..] else { panic!("it must ask for two tokens") };
    assert!(!first.contains_key("authorization") && second["authorization"] == "Bearer bound");
}
