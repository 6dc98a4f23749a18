//! Warnings about values that have no effect, and what an explanation says of a chart's dependencies.

use serde_json::{Value, json};

use crate::support::charts::{archive, manifest, with_chart};
use crate::support::{Service, failure, folder, valuesd, write};

const DEFAULTS: &str =
    "image: {tag: a, pullPolicy: Always}\nreplica: {replicaCount: 3, args: [a, b]}\ndb: {enabled: true}\n";

fn shop(dependency: &str, own: &str) -> Value {
    let files = [
        ("Chart.yaml", &*manifest("app", "1.0.0", &format!("dependencies:\n  - {dependency}\n"))),
        ("values.yaml", DEFAULTS),
        ("charts/db/Chart.yaml", &manifest("db", "1.4.0", "")),
        ("charts/db/values.yaml", "storage: {size: 1}\nlink: {port: 1}\n"),
    ];
    with_chart(&files, json!({"sources": [{"name": "own.yaml", "content": own}]}))
}

const DB: &str = "{name: db, version: ^1, condition: db.enabled}";

async fn assert_warns(service: &Service, request: &Value, code: &str, cause: &str) {
    let warnings = service.post("/explain", request).await.ok()["warnings"].take();
    let is_it = warnings[0]["code"] == code && warnings[0]["detail"].as_str().unwrap().contains(cause);
    assert!(is_it && warnings.as_array().unwrap().len() == 1, "{request}: {warnings}");
    let with = |field: &str, value| {
        let mut request = request.clone();
        request[field] = value;
        service.merge(request)
    };
    with("strict", json!(true)).await.ok();
    with("failOn", json!([code])).await.refused(422, "strict_violation", code);
    assert_eq!(with("ignoreWarnings", json!([code])).await.header("valuesd-warnings"), "0");
}

#[tokio::test]
async fn a_value_that_the_chart_never_sees_is_named_with_its_place() {
    let service = Service::start(&[]);
    for (own, cause) in [
        ("image.tag: b", "one key with dots"),
        ("replicaCount: 1", "`replica.replicaCount`"),
        ("replica: {replicas: 1}", "`replica.replicaCount`"),
        ("storage: {size: 2}", "`db.storage`"),
        ("app: {image: {tag: b}}", "up one level"),
        ("image: {}", "write null"),
    ] {
        assert_warns(&service, &shop(DB, own), "no_effect", cause).await;
    }
    for own in ["image: {tag: b, digest: c}", "extraObjects: []", "db: {enabled: false}", "global: {zone: a}"] {
        assert_eq!(service.post("/explain", &shop(DB, own)).await.ok()["warnings"], json!([]), "{own}");
    }
}

#[tokio::test]
async fn a_charts_own_sections_are_held_against_its_dependencies() {
    let service = Service::start(&[]);
    let parent = manifest("app", "1.0.0", "dependencies: [{name: postgres, alias: store, version: ^1}]");
    let child = manifest("postgres", "1.0.0", "");
    let chart = |own| {
        [
            ("Chart.yaml", parent.as_str()),
            ("values.yaml", own),
            ("charts/postgres/Chart.yaml", &child),
            ("charts/postgres/values.yaml", "replicaCount: 1\nprimary: {storage: 1}\n# replicaCounts: {}\n"),
        ]
    };
    for (own, code, pointer, cause) in [
        ("a: 1\nstore: {replicaCont: 3}", "unknown_key", "/store/replicaCont", "has `replicaCount`"),
        ("a: 1\nstore: {storage: 3}", "no_effect", "/store/storage", "`store.primary.storage`"),
        ("a: 1\nstore: {primary: large}", "type_conflict", "/store/primary", "default is a map"),
        ("a: 1\npostgres: {replicaCount: 3}", "no_effect", "/postgres", "put them under `store`"),
        ("a: 1\nstroe: {replicaCount: 3}", "unknown_key", "/stroe", "one is `store`"),
        ("a: 1\nstore.replicaCount: 3", "no_effect", "/store.replicaCount", "one key with dots"),
    ] {
        let explained = service.post("/explain", &with_chart(&chart(own), json!({}))).await.ok();
        let [warning] = &explained["warnings"].as_array().unwrap()[..] else { panic!("{own}: {explained}") };
        let found = json!(["code", "pointer", "source", "line"].map(|field| &warning[field]));
        assert_eq!(found, json!([code, pointer, "app/values.yaml", 2]));
        assert!(warning["detail"].as_str().unwrap().contains(cause), "{warning}");
    }
    for own in ["replicaCont: 3", "store: {replicaCounts: {}, forTheParent: 1}", "postgres: {host: a}", "stores: [a]"] {
        let explained = service.post("/explain", &with_chart(&chart(own), json!({}))).await.ok();
        assert_eq!(explained["warnings"], json!([]), "{own}");
    }

    // The values of a package are not the user's to mend.
    let packed = chart("store: {replicaCont: 3}").map(|(path, text)| (format!("app/{path}"), text));
    let packed: Vec<_> = packed.iter().map(|(path, text)| (path.as_str(), text.as_bytes())).collect();
    let files = folder(&[]);
    write(&files.path().join("app.tgz"), archive(&packed));
    let explained = Service::on_root(files.path()).post("/explain", &json!({"chart": "app.tgz"})).await.ok();
    assert_eq!(explained["warnings"], json!([]));
}

