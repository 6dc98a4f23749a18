//! A project's releases, rendered as their tool would have Helm do it.

use serde_json::{Value, json};

use crate::cli::command;
use crate::render::origins_of;
use crate::support::charts::manifest;
use crate::support::{Service, folder, stdout};

const DEPLOYMENT: &str = "apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    seen: '{{ .Release.Namespace }}/{{ .Release.Name }} {{ .Capabilities.KubeVersion }} {{ .Capabilities.APIVersions.Has \"a/v1\" }}'
spec:
  replicas: {{ .Values.replicas }}
  template:
    spec:
      containers:
        - {name: web, image: 'web:1', env: [{name: A, value: a}, {name: B, value: b}]}
        - {name: side, image: 'side:1'}
";

fn chart_files() -> Vec<(String, String)> {
    let hook = |event| {
        format!("apiVersion: v1\nkind: Pod\nmetadata: {{name: {event}, annotations: {{helm.sh/hook: {event}}}}}")
    };
    let files = [
        ("Chart.yaml", manifest("app", "1.0.0", "")),
        ("values.yaml", "replicas: 1".into()),
        ("templates/web.yaml", DEPLOYMENT.into()),
        ("templates/hook.yaml", hook("pre-install")),
        ("templates/test.yaml", hook("test")),
        (
            "crds/a.yaml",
            "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: crd}".into(),
        ),
    ];
    files.into_iter().map(|(path, text)| (format!("chart/{path}"), text)).collect()
}

fn project(kind: &str, text: &str) -> Value {
    let mut request = json!({kind: "project.yaml", "files": Value::from_iter(chart_files())});
    request["files"]["project.yaml"] = text.into();
    request
}

fn helmfile(release: &str) -> Value {
    project("helmfile", &format!("kubeVersion: 1.30\nreleases:\n- name: shop\n  chart: ./chart\n{release}"))
}

fn flux(spec: &str) -> Value {
    let head = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: shop, namespace: flux-system}\nspec:
  chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system}}}\n";
    project("manifests", &format!("{head}{spec}"))
}

fn argo(helm: &str) -> Value {
    let text = format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: shop}}\nspec:
  destination: {{namespace: apps}}\n  source: {{repoURL: 'https://git.example.com/own', path: chart, helm: {{{helm}}}}}"
    );
    with(project("manifests", &text), json!({"repositoryUrl": ["https://git.example.com/own"]}))
}

fn with(mut request: Value, more: Value) -> Value {
    request.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    request
}

fn named<'a>(reply: &'a Value, name: &str) -> &'a Value {
    reply["objects"].as_array().unwrap().iter().find(|object| object["manifest"]["metadata"]["name"] == name).unwrap()
}

#[tokio::test]
async fn each_tool_gives_its_own_name_namespace_versions_and_parts() {
    let service = Service::start(&[]);
    let cluster = json!({"kubeVersion": "1.31.0", "apiVersions": ["a/v1"]});
    for (request, seen, names) in [
        (helmfile(""), "default/shop v1.30 false", "web pre-install test"),
        (
            helmfile("  namespace: apps\n  kubeVersion: 1.29.1\n  apiVersions: [a/v1]"),
            "apps/shop v1.29.1 true",
            "web pre-install test",
        ),
        (with(helmfile(""), cluster.clone()), "default/shop v1.31.0 true", "web pre-install test"),
        (
            helmfile("helmDefaults: {args: [--include-crds --skip-tests, --kube-version=1.28.0]}"),
            "default/shop v1.28.0 false",
            "crd web pre-install",
        ),
        (flux("  targetNamespace: apps"), "apps/apps-shop v1.36.0 false", "crd web pre-install"),
        (
            flux("  install: {crds: Skip}\n  test: {enable: true}"),
            "flux-system/shop v1.36.0 false",
            "web pre-install test",
        ),
        (with(argo("releaseName: b"), cluster.clone()), "apps/b v1.31.0 true", "crd web pre-install test"),
        (
            with(argo("kubeVersion: 1.29.0, apiVersions: [b/v1], skipCrds: true, skipTests: true"), cluster),
            "apps/shop v1.29.0 false",
            "web pre-install",
        ),
    ] {
        let reply = service.post("/render", &request).await.ok();
        let objects = reply["objects"].as_array().unwrap().iter();
        let found: Vec<&str> = objects.map(|object| object["manifest"]["metadata"]["name"].as_str().unwrap()).collect();
        let told = &named(&reply, "web")["manifest"]["metadata"]["annotations"]["seen"];
        assert_eq!(
            (told.as_str().unwrap(), found.join(" ").as_str()),
            (seen, names),
            "{}",
            request["files"]["project.yaml"]
        );
    }
}

#[tokio::test]
async fn flux_post_renders_and_a_patched_field_leads_to_its_patch() {
    let service = Service::start(&[]);
    let request = flux(
        "  values: {replicas: 3}
  commonMetadata: {labels: {team: web}}
  postRenderers:
    - kustomize:
        patches:
          - target: {kind: Deployment}
            patch: |
              kind: Deployment
              metadata: {name: any}
              spec: {template: {spec: {containers: [{name: web, env: [{name: B, value: new}]}]}}}
          - {target: {kind: Ingress}, patch: '[{op: remove, path: /spec}]'}
        images: [{name: side, newTag: '2'}]",
    );
    let reply = service.post("/render", &with(request.clone(), json!({"origins": true}))).await.ok();
    let web = named(&reply, "web");
    let containers = json!([
        {"name": "web", "image": "web:1", "env": [{"name": "B", "value": "new"}, {"name": "A", "value": "a"}]},
        {"name": "side", "image": "side:2"},
    ]);
    assert_eq!(web["manifest"]["spec"]["template"]["spec"]["containers"], containers);
    assert_eq!(origins_of(web, "/spec/replicas"), ["/replicas project.yaml:6"]);
    assert_eq!(origins_of(web, "/spec/template/spec/containers/0/env/0/value"), ["project.yaml:15"]);
    assert_eq!(origins_of(web, "/spec/template/spec/containers/0/env/1/value"), ["chart/templates/web.yaml:12"]);
    let team = |name| named(&reply, name)["manifest"]["metadata"]["labels"]["team"].as_str();
    assert_eq!(["web", "pre-install", "crd"].map(team), [Some("web"), Some("web"), None]);
    assert_eq!((&reply["warnings"][0]["code"], &reply["warnings"][0]["line"]), (&json!("passed_over"), &json!(16)));

    let text = service.post("/render?output=yaml", &request).await.text;
    assert!(
        text.contains("# Source: app/templates/web.yaml\napiVersion: apps/v1\n") && text.contains("side:2"),
        "{text}"
    );
}

