//! Rendering beside the real tools, where a recorded case cannot stand in: a cluster, and patches.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::cluster::{Namespace, admin_kubeconfig};
use crate::support::charts::manifest;
use crate::support::{Service, folder, stdout, valuesd, write};
use crate::tools::tool;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/render");
const RANDOM_PATCHES: usize = 300;

/// By kind and name, since each tool has its own order.
fn objects(text: &str) -> Vec<Value> {
    let documents = serde_yaml::Deserializer::from_str(text).map(|document| Value::deserialize(document).unwrap());
    let mut objects: Vec<Value> = documents.filter(|object| !object.is_null()).collect();
    objects.sort_by_key(|object| format!("{}{}", object["kind"], object["metadata"]["name"]));
    objects
}

#[test]
fn the_example_has_helms_bytes() {
    for helm in ["helm", "helm3"] {
        let line = ["template", "a", "./shop", "-f", "prod.yaml"];
        let mut real = tool(helm, Path::new(EXAMPLE));
        let ours = stdout(valuesd().current_dir(EXAMPLE).args(["render", "--", helm]).args(line));
        assert_eq!(ours, stdout(real.env("HOME", env!("CARGO_TARGET_TMPDIR")).args(line)));
    }
}

#[tokio::test]
async fn lookup_and_capabilities_read_the_cluster_as_helm_does() {
    let namespace = Namespace::create("lookup");
    namespace.put("Secret", "db", &[("password", "hunter2")]);
    namespace.put("ConfigMap", "app", &[("size", "large")]);
    namespace.apply(
        r#"{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": {"ports": [{"port": 80}]}}"#,
    );
    let head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: seen}\ndata:";
    let within = r#"
  password: {{ (lookup "v1" "Secret" "lookup" "db").data.password }}
  absent: {{ lookup "v1" "Secret" "lookup" "none" | toJson | quote }}
  listed: {{ (lookup "v1" "ConfigMap" "lookup" "").items | toJson | quote }}
  port: {{ (first (lookup "v1" "Service" "lookup" "web").spec.ports).port | typeOf }}
  version: {{ .Capabilities.KubeVersion }} {{ .Capabilities.KubeVersion.Minor }}
  apis: {{ .Capabilities.APIVersions | toStrings | sortAlpha | join "," }}
"#;
    let beyond = "  uid: {{ (lookup \"v1\" \"Namespace\" \"\" \"lookup\").metadata.uid }}\n";
    let chart = manifest("app", "1.0.0", "");
    let files = folder(&[("app/Chart.yaml", &chart), ("app/templates/a.yaml", &[head, within, beyond].concat())]);
    let line = ["template", "a", "./app", "--dry-run=server"];
    let mut ours = valuesd();
    ours.current_dir(&files).env("KUBECONFIG", admin_kubeconfig()).args(["render", "--", "helm"]).args(line);
    assert_eq!(stdout(&mut ours), stdout(namespace.tool("helm", files.path()).args(line)));

    let service =
        Service::run(Service::command().env("KUBECONFIG", admin_kubeconfig()).args(["--kube-namespace", "lookup"]));
    let render = async |rest: &str| {
        let files = json!({"app/Chart.yaml": chart, "app/templates/a.yaml": format!("{head}\n{rest}")});
        service.post("/render", &json!({"chart": "app", "files": files, "cluster": true, "origins": true})).await
    };
    let seen = render(within).await;
    assert!(seen.status == 200 && seen.text.contains("large") && !seen.text.contains("aHVudGVyMg"), "{seen:?}");
    for rest in [beyond, r#"{{ lookup "v1" "Secret" "default" "db" }}"#, r#"{{ lookup "v1" "Secret" "" "" }}"#] {
        render(rest).await.refused(403, "source_forbidden", "--kube-namespace");
    }
    assert_eq!(render(r#"{{ lookup "v1" "Secret" "lookup" "../../default/secrets" }}"#).await.status, 502);
}

#[test]
fn helmfiles_patches_give_helmfiles_objects() {
    let helmfile = "releases:
- name: a
  namespace: apps
  chart: ./shop
  forceNamespace: forced
  values: [{ingress: {enabled: true}}]
  jsonPatches:
  - target: {kind: Service, name: a-shop}
    patch: [{op: add, path: /spec/type, value: NodePort}]
  strategicMergePatches:
  - patches.yaml.gotmpl
  - {apiVersion: v1, kind: Secret, metadata: {name: a-shop, namespace: forced}, $patch: delete}
  transformers:
  - apiVersion: builtin
    kind: LabelTransformer
    metadata: {name: labels}
    labels: {owner: 'yes'}
    fieldSpecs: [{path: metadata/labels, create: true}]
";
    let patches = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a-shop, namespace: forced}
spec: {template: {spec: {containers: [{name: shop, env: [{name: RELEASE, value: '{{ .Release.Name }}'}]}]}}}
---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a-shop, namespace: forced}\ndata: {currency: null}\n";
    let files = folder(&[("helmfile.yaml", helmfile), ("patches.yaml.gotmpl", patches)]);
    stdout(tool("cp", files.path()).args(["-R", &format!("{EXAMPLE}/shop"), "."]));
    let odd = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: odd, annotations: {a: 1}}\ndata:\n  day: 2024-01-01\n  text: |\n    line\n---\n";
    write(&files.path().join("shop/templates/odd.yaml"), odd);
    let theirs = objects(&stdout(tool("helmfile", files.path()).args(["template", "--skip-deps"])));
    assert_eq!(objects(&stdout(valuesd().current_dir(&files).args(["render", "--helmfile", "."]))), theirs);
    assert_eq!(theirs.len(), 6);
}

