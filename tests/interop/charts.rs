//! Charts that the real Helm packages, indexes, pushes and renders.

use std::path::Path;

use axum::Router;
use axum::routing::get;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::registry::{Auth, LOGIN, Registry};
use crate::support::charts::manifest;
use crate::support::{Service, Upstream, folder, stdout, write};
use crate::tools::{PROBE, probed, tool};

const HELMS: [(&str, &str); 2] = [("helm4", "helm"), ("helm3", "helm3")];
const PACKAGE: &str = "shop-1.2.3+b7.tgz";

/// A chart with a subchart as a folder, under two aliases, and one as an archive, packaged into `repo/`.
fn shop() -> TempDir {
    let dependencies = "dependencies:
  - {name: db, version: ^1, alias: orders, import-values: [link]}
  - {name: db, version: ^1, alias: audit, condition: audit.enabled}
  - {name: cache, version: 2.x, tags: [fast]}\n";
    let scratch = folder(&[
        ("shop/Chart.yaml", &manifest("shop", "1.2.3+b7", dependencies)),
        (
            "shop/values.yaml",
            "global: {zone: a}\naudit: {enabled: false}\nprobe: {http: 80, period: 5}\nargs: [-a]\nowner:\n",
        ),
        ("shop/templates/probe.yaml", PROBE),
        ("shop/charts/db/Chart.yaml", &manifest("db", "1.4.0", "")),
        ("shop/charts/db/values.yaml", "env: [{name: A, value: x}]\nlimits: {cpu: 1}\nexports: {link: {port: 5432}}\n"),
        ("cache/Chart.yaml", &manifest("cache", "2.0.0", "")),
        ("cache/values.yaml", "size: 1\nglobal: {tier: memory}\n"),
        ("prod.yaml", "global: {zone: b}\nprobe: {http: null}\ncache: {size: 8}\n"),
    ]);
    let helm = |flags: &[&str]| stdout(tool("helm", scratch.path()).args(flags));
    helm(&["package", "cache", "-d", "shop/charts"]);
    helm(&["package", "shop", "-d", "repo"]);
    helm(&["package", "shop", "-d", "repo", "--version", "2.0.0"]);
    helm(&["repo", "index", "repo"]);
    scratch
}

fn rendered(helm: &str, scratch: &Path, chart: &[&str], values: &str) -> Value {
    probed(tool(helm, scratch).args(["template", "release"]).args(chart).args(["-f", values]))
}

fn serving(scratch: &Path) -> Service {
    Service::open_to_loopback(&["--root", scratch.to_str().unwrap()])
}

