//! What a chart makes of a request: archives, `lists` and `replace`, origins and warnings.

use data_encoding::BASE64;
use serde_json::{Value, json};

use crate::support::charts::{archive, gzip, manifest, packaged, with_chart};
use crate::support::{Service, failure, folder, stdout, valuesd};

const DEPENDS_ON_DB: &str = "apiVersion: v2\nname: app\nversion: 1.0.0\ndependencies:
  - {name: db, version: 1.x, alias: store, condition: store.enabled, import-values: [{child: client, parent: link}]}\n";
const DB: (&str, &str) = ("charts/db/Chart.yaml", "apiVersion: v2\nname: db\nversion: 1.0.0\n");

fn of_archive(bytes: &[u8]) -> Value {
    json!({"chart": {"content": {"base64": BASE64.encode(bytes)}, "name": "app.tgz"}})
}

/// A pointer's history, as `source:line`.
fn history(explanation: &Value, pointer: &str) -> Vec<String> {
    let entries = explanation["origins"][pointer].as_array().unwrap_or_else(|| panic!("no origin of {pointer}"));
    entries.iter().map(|entry| format!("{}:{}", entry["source"].as_str().unwrap(), entry["line"])).collect()
}

#[tokio::test]
async fn origins_lead_through_defaults_subcharts_globals_imports_and_deletions() {
    let files = [
        ("Chart.yaml", DEPENDS_ON_DB),
        ("values.yaml", "global:\n  zone: a\nstore:\n  size: 2\ndebug: true\n"),
        DB,
        ("charts/db/values.yaml", "size: 1\nglobal:\n  zone: none\nclient:\n  port: 5432\n"),
    ];
    let own = json!({"name": "prod.yaml", "content": "store:\n  size: 3\nglobal:\n  zone: b\ndebug: null\n"});
    let explained = Service::start(&[]).post("/explain", &with_chart(&files, json!({"sources": [own]}))).await.ok();
    let db = |line| format!("app/charts/db/values.yaml:{line}");
    assert_eq!(history(&explained, "/store/size"), ["prod.yaml:2", "app/values.yaml:4", &db(1)]);
    assert_eq!(history(&explained, "/store/global/zone"), ["prod.yaml:4", "app/values.yaml:2", &db(3)]);
    assert_eq!(history(&explained, "/global/zone"), ["prod.yaml:4", "app/values.yaml:2"]);
    assert_eq!(history(&explained, "/link/port"), [db(5)]);
    assert_eq!(history(&explained, "/debug"), ["prod.yaml:5", "app/values.yaml:5"]);
    assert_eq!(explained["values"].get("debug"), None);
}

#[tokio::test]
async fn lists_and_replace_hold_against_the_defaults_in_both_views() {
    let defaults =
        "args: [-a]\nenv: [{name: A, value: x}, {name: B}]\nprobe: {http: {port: 80}, period: 5}\nkept: {a: 1}\n";
    let own = "args: [-b]\nenv: [{name: C}, {name: A, value: null, from: z}]\nprobe: {exec: run}\n";
    let mut request = with_chart(
        &[("values.yaml", defaults)],
        json!({
            "sources": [{"name": "own", "content": own, "replace": ["probe", "kept"]}, {"values": {"kept": {"b": 2}}}],
            "lists": [{"path": "args", "merge": "append"}, {"path": "env", "merge": "key", "key": "name"}],
        }),
    );
    let service = Service::start(&[]);
    let args = json!(["-a", "-b"]);
    let env = json!([{"name": "A", "from": "z"}, {"name": "B"}, {"name": "C"}]);
    let explained = service.post("/explain", &request).await.ok();
    let computed = json!({"args": args, "env": env, "probe": {"exec": "run"}, "kept": {"a": 1, "b": 2}});
    assert_eq!(explained["values"], computed);
    assert_eq!(history(&explained, "/args/0"), ["app/values.yaml:1"]);
    assert_eq!(history(&explained, "/args/1"), ["own:1"]);
    assert_eq!(history(&explained, "/env/0/value"), ["own:2", "app/values.yaml:2"]);
    assert_eq!(history(&explained, "/probe/period"), ["own:3", "app/values.yaml:3"]);

    request["view"] = json!("overrides");
    let probe = json!({"exec": "run", "http": null, "period": null});
    assert_eq!(service.merge(request).await.ok(), json!({"args": args, "env": env, "probe": probe, "kept": {"b": 2}}));
}

