//! Argo CD's oddities: the answers that the real one gave, and what valuesd refuses or warns of beside them.

use serde_json::{Value, json};

use crate::argo::{CHART, REPO, with};
use crate::support::manifests::{self, cases, values_by_id, warnings};
use crate::support::{Service, folder, write};

fn request(text: &str) -> Value {
    let mut request = manifests::request("top", &text.replace("REPO", REPO));
    request["files"][CHART.0] = json!(CHART.1);
    with(request, "localSources", json!([format!("{REPO}=.")]))
}

#[tokio::test]
async fn repositories_give_the_recorded_values() {
    for case in cases("argo") {
        let root = folder(&[CHART]);
        for (name, text) in &case.files {
            let Some((link, target)) = name.split_once(" -> ") else {
                write(&root.path().join(name), text);
                continue;
            };
            let link = root.path().join(link);
            std::fs::create_dir_all(link.parent().unwrap()).unwrap();
            std::os::unix::fs::symlink(target, link).unwrap();
        }
        let request = json!({"manifests": "top", "localSources": [format!("{REPO}=.")], "withValues": true});
        let reply = Service::on_root(root.path()).post("/releases", &request).await;
        if case.expected.is_null() {
            reply.refused(422, "invalid_source", case.files["cause"].trim_end());
        } else {
            assert_eq!(values_by_id(&reply.ok()), case.expected, "{}", case.name);
        }
    }
}

const SHARING: &str = "== top/set.yaml
@ApplicationSet argocd/set
spec:
  goTemplate: true
  generators: [GENERATOR]
  template:
    metadata: {name: '{{ .name }}'}
    spec: {source: {repoURL: REPO, path: chart, helm: HELM}}";

#[tokio::test]
async fn a_change_to_shared_parameters_that_leaks_is_refused() {
    let service = Service::start(&[]);
    let matrix = "{matrix: {generators: [{list: {elements: [{base: {a: 1}, all: [{a: 1}]}]}}, \
        {list: {elements: [{name: eu, own: {debug: true}}, {name: us, own: {zone: b}}]}}]}}";
    let merge = format!(
        "{{merge: {{mergeKeys: [name], generators: [{matrix}, \
        {{list: {{elements: [{{name: eu, base: {{a: 2}}}}, {{name: us, base: {{a: 3}}}}]}}}}]}}}}"
    );
    let alone = "{list: {elements: [{name: us, base: {a: 1}, own: {a: 2}}]}}";
    let merged = "values: '{{ mergeOverwrite .base .own | toJson }}'";
    for (generator, helm, cause) in [
        (matrix, format!("{{{merged}}}"), "deepCopy"),
        (matrix, "{values: '{{ mergeOverwrite (first .all) .own | toJson }}'}".to_owned(), "deepCopy"),
        (alone, format!("{{{merged}, parameters: [{{name: b, value: '{{{{ .base.a }}}}'}}]}}"), "deepCopy"),
        (&merge, "{values: '{{ toJson .base }}'}".to_owned(), "at random"),
    ] {
        let request = request(&SHARING.replace("GENERATOR", generator).replace("HELM", &helm));
        service.merge(with(request, "release", json!("us"))).await.refused(422, "invalid_source", cause);
    }
}

const NULLS: &str = "== top/a.yaml
@Application argocd/a
spec:
  source:
    repoURL: REPO
    path: chart
    helm: {valuesObject: {limits: {cpu: null}}}
";

#[tokio::test]
async fn a_null_that_is_dropped_is_a_warning_and_other_applies_keep_it() {
    let service = Service::start(&[]);
    let explained = service.post("/explain", &request(NULLS)).await.ok();
    assert_eq!(explained["values"], json!({"limits": {}}));
    assert_eq!(warnings(&explained), ["no_effect top/a.yaml:8"]);
    assert_eq!(explained["warnings"][0]["pointer"], "/limits/cpu");

    // The root lies in the folder that it deploys, so the entry has the same Application.
    let root = |option| {
        format!(
            "{NULLS}== top/root.yaml\n@Application argocd/root\n\
            spec: {{source: {{repoURL: REPO, path: top}}, syncPolicy: {{syncOptions: [{option}]}}}}"
        )
    };
    let by_flux = NULLS.replace("top/", "apps/")
        + "== top/k.yaml\n@Kustomization flux-system/k\nspec: {path: apps, sourceRef: {kind: GitRepository, name: flux-system}}";
    for text in [root("ServerSideApply=true"), root("Replace=true"), by_flux] {
        let explained = service.post("/explain", &request(&text)).await.ok();
        assert_eq!(explained["values"], json!({"limits": {"cpu": null}}), "{text}");
        assert!(warnings(&explained).is_empty());
    }
}

#[tokio::test]
async fn a_message_about_yaml_in_a_string_names_the_lines_of_the_file() {
    let service = Service::start(&[]);
    let values = |lines: &str| {
        request(&NULLS.replace("{valuesObject: {limits: {cpu: null}}}", &format!("\n      values: |\n{lines}")))
    };
    let repeated = service.post("/explain", &values("        a: 1\n        a: 2")).await.ok();
    assert_eq!(warnings(&repeated), ["duplicate_key top/a.yaml:11"]);
    assert!(repeated["warnings"][0]["detail"].as_str().unwrap().contains("line 10"));
    let unclosed = service.merge(values("        a: 1\n        b: [1\n        c: 2")).await;
    assert_eq!(unclosed.refused(422, "invalid_source", "starts on line 11")["line"], 12);

    let resource = "== top/kustomization.yaml\ntransformers:\n- |\n  kind: A\n  kind: B";
    assert_eq!(service.merge(request(resource)).await.refused(422, "invalid_source", "on line 3")["line"], 4);
}
