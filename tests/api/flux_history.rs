//! The history of values that `valuesFrom` gave before a patch changed it.

use serde_json::{Value, json};

use crate::support::Service;
use crate::support::manifests::request;

const BASE: &str = "== base/kustomization.yaml
resources: [release.yaml]
configurations: [references.yaml]
configMapGenerator: [{name: base, files: [values.yaml]}]
== base/references.yaml
nameReference: [{kind: ConfigMap, fieldSpecs: [{kind: HelmRelease, path: spec/valuesFrom/name}]}]
== base/values.yaml
gone: 1
kept: 1
== base/release.yaml
@HelmRelease shop
spec:
  valuesFrom: [{kind: ConfigMap, name: base}]
  values: {kept: 2}
---
@ConfigMap other
data: {values.yaml: 'other: 1'}
== top/kustomization.yaml
resources: [../base]
patches:
";

fn history(explained: &Value, pointer: &str) -> Vec<String> {
    let short =
        |origin: &Value| format!("{} {}:{}", origin["value"], origin["source"].as_str().unwrap(), origin["line"]);
    explained["origins"][pointer].as_array().into_iter().flatten().map(short).collect()
}

#[tokio::test]
async fn a_value_that_a_patch_drops_is_in_its_history() {
    let service = Service::start(&[]);
    let other = "{kind: ConfigMap, name: other}";
    let merged = |fields: &str| format!("{{kind: Any, metadata: {{name: _}}, {fields}}}");
    for (target, patch) in [
        ("kind: HelmRelease", merged(&format!("spec: {{valuesFrom: [{other}]}}"))),
        ("kind: HelmRelease", merged("spec: {valuesFrom: null}")),
        ("kind: HelmRelease", "- {op: remove, path: /spec/valuesFrom/0}".to_owned()),
        ("kind: HelmRelease", format!("- {{op: replace, path: /spec/valuesFrom/0, value: {other}}}")),
        ("kind: HelmRelease", "- {op: replace, path: /spec/valuesFrom/0/name, value: other}".to_owned()),
        ("name: base", merged(r#"data: {values.yaml: "other: 1"}"#)),
    ] {
        let request = request("top", &format!("{BASE}- {{target: {{{target}}}, patch: '{patch}'}}"));
        let explained = service.post("/explain", &request).await.ok();
        assert_eq!((&explained["values"]["gone"], &explained["values"]["kept"]), (&Value::Null, &json!(2)));
        assert_eq!(history(&explained, "/gone"), ["null top/kustomization.yaml:3", "1 base/values.yaml:1"], "{patch}");
        assert_eq!(history(&explained, "/kept"), ["2 base/release.yaml:6", "1 base/values.yaml:2"], "{patch}");
    }

    let repeated = merged(&format!("spec: {{valuesFrom: [{{kind: ConfigMap, name: base}}, {other}]}}"));
    let request = request("top", &format!("{BASE}- {{target: {{kind: HelmRelease}}, patch: '{repeated}'}}"));
    assert_eq!(history(&service.post("/explain", &request).await.ok(), "/gone"), ["1 base/values.yaml:1"]);
}
