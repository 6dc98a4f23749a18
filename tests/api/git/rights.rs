//! Where git may connect, and with whose credentials.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use axum::Router;
use axum::extract::Request;
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Redirect};
use http::{StatusCode, Uri};
use serde_json::json;

use super::{read, read_optional};
use crate::support::git::{Repository, location};
use crate::support::{Service, Upstream, failure, folder, free_port, stdout, valuesd};

/// `ci:s3cret`.
const BASIC: &str = "Basic Y2k6czNjcmV0";

/// `t0ken:`.
const TOKEN_AS_USER: &str = "Basic dDBrZW46";

async fn serve_private(repository: &Repository) -> Upstream {
    serve_to(repository, |given| given == BASIC).await
}

async fn serve_to(repository: &Repository, accepts: impl Fn(&str) -> bool + Clone + Send + Sync + 'static) -> Upstream {
    let guard = from_fn(move |request: Request, next: Next| {
        let is_accepted = request.headers().get("authorization").is_some_and(|given| accepts(given.to_str().unwrap()));
        async move {
            if is_accepted {
                return next.run(request).await;
            }
            (StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic realm=\"git\"")]).into_response()
        }
    });
    Upstream::start(repository.routes().layer(guard)).await
}

async fn redirect_to(origin: String) -> Upstream {
    Upstream::start(Router::new().fallback(async move |uri: Uri| Redirect::temporary(&format!("{origin}{uri}")))).await
}

#[tokio::test]
async fn credentials_come_from_the_url_the_headers_or_the_config_and_are_not_shared() {
    let repository = Repository::new(&[]);
    let path = format!("v.yaml?ref={}", repository.commit(&[("v.yaml", "a: 1")]));
    let host = serve_private(&repository).await;
    let service = Service::open_to_loopback(&["--log-level", "debug"]);
    let with_user = |user: &str| location(&host, &path).replace("://", &format!("://{user}@"));
    let with_header = json!({"url": location(&host, &path), "headers": {"Authorization": BASIC}});
    for source in [json!(with_user("ci:s3cret")), with_header] {
        let explained = service.post("/explain", &json!({"sources": [source]})).await;
        assert_eq!(explained.ok()["values"], json!({"a": 1}));
        assert!(!explained.text.contains("s3cret"));
    }
    for source in [location(&host, &path), with_user("ci:s3cret2")] {
        let reply = read_optional(&service, source).await;
        reply.refused(502, "upstream_failed", "denied access");
        assert!(!(reply.text + &service.log()).contains("s3cret"));
    }
    let config = format!("credentials: [{{url: '{}', username: ci, password: s3cret}}]", host.at("/repo.git"));
    let scratch = folder(&[("config.yaml", &config)]);
    let service = Service::open_to_loopback(&["--config", scratch.path().join("config.yaml").to_str().unwrap()]);
    assert_eq!(read(&service, &host, &path).await.ok(), json!({"a": 1}));
}

#[tokio::test]
async fn a_redirect_is_followed_without_the_credentials() {
    let repository = Repository::new(&[("v.yaml", "a: 1")]);
    let host = repository.serve().await;
    let former = redirect_to(host.url.clone()).await;
    let source = json!({"url": location(&former, "v.yaml"), "headers": {"Private-Token": "s3cret"}});
    assert_eq!(Service::open_to_loopback(&[]).merge(json!({"sources": [source]})).await.ok(), json!({"a": 1}));
    assert!(former.requests("/repo.git/info/refs")[0].contains_key("private-token"));
    for path in ["/repo.git/info/refs", "/repo.git/git-upload-pack"] {
        let requests = host.requests(path);
        assert!(!requests.is_empty() && requests.iter().all(|headers| !headers.contains_key("private-token")));
    }
}

#[tokio::test]
async fn the_egress_policy_covers_names_redirects_and_ssh() {
    let repository = Repository::new(&[("v.yaml", "a: 1")]);
    let host = repository.serve().await;
    let closed = Service::start(&[]);
    for origin in ["http://127.0.0.1", "http://localhost", "ssh://git@127.0.0.1", "ssh://localhost", "ssh://0x7f.1"] {
        let reply = read_optional(&closed, format!("git::{origin}:{}/repo.git@v.yaml", host.port)).await;
        reply.refused(403, "source_forbidden", "--allow-private");
    }
    let former = redirect_to(host.url.clone()).await;
    let by_name = Service::start(&["--allow-private", "localhost"]);
    let reply = read_optional(&by_name, location(&former, "v.yaml").replace("127.0.0.1", "localhost")).await;
    reply.refused(403, "source_forbidden", "127.0.0.1 has a private address");
    assert!(host.requests("/repo.git/info/refs").is_empty());
}

