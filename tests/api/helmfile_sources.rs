//! What a helmfile reaches beyond its folder: git, URLs, chart repositories and programs.

use axum::Router;
use axum::extract::Path;
use axum::routing::get;
use serde_json::{Value, json};

use crate::support::charts::packaged;
use crate::support::git::{Repository, location};
use crate::support::{Service, Upstream, failure, folder, stdout, valuesd};

#[tokio::test(flavor = "multi_thread")]
async fn bases_helmfiles_values_and_charts_may_be_in_git() {
    let repository = Repository::new(&[
        ("base.yaml", "values: [{from: base}]"),
        ("values.yaml", "remote: file"),
        ("app/helmfile.yaml", "releases: [{name: nested, chart: ../chart, values: [values.yaml.gotmpl]}]"),
        ("app/values.yaml.gotmpl", "given: {{ .Values.given }}"),
        ("chart/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}"),
        ("chart/values.yaml", "default: chart"),
    ]);
    let host = repository.serve().await;
    let at = |path: &str| location(&host, path);
    let helmfile = json!({
        "helmfiles": [{"path": at("app/helmfile.yaml"), "values": [{"given": "parent"}]}],
        "missingFileHandler": "Info",
        "missingFileHandlerConfig": {"ignoreMissingGitBranch": true},
        "releases": [{
            "name": "own",
            "chart": at("chart"),
            "values": [at("values.yaml"), at("absent.yaml"), at("values.yaml?ref=absent")],
            "valuesTemplate": [{"from": "{{ .Values.from }}"}],
        }],
    });
    let helmfile = format!("bases: ['{}']\n---\n{}", at("base.yaml"), serde_yaml::to_string(&helmfile).unwrap());
    let request =
        json!({"files": {"helmfile.yaml": helmfile}, "helmfile": ".", "withValues": true, "view": "computed"});
    let listed = Service::open_to_loopback(&[]).post("/releases", &request).await.ok();
    assert_eq!(listed["releases"][0]["values"], json!({"default": "chart", "given": "parent"}));
    assert_eq!(listed["releases"][1]["values"], json!({"default": "chart", "from": "base", "remote": "file"}));
}

