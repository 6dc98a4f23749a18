//! Fields that a manifest's schema lacks. A client-side apply drops them, and Flux's server-side apply fails.

use serde_json::{Value, json};

use crate::argo::{self, with_helm};
use crate::support::Service;
use crate::support::manifests::{request, warnings};

fn details(reply: &Value) -> Vec<&str> {
    let unknown = reply["warnings"].as_array().unwrap().iter().filter(|warning| warning["code"] == "unknown_field");
    unknown.map(|warning| warning["detail"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn argos_unknown_fields_are_warnings_with_the_mend() {
    let service = Service::start(&[]);
    let set = |spec: &str| {
        let head = "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: set}\nspec:\n  ";
        let source = format!("{{repoURL: '{}', path: chart}}", argo::REPO);
        format!("{head}template: {{metadata: {{name: a}}, spec: {{source: {source}}}}}\n  {spec}")
    };
    let one = "generators: [{list: {elements: [{name: a}]}}]";
    for (manifest, overrides, words) in [
        (with_helm("valuesFiles: [a.yaml]"), "", "did you mean `valueFiles`?"),
        (with_helm("releaseName: a") + "    valueFiles: [a.yaml]\n", "", "it belongs under `helm`"),
        (with_helm("parameters: [{name: a, value: '1', forcestring: true}]"), "", "did you mean `forceString`?"),
        (with_helm("releaseName: a"), "helm: {valueObject: {a: 1}}", "did you mean `valuesObject`?"),
        (set(&format!("{one}\n  gotemplate: true")), "", "did you mean `goTemplate`?"),
        (set("generators: [{list: {elements: [{name: a}], values: {a: b}}}]"), "", "`values`"),
        (set(&format!("{one}\n  templatePatch: 'spec: {{source: {{helm: {{value: a}}}}}}'")), "", "`value`"),
    ] {
        let request = argo::request(&manifest, &[("chart/.argocd-source.yaml", overrides)]);
        let explained = service.post("/explain", &request).await.ok();
        assert!(matches!(details(&explained)[..], [only] if only.contains(words)), "{manifest}\n{explained}");
    }
}

const FLUX: &str = "== top/k.yaml
@Kustomization flux-system/k
spec: {path: apps, sourceRef: {kind: GitRepository, name: flux-system}, KUSTOMIZATION}
== apps/kustomization.yaml
resources: [a.yaml]
SETTINGS
== apps/a.yaml
@HelmRelease apps/a
spec: {values: {a: 1}, RELEASE}";

fn flux(place: &str, field: &str) -> Value {
    let text = FLUX.replace(place, field);
    request("top", &text.replace("KUSTOMIZATION", "").replace("SETTINGS", "").replace("RELEASE", ""))
}

#[tokio::test]
async fn a_field_that_makes_the_cluster_refuse_a_flux_object_is_an_error() {
    let service = Service::start(&[]);
    let removed = flux("RELEASE", "chart: {spec: {chart: a, valuesFile: a.yaml}}");
    for (request, cause) in [
        (removed.clone(), "`valuesFile`"),
        (flux("RELEASE", "valueFrom: []"), "did you mean `valuesFrom`?"),
        (flux("RELEASE", "valuesFrom: [{kind: ConfigMap, name: a, key: a}]"), "`key`"),
        (flux("RELEASE", "chart: {spec: {chart: a}, values: {a: 2}}"), "one level further out"),
        (flux("RELEASE", "version: 1.0.0"), "under `chart.spec`"),
        (flux("KUSTOMIZATION", "postbuild: {}"), "did you mean `postBuild`?"),
        (flux("KUSTOMIZATION", "patches: [{patch: '', path: a.yaml}]"), "`path`"),
    ] {
        service.merge(request).await.refused(422, "invalid_source", cause);
    }
    let beta: Value = serde_json::from_str(&removed.to_string().replace("fluxcd.io/v2", "fluxcd.io/v2beta2")).unwrap();
    assert_eq!(service.merge(beta).await.ok(), json!({"a": 1}));
}

#[tokio::test]
async fn a_field_that_flux_drops_or_may_gain_is_a_warning() {
    let service = Service::start(&[]);
    for (request, place) in [
        (flux("SETTINGS", "patchs: []"), "apps/kustomization.yaml:2"),
        (flux("RELEASE", "somethingNew: true"), "apps/a.yaml:4"),
        (flux("KUSTOMIZATION", "somethingNew: true"), "top/k.yaml:4"),
    ] {
        assert_eq!(warnings(&service.post("/explain", &request).await.ok()), [format!("unknown_field {place}")]);
    }
}
