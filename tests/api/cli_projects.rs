//! Projects with `--server`: the same answers as in-process, from an upload of their files.

use std::process::Command;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{StatusCode, Uri};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::cli::command;
use crate::support::{Service, Upstream, failure, folder, stdout, write};

const HELMFILE: &str = "environments: {default: {values: [../env/base.yaml]}}\n---\nreleases:\n\
    - {name: shop, chart: ./shop, missingFileHandler: Info, values: [shop.yaml.gotmpl, ../env/*.local.yaml, theirs.yaml]}\n\
    - {name: broken, chart: ./shop, values: [../env/bad.yml]}\n";
const RELEASE: &str = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: shop, namespace: apps}\n\
    spec:\n  chart: {spec: {chart: shop, sourceRef: {kind: HelmRepository, name: charts}}}\n  values: {from: apps}\n";
const SYNC: &str = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: own, namespace: flux}\n\
    spec: {url: 'ssh://git@git.invalid/org/own'}\n---\n\
    apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps, namespace: flux}\n\
    spec: {path: ./apps, sourceRef: {kind: GitRepository, name: own}}\n";

fn project() -> TempDir {
    folder(&[
        ("deploy/helmfile.yaml", HELMFILE),
        ("deploy/shop.yaml.gotmpl", "tag: {{ .Values.tag }}\nnote: {{ readFile \"../notes/a.txt\" }}\n"),
        ("env/base.yaml", "tag: base\n"),
        ("env/state.yaml", "tag: state\n"),
        ("env/bad.yml", "a: [\n"),
        ("notes/a.txt", "noted"),
        ("clusters/prod/sync.yaml", SYNC),
        ("apps/shop.yaml", RELEASE),
        (".gitignore", "*.local.yaml\n"),
    ])
}

fn make_work_tree(files: &TempDir) {
    for line in ["init -q", "remote add origin https://user:hunter2@git.invalid/org/own.git"] {
        stdout(Command::new("git").current_dir(files.path()).args(line.split(' ')));
    }
}

fn assert_same(files: &TempDir, directory: &str, line: &str, server: &str, succeeds: bool) {
    let run = |line: &str| command(files, line).current_dir(files.path().join(directory)).output().unwrap();
    let here = run(line);
    assert_eq!(here.status.success(), succeeds, "{line}: {here:?}");
    assert_eq!(run(&format!("{line} --server {server}")), here, "{line}");
}

#[test]
fn a_server_gives_the_same_values_origins_and_errors() {
    let root = folder(&[("deploy/theirs.yaml", "from: server"), ("theirs.yaml", "from: server")]);
    let service = Service::on_root(root.path());
    let files = project();
    let same = |directory, line: &str, succeeds| assert_same(&files, directory, line, &service.url, succeeds);
    let absolute = format!("explain --helmfile {}/deploy --release shop -o json", files.path().display());
    for is_work_tree in [false, true] {
        if is_work_tree {
            make_work_tree(&files);
        }
        same(".", "explain --helmfile deploy --release shop -o json", true);
        same(
            "deploy",
            "explain --helmfile helmfile.yaml --state-values-file ../env/state.yaml --release shop -o json",
            true,
        );
        same("env", &absolute, true);
        same("deploy", "merge --helmfile . --release broken", false);
        same("deploy", "releases --helmfile . --with-values --keep-going", false);
        same(".", "merge --helmfile absent", false);
        same(".", "explain --manifests clusters/prod --local-sources GitRepository/flux/own=. -o json", true);
        same("apps", "explain --manifests shop.yaml -o json", true);
    }
    same("clusters", "explain --manifests prod -o json", true);
    same("clusters", "releases --manifests prod/*.yaml --repository-root ..", true);
}

/// Passes requests on to a service, and keeps their bodies.
async fn relay(service: &Service) -> (Upstream, Arc<Mutex<String>>) {
    let bodies = Arc::new(Mutex::new(String::new()));
    let url = service.url.clone();
    let kept = Arc::clone(&bodies);
    let client = service.request(reqwest::Method::POST, "/").build_split().0;
    let pass_on = async move |uri: Uri, body: String| {
        kept.lock().unwrap().push_str(&body);
        let reply = client.post(format!("{url}{uri}")).body(body).header("content-type", "application/json");
        let reply = reply.send().await.unwrap();
        (reply.status(), reply.headers().clone(), reply.bytes().await.unwrap()).into_response()
    };
    (Upstream::start(Router::new().fallback(pass_on)).await, bodies)
}