#[tokio::test]
async fn a_default_item_without_the_merge_key_is_named() {
    let files = [("Chart.yaml", DEPENDS_ON_DB), DB, ("charts/db/values.yaml", "env:\n  - name: A\n  - value: x\n")];
    let rule = json!({"path": "*.env", "merge": "key", "key": "name"});
    let request = with_chart(&files, json!({"lists": [rule], "set": ["store.env[0].name=B"]}));
    let problem = Service::start(&[]).merge(request).await.refused(422, "invalid_source", "item 1");
    assert_eq!((&problem["source"], &problem["line"]), (&json!("app/charts/db/values.yaml"), &json!(3)));
}

#[tokio::test]
async fn a_replacement_that_no_values_file_can_express_has_no_overrides_view() {
    let files = [("Chart.yaml", DEPENDS_ON_DB), ("values.yaml", "store: {limits: {cpu: 1}}\n"), DB];
    let own = json!({"values": {"store": {"limits": {"memory": 2}}}, "replace": ["store.limits"]});
    let service = Service::start(&[]);
    let mut request = with_chart(&files, json!({"sources": [own]}));
    assert_eq!(service.merge(request.clone()).await.ok()["store"]["limits"], json!({"memory": 2}));
    request["view"] = json!("overrides");
    let problem = service.merge(request).await.refused(422, "invalid_chart", "no values file");
    assert_eq!(problem["pointer"], "/store/limits/cpu");
}

#[tokio::test]
async fn a_replacement_empties_the_section_of_a_subchart_that_is_off() {
    let db = manifest("db", "1.0.0", "dependencies: [{name: log, version: 1, tags: [logs]}]");
    let files = [
        ("values.yaml", "tags: {logs: false}\ndb: {log: {level: 1}}\n"),
        ("charts/db/Chart.yaml", &db),
        ("charts/db/charts/log/Chart.yaml", &manifest("log", "1.0.0", "")),
        ("Chart.yaml", &manifest("app", "1.0.0", "dependencies: [{name: db, version: 1}]")),
    ];
    let request = with_chart(&files, json!({"sources": [{"values": {"db": {"a": 1}}, "replace": ["db"]}]}));
    assert_eq!(Service::start(&[]).merge(request).await.ok()["db"], json!({"a": 1, "global": {}, "log": {}}));
}

#[tokio::test]
async fn warnings_name_the_slip_and_spare_what_the_chart_knows() {
    let defaults = "replicaCount: 1\nimage: {tag: a}\nhosts: [a, b]\nports: [80]\npodLabels: {tier1: a, owner: b}
secret: x\n# secrets: []\n";
    let own = "replicaCont: 2\nimage: b\npodLabels: {owners: c}\nsecrets: []\nunrelated: 1\n";
    let request = json!({"sources": [{"name": "own", "content": own}], "set": ["ports[0]=1", "hosts[0]=c"]});
    let service = Service::start(&[]);
    let mut request = with_chart(&[("values.yaml", defaults)], request);
    let explained = service.post("/explain", &request).await.ok();
    let brief = |one: &Value| json!([one["code"], one["source"], one["line"], one["pointer"]]);
    let expected = json!([
        ["type_conflict", "own", 2, "/image"],
        ["unknown_key", "own", 1, "/replicaCont"],
        ["list_truncated", "set[1]", null, "/hosts"],
    ]);
    assert_eq!(explained["warnings"].as_array().unwrap().iter().map(brief).collect::<Value>(), expected);
    assert_eq!(service.merge(request.clone()).await.header("valuesd-warnings"), "3");

    (request["strict"], request["ignoreWarnings"]) = (json!(true), json!(["type_conflict"]));
    assert_eq!(service.merge(request).await.refused(422, "strict_violation", "unknown_key")["source"], "own");
}

