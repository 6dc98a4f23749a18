//! Flux variables that nothing sets.

use serde_json::json;

use crate::support::Service;
use crate::support::manifests::{request, warnings};

const REPOSITORY: &str = "== top/k.yaml
@Kustomization flux-system/k
spec: {path: apps, sourceRef: {kind: GitRepository, name: flux-system}, postBuild: {substitute: {SET: a, EMPTY: ''}}}
== apps/a.yaml
@HelmRelease apps/a
spec:
  values:
    fine: x${SET}${EMPTY}${OTHER:=b}$${TEXT}
    host: shop.${DOMIAN}
";

fn controller(version: &str, argument: &str) -> String {
    format!(
        "@Deployment flux-system/kustomize-controller\nspec: {{template: {{spec: {{containers: \
        [{{image: 'ghcr.io/fluxcd/kustomize-controller:{version}', args: ['{argument}']}}]}}}}}}"
    )
}

fn instance(version: &str) -> String {
    format!("@FluxInstance flux-system/flux\nspec: {{distribution: {{version: '{version}'}}}}")
}

#[tokio::test]
async fn an_unset_variable_is_a_warning_unless_the_installed_flux_refuses_it() {
    let service = Service::start(&[]);
    let gate = |setting| format!("--feature-gates=Other=true,StrictPostBuildSubstitutions={setting}");
    let with_flux = |installed: &str| request("top", &format!("{REPOSITORY}== top/flux.yaml\n{installed}"));
    for lenient in [String::new(), controller("v1.8.5", ""), controller("v1.9.0", &gate(false)), instance("2.x")] {
        let explained = service.post("/explain", &with_flux(&lenient)).await.ok();
        assert_eq!(explained["values"], json!({"fine": "xab${TEXT}", "host": "shop."}));
        assert_eq!(warnings(&explained), ["unset_variable apps/a.yaml:7"], "{lenient}");
    }
    for strict in [
        controller("v1.9.0", ""),
        controller("v1.10.1@sha256:a", ""),
        controller("v1.3.0", &gate(true)),
        instance("2.9.x"),
    ] {
        assert_eq!(service.merge(with_flux(&strict)).await.refused(422, "invalid_source", "${DOMIAN}")["line"], 7);
    }

    // Only the cluster can tell whether an optional source sets it.
    let optional =
        REPOSITORY.replace("postBuild: {", "postBuild: {substituteFrom: [{kind: Secret, name: s, optional: true}], ");
    let request = request("top", &format!("{optional}== top/flux.yaml\n{}", controller("v1.9.0", "")));
    assert!(
        warnings(&service.post("/explain", &request).await.ok()).contains(&"unset_variable apps/a.yaml:7".to_owned())
    );
}

#[tokio::test]
async fn an_unset_variable_in_a_kustomization_is_a_warning_for_its_releases() {
    let text = "== top/k.yaml
@Kustomization flux-system/outer
spec: {path: inner, sourceRef: {kind: GitRepository, name: flux-system}, postBuild: {substitute: {SET: a}}}
== inner/k.yaml
@Kustomization flux-system/inner
spec: {path: apps, sourceRef: {kind: GitRepository, name: flux-system}, postBuild: {substitute: {HOST: 'shop.${DOMIAN}'}}}
== apps/a.yaml
@HelmRelease apps/a
spec: {values: {host: '${HOST}'}}";
    let explained = Service::start(&[]).post("/explain", &request("top", text)).await.ok();
    assert_eq!(warnings(&explained), ["unset_variable inner/k.yaml:4"]);
}
