//! Git sources against `git http-backend`: refs, paths, and what is kept between requests.

mod faults;
mod load;
mod local;
mod rights;

use std::os::unix::fs::symlink;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use axum::body::{Body, Bytes};
use axum::extract::Request;
use axum::middleware::map_request;
use futures_util::future::join_all;
use http::request::Parts;
use serde_json::json;

use crate::support::git::{Repository, location};
use crate::support::{Reply, Service, Upstream, stdout, valuesd};

async fn read(service: &Service, host: &Upstream, path: &str) -> Reply {
    service.merge(json!({"sources": [location(host, path)]})).await
}

async fn read_optional(service: &Service, location: String) -> Reply {
    service.merge(json!({"sources": [location], "missingFileHandler": "Warn"})).await
}

/// Also returns the number of packs that have been asked for.
async fn serve_counting(repository: &Repository) -> (Upstream, impl Fn() -> usize) {
    let packs = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&packs);
    let count = move |parts: Parts, body: Bytes| {
        counted.fetch_add(usize::from(String::from_utf8_lossy(&body).contains("want ")), SeqCst);
        async { Request::from_parts(parts, Body::from(body)) }
    };
    (Upstream::start(repository.routes().layer(map_request(count))).await, move || packs.load(SeqCst))
}

async fn serve_in_first_protocol(repository: &Repository) -> Upstream {
    let downgrade = map_request(async |mut request: Request| {
        request.headers_mut().remove("git-protocol");
        request
    });
    Upstream::start(repository.routes().layer(downgrade)).await
}

#[tokio::test]
async fn a_ref_is_a_branch_a_tag_or_a_commit() {
    let service = Service::open_to_loopback(&[]);
    let repository = Repository::new(&[]);
    let first = repository.commit(&[("v.yaml", "a: 1")]);
    repository.commit(&[("v.yaml", "a: 2")]);
    repository.git(&["tag", "--annotate", "--message=release", "v1.0+2"]);
    repository.git(&["tag", "both"]);
    repository.git(&["update-ref", "refs/pull/7/head", "HEAD"]);
    repository.commit(&[("v.yaml", "a: 3")]);
    repository.git(&["branch", "team/main"]);
    repository.git(&["branch", "both"]);
    repository.git(&["tag", "main"]);
    repository.commit(&[("v.yaml", "a: 4")]);
    for host in [repository.serve().await, serve_in_first_protocol(&repository).await] {
        let named = [("v1.0+2", 2), ("both", 2), ("refs/pull/7/head", 2), ("refs/heads/both", 3), ("team/main", 3)];
        for (name, number) in [(&*first, 1), (&first[..7], 1), ("main", 4), ("origin/main", 4)].into_iter().chain(named)
        {
            let reply = read(&service, &host, &format!("v.yaml?ref={name}")).await;
            assert_eq!(reply.ok(), json!({"a": number}), "{name}");
        }
        assert_eq!(read(&service, &host, "v.yaml").await.ok(), json!({"a": 4}));
    }
}

#[tokio::test]
async fn one_fetch_serves_paths_globs_and_templates_and_names_the_commit() {
    let template =
        "note: {{ readFile \"../note.txt\" }}\nzone: {{ include \"zone\" . }}\nnear: {{ isFile \"1.yaml\" }}";
    let files = [
        ("base.yaml", "a: 0\nb: 0"),
        ("env/2.yaml", "a: 2"),
        ("env/1.yaml", "a: 1\nb: 1"),
        ("env/t.yaml.gotmpl", template),
        ("env/_h.tpl", "{{ define \"zone\" }}eu{{ end }}"),
        ("note.txt", "hello"),
    ];
    let service = Service::open_to_loopback(&[]);
    for hash in ["sha1", "sha256"] {
        let repository = Repository::in_format(hash, &files);
        repository.git(&["tag", "--annotate", "--message=release", "v1"]);
        let (host, packs) = serve_counting(&repository).await;
        let at = |path| location(&host, &format!("{path}?ref=v1"));
        let sources = ["base.yaml", "env/*.yaml", "env/t.yaml.gotmpl"].map(at);
        let explained = service.post("/explain", &json!({"sources": sources})).await.ok();
        assert_eq!(explained["values"], json!({"a": 2, "b": 1, "note": "hello", "zone": "eu", "near": true}));
        assert_eq!(explained["origins"]["/a"][0]["source"], at("env/2.yaml"));
        assert_eq!(explained["sources"][0]["revision"], repository.git(&["rev-parse", "HEAD"]));
        assert_eq!(packs(), 1);
    }
}

#[tokio::test]
async fn a_moved_branch_is_seen_at_once_and_a_commit_is_fetched_once() {
    let repository = Repository::new(&[]);
    let commit = repository.commit(&[("v.yaml", "a: 1")]);
    let (host, packs) = serve_counting(&repository).await;
    let service = Service::open_to_loopback(&[]);
    for reply in join_all((0..12).map(|_| read(&service, &host, "v.yaml?ref=main"))).await {
        assert_eq!(reply.ok(), json!({"a": 1}));
    }
    read(&service, &host, "v.yaml?ref=main").await.ok();
    assert_eq!(packs(), 1);

    repository.commit(&[("v.yaml", "a: 2")]);
    assert_eq!(read(&service, &host, "v.yaml?ref=main").await.ok(), json!({"a": 2}));
    let asked = host.requests("/repo.git/info/refs").len();
    assert_eq!(read(&service, &host, &format!("v.yaml?ref={commit}")).await.ok(), json!({"a": 1}));
    assert_eq!((packs(), host.requests("/repo.git/info/refs").len()), (2, asked));
}