#[tokio::test]
async fn faults_in_a_chart_name_their_file_and_their_mend() {
    let service = Service::start(&[]);
    let inside_itself = DEPENDS_ON_DB.replace("link}", "link}, {child: client, parent: link.again}");
    let client = ("charts/db/values.yaml", "client: {a: 1}");
    for (files, code, cause, source) in [
        (&[("Chart.yaml", DEPENDS_ON_DB)][..], "invalid_chart", "helm dependency build", "app/Chart.yaml"),
        (&[DB, ("charts/db/values.yaml", "- a")], "invalid_chart", "must be a map", "app/charts/db/values.yaml"),
        (&[("charts/README.md", "")], "invalid_chart", "start its name with _", "app/charts/README.md"),
        (&[("Chart.yaml", &inside_itself), DB, client], "limit_exceeded", "inside itself", "app/Chart.yaml"),
    ] {
        assert_eq!(service.merge(with_chart(files, json!({}))).await.refused(422, code, cause)["source"], source);
    }
    let scalar_section = with_chart(&[DB], json!({"set": ["a=1", "db=false"]}));
    assert_eq!(service.merge(scalar_section).await.refused(422, "invalid_chart", "condition")["source"], "set[1]");
}

#[tokio::test]
async fn archives_nest_and_damage_is_refused() {
    let service = Service::start(&[]);
    let top = manifest("top", "1.0.0", "");
    let inner = packaged("2.0.0");
    let nested = archive(&[("top/Chart.yaml", top.as_bytes()), ("top/charts/app-2.0.0.tgz", &inner)]);
    let explained = service.post("/explain", &of_archive(&nested)).await.ok();
    assert_eq!(explained["values"], json!({"app": {"global": {}, "version": "2.0.0"}}));
    assert_eq!(history(&explained, "/app/version"), ["app.tgz/charts/app-2.0.0.tgz/values.yaml:1"]);

    let mut wrong_checksum = inner.clone();
    wrong_checksum[inner.len() - 6] ^= 1;
    for (bytes, cause) in [
        (&inner[..inner.len() / 2], "cut short"),
        (&wrong_checksum, "damaged"),
        (b"a: 1", "not a packaged chart"),
        (b"<!DOCTYPE html>", "HTML page"),
        (&archive(&[("Chart.yaml", top.as_bytes())]), "outside the chart's folder"),
    ] {
        service.merge(of_archive(bytes)).await.refused(422, "invalid_chart", cause);
    }
}

#[tokio::test]
async fn archive_bombs_are_refused_and_the_next_request_succeeds() {
    let service = Service::start(&[]);
    let mebibyte = gzip(&vec![0; 1 << 20]);
    let bomb = |path: &str, kind| {
        let mut header = tar::Header::new_gnu();
        header.set_path(path).unwrap();
        header.set_entry_type(kind);
        header.set_size(if path.ends_with("values.yaml") { 32 << 20 } else { 1 << 30 });
        header.set_cksum();
        of_archive(&[gzip(header.as_bytes()), mebibyte.repeat(1024)].concat())
    };
    let file = tar::EntryType::Regular;
    service.merge(bomb("app/values.yaml", file)).await.refused(422, "limit_exceeded", "max-source-bytes");
    service.merge(bomb("app/templates/a", file)).await.refused(422, "limit_exceeded", "max-total-bytes");
    service.merge(bomb("name", tar::EntryType::GNULongName)).await.refused(422, "invalid_chart", "header");
    assert_eq!(service.merge(of_archive(&packaged("1.0.0"))).await.ok(), json!({"version": "1.0.0"}));
}