#[tokio::test]
async fn https_needs_a_trusted_authority() {
    let repository = Repository::new(&[("v.yaml", "a: 1")]);
    let (host, authority) = Upstream::start_tls(repository.routes()).await;
    read(&Service::open_to_loopback(&[]), &host, "v.yaml").await.refused(502, "upstream_failed", "--ca-file");
    let scratch = folder(&[("ca.pem", &authority)]);
    let trusting = Service::open_to_loopback(&["--ca-file", scratch.path().join("ca.pem").to_str().unwrap()]);
    assert_eq!(read(&trusting, &host, "v.yaml").await.ok(), json!({"a": 1}));
}

#[tokio::test]
async fn a_proxy_carries_the_fetch() {
    // Asked in absolute form, the host answers as a proxy would. Nothing listens where the URL points.
    let repository = Repository::new(&[("v.yaml", "a: 1")]);
    let proxy = repository.serve().await;
    let service = Service::run(Service::command().args(["--allow-private", "127.0.0.1"]).env("HTTP_PROXY", &proxy.url));
    let source = format!("git::http://[::ffff:127.0.0.1]:{}/repo.git@v.yaml", free_port());
    assert_eq!(read_optional(&service, source).await.ok(), json!({"a": 1}));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_users_helpers_and_files_are_for_the_command_line_alone() {
    let repository = Repository::new(&[("v.yaml", "a: 1")]);
    let host = serve_private(&repository).await;
    let stored = host.url.replace("://", "://ci:s3cret@") + "\n";
    let home = folder(&[(".gitconfig", "[credential]\nhelper = store\n"), (".git-credentials", &stored)]);
    let on_disk = format!("git::file://{}@v.yaml", repository.path().display());
    let scratch = folder(&[]);
    for source in [&location(&host, "v.yaml"), &on_disk] {
        let mut merge = valuesd();
        merge.env("HOME", home.path()).env("TMPDIR", scratch.path()).env("GIT_OBJECT_DIRECTORY", home.path());
        assert_eq!(stdout(merge.args(["merge", "-f", source])), "a: 1\n");
    }
    assert_eq!(std::fs::read_dir(scratch.path()).unwrap().count(), 0);
    assert!(failure(valuesd().args(["merge", "-f", &location(&host, "v.yaml")])).1.contains("denied access"));

    let service = Service::run(Service::command().args(["--allow-private", "127.0.0.1"]).env("HOME", home.path()));
    read(&service, &host, "v.yaml").await.refused(502, "upstream_failed", "denied access");
    read_optional(&service, on_disk).await.refused(403, "source_forbidden", "command line");
}

#[tokio::test]
async fn a_revoked_password_reads_no_kept_commit() {
    let repository = Repository::new(&[]);
    let commit = repository.commit(&[("v.yaml", "a: 1")]);
    let is_valid = Arc::new(AtomicBool::new(true));
    let consulted = Arc::clone(&is_valid);
    let host = serve_to(&repository, move |given| given == BASIC && consulted.load(SeqCst)).await;
    let service = Service::open_to_loopback(&[]);
    let source = |name: &str| location(&host, &format!("v.yaml?ref={name}")).replace("://", "://ci:s3cret@");
    for name in [&commit, &commit, &commit[..8], "main"] {
        assert_eq!(read_optional(&service, source(name)).await.ok(), json!({"a": 1}));
    }
    is_valid.store(false, SeqCst);
    for name in [&commit, &commit[..8], "main"] {
        read_optional(&service, source(name)).await.refused(502, "upstream_failed", "denied access");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_user_without_a_password_is_a_name_or_a_token() {
    let repository = Repository::new(&[("v.yaml", "a: 1")]);
    let by_password = serve_private(&repository).await;
    let by_token = serve_to(&repository, |given| given == TOKEN_AS_USER).await;
    let sources = [(&by_password, "://ci@"), (&by_token, "://t0ken@")];
    let sources = sources.map(|(host, user)| location(host, "v.yaml").replace("://", user));

    let bound =
        [&by_password, &by_token].map(|host| json!({"url": host.at("/"), "username": "ci", "password": "s3cret"}));
    let home = folder(&[
        ("config.yaml", &json!({"credentials": bound}).to_string()),
        (".gitconfig", "[credential]\nhelper = store\n"),
        (".git-credentials", &(by_password.url.replace("://", "://ci:s3cret@") + "\n")),
    ]);
    let service = Service::open_to_loopback(&["--config", home.path().join("config.yaml").to_str().unwrap()]);
    for source in &sources {
        assert_eq!(read_optional(&service, source.clone()).await.ok(), json!({"a": 1}));
    }
    assert!(by_password.requests("/repo.git/info/refs").iter().all(|headers| headers["authorization"] == BASIC));
    assert_eq!(read_optional(&Service::open_to_loopback(&[]), sources[1].clone()).await.ok(), json!({"a": 1}));
    for source in &sources {
        assert_eq!(stdout(valuesd().env("HOME", home.path()).args(["merge", "-f", source])), "a: 1\n");
    }
}
