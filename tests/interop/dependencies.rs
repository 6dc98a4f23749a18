//! Unbuilt charts, and Helm's own repositories and logins, beside the real `helm dependency build`.

use std::path::Path;
use std::process::Command;

use axum::Router;
use axum::routing::get;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::registry::{Auth, LOGIN, Registry};
use crate::support::charts::manifest;
use crate::support::{Service, Upstream, failure, folder, stdout, valuesd, write};
use crate::tools::{PROBE, probed, tool};

/// A home with `shop`, which depends on a folder, a repository and a registry.
struct Home {
    folder: TempDir,
    repository: Upstream,
    registry: Registry,
}

impl Home {
    async fn new(auth: Auth) -> Self {
        let folder = folder(&[
            ("shop/values.yaml", "global: {zone: a}\norders: {size: 2}\n"),
            ("shop/templates/probe.yaml", PROBE),
            ("common/Chart.yaml", &manifest("common", "0.1.0", "")),
            ("common/values.yaml", "team: a\nexports: {shared: {port: 80}}\n"),
        ]);
        let files = folder.path().join("repo");
        let file = async move |name: axum::extract::Path<String>| std::fs::read(files.join(&*name)).unwrap();
        let repository = Upstream::start(Router::new().route("/{name}", get(file))).await;
        let home = Self { folder, repository, registry: Registry::start(auth).await };
        home.publish("1.0.0");
        let dependencies = format!(
            "dependencies:
  - {{name: common, version: 0.x, repository: 'file://../common', import-values: [shared]}}
  - {{name: db, version: ^1, repository: '{0}', alias: orders}}
  - {{name: db, version: ^1, repository: '{0}', alias: audit}}
  - {{name: cache, version: ^1, repository: 'oci://{1}/team'}}\n",
            home.repository.url, home.registry.host
        );
        write(&home.path().join("shop/Chart.yaml"), manifest("shop", "1.0.0", &dependencies));
        home
    }

    fn path(&self) -> &Path {
        self.folder.path()
    }

    fn helm(&self, line: &str) {
        stdout(tool("helm", self.path()).args(line.split(' ')));
    }

    fn publish(&self, version: &str) {
        for name in ["db", "cache"] {
            write(&self.path().join(name).join("Chart.yaml"), manifest(name, version, ""));
            write(&self.path().join(name).join("values.yaml"), format!("size: 1\nversion: {version}\n"));
            write(&self.path().join(name).join("templates/notes.txt"), "");
        }
        self.helm("package db -d repo");
        self.helm("repo index repo");
        self.helm("package cache");
        let (user, password) = LOGIN;
        let target = format!("oci://{}/team", self.registry.host);
        self.helm(&format!("push cache-{version}.tgz {target} --plain-http --username {user} --password {password}"));
    }

    fn merge(&self, line: &str) -> Command {
        let mut command = valuesd();
        command.current_dir(self.path()).env("HOME", self.path()).args(["merge", "-o", "json"]).args(line.split(' '));
        command
    }

    fn values(&self, line: &str) -> Value {
        serde_json::from_str(&stdout(&mut self.merge(line))).unwrap()
    }