#[tokio::test]
async fn aliases_that_multiply_a_chart_meet_a_limit() {
    let aliases: String = (0..10).map(|alias| format!("  - {{name: app, version: 1, alias: a{alias}}}\n")).collect();
    let mut request = with_chart(&[], json!({}));
    for depth in 0..12 {
        let path = format!("app/{}Chart.yaml", "charts/app/".repeat(depth));
        request["files"][path] = json!(manifest("app", "1.0.0", &format!("dependencies:\n{aliases}")));
    }
    Service::start(&["--max-nodes", "20000"]).merge(request).await.refused(422, "limit_exceeded", "max-nodes");
}

#[test]
fn the_command_gives_the_same_answer_in_process_and_through_a_server() {
    let chart = folder(&[
        ("app/Chart.yaml", &manifest("app", "1.0.0", "")),
        ("app/values.yaml", "a: 1\nb: 2\n"),
        ("app/values.schema.json", r#"{"required": ["a"]}"#),
    ]);
    let service = Service::start(&[]);
    for server in [&[][..], &["--server", &service.url]] {
        let merge = |flags: &[&str]| {
            let mut command = valuesd();
            command
                .current_dir(chart.path())
                .args(["merge", "--chart", "app", "--set", "a=null"])
                .args(server)
                .args(flags);
            command
        };
        let (status, message) = failure(&mut merge(&[]));
        assert!(
            status == 1 && message.contains("set[0]: /a: ") && message.matches("requires this key").count() == 1,
            "{message}"
        );
        assert_eq!(stdout(&mut merge(&["--skip-schema-validation"])), "b: 2\n");
        assert_eq!(stdout(&mut merge(&["--skip-schema-validation", "--view", "overrides"])), "a: null\n");
    }
}

#[tokio::test]
async fn a_subchart_named_global_is_refused() {
    let files = [
        ("Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.0.0\n"),
        ("charts/global/Chart.yaml", "apiVersion: v2\nname: global\nversion: 1.0.0\n"),
    ];
    Service::start(&[]).merge(with_chart(&files, json!({}))).await.refused(422, "invalid_chart", "named global");
}

#[tokio::test]
async fn a_list_rule_never_appends_the_padding_of_an_index() {
    let files = [("Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.0.0\n"), ("values.yaml", "l: [a, b]")];
    let service = Service::start(&[]);
    let lists = json!([{"path": "l", "merge": "append"}]);
    let set = async |text| service.merge(with_chart(&files, json!({"set": [text], "lists": lists}))).await;
    assert_eq!(set("l[0]=c").await.ok(), json!({"l": ["a", "b", "c"]}));
    set("l[1]=c").await.refused(422, "invalid_override", "padding");
}

#[tokio::test]
async fn two_subcharts_that_fit_one_dependency_are_refused() {
    let other = [("charts/old/Chart.yaml", DB.1), ("charts/old/values.yaml", "port: 1")];
    let request = with_chart(&[("Chart.yaml", DEPENDS_ON_DB), DB, other[0], other[1]], json!({}));
    let both = "app/charts/db/Chart.yaml and app/charts/old/Chart.yaml";
    Service::start(&[]).merge(request).await.refused(422, "invalid_chart", both);
}

#[tokio::test]
async fn requirements_are_read_in_any_letter_case() {
    let files = [
        ("Chart.yaml", "apiVersion: v1\nname: app\nversion: 1.0.0\n"),
        ("requirements.yaml", "Dependencies: [{name: db, version: 1.x, alias: store}]"),
        DB,
        ("charts/db/values.yaml", "a: 1"),
    ];
    assert_eq!(Service::start(&[]).merge(with_chart(&files, json!({}))).await.ok()["store"]["a"], 1);
}