/// A pod's `spec`, whose lists often repeat an item. A patch also has nulls and directives.
fn pod(is_patch: bool) -> impl Strategy<Value = Value> {
    let some_of = |fields: Vec<(&'static str, BoxedStrategy<Value>)>| {
        let optional =
            |(key, value): (&'static str, _)| prop::option::of(value).prop_map(move |value| Some((key, value?)));
        fields
            .into_iter()
            .map(optional)
            .collect::<Vec<_>>()
            .prop_map(|fields| fields.into_iter().flatten().collect::<Value>())
    };
    let one_of = |values: Value| select(values.as_array().unwrap().clone()).boxed();
    let list = move |key: &'static str, names: Value, fields| {
        let directives = if is_patch { json!([0, 0, 0, 0, 0, 0, 0, 0, "delete"]) } else { json!([0]) };
        let item = (one_of(names), some_of(fields), one_of(directives)).prop_map(move |(name, mut item, directive)| {
            item[key] = name;
            if directive.is_string() {
                item["$patch"] = directive;
            }
            item
        });
        let tail = one_of(if is_patch { json!([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, "replace"]) } else { json!([0]) });
        let items = (prop::collection::vec(item, 0..if is_patch { 3 } else { 4 }), tail);
        let with_tail = |(mut items, tail): (Vec<Value>, Value)| {
            items.extend(tail.is_string().then(|| json!({"$patch": tail})));
            Value::from(items)
        };
        items.prop_map(with_tail).boxed()
    };
    let names = || json!(["a", "b", "c", "d", "e", "f", "g"]);
    let text = || one_of(if is_patch { json!(["new", "7", null]) } else { json!(["old", "yes"]) });
    let port = vec![("protocol", one_of(json!(["TCP", "UDP"]))), ("name", text())];
    let container = vec![
        ("image", text()),
        ("args", one_of(json!([["x"], ["y", "z"]]))),
        ("env", list("name", names(), vec![("value", text())])),
        ("ports", list("containerPort", json!([1, 2, 3, 4, 5, 6, 7]), port)),
    ];
    some_of(vec![
        ("containers", list("name", names(), container)),
        ("volumes", list("name", names(), vec![("x", text())])),
    ])
}

#[test]
fn a_merge_patch_of_a_workload_gives_kustomizes_object_or_an_error() {
    let deployment = |pod: Value| json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "a"}, "spec": {"template": {"spec": pod}}});
    let mut runner = TestRunner::deterministic();
    let files = folder(&[
        ("app/Chart.yaml", &manifest("app", "1.0.0", "")),
        ("kustomization.yaml", "resources: [app/templates/a.yaml]\npatches: [{path: patch.yaml}]"),
        ("helmfile.yaml", "releases: [{name: a, chart: ./app, strategicMergePatches: [patch.yaml]}]"),
    ]);
    let mut answered = 0;
    for _ in 0..RANDOM_PATCHES {
        let (held, patch) = (pod(false), pod(true)).new_tree(&mut runner).unwrap().current();
        let [held, patch] = [held, patch].map(deployment);
        write(&files.path().join("app/templates/a.yaml"), held.to_string());
        write(&files.path().join("patch.yaml"), patch.to_string());
        let ours = valuesd().current_dir(&files).args(["render", "--helmfile", "."]).output().unwrap();
        if ours.status.success() {
            let theirs = stdout(tool("kustomize", files.path()).arg("build"));
            assert_eq!(objects(&String::from_utf8(ours.stdout).unwrap()), objects(&theirs), "\n{held}\n{patch}");
            answered += 1;
        }
    }
    assert!(answered > RANDOM_PATCHES / 2, "only {answered} patches were applied");
}
