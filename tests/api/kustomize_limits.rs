//! A short kustomization can name far more than fits in memory. Each way to do so meets a limit first.

use rustix::process::Resource;
use serde_json::{Map, Value, json};

use crate::support::Service;

fn release(name: &str, values: &Value) -> String {
    let metadata = json!({"name": name, "namespace": "a"});
    json!({"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", "metadata": metadata, "spec": {"values": values}})
        .to_string()
}

fn wide(keys: usize) -> Value {
    (0..keys).map(|number| (format!("k{number}"), json!("1"))).collect()
}

fn repeated(count: usize, item: impl Fn(usize) -> Value) -> Value {
    (0..count).map(item).collect()
}

/// So many releases under a kustomization with these settings.
fn over_releases(count: usize, values: &Value, mut settings: Value) -> Map<String, Value> {
    let releases: Vec<_> = (0..count).map(|number| release(&format!("r{number}"), values)).collect();
    settings["resources"] = json!(["releases.yaml"]);
    let files =
        [("releases.yaml", format!("---\n{}", releases.join("\n---\n"))), ("kustomization.yaml", settings.to_string())];
    files.into_iter().map(|(name, text)| (name.to_owned(), json!(text))).collect()
}

/// One object 512 times, by bases that each take the one below twice.
fn over_copies(object: &str, mut settings: Value) -> Map<String, Value> {
    let mut files = Map::new();
    let mut add = |folder: &str, settings: &Value| {
        files.insert(format!("{folder}/kustomization.yaml"), json!(settings.to_string()))
    };
    add("0", &json!({"resources": ["object.yaml"]}));
    for level in 1..=9 {
        for side in ["a", "b"] {
            add(&format!("{level}{side}"), &json!({"resources": [format!("../{}", level - 1)], "namePrefix": side}));
        }
        add(&level.to_string(), &json!({"resources": [format!("../{level}a"), format!("../{level}b")]}));
    }
    settings["resources"] = json!(["9"]);
    add(".", &settings);
    files.insert("0/object.yaml".to_owned(), json!(object));
    files
}

#[tokio::test]
async fn what_multiplies_a_tree_is_refused_before_the_memory_is_taken() {
    let all = json!({"kind": "HelmRelease"});
    let small = json!({"a": {"b": "x"}});
    let long = "x".repeat(500_000);
    let patch = |patch: String| json!({"patches": [{"target": all, "patch": patch}]});
    let creating = |paths: Value| json!([{"select": all, "fieldPaths": paths, "options": {"create": true}}]);
    let copy = |number| json!({"op": "copy", "from": "/spec/values", "path": format!("/spec/values/k{number}")});
    let add = |number| json!({"op": "add", "path": format!("/spec/k{number}"), "value": 1});
    let copy_by_replacement = |number| json!({"source": {"kind": "HelmRelease", "fieldPath": "spec.values"}, "targets": creating(json!([format!("spec.values.k{number}")]))});
    let deep_paths = repeated(40, |number| json!(format!("spec.k{number}{}", ".z".repeat(100))));
    let deep_specs =
        repeated(40, |number| json!({"path": format!("spec/k{number}{}", "/z".repeat(100)), "create": true}));
    let containers = json!({"containers": repeated(500, |_| json!({"image": "a"}))});
    let generators = repeated(1000, |number| json!({"name": format!("g{number}")}));
    let large = release("r", &wide(10_000));
    let folded =
        format!("kind: A\nmetadata: {{name: a}}\ntext: >\n{}", "  a long line of text\n   more\n".repeat(15_000));
    let into_values = json!({"labels": [{"pairs": {"a": "b"}, "fields": [{"path": "spec/values"}]}]});

    for (way, files) in [
        ("copy", over_releases(1, &small, patch(repeated(40, copy).to_string()))),
        ("replacement", over_releases(1, &small, json!({"replacements": repeated(40, copy_by_replacement)}))),
        ("operations", over_releases(500, &small, patch(repeated(1500, add).to_string()))),
        ("merge patch", over_releases(500, &small, patch(release("r", &wide(5000))))),
        ("long patch", over_releases(500, &small, patch(release("r", &json!({"a": {"b": long}}))))),
        (
            "created paths",
            over_releases(
                500,
                &small,
                json!({"replacements": [{"sourceValue": "a", "targets": creating(deep_paths)}]}),
            ),
        ),
        (
            "created fields",
            over_releases(500, &small, json!({"labels": [{"pairs": {"a": "b"}, "fields": deep_specs}]})),
        ),
        ("annotations", over_releases(500, &small, json!({"commonAnnotations": wide(5000)}))),
        ("long annotation", over_releases(500, &small, json!({"commonAnnotations": {"a": long}}))),
        ("long prefix", over_releases(500, &small, json!({"namePrefix": long}))),
        ("long namespace", over_releases(500, &small, json!({"namespace": long, "namePrefix": "a"}))),
        ("long image", over_releases(1, &containers, json!({"images": [{"name": "a", "newName": long}]}))),
        (
            "generators",
            over_releases(
                1,
                &small,
                json!({"generatorOptions": {"labels": wide(3000)}, "configMapGenerator": generators}),
            ),
        ),
        ("JSON patch of copies", over_copies(&large, patch(repeated(1, add).to_string()))),
        ("merge patch of copies", over_copies(&large, patch(release("r", &small)))),
        ("labels of copies", over_copies(&large, into_values)),
        ("folded text of copies", over_copies(&folded, json!({}))),
        ("names of copies", over_copies(&release(&long, &small), json!({}))),
    ] {
        let service = Service::start(&["--max-memory=32MiB", "--request-timeout=5m"]);
        assert_eq!(service.get("/healthz").await.status, 200);
        service.process.limit(Resource::Data, (service.process.mebibytes("VmData") as u64 + 96) << 20);
        println!("{way}");
        let reply =
            service.post("/releases", &json!({"manifests": ".", "workingDirectory": "/", "files": files})).await;
        reply.refused(422, "limit_exceeded", "--max-memory");
    }
}