#[tokio::test(flavor = "multi_thread")]
async fn what_git_ignores_stays_here() {
    let service = Service::start(&[]);
    let (server, bodies) = relay(&service).await;
    let files = project();
    write(&files.path().join("env/mine.local.yaml"), "password: hunter2\n");
    std::os::unix::fs::symlink("..", files.path().join("deploy/loop")).unwrap();
    make_work_tree(&files);
    let remote = |line: &str| command(&files, &format!("{line} --server {}", server.at("")));
    let shop = "merge --helmfile deploy --release shop";
    let is_refused = |line: &str| failure(&mut remote(line)).1.contains("not sent: env/mine.local.yaml;");
    assert!(is_refused(shop));
    assert_eq!(stdout(&mut remote("get --manifests clusters/prod from")), "apps\n");

    // Beside a file that is too large, only what the helmfile leads to is sent.
    write(&files.path().join("data/large.csv"), "1,2,3\n".repeat(5000));
    assert!(is_refused(&format!("{shop} --max-request-bytes 10KiB")));
    let sent = bodies.lock().unwrap().clone();
    assert!(sent.contains("noted") && !sent.contains("hunter2") && !sent.contains("1,2,3"));

    assert!(stdout(&mut remote(&format!("{shop} --upload env/mine.local.yaml"))).contains("hunter2"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_server_that_is_too_old_is_named_as_the_cause() {
    let problem = |status: StatusCode, code: &str, pointer: Value| {
        let problem = json!({"title": "", "status": status.as_u16(), "code": code, "detail": "", "pointer": pointer});
        (status, problem.to_string())
    };
    let old = Router::new()
        .route("/version", get(async || json!({"fields": ["sources", "files"]}).to_string()))
        .route(
            "/merge",
            post(async move || problem(StatusCode::BAD_REQUEST, "invalid_request", json!("/workingDirectory"))),
        )
        .fallback(async move || problem(StatusCode::NOT_FOUND, "route_not_found", Value::Null));
    let server = Upstream::start(old).await;
    let files = project();
    for (line, path, cause) in [
        ("merge -f env/base.yaml", "", "too old to know the field `workingDirectory`"),
        ("releases --helmfile deploy", "", "too old to know /releases"),
        ("merge -f env/base.yaml", "/merge", "give --server without a route"),
    ] {
        let (status, errors) = failure(&mut command(&files, &format!("{line} --server {}", server.at(path))));
        assert!(status == 1 && errors.contains(cause), "{errors}");
    }
}

#[test]
fn an_ignored_file_or_an_unsent_variable_is_refused_only_where_it_counts() {
    let service = Service::start(&[]);
    let helmfile = "releases:\n\
        - {name: plain, chart: r/c, values: ['env/*.yaml']}\n\
        - {name: own, chart: r/c, missingFileHandler: Info, values: [env/a.own]}\n\
        - {name: mode, chart: r/c, values: [mode.gotmpl]}\n\
        - {name: outside, chart: r/c, missingFileHandler: Info, values: [../outside.yaml]}\n";
    let outer = folder(&[
        ("outside.yaml", "a: 1"),
        ("top/helmfile.yaml", helmfile),
        ("top/mode.gotmpl", "a: {{ env \"FROM_SHELL\" | default 1 }}"),
        ("top/env/a.yaml", "a: 1"),
        ("top/env/a.own", "a: 2"),
        ("top/apps/shop.yaml", RELEASE),
        ("top/apps/cache/notes.txt", ""),
        ("top/more/shop.yaml", RELEASE),
        ("top/more/cache/other.yaml", &RELEASE.replace("name: shop", "name: other")),
        ("top/.gitignore", "*.own\ncache/\n"),
    ]);
    let top = outer.path().join("top");
    for line in ["init -q", "add -A", "-c user.name=n -c user.email=n@example.com commit -qm all"] {
        stdout(Command::new("git").current_dir(&top).args(line.split(' ')));
    }
    for (line, mend) in [
        ("merge --helmfile . --release plain", None),
        ("diff --helmfile . --release plain --base HEAD", None),
        ("releases --manifests apps", None),
        ("merge --helmfile . --release own", Some(["--upload", "env/a.own"])),
        ("merge --helmfile . --release mode", Some(["--env", "FROM_SHELL"])),
        ("diff --helmfile . --release mode --base HEAD --keep-going", Some(["--env", "FROM_SHELL"])),
        ("merge --helmfile . --release outside", Some(["--upload", "../outside.yaml"])),
        ("releases --manifests more --keep-going", Some(["--upload", "more/cache/other.yaml"])),
    ] {
        let mut remote = command(&outer, &format!("{line} --server {}", service.url));
        remote.current_dir(&top);
        if let Some(mend @ [flag, name]) = mend {
            let (status, errors) = failure(&mut remote);
            assert!(status == 1 && errors.contains(flag) && errors.contains(name), "{line}: {errors}");
            remote.args(mend);
        }
        assert_eq!(stdout(&mut remote), stdout(command(&outer, line).current_dir(&top)), "{line}");
    }
}
