//! What a Flux source leaves out of its artifact. No controller can be run here, so the answers follow
//! source-controller's code.

use serde_json::{Value, json};

use crate::support::Service;
use crate::support::manifests::{request, values_by_id};

const REPOSITORY: &str = "== top/flux.yaml
@GitRepository flux-system/flux-system
spec: {url: 'https://git.example.com/r', FILTER}
---
@Kustomization flux-system/apps
spec:
  path: apps/prod
  sourceRef: {kind: GitRepository, name: flux-system}
  components: [../debug]
  ignoreMissingComponents: true
== apps/prod/kustomization.yaml
resources: [../base]
== apps/base/kustomization.yaml
resources: [a.yaml]
== apps/base/a.yaml
@HelmRelease apps/a
spec:
  chart: {spec: {chart: chart, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}}
  values: {debug: false}
== apps/debug/kustomization.yaml
kind: Component
patches: [{target: {kind: HelmRelease}, patch: '{kind: Any, metadata: {name: _}, spec: {values: {debug: true}}}'}]
== chart/Chart.yaml
{apiVersion: v2, name: a, version: 1.0.0}
== chart/values.yaml
default: 1
";

fn computed(filter: &str, files: &str) -> Value {
    let mut request = request("top", &(REPOSITORY.replace("FILTER", filter) + files));
    request["view"] = json!("computed");
    request
}

#[tokio::test]
async fn what_a_source_leaves_out_is_absent_for_components_and_charts() {
    let service = Service::start(&[]);
    let without_component = json!({"debug": false, "default": 1});
    for (filter, files, expected) in [
        ("", "", json!({"debug": true, "default": 1})),
        ("ignore: debug/", "", without_component.clone()),
        (r#"ignore: "/*\n!/apps/prod/\n!/apps/base/*.yaml\n!/chart""#, "", without_component.clone()),
        ("", "== apps/.sourceignore\n/debug", without_component.clone()),
        ("ignore: '!debug/'", "== apps/.sourceignore\n/debug", json!({"debug": true, "default": 1})),
        ("sparseCheckout: [./apps/prod, apps/base, chart]", "", without_component),
        ("sparseCheckout: [apps, chart]", "== .sourceignore\ndebug", json!({"debug": true, "default": 1})),
        ("ignore: values.yaml", "", json!({"debug": true})),
    ] {
        assert_eq!(service.merge(computed(filter, files)).await.ok(), expected, "{filter} {files}");
    }
}

#[tokio::test]
async fn a_file_that_is_needed_and_left_out_is_an_error_that_says_why() {
    let service = Service::start(&[]);
    for filter in ["ignore: base/", "ignore: a.yaml", "ignore: /apps", "ignore: /chart", "sparseCheckout: [apps/prod]"]
    {
        service.merge(computed(filter, "")).await.refused(422, "source_not_found", "leaves it out");
    }
    service.merge(computed("sparseCheckout: [apsp]", "")).await.refused(422, "invalid_source", "no such folder");
}

#[tokio::test]
async fn a_bootstrapped_folder_is_read_through_its_own_source() {
    let text = "== top/sync.yaml
@GitRepository flux-system/flux-system
spec: {url: 'https://git.example.com/r', ignore: draft.yaml}
---
@Kustomization flux-system/flux-system
spec: {path: top, sourceRef: {kind: GitRepository, name: flux-system}}
== top/draft.yaml
@HelmRelease apps/draft
spec: {}
== top/kept.yaml
@HelmRelease apps/kept
spec: {}";
    let mut request = request("top", text);
    request["withValues"] = json!(true);
    assert_eq!(values_by_id(&Service::start(&[]).post("/releases", &request).await.ok()), json!({"apps/kept": {}}));
}
