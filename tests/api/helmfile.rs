//! Whole helmfile projects: their values, origins and charts.

use serde_json::{Value, json};

use crate::support::helmfiles::{self, Refusal};
use crate::support::{Reply, Service, folder, stdout, valuesd};

#[tokio::test]
async fn the_recorded_projects_give_what_helmfile_gave() {
    let service = Service::start(&[]);
    let mut wrong = Vec::new();
    for name in helmfiles::NAMES {
        let project = helmfiles::project(name);
        for run in project.runs {
            let mut request = Value::Object(run.request.clone());
            request["files"] = json!(project.files);
            request["withValues"] = json!(true);
            let reply = service.post("/releases", &request).await;
            let is_right = match &run.refused {
                Some(refusal) => is_refusal(&reply, refusal),
                None => reply.status == 200 && Some(supplied(&reply.ok())) == run.releases,
            };
            if !is_right {
                wrong.push(format!("{name} {}: {}", json!(run.request), reply.text));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

fn is_refusal(reply: &Reply, Refusal { code, cause }: &Refusal) -> bool {
    let problem: Value = serde_json::from_str(&reply.text).unwrap();
    let status = if code == "invalid_request" { 400 } else { 422 };
    reply.status == status && problem["code"] == *code && problem["detail"].as_str().unwrap().contains(cause)
}

fn supplied(reply: &Value) -> Vec<Value> {
    let releases = reply["releases"].as_array().unwrap().iter();
    releases.map(|one| json!({"name": one["name"], "namespace": one["namespace"], "values": one["values"]})).collect()
}

#[test]
fn the_example_resolves_as_it_stands() {
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/helmfile");
    let mut merge = valuesd();
    merge.current_dir(example).args(["merge", "--helmfile", ".", "-e", "prod", "--release", "shop", "-o", "json"]);
    let values: Value = serde_json::from_str(&stdout(&mut merge)).unwrap();
    assert_eq!(values["replicas"], 6);
    assert_eq!(values["database"], json!({"host": "db.prod.internal", "pool": 40}));
}

#[tokio::test]
async fn every_kind_of_value_keeps_the_line_that_wrote_it() {
    let base = "templates:\n  app:\n    chart: repo/app\n    values:\n      - inherited: 1\n    set:\n      - name: port\n        value: 80\n";
    let helmfile = [
        "bases: [base.yaml]",
        "environments:",
        "  default:",
        "    values:",
        "      - env.yaml",
        "      - env.hcl",
        "      - inline: here",
        "---",
        "{{/* a comment",
        "of two lines */ -}}",
        "releases:",
        "{{- range list \"one\" \"two\" }}",
        "  - name: {{ . }}",
        "    inherit: [{template: app}]",
        "    values:",
        "      - &shared",
        "        copied: {{ $.Values.inline }}",
        "      - aliased: *shared",
        "      - app.yaml.gotmpl",
        "    valuesTemplate:",
        "      - late: '{{`{{ .Values.tag }}`}}'",
        "{{- end }}",
    ];
    let files = json!({
        "helmfile.yaml.gotmpl": helmfile.join("\n"),
        "base.yaml": base,
        "env.yaml": "# The tag.\ntag: v1\nblank: ''\nnothing:\n",
        "env.hcl": "values {\n  zone = {\n    name = \"east\"\n  }\n}\n",
        "app.yaml.gotmpl": "{{ if false }}\n\n{{ end }}\nzone: {{ .Values.zone.name }}\nblank: '{{ .Values.blank }}'\nnothing: {{ .Values.nothing }}",
    });
    let request = json!({"files": files, "helmfile": ".", "release": "two"});
    let explained = Service::start(&[]).post("/explain", &request).await.ok();
    let line = |origin: &Value| Some(format!("{}:{}", origin["source"].as_str()?, origin["line"]));
    for (pointer, place, via) in [
        ("/inherited", "base.yaml:5", None),
        ("/port", "base.yaml:8", None),
        ("/copied", "helmfile.yaml.gotmpl:17", Some("helmfile.yaml.gotmpl:7")),
        ("/aliased/copied", "helmfile.yaml.gotmpl:17", Some("helmfile.yaml.gotmpl:7")),
        ("/late", "helmfile.yaml.gotmpl:21", Some("env.yaml:2")),
        ("/zone", "app.yaml.gotmpl:4", Some("env.hcl:3")),
        ("/blank", "app.yaml.gotmpl:5", Some("env.yaml:3")),
        ("/nothing", "app.yaml.gotmpl:6", Some("env.yaml:4")),
    ] {
        let origin = &explained["origins"][pointer][0];
        assert_eq!((line(origin).as_deref(), line(&origin["via"]).as_deref()), (Some(place), via), "{pointer}");
    }
}

#[tokio::test]
async fn a_value_that_hcl_overrides_stays_in_the_history() {
    let one = [
        "locals {",
        "  small = { size = 1, kept = 1 }",
        "  large = { size = 2 }",
        "}",
        "values {",
        "  tag = \"one\"",
        "  db = { port = 1 }",
        "  shape = \"flat\"",
        "  merged = merge(local.small, local.large, local.large)",
        "  repeated = { a = 1,",
        "    a = 2 }",
        "  copy = hv.tag",
        "}",
        "values { tag = \"later block\" }",
    ];
    let files = json!({
        "helmfile.yaml": "environments: {default: {values: [low.yaml, one.hcl, two.hcl], secrets: [secret.hcl]}}",
        "low.yaml": "tag: yaml",
        "one.hcl": one.join("\n"),
        "two.hcl": "values {\n  tag = \"two\"\n  db = { port = 2, password = \"plain\" }\n  shape = { a = 1 }\n}",
        "secret.hcl": "values { db = { password = \"hunter2\" } }",
    });
    let reply = Service::start(&[]).post("/explain", &json!({"files": files, "helmfile": "."})).await;
    assert!(!reply.text.contains("hunter2"), "{}", reply.text);
    let write =
        |origin: &Value| format!("{}:{} {}", origin["source"].as_str().unwrap(), origin["line"], origin["value"]);
    for (pointer, history) in [
        ("/tag", r#"two.hcl:2 "two", one.hcl:14 "later block", one.hcl:6 "one", low.yaml:1 "yaml""#),
        ("/db/port", "two.hcl:3 2, one.hcl:7 1"),
        ("/db/password", r#"two.hcl:3 "plain", secret.hcl:1 "********""#),
        ("/shape/a", r#"two.hcl:4 1, one.hcl:8 "flat""#),
        ("/merged/size", "one.hcl:3 2, one.hcl:2 1"),
        ("/merged/kept", "one.hcl:2 1"),
        ("/repeated/a", "one.hcl:11 2, one.hcl:10 1"),
        ("/copy", r#"one.hcl:12 "two""#),
    ] {
        let writes: Vec<String> = reply.ok()["origins"][pointer].as_array().unwrap().iter().map(write).collect();
        assert_eq!(writes.join(", ").replace(".0", ""), history, "{pointer}");
    }
}

#[tokio::test]
async fn without_a_release_the_answer_is_the_state_values() {
    let helmfile = "values: [{a: top, b: top, c: top}]\nenvironments:\n  prod:\n    defaults: [{b: default, c: default}]\n    values: [{c: own}]\n";
    let request = json!({"files": {"helmfile.yaml": helmfile}, "helmfile": ".", "environment": "prod", "stateValuesSet": ["d=1"]});
    assert_eq!(Service::start(&[]).merge(request).await.ok(), json!({"a": "top", "b": "default", "c": "own", "d": 1}));
}

#[tokio::test]
async fn the_listing_names_the_environments_even_where_the_default_one_fails() {
    let service = Service::start(&[]);
    let mut files = json!({
        "helmfile.yaml.gotmpl": "bases: [base.yaml]\n---\nhelmfiles: [team.yaml]",
        "base.yaml": "environments: {staging: {}, prod: {values: [{tier: web}]}}",
        "team.yaml": "environments: {prod: {}, edge: {}}",
    });
    let listed = service.post("/releases", &json!({"files": files, "helmfile": "."})).await.ok();
    assert_eq!(listed["environments"], json!(["default", "edge", "prod", "staging"]));

    files["helmfile.yaml.gotmpl"] = json!("bases: [base.yaml]\n---\nnamespace: {{ .Values.tier }}");
    let listed = service.post("/releases", &json!({"files": files, "helmfile": ".", "keepGoing": true})).await.ok();
    assert_eq!(listed["environments"], json!(["default", "prod", "staging"]));
    assert_eq!(listed["errors"][0]["code"], "template_failed");
    for release in [json!(null), json!("shop")] {
        let merged = service.merge(json!({"files": files, "helmfile": ".", "release": release})).await;
        merged.refused(422, "template_failed", "no key \"tier\"");
    }
}

#[tokio::test]
async fn a_folder_is_read_by_its_usual_names_where_it_holds_other_yaml() {
    let service = Service::start(&[]);
    let one = |name: &str| format!("releases: [{{name: {name}, chart: repo/app}}]");
    for (files, names) in [
        (json!({"helmfile.yaml": one("a"), "more.yaml": one("b")}), json!(["a", "b"])),
        (json!({"helmfile.yaml": one("a"), "more.yaml": one("b"), "values.yaml": "replicas: 1"}), json!(["a"])),
        (json!({"helmfile.yaml": "bases: [more.yaml]", "more.yaml": one("b")}), json!(["b"])),
        (json!({"helmfile.d/1.yaml": one("a"), "common.yaml": "helmDefaults: {}"}), json!(["a"])),
    ] {
        let listed = service.post("/releases", &json!({"files": files, "helmfile": "."})).await.ok();
        let listed: Value = listed["releases"].as_array().unwrap().iter().map(|one| one["name"].clone()).collect();
        assert_eq!(listed, names, "{files}");
    }
}

#[tokio::test]
async fn a_helmfile_reads_the_same_as_people_save_it() {
    let service = Service::start(&[]);
    let helmfile = "environments:\n  default:\n    values: [env.hcl]\n---\nreleases:\n  - name: app\n    chart: repo/app\n    values: [{{ toJson .Values }}]";
    let hcl = "values {\n  text = <<EOT\na\nEOT\n}";
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = |text: &str| windows(text).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    for saved in [[helmfile, hcl].map(|text| windows(text).into_bytes()), [helmfile, hcl].map(utf16)] {
        let project = folder(&[]);
        crate::support::write(&project.path().join("helmfile.yaml.gotmpl"), &saved[0]);
        crate::support::write(&project.path().join("env.hcl"), &saved[1]);
        let mut merge = valuesd();
        merge.current_dir(project.path()).args(["merge", "--helmfile", ".", "--release", "app", "-o", "json"]);
        assert_eq!(serde_json::from_str::<Value>(&stdout(&mut merge)).unwrap(), json!({"text": "a\n"}));
    }
    let files = json!({"helmfile.yaml.gotmpl": helmfile, "env.hcl": hcl});
    assert_eq!(service.merge(json!({"files": files, "helmfile": ".", "release": "app"})).await.ok()["text"], "a\n");
}

#[test]
fn the_log_says_why_a_release_or_a_file_is_skipped() {
    let helmfile = [
        "environments: {prod: {values: [{shop: {enabled: false}, token: hunter2}]}}",
        "---",
        "helmfiles: [other.yaml]",
        "releases:",
        "- {name: app, chart: repo/app, values: [absent.yaml], missingFileHandler: Info}",
        "- {name: removed, chart: repo/app, installed: false}",
        "- {name: shop, chart: repo/app, condition: shop.enabled}",
        "- {name: unselected, chart: repo/app}",
    ];
    let project = folder(&[("helmfile.yaml", &helmfile.join("\n")), ("other.yaml", "environments: {dev: {}}")]);
    let mut releases = valuesd();
    releases.current_dir(project.path());
    releases.args(["releases", "-v", "--helmfile=helmfile.yaml", "-e=prod", "-l=name!=unselected", "--with-values"]);
    let log = String::from_utf8(releases.output().unwrap().stderr).unwrap();
    for line in [
        "loading helmfile.yaml for the environment prod",
        "skipping other.yaml, since it lacks the environment prod",
        "skipping absent.yaml, since there is no file",
        "helmfile.yaml:6, since it is not `installed`",
        "helmfile.yaml:7, since its condition is not true",
        "helmfile.yaml:8, since no selector matches it",
    ] {
        assert!(log.contains(line), "no {line:?} in {log}");
    }
    assert!(!log.contains("hunter2"), "{log}");
}

#[tokio::test]
async fn what_a_prerendered_release_loses_is_named() {
    let mut files = helmfiles::project("patches").files;
    let folders = "releases: [{name: manifests, chart: ./manifests, setString: [{name: a, value: b}]}]";
    files.extend([("folders.yaml", folders), ("manifests/a.yaml", "")].map(|(path, text)| (path.into(), text.into())));
    let service = Service::start(&[]);
    let explain = async |mut request: Value| {
        request["files"] = json!(files);
        request["env"] = json!({"SHOP": "1"});
        service.post("/explain", &request).await.ok()
    };
    let warnings = |explained: &Value| -> Vec<Value> {
        explained["warnings"].as_array().unwrap().iter().map(|one| json!([one["code"], one["line"]])).collect()
    };
    let lost = [10, 10, 11, 2].map(|line| json!(["no_effect", line]));
    assert_eq!(warnings(&explain(json!({"helmfile": "helmfile.yaml", "release": "forced"})).await), lost);
    assert!(warnings(&explain(json!({"helmfile": "helmfile.yaml", "release": "plain"})).await).is_empty());

    let explained = explain(json!({"helmfile": "helmfile.yaml", "release": "json", "sources": ["given.yaml"]})).await;
    assert_eq!(warnings(&explained).last(), Some(&json!(["differs_from_tool", null])));
    let history = &explained["origins"]["/values"];
    assert_eq!([&history[0]["source"], &history[1]["source"]], ["helmfile.yaml", "given.yaml"]);

    let explained = explain(json!({"helmfile": "folders.yaml", "release": "manifests"})).await;
    assert_eq!((&explained["values"], warnings(&explained)), (&json!({}), vec![json!(["no_effect", 1])]));

    // Helm gets the chart's values.yaml twice, and the history lists it once.
    let explained = explain(json!({"helmfile": "defaults.yaml", "release": "patched", "view": "computed"})).await;
    let sources = |pointer: &str| -> Vec<&Value> {
        explained["origins"][pointer].as_array().unwrap().iter().map(|origin| &origin["source"]).collect()
    };
    assert_eq!(sources("/ports/0/port"), ["defaults.yaml", "defaults/values.yaml"]);
    assert_eq!(sources("/ports/1/port"), ["defaults/values.yaml"]);
}
