//! `skipSecrets` for a reader who lacks the files of secrets altogether.

use axum::Router;
use serde_json::{Value, json};

use crate::support::{Service, Upstream};

/// Without `skipSecrets` the request fails. With it, `tag` is all that is left.
async fn assert_left_out(service: &Service, mut request: Value) {
    assert_ne!(service.post("/explain", &request).await.status, 200, "{request}");
    request["skipSecrets"] = json!(true);
    let explained = service.post("/explain", &request).await.ok();
    assert_eq!(explained["values"], json!({"tag": "one"}), "{request}");
    assert_eq!(explained["warnings"][0]["code"], "secret_skipped", "{request}");
}

#[tokio::test]
async fn a_helmfiles_secrets_and_a_secret_source_are_left_out_with_a_warning() {
    let private = Upstream::start(Router::new().fallback(async || http::StatusCode::UNAUTHORIZED)).await;
    let service = Service::open_to_loopback(&[]);
    let release = "releases:\n- name: a\n  chart: r/a\n  values: [{tag: one}]\n";
    let request = |helmfile: String| json!({"files": {"helmfile.yaml": helmfile}, "helmfile": ".", "release": "a"});
    for location in ["secrets/a.yaml", "secrets/*.yaml", "../private/a.yaml", &private.at("/a.yaml")] {
        assert_left_out(&service, request(format!("{release}  secrets: ['{location}']"))).await;
        let environments = format!("environments: {{default: {{secrets: ['{location}']}}}}\n---\n");
        assert_left_out(&service, request(environments + release)).await;
    }
    for source in [json!("secrets://absent.yaml"), json!({"path": "absent.yaml", "secret": true})] {
        assert_left_out(&service, json!({"files": {"a": ""}, "sources": [{"values": {"tag": "one"}}, source]})).await;
    }

    let mut plain = request(release.replace("{tag: one}", "absent.yaml"));
    plain["skipSecrets"] = json!(true);
    plain["workingDirectory"] = json!("/");
    service.post("/explain", &plain).await.refused(422, "source_not_found", "absent.yaml");
}

#[tokio::test]
async fn so_are_argo_cds_encrypted_value_files_and_the_files_of_a_secret_generator() {
    let service = Service::start(&[]);
    let application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\nspec:\n  source:\n    \
        {repoURL: 'https://git.invalid/own', path: chart, helm: {valueFiles: [v.yaml, 'secrets://absent.yaml']}}";
    let files =
        json!({"a.yaml": application, "chart/Chart.yaml": "name: c\nversion: 1.0.0", "chart/v.yaml": "tag: one"});
    let own = ["https://git.invalid/own=."];
    assert_left_out(
        &service,
        json!({"files": files, "workingDirectory": "/", "manifests": "a.yaml", "localSources": own}),
    )
    .await;

    let release = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: a}\n\
        spec: {values: {tag: one}, valuesFrom: [{kind: Secret, name: s}]}";
    let kustomization = "resources: [a.yaml]\nsecretGenerator: [{name: s, files: [values.yaml=absent.yaml]}]";
    let files = json!({"a.yaml": release, "kustomization.yaml": kustomization});
    assert_left_out(&service, json!({"files": files, "workingDirectory": "/", "manifests": "."})).await;
}