#[tokio::test]
async fn a_release_is_listed_with_its_line_and_its_chart_without_credentials() {
    let helmfile = [
        "repositories:",
        "  - {name: web, url: 'https://user:s3cret@charts.example.com'}",
        "  - {name: images, url: registry.example.com/charts, oci: true}",
        "releases:",
        "  - {name: a, chart: web/shop, version: 1.10, labels: {tier: web}, serverSide: true}",
        "  - {name: b, chart: images/shop}",
    ];
    let request = json!({"files": {"helmfile.yaml": helmfile.join("\n")}, "helmfile": "."});
    let listed = Service::start(&[]).post("/releases", &request).await.ok();
    let first = &listed["releases"][0];
    assert_eq!(
        [&first["source"], &first["line"], &first["labels"]],
        [&json!("helmfile.yaml"), &json!(5), &json!({"tier": "web"})]
    );
    assert_eq!(first["chart"], json!({"name": "shop", "version": "1.10", "repo": "https://charts.example.com/"}));
    assert_eq!(listed["releases"][1]["chart"]["repo"], "oci://registry.example.com/charts");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_project_in_git_has_origins_that_can_be_opened() {
    let repository = Repository::new(&[
        ("deploy/helmfile.yaml", "bases: [../base.yaml]\n---\nhelmfiles: ['apps/*.yaml']"),
        ("base.yaml", "environments: {prod: {}}"),
        (
            "deploy/apps/shop.yaml",
            "environments: {prod: {values: [../prod.yaml]}}\n---\nreleases: [{name: shop, chart: a/b, values: [v/shop.yaml.gotmpl]}]",
        ),
        ("deploy/prod.yaml", "\ntag: v2"),
        ("deploy/apps/v/shop.yaml.gotmpl", "{{ include `tag` . }}"),
        ("deploy/apps/v/_tag.tpl", "{{ define `tag` }}\n\ntag: {{ .Values.tag }}{{ end }}"),
    ]);
    let host = repository.serve().await;
    let request = json!({"helmfile": location(&host, "deploy"), "environment": "prod", "release": "shop"});
    let explained = Service::open_to_loopback(&[]).post("/explain", &request).await.ok();
    assert_eq!(explained["values"], json!({"tag": "v2"}));
    let origin = &explained["origins"]["/tag"][0];
    for (origin, path, line) in [(origin, "deploy/apps/v/_tag.tpl", 3), (&origin["via"], "deploy/prod.yaml", 2)] {
        assert_eq!((&origin["source"], &origin["line"]), (&json!(location(&host, path)), &json!(line)));
    }
}

#[tokio::test]
async fn the_computed_view_finds_each_chart_through_its_repository() {
    let entry = |version| json!({"version": version, "urls": [format!("{version}/app.tgz")]});
    let entries = ["1.2.0", "1.3.0", "2.0.0-rc.1"].map(entry);
    let index = json!({"apiVersion": "v1", "entries": {"app": entries}}).to_string();
    let routes = Router::new()
        .route("/index.yaml", get(index))
        .route("/{version}/app.tgz", get(async |version: Path<String>| packaged(&version)))
        .route("/values.yaml.gotmpl", get("own: {{ .Release.Name }}"));
    let host = Upstream::start(routes).await;
    let helmfile = json!({
        "repositories": [{"name": "my-charts", "url": host.url}],
        "releases": [
            {"name": "a", "chart": "my-charts/app", "values": [host.at("/values.yaml.gotmpl?ref=main")]},
            {"name": "b", "chart": "my-charts/app", "version": "~1.2"},
            {"name": "c", "chart": "my-charts/app", "devel": true},
            {"name": "d", "chart": host.at("/1.2.0/app.tgz")},
        ],
    });
    let request = json!({
        "files": {"helmfile.yaml": serde_yaml::to_string(&helmfile).unwrap()},
        "helmfile": ".",
        "env": {"MY_CHARTS_USERNAME": "ann", "MY_CHARTS_PASSWORD": "pw"},
        "view": "computed",
        "withValues": true,
    });
    let listed = Service::open_to_loopback(&[]).post("/releases", &request).await.ok();
    let values: Vec<&Value> = listed["releases"].as_array().unwrap().iter().map(|one| &one["values"]).collect();
    let versions: Vec<&Value> = values.iter().map(|values| &values["version"]).collect();
    assert_eq!(versions, ["1.3.0", "1.2.0", "2.0.0-rc.1", "1.2.0"]);
    assert_eq!(values[0]["own"], "a");
    assert_eq!(host.requests("/index.yaml")[0]["authorization"], "Basic YW5uOnB3");
}

#[test]
fn programs_run_with_the_flag_and_otherwise_fail_only_the_releases_that_need_them() {
    let project = folder(&[
        (
            "helmfile.yaml",
            "helmfiles: [team/helmfile.yaml.gotmpl]\nreleases:\n  - {name: plain, chart: a/b, values: [{from: file}]}\n  - {name: own, chart: a/b, values: [app/v.yaml.gotmpl]}",
        ),
        ("app/v.yaml.gotmpl", "from: {{ exec `cat` (list `name`) }}"),
        ("app/name", "app"),
        (
            "team/helmfile.yaml.gotmpl",
            "releases: [{name: nested, chart: a/b, values: [{from: {{ exec `cat` (list `name`) }} }]}]",
        ),
        ("team/name", "team"),
    ]);
    let get = |release: &str, flags: &[&str]| {
        let mut command = valuesd();
        command.current_dir(project.path()).args(["get", "--helmfile", ".", "--release", release, "from"]).args(flags);
        command
    };
    assert_eq!(stdout(&mut get("plain", &[])), "file\n");
    for (release, from) in [("own", "app\n"), ("nested", "team\n")] {
        let (_, message) = failure(&mut get(release, &[]));
        assert!(message.contains("--allow-exec"), "{message}");
        assert_eq!(stdout(&mut get(release, &["--allow-exec"])), from);
    }
}

#[tokio::test]
async fn a_release_or_the_defaults_can_turn_the_charts_schema_off() {
    let service = Service::start(&[]);
    let computed = async |defaults: &str, own: &str| {
        let files = json!({
            "helmfile.yaml": format!("helmDefaults: {{{defaults}}}\nreleases: [{{name: a, chart: ./app, {own}}}]"),
            "app/Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0}",
            "app/values.yaml": "a: 1",
            "app/values.schema.json": r#"{"required": ["b"]}"#,
        });
        service.merge(json!({"files": files, "helmfile": ".", "release": "a", "view": "computed"})).await
    };
    computed("", "").await.refused(422, "schema_violation", "schema violation");
    assert_eq!(computed("skipSchemaValidation: true", "").await.ok(), json!({"a": 1}));
    assert_eq!(computed("", "skipSchemaValidation: true").await.ok(), json!({"a": 1}));
}