#[tokio::test]
async fn within_the_ttl_the_host_is_not_asked() {
    let repository = Repository::new(&[("v.yaml", "a: 1")]);
    let host = repository.serve().await;
    let service = Service::open_to_loopback(&["--cache-ttl", "1h"]);
    read(&service, &host, "v.yaml").await.ok();
    repository.commit(&[("v.yaml", "a: 2")]);
    assert_eq!(read(&service, &host, "v.yaml").await.ok(), json!({"a": 1}));
    assert_eq!(read(&service, &host, "v.yaml?cache=false").await.ok(), json!({"a": 2}));
}

#[tokio::test]
async fn only_a_missing_file_can_be_skipped() {
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize: 1\n";
    let repository = Repository::new(&[("env/v.yaml", "a: 1"), ("large.yaml", pointer)]);
    let module = format!("160000,{},module", repository.git(&["rev-parse", "HEAD"]));
    repository.git(&["update-index", "--add", "--cacheinfo", &module]);
    repository.git(&["commit", "--message=module"]);
    let host = repository.serve().await;
    let service = Service::open_to_loopback(&[]);
    for path in ["none.yaml", "env/*.json", "none/*.yaml", "env/v.yaml/below"] {
        let cause = if path.contains('*') { "no file matches" } else { "no such file" };
        read(&service, &host, path).await.refused(422, "source_not_found", cause);
        assert_eq!(read_optional(&service, location(&host, path)).await.ok(), json!({}));
    }
    for name in ["none", "abcdef1", &"1".repeat(40)] {
        let reply = read_optional(&service, location(&host, &format!("env/v.yaml?ref={name}"))).await;
        reply.refused(502, "upstream_failed", "no such branch, tag or commit");
    }
    let elsewhere = format!("git::{}/none.git@v.yaml", host.url);
    read_optional(&service, elsewhere).await.refused(502, "upstream_failed", "no such repository");
    let unread =
        [("module/v.yaml", "submodule"), ("module/*", "submodule"), ("env", "directory"), ("large.yaml", "LFS")];
    for (path, cause) in unread {
        read_optional(&service, location(&host, path)).await.refused(422, "invalid_source", cause);
    }
}

#[tokio::test]
async fn links_are_followed_within_the_repository_alone() {
    let repository = Repository::new(&[("shared/deep/v.yaml", "a: 1"), ("t.gotmpl", "a: {{ readFile \"../x\" }}")]);
    let secret = repository.path().with_file_name("secret.yaml");
    crate::support::write(&secret, "a: secret");
    let links = [("env", "shared/deep"), ("v.yaml", "env/../deep/v.yaml"), ("loop", "loop"), ("up", "../secret.yaml")];
    for (link, target) in links.into_iter().chain([("absolute", secret.to_str().unwrap())]) {
        symlink(target, repository.path().join(link)).unwrap();
    }
    repository.commit(&[]);
    let host = repository.serve().await;
    let service = Service::open_to_loopback(&[]);
    for path in ["v.yaml", "env/v.yaml", "e*/*.yaml"] {
        assert_eq!(read(&service, &host, path).await.ok(), json!({"a": 1}));
    }
    for path in ["up", "absolute", "../secret.yaml", "../*", "t.gotmpl"] {
        read(&service, &host, path).await.refused(403, "source_forbidden", "outside the repository");
    }
    read(&service, &host, "loop").await.refused(422, "invalid_source", "loop");
}

#[tokio::test]
async fn only_the_wanted_refs_are_listed_and_a_long_list_is_refused() {
    let repository = Repository::new(&[("v.yaml", "a: 1")]);
    let id = repository.git(&["rev-parse", "HEAD"]);
    let refs: String = (0..4000).map(|number| format!("{id} refs/tags/v{number}\n")).collect();
    let top = repository.git(&["rev-parse", "--absolute-git-dir"]);
    crate::support::write(&std::path::Path::new(&top).join("packed-refs"), refs);
    let host = repository.serve().await;
    let service = Service::open_to_loopback(&["--max-git-bytes", "1MiB"]);
    for path in ["v.yaml", "v.yaml?ref=main", "v.yaml?ref=v3999", "v.yaml?ref=refs/tags/v3999"] {
        assert_eq!(read(&service, &host, path).await.ok(), json!({"a": 1}));
    }
    let old_host = serve_in_first_protocol(&repository).await;
    read(&service, &old_host, "v.yaml").await.refused(422, "limit_exceeded", "list of refs");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_command_asks_for_the_default_branch_alone() {
    let refuse_listing_all = map_request(async |parts: Parts, body: Bytes| {
        let text = String::from_utf8_lossy(&body);
        if text.contains("command=ls-refs") && !text.contains("ref-prefix") {
            return Err(http::StatusCode::PAYLOAD_TOO_LARGE);
        }
        Ok(Request::from_parts(parts, Body::from(body)))
    });
    for hash in ["sha1", "sha256"] {
        let repository = Repository::in_format(hash, &[("v.yaml", "a: 1")]);
        repository.git(&["update-ref", "refs/pull/7/head", "HEAD"]);
        let host = Upstream::start(repository.routes().layer(refuse_listing_all.clone())).await;
        for path in ["v.yaml", "v.yaml?ref=main", "v.yaml?ref=refs/pull/7/head"] {
            assert_eq!(stdout(valuesd().args(["merge", "-f", &location(&host, path)])), "a: 1\n");
        }
    }
}
