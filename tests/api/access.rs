//! Tokens, the check of `Host`, and the settings that decide them.

use reqwest::Method;
use serde_json::json;

use crate::support::{Reply, Service, failure, folder, stdout, write};

#[tokio::test]
async fn tokens_guard_all_but_the_probes_and_rotate_without_a_restart() {
    let files = folder(&[("tokens", "\u{feff}# callers\rold\r\n\r\nother\r\n")]);
    let tokens = files.path().join("tokens");
    let service = Service::run(Service::command().arg("--token-file").arg(&tokens).env("VALUESD_TOKEN", "fixed"));
    let status = async |token| Reply::to(service.request(Method::GET, "/merge").bearer_auth(token)).await.status;
    for path in ["/merge", "/explain", "/envfile", "/version", "/metrics", "/openapi.json", "/nowhere"] {
        service.get(path).await.refused(401, "unauthorized", "token");
    }
    assert_eq!((service.get("/healthz").await.status, service.get("/readyz").await.status), (200, 200));
    assert_eq!([status("old").await, status("other").await, status("fixed").await], [200; 3]);
    assert_eq!([status("ol").await, status("").await, status("# callers").await], [401; 3]);
    assert_eq!(
        Reply::to(service.request(Method::GET, "/merge").basic_auth("anyone", Some("old"))).await.ok(),
        json!({})
    );
    write(&tokens, "new\n");
    assert_eq!((status("old").await, status("new").await), (401, 200));
    std::fs::remove_file(&tokens).unwrap();
    assert_eq!(status("new").await, 401);
}

#[tokio::test]
async fn a_client_that_waits_for_a_challenge_is_offered_basic_and_a_browser_is_not() {
    let service = Service::run(Service::command().env("VALUESD_TOKEN", "t0ken"));
    let offered = service.get("/merge").await;
    assert_eq!(offered.header("www-authenticate"), "Bearer realm=\"valuesd\", Basic realm=\"valuesd\"");
    let mut curl = std::process::Command::new("curl");
    curl.args(["--silent", "--noproxy", "*", "--anyauth", "--user", "ci:t0ken"]);
    assert_eq!(stdout(curl.arg(format!("{}/merge?set=a=1", service.url))), "{\"a\":1}\n");
    for (name, value) in [("origin", "http://localhost"), ("sec-fetch-site", "none")] {
        let reply = Reply::to(service.request(Method::GET, "/merge").header(name, value)).await;
        assert_eq!((reply.status, reply.header("www-authenticate")), (401, "Bearer"));
    }
}

#[tokio::test]
async fn without_tokens_a_foreign_host_is_refused_and_no_origin_is_let_in() {
    let service = Service::start(&[]);
    let ask = async |host| {
        Reply::to(service.request(Method::GET, "/merge").header("host", host).header("origin", "https://example.com"))
            .await
    };
    for host in ["example.com", "localhost.example.com:8080", "127.0.0.1.example.com"] {
        ask(host).await.refused(403, "host_forbidden", "localhost");
    }
    for host in ["localhost:8080", "127.0.0.1", "[::1]:8080"] {
        let reply = ask(host).await;
        assert_eq!((reply.status, reply.header("access-control-allow-origin")), (200, ""));
    }
}

#[test]
fn every_fault_in_the_settings_is_reported_at_once() {
    let files = folder(&[(
        "config.yaml",
        "version: 2\nalow-private: [a]\ncache-ttl: soon\ncredentials: [{url: 'https://h', token: s3cret, password: s3cret}]\n",
    )]);
    let mut serve = Service::command();
    serve
        .args(["--listen", "0.0.0.0:0", "--root", "absent", "--config", "config.yaml"])
        .env("VALUESD_MAX_NODES", "many");
    let (status, errors) = failure(serve.current_dir(files.path()));
    for cause in [
        "version 1",
        "`allow-private`",
        "cache-ttl: `soon`",
        "credentials[0]",
        "root: absent",
        "max-nodes",
        "--no-auth",
    ] {
        assert!(errors.contains(cause), "no {cause:?} in {errors}");
    }
    assert!(status == 2 && !errors.contains("s3cret"));
}

#[test]
fn a_config_that_is_not_yaml_is_refused_with_the_mistake_and_a_quoted_version_is_none() {
    for (config, cause) in [
        ("```yaml\nroot: absent\n```\n", "Markdown code fence"),
        ("version:\u{a0}1\nroot: absent\n", "line 1 has a no-break space"),
        ("version: \"1\"\nroot: absent\n", "root: absent"),
    ] {
        let files = folder(&[("config.yaml", config)]);
        let (_, errors) = failure(Service::command().args(["--config", "config.yaml"]).current_dir(files.path()));
        assert!(errors.contains(cause) && errors.lines().count() == 1, "{errors}");
    }
}

/// Config files of a released format must open for good, so this one is never edited.
#[tokio::test]
async fn a_version_1_config_opens_and_flags_and_variables_beat_it() {
    let config = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/config-v1.yaml");
    let files = folder(&[("values/a.yaml", "a: 1"), ("tokens", "t0ken"), ("secret", "s3cret")]);
    let mut serve = Service::command();
    serve.current_dir(files.path()).args(["--config", config, "--max-sources", "3"]);
    let service = Service::run(serve.env("VALUESD_MAX_SOURCES", "2").env("VALUESD_MAX_SET_INDEX", "9"));
    let get = async |path| Reply::to(service.request(Method::GET, path).bearer_auth("t0ken")).await;
    assert_eq!(get("/merge?f=a.yaml&f=a.yaml&f=a.yaml&set=b[9]=1").await.ok()["a"], 1);
    get("/merge?set=b[10]=1").await.refused(422, "limit_exceeded", "of 9");
    get("/merge?set=a.b.c.d=1").await.refused(422, "limit_exceeded", "of 2");
    assert_eq!(service.get("/merge").await.status, 401);
}