#[tokio::test]
async fn a_field_that_a_patch_extends_keeps_its_origins_and_its_mask() {
    let service = Service::start(&[]);
    let mut request = flux("  postRenderers: [{kustomize: {images: [{name: '.*', newTag: '2'}]}}]");
    request["files"]["chart/templates/web.yaml"] = DEPLOYMENT.replace("'side:1'", "'{{ .Values.repo }}:1'").into();
    let sources = json!([{"name": "secret.yaml", "content": "repo: hunter2", "secret": true}]);
    let reply = service.post("/render", &with(request, json!({"origins": true, "sources": sources}))).await;
    assert!(reply.text.contains("web:2") && !reply.text.contains("hunter2"), "{reply:?}");
    let origins = origins_of(named(&reply.ok(), "web"), "/spec/template/spec/containers/1/image");
    assert_eq!(origins, ["/repo secret.yaml:1", "project.yaml:6"]);
}

#[tokio::test]
async fn a_secrets_data_stays_masked_where_a_patch_copies_it() {
    let mut request =
        helmfile("  jsonPatches: [{target: {kind: Secret}, patch: [{op: copy, from: /data/a, path: /a}]}]");
    request["files"]["chart/templates/secret.yaml"] =
        "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\ndata: {a: hunter2}".into();
    let reply = Service::start(&[]).post("/render", &with(request, json!({"origins": true}))).await.ok();
    assert_eq!(named(&reply, "s")["manifest"]["a"], "********");
}

#[tokio::test]
async fn an_object_without_a_name_does_not_vanish_from_a_patched_release() {
    let mut request = with(helmfile("  forceNamespace: apps"), json!({"release": "shop"}));
    request["files"]["chart/templates/job.yaml"] =
        "kind: Job\nmetadata: {generateName: a-, annotations: {argocd.argoproj.io/hook: Sync}}".into();
    Service::start(&[]).post("/render", &request).await.refused(422, "invalid_source", "no `metadata.name`");
}

#[tokio::test]
async fn what_is_not_applied_is_an_error_that_names_it() {
    let service = Service::start(&[]);
    let merge = |containers: &str| {
        helmfile(&format!(
            "  strategicMergePatches:\n  - {{apiVersion: apps/v1, kind: Deployment, metadata: {{name: web}}, \
            spec: {{template: {{spec: {{containers: {containers}}}}}}}}}"
        ))
    };
    for (request, cause) in [
        (helmfile("  postRenderer: ./edit.sh"), "`postRenderer` is a program"),
        (helmfile("helmDefaults: {args: [--post-renderer=x]}"), "--post-renderer"),
        (helmfile("  transformers: [{apiVersion: example.com/v1, kind: Sealer, metadata: {name: s}}]"), "Sealer"),
        (merge("[{image: nameless}]"), "needs `name`"),
        (merge("[{name: web, $patch: replace}]"), "ignores `$patch: replace`"),
        (flux("  postRenderers: [{kustomize: {patchesJson6902: []}}]"), "`patchesJson6902`"),
        (
            flux(
                "  postRenderers: [{kustomize: {patches: [{target: {name: web}, patch: '[{op: remove, path: /no}]'}]}}]",
            ),
            "does not exist",
        ),
    ] {
        let reply = service.post("/render", &with(request, json!({"release": "shop"}))).await;
        assert_eq!(reply.refused(422, "invalid_source", cause)["source"], "project.yaml");
    }
}

#[tokio::test]
async fn one_release_that_fails_fails_all_unless_the_rest_is_wanted() {
    let service = Service::start(&[]);
    let request = helmfile("- {name: broken, chart: ./chart, postRenderer: x}");
    assert_eq!(service.post("/render", &request).await.status, 422);
    let reply = service.post("/render", &with(request, json!({"keepGoing": true}))).await.ok();
    assert_eq!((&named(&reply, "web")["release"], &reply["errors"][0]["release"]), (&json!("shop"), &json!("broken")));
}

#[test]
fn the_default_limits_pass_200_releases_here_and_on_a_server() {
    let releases =
        (0..200).map(|number| format!("- {{name: r{number}, chart: ./chart, values: [{{replicas: {number}}}]}}\n"));
    let mut files = chart_files();
    files.push(("helmfile.yaml".into(), format!("releases:\n{}", releases.collect::<String>())));
    let files = folder(&files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect::<Vec<_>>());
    let here = stdout(&mut command(&files, "render --helmfile ."));
    assert_eq!((here.matches("kind: Deployment").count(), here.matches("replicas: 199\n").count()), (200, 1));
    let service = Service::start(&[]);
    assert_eq!(stdout(&mut command(&files, &format!("render --helmfile . --server {}", service.url))), here);
}