    /// What Helm computes after it has built the dependencies, which are then removed again.
    fn built(&self) -> Value {
        self.helm("dependency build shop --plain-http");
        let values = probed(tool("helm", self.path()).args(["template", "./shop"]));
        assert_eq!(self.values("--chart shop"), values);
        std::fs::remove_dir_all(self.path().join("shop/charts")).unwrap();
        values
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_unbuilt_chart_gives_what_helm_gives_after_a_build() {
    let home = Home::new(Auth::Anonymous).await;
    let unbuilt = home.values("--chart shop");
    assert!(!home.path().join("shop/charts").exists());
    home.helm(&format!("repo add team {}", home.repository.url));
    assert_eq!(unbuilt, home.built());
    assert_eq!(
        json!([unbuilt["port"], unbuilt["orders"]["size"], unbuilt["cache"]["version"]]),
        json!([80, 2, "1.0.0"])
    );

    // The lock file now holds the versions back.
    home.publish("1.1.0");
    assert_eq!(home.values("--chart shop"), unbuilt);
    assert_eq!(home.built(), unbuilt);
    let root = home.path().to_str().unwrap();
    assert_eq!(Service::open_to_loopback(&["--root", root]).merge(json!({"chart": "shop"})).await.ok(), unbuilt);
    Service::on_root(home.path()).merge(json!({"chart": "shop"})).await.refused(403, "source_forbidden", "`db`");

    let manifest = home.path().join("shop/Chart.yaml");
    write(&manifest, std::fs::read_to_string(&manifest).unwrap().replace("^1", "^1.1"));
    assert!(failure(&mut home.merge("--chart shop")).1.contains("helm dependency update"));
    std::fs::remove_file(home.path().join("shop/Chart.lock")).unwrap();
    let renewed = home.values("--chart shop");
    assert_eq!(renewed["audit"]["version"], "1.1.0");
    assert_eq!(home.built(), renewed);
}

#[tokio::test(flavor = "multi_thread")]
async fn helms_aliases_and_logins_work_and_downloads_are_kept() {
    let home = Home::new(Auth::Basic).await;
    assert!(failure(&mut home.merge("--chart team/db --version 1")).1.contains("helm repo add"));
    home.helm(&format!("repo add team {}", home.repository.url));
    home.publish("1.1.0");
    assert_eq!(home.values("--chart team/db")["version"], "1.0.0");
    home.values("--chart team/db");
    assert_eq!(home.repository.requests("/db-1.0.0.tgz").len(), 1);
    std::fs::remove_dir_all(home.path().join(".cache/valuesd")).unwrap();
    assert_eq!(home.values("--chart team/db")["version"], "1.0.0");
    home.helm("repo update");
    assert_eq!(home.values("--chart team/db")["version"], "1.1.0");

    let cache = format!("--chart oci://{}/team/cache", home.registry.host);
    assert!(failure(&mut home.merge(&cache)).1.contains("credentials"));
    let (user, password) = LOGIN;
    home.helm(&format!("registry login {} --plain-http -u {user} -p {password}", home.registry.host));
    assert_eq!(home.values(&cache)["version"], "1.1.0");
    assert_eq!(home.values("--chart shop"), home.built());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_schemas_references_are_followed_as_helm_follows_them() {
    let routes = Router::new()
        .route("/port.json", get(async || r##"{"$defs": {"port": {"$ref": "small.json"}}}"##))
        .route("/small.json", get(async || r#"{"type": "integer", "maximum": 100}"#));
    let host = Upstream::start(routes).await;
    let scratch = folder(&[("app/Chart.yaml", &manifest("app", "1.0.0", "")), ("app/values.yaml", "")]);
    let port = |target: &str| json!({"properties": {"port": {"$ref": target}}});
    let remote = port(&host.at("/port.json#/$defs/port"));
    let unused = json!({"$defs": {"other": {"$ref": host.at("/absent.json")}}});
    let mut verdicts = Vec::new();
    for schema in [remote, port(&host.at("/absent.json")), port("urn:team:port"), unused] {
        write(&scratch.path().join("app/values.schema.json"), schema.to_string());
        for (dialect, helm) in [("helm4", "helm"), ("helm3", "helm3")] {
            for set in ["port=80", "port=443"] {
                let passes = |command: &mut Command| command.args(["--set", set]).output().unwrap().status.success();
                let expected = passes(tool(helm, scratch.path()).args(["template", "./app"]));
                let mut own = valuesd();
                own.current_dir(&scratch).args(["merge", "--chart", "app", "--dialect", dialect]);
                assert_eq!(passes(&mut own), expected, "{schema} {dialect} {set}");
                verdicts.push(expected);
            }
        }
    }
    assert_eq!(verdicts[..2], [true, false]);
}