#[tokio::test(flavor = "multi_thread")]
async fn a_folder_an_archive_and_a_repository_give_helms_values() {
    let scratch = shop();
    let files = scratch.path().join("repo");
    let file = async move |name: axum::extract::Path<String>| std::fs::read(files.join(&*name)).unwrap();
    let host = Upstream::start(Router::new().route("/{name}", get(file))).await;
    let service = serving(scratch.path());
    for (dialect, helm) in HELMS {
        let expected = rendered(helm, scratch.path(), &["shop", "--repo", &host.url, "--version", "^1"], "prod.yaml");
        assert_eq!((&expected["port"], &expected["cache"]["size"]), (&json!(5432), &json!(8)));
        let in_repository = json!({"repo": host.url, "name": "shop", "version": "^1"});
        for chart in
            [json!("shop"), json!(format!("repo/{PACKAGE}")), json!(host.at(&format!("/{PACKAGE}"))), in_repository]
        {
            let request = json!({"dialect": dialect, "chart": chart, "sources": ["prod.yaml"]});
            assert_eq!(service.merge(request).await.ok(), expected, "{dialect} {chart}");
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_registry_gives_helms_values_with_each_kind_of_sign_in() {
    let scratch = shop();
    let service = serving(scratch.path());
    let expected = rendered("helm", scratch.path(), &["./shop"], "prod.yaml");
    let merge = async |chart: Value| service.post("/explain", &json!({"chart": chart, "sources": ["prod.yaml"]})).await;
    for auth in [Auth::Anonymous, Auth::Basic, Auth::Token] {
        let registry = Registry::start(auth).await;
        let open = format!("oci://{}/team", registry.host);
        let (user, password) = LOGIN;
        for package in [PACKAGE, "shop-2.0.0.tgz"] {
            let login = ["--plain-http", "--username", user, "--password", password];
            stdout(tool("helm", scratch.path()).args(["push", &format!("repo/{package}"), &open]).args(login));
        }
        let base =
            if auth == Auth::Anonymous { open.clone() } else { open.replace("://", &format!("://{user}:{password}@")) };
        let tagged = merge(json!(format!("{base}/shop:1.2.3+b7"))).await.ok();
        assert_eq!(tagged["values"], expected, "{auth:?}");
        let digest = tagged["sources"][1]["revision"].as_str().unwrap();
        for chart in [json!(format!("{base}/shop@{digest}")), json!({"repo": base, "name": "shop", "version": "~1.2"})]
        {
            let explained = merge(chart).await.ok();
            assert!(explained["values"] == expected && explained["sources"][1]["revision"] == digest, "{auth:?}");
        }
        assert_ne!(merge(json!(format!("{base}/shop"))).await.ok()["sources"][1]["revision"], digest);
        merge(json!(format!("{base}/shop:9.9.9"))).await.refused(422, "source_not_found", "404");
        if auth != Auth::Anonymous {
            merge(json!(format!("{open}/shop:2.0.0"))).await.refused(502, "upstream_failed", "credentials");
        }
    }
}

/// Gives Helm the `overrides` view, and checks that it computes the `computed` view.
async fn assert_round_trip(service: &Service, scratch: &Path, mut request: Value) -> Value {
    let computed = service.merge(request.clone()).await.ok();
    request["view"] = json!("overrides");
    write(&scratch.join("overrides.yaml"), service.post("/merge?output=yaml", &request).await.text);
    let helm = if request["dialect"] == "helm3" { "helm3" } else { "helm" };
    let chart = format!("./{}", request["chart"].as_str().unwrap());
    assert_eq!(rendered(helm, scratch, &[&chart], "overrides.yaml"), computed, "{request}");
    computed
}

#[tokio::test]
async fn helm_computes_each_recorded_case_from_its_overrides_view() {
    let service = Service::start(&[]);
    let cases = include_str!("../cases/chart.jsonl").lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    for case in cases.filter(|case| case.get("values").is_some()) {
        let files = case["request"]["files"].as_object().unwrap().iter();
        let scratch = folder(&files.map(|(path, text)| (path.as_str(), text.as_str().unwrap())).collect::<Vec<_>>());
        write(&scratch.path().join("app/templates/probe.yaml"), PROBE);
        assert_eq!(assert_round_trip(&service, scratch.path(), case["request"].clone()).await, case["values"]);
    }
}

#[tokio::test]
async fn helm_computes_merged_lists_and_replacements_from_the_overrides_view() {
    let scratch = shop();
    let service = serving(scratch.path());
    let orders = json!({"env": [{"name": "B"}, {"name": "A", "value": "z"}], "limits": {"memory": 2}});
    let own = json!({"args": ["-b"], "probe": {"exec": "run"}, "orders": orders, "cache": {"disk": true}});
    for dialect in ["helm4", "helm3", "helmfile"] {
        let request = json!({
            "dialect": dialect,
            "chart": "shop",
            "sources": ["prod.yaml", {"values": own, "replace": ["probe", "*.limits", "cache"]}],
            "lists": [{"path": "args", "merge": "append"}, {"path": "*.env", "merge": "key", "key": "name"}],
        });
        let computed = assert_round_trip(&service, scratch.path(), request).await;
        assert_eq!((&computed["args"], &computed["probe"]), (&json!(["-a", "-b"]), &own["probe"]));
        assert_eq!(computed["orders"]["env"], json!([{"name": "A", "value": "z"}, {"name": "B"}]));
        assert_eq!(computed["orders"]["limits"], orders["limits"]);
        assert_eq!(computed["cache"], json!({"disk": true, "global": {"tier": "memory", "zone": "b"}}));
    }
}