#[tokio::test]
async fn a_dependency_that_does_not_do_what_it_declares_is_named() {
    let service = Service::start(&[]);
    for (dependency, own, cause) in [
        ("{name: db, version: ^2, alias: store}", "", "ignores the alias `store`"),
        ("{name: db, version: ^1, condition: database.enabled}", "", "`database.enabled` is not in the values"),
        (DB, "db: {enabled: 'false'}", "only a boolean"),
        ("{name: db, version: ^1, import-values: [{child: absent, parent: a}]}", "", "nothing is imported"),
    ] {
        assert_warns(&service, &shop(dependency, own), "dependency_mismatch", cause).await;
    }
}

#[tokio::test]
async fn slips_that_need_no_chart_are_named() {
    let service = Service::start(&[]);
    let content = |text: &str| json!({"content": text});
    let env = |text: &str| json!({"sources": [{"content": text, "format": "env"}]});
    for (request, code, cause) in [
        (json!({"sources": [content("a: {b: 1}"), content("a.b: 2")]}), "no_effect", "one key with dots"),
        (json!({"set": ["a={1}"], "lists": [{"path": "b", "merge": "append"}]}), "no_effect", "no `b`"),
        (json!({"sources": [{"content": "a: 1", "replace": ["b"]}]}), "no_effect", "nothing is replaced"),
        (json!({"set": ["--set a=1"]}), "stray_text", "starts with `--`"),
        (json!({"set": ["a=1, b=2"]}), "stray_text", "a space"),
        (json!({"set": ["'a=1'"]}), "stray_text", "a quote"),
        (env("A=1 # one"), "stray_text", "`#`"),
        (env("A=1 \n"), "stray_text", "spaces"),
        (json!({"sources": [content("id: 9007199254740993")]}), "differs_from_tool", "2^53"),
        (json!({"sources": [{"content": {"base64": "//5hADoAIAAxAAoA"}}]}), "differs_from_tool", "UTF-16"),
    ] {
        assert_warns(&service, &request, code, cause).await;
    }
}

#[tokio::test]
async fn an_explanation_says_what_switched_a_subchart() {
    let service = Service::start(&[]);
    let request = shop(DB, "\ndb:\n  enabled: false");
    let expected = json!([{
        "name": "db", "version": "1.4.0", "pointer": "/db", "source": "app/Chart.yaml", "line": 5, "enabled": false,
        "condition": "db.enabled", "decidedBy": {"source": "own.yaml", "line": 3, "column": 3, "value": false},
    }]);
    assert_eq!(service.post("/explain", &request).await.ok()["dependencies"], expected);
    service.post("/merge?pointer=/db/storage", &request).await.refused(422, "source_not_found", "`db` is off");
    let tagged = shop("{name: db, version: ^1, alias: store, tags: [a, b]}", "tags: {a: false, b: true}");
    let listed = service.post("/explain", &tagged).await.ok()["dependencies"][0].take();
    assert_eq!(json!([listed["alias"], listed["tag"], listed["enabled"]]), json!(["store", "b", true]));
}

#[tokio::test]
async fn a_history_shows_dropped_items_nulls_that_gave_way_and_flags() {
    let sources = ["args: [a, b]\nprobe: null", "args: [a]\nprobe: {port: 1}"].map(|text| json!({"content": text}));
    let request = json!({"sources": sources, "setString": ["tag=1"]});
    let origins = Service::start(&[]).post("/explain", &request).await.ok()["origins"].take();
    let values =
        |pointer: &str| origins[pointer].as_array().unwrap().iter().map(|one| one["value"].clone()).collect::<Value>();
    assert_eq!(values("/args/1"), json!([["a"], "b"]));
    assert_eq!(values("/probe/port"), json!([1, null]));
    assert_eq!(origins["/tag"][0]["flag"], "--set-string tag=1");
}

#[test]
fn a_violation_prints_once_beside_the_typo_that_caused_it() {
    let scratch = folder(&[
        ("app/Chart.yaml", &manifest("app", "1.0.0", "")),
        ("app/values.yaml", "hostname: ''"),
        ("app/values.schema.json", r#"{"properties": {"hostname": {"minLength": 1}}}"#),
    ]);
    let (_, message) =
        failure(valuesd().current_dir(&scratch).args(["explain", "--chart", "app", "--set", "hostnme=a"]));
    let lines: Vec<&str> = message.lines().collect();
    assert!(
        lines.len() == 2 && lines[0].ends_with("[unknown_key]") && lines[1].ends_with("[schema_violation]"),
        "{message}"
    );
}

#[tokio::test]
async fn an_injected_global_is_blamed_on_the_schema() {
    let mut request = shop(DB, "");
    let schema = json!({"properties": {"enabled": {}, "storage": {}, "link": {}}, "additionalProperties": false});
    request["files"]["app/charts/db/values.schema.json"] = json!(schema.to_string());
    let problem = Service::start(&[]).merge(request).await.refused(422, "schema_violation", "Helm adds `global`");
    assert_eq!(problem["source"], "app/charts/db/values.schema.json");
}
