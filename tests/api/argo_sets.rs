//! Argo CD's ApplicationSets. The expected values follow Argo CD's source, since it cannot be run here.

use serde_json::{Value, json};

use crate::argo::{REPO, indented, names, request, trail, with};
use crate::support::Service;

const GO: &str = "goTemplate: true\n";

/// The template's `helm` starts on line 12, and `rest` follows it.
fn set(name: &str, helm: &str, rest: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {{name: set, namespace: argocd}}
spec:
  template:
    metadata: {{name: '{name}'}}
    spec:
      source:
        repoURL: {REPO}
        path: chart
        helm:
{}{}",
        indented(helm, 10),
        indented(rest, 2)
    )
}

fn git(rest: &str) -> String {
    format!("{{git: {{repoURL: '{REPO}', revision: HEAD, {rest}}}}}")
}

fn cluster(name: &str, labels: &str) -> String {
    format!(
        "---\napiVersion: v1\nkind: Secret\nmetadata:\n  name: c\n  labels: {{argocd.argoproj.io/secret-type: cluster, {labels}}}\n\
        stringData: {{name: {name}, server: 'https://{name}.example.com', config: hunter2}}\n"
    )
}

/// Each Application's values, by its name.
async fn values(service: &Service, manifests: &str, files: &[(&str, &str)]) -> Value {
    let listed = service.post("/releases", &with(request(manifests, files), "withValues", json!(true))).await.ok();
    let releases = listed["releases"].as_array().unwrap().iter();
    releases.map(|release| (release["name"].as_str().unwrap().to_owned(), release["values"].clone())).collect()
}

#[tokio::test]
async fn plain_templates_know_only_flat_text_and_keep_unknown_tags() {
    let service = Service::start(&[]);
    let helm = "valuesObject: {'{{name}}': '{{ values.size }}', kept: '{{ .Release.Name }} {{x}}', open: 'a {{{ b', gone: null}";
    let list = "generators: [{list: {elements: [{name: a, values: {size: '3'}}]}}]";
    let expected = json!({"a": {"a": "3", "kept": "{{ .Release.Name }} {{x}}", "open": "a {{{ b"}});
    assert_eq!(values(&service, &set("{{name}}", helm, list), &[]).await, expected);

    let helm = "valuesObject: {a: '{{app.ports.1}} {{big}} {{none}} {{path}} {{path[1]}} {{path.filenameNormalized}} {{values.v}}'}";
    let files = format!("generators: [{}]", git("files: [{path: 'env/*.json'}], values: {v: '{{path.basename}}!'}"));
    let config = [("env/eu/My_app.json", r#"{"app": {"ports": [80, 443]}, "big": 1000000, "none": null}"#)];
    let expected = json!({"eu": {"a": "443 1e+06 <nil> env/eu eu my-app.json eu!"}});
    assert_eq!(values(&service, &set("{{path.basename}}", helm, &files), &config).await, expected);
}

#[tokio::test]
async fn origins_lead_through_the_template_to_the_parameter() {
    let service = Service::start(&[]);
    let files = [("env/a.yaml", "name: a\nhost: a.example.com\nsize: 3\n")];
    for (style, dot) in [(GO, "."), ("", "")] {
        let helm = format!(
            "values: |\n  fixed: 1\n  host: www.{{{{ {dot}host }}}}\nparameters:\n- {{name: size, value: '{{{{ {dot}size }}}}Gi'}}"
        );
        let patch = format!(
            "templatePatch: |\n  spec:\n    source:\n      helm:\n        values: |\n          a: 1\n          name: {{{{ {dot}name }}}}"
        );
        let rest = format!("{style}generators: [{}]", git("files: [{path: env/a.yaml}]"));
        let origins = service.post("/explain", &request(&set("a", &helm, &rest), &files)).await.ok()["origins"].take();
        assert_eq!(trail(&origins["/fixed"][0]), ["app.yaml:13"]);
        assert_eq!(trail(&origins["/host"][0]), ["app.yaml:14", "env/a.yaml:2"]);
        assert_eq!(trail(&origins["/size"][0]), ["app.yaml:16", "env/a.yaml:3"]);

        let patched = request(&set("a", &helm, &format!("{patch}\n{rest}")), &files);
        let origins = service.post("/explain", &patched).await.ok()["origins"].take();
        assert_eq!(trail(&origins["/a"][0]), ["app.yaml:22"]);
        assert_eq!(trail(&origins["/name"][0]), ["app.yaml:23", "env/a.yaml:1"]);
    }
}

#[tokio::test]
async fn git_patterns_are_those_of_path_match_and_of_ls_files() {
    let service = Service::start(&[]);
    let files = ["apps/a/c.yaml", "apps/a/deep/c.yaml", "apps/b/c.yaml", "apps/.hidden/x", "apps/c.yaml"]
        .map(|path| (path, ""));
    let new_globbing = "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: argocd-cmd-params-cm}\n\
        data: {applicationsetcontroller.enable.new.git.file.globbing: 'true'}";
    for (patterns, more, expected) in [
        ("directories: [{path: 'apps/*'}]", "", vec!["a", "b"]),
        ("directories: [{path: apps/b, exclude: true}, {path: 'apps/*'}, {path: '*/*/*'}]", "", vec!["a", "deep"]),
        ("files: [{path: 'apps/*/c.yaml'}]", "", vec!["a", "b", "deep"]),
        ("files: [{path: 'apps/**/c.yaml'}, {path: apps/a, exclude: true}]", "", vec!["b"]),
        ("files: [{path: 'apps/*/c.yaml'}]", new_globbing, vec!["a", "b"]),
        ("files: [{path: 'apps/**/c.yaml'}]", new_globbing, vec!["a", "apps", "b", "deep"]),
    ] {
        let set = set("{{ .path.basename }}", "releaseName: a", &format!("{GO}generators: [{}]", git(patterns)));
        assert_eq!(names(&service.post("/releases", &request(&(set + more), &files)).await), expected, "{patterns}");
    }
}

#[tokio::test]
async fn a_matrix_gives_its_first_generators_parameters_to_the_second() {
    let service = Service::start(&[]);
    let first = git("files: [{path: 'teams/*'}], pathParamPrefix: team");
    let second = "{list: {elementsYaml: '{{ .apps | toJson }}'}, selector: {matchExpressions: [{key: skip, operator: DoesNotExist}]}}";
    let helm = "values: '{{ toJson .limits }}'";
    let rest = format!("{GO}generators: [{{matrix: {{generators: [{first}, {second}]}}}}]");
    let files =
        [("teams/web", "limits: {cpu: 2}\napps: [{app: a, limits: {cpu: 1, memory: 1Gi}}, {app: b, skip: true}]")];
    let found = values(&service, &set("{{ .team.path.filename }}-{{ .app }}", helm, &rest), &files).await;
    assert_eq!(found, json!({"web-a": {"cpu": 2, "memory": "1Gi"}}));

    let second =
        git("directories: [{path: '{{ .root }}/*'}], values: {early: '{{ .root }}', late: '{{ .path.basename }}'}");
    let rest =
        format!("{GO}generators: [{{matrix: {{generators: [{{list: {{elements: [{{root: apps}}]}}}}, {second}]}}}}]");
    let found = values(&service, &set("a", "values: '{{ toJson .values }}'", &rest), &[("apps/shop/x", "")]).await;
    assert_eq!(found, json!({"a": {"early": "apps", "late": "shop"}}));
}

#[tokio::test]
async fn clusters_are_those_of_the_manifests_and_a_merge_overrides_them() {
    let service = Service::start(&[]);
    let clusters = cluster("eu", "tier: prod") + &cluster("lab", "tier: test");
    let generators = "generators:
- merge:
    mergeKeys: [server]
    generators:
    - clusters: {values: {size: small}}
    - clusters: {selector: {matchLabels: {tier: prod}}, values: {size: 'large-{{name}}'}}
    - list: {elements: [{server: 'https://elsewhere', values.size: none}]}";
    let found =
        values(&service, &(set("{{name}}", "values: 'size: {{values.size}}'", generators) + &clusters), &[]).await;
    assert_eq!(found, json!({"eu": {"size": "large-eu"}, "in-cluster": {"size": "small"}, "lab": {"size": "small"}}));

    let helm = "valuesObject: {server: '{{ .server }}', zone: '{{ index .metadata.labels \"zone\" }}'}";
    let rest = format!("{GO}generators: [{{clusters: {{selector: {{matchLabels: {{tier: prod}}}}}}}}]");
    let root = crate::argo::application("root", &format!("source: {{repoURL: '{REPO}', path: clusters}}"));
    let deployed = clusters.replace("name: c\n", "name: c\n  namespace: argocd\n");
    let request =
        request(&format!("{}---\n{root}", set("{{ .name }}", helm, &rest)), &[("clusters/all.yaml", &deployed)]);
    let explained = service.post("/explain", &request).await;
    assert_eq!(explained.ok()["values"], json!({"server": "https://eu.example.com", "zone": ""}));
    assert!(!explained.text.contains("hunter2"));
}

#[tokio::test]
async fn a_generators_template_and_a_patch_override_the_sets() {
    let service = Service::start(&[]);
    let rest = "goTemplate: true
generators:
- list: {elements: [{name: a, more: true}, {name: b, more: false}]}
- list:
    elements: [{name: c, more: false}]
    template: {metadata: {}, spec: {source: {repoURL: '', helm: {valuesObject: {own: 1}}}}}
templatePatch: |
  {{- if .more }}
  spec: {source: {helm: {valuesObject: {added: 1, dropped: null}, parameters: [{name: p, value: '2'}]}}}
  {{- end }}";
    let helm = "valuesObject: {kept: 1, dropped: 1}\nparameters: [{name: q, value: '1'}]";
    let expected =
        json!({"a": {"kept": 1, "added": 1, "p": 2}, "b": {"kept": 1, "dropped": 1, "q": 1}, "c": {"own": 1, "q": 1}});
    assert_eq!(values(&service, &set("{{ .name }}", helm, rest), &[]).await, expected);
}

#[tokio::test]
async fn a_fault_is_named_and_spares_the_other_applications() {
    let service = Service::start(&[]);
    let one = "{list: {elements: [{name: a, v: '1'}]}}";
    for (generator, cause) in [
        ("{pullRequest: {github: {}}}".to_owned(), "`pullRequest` generator"),
        (format!("{{matrix: {{generators: [{one}, {{plugin: {{}}}}]}}}}"), "`plugin` generator"),
        (format!("{{matrix: {{generators: [{one}]}}}}"), "exactly two"),
        (format!("{{matrix: {{generators: [{one}, {{list: {{elements: [{{name: b}}]}}}}]}}}}"), "different values"),
        (
            "{merge: {mergeKeys: [x], generators: [{list: {elements: [{a: b}, {a: c}]}}, {list: {}}]}}".to_owned(),
            "mergeKeys",
        ),
        ("{clusters: {selector: {matchLabels: {a: b}}}}".to_owned(), "define none"),
        ("{list: {elements: [{name: b, v: 1}]}}".to_owned(), "only strings"),
        ("{list: {elements: [{other: b}]}}".to_owned(), "Kubernetes refuses"),
        ("{list: {elements: [{name: b}, {name: b}]}}".to_owned(), "more than once"),
    ] {
        let request =
            request(&set("{{name}}", "values: 'v: {{v}}'", &format!("generators: [{one}, {generator}]")), &[]);
        let refused = service.post("/releases", &with(request.clone(), "withValues", json!(true))).await;
        assert!(refused.status == 422 && refused.text.contains(cause), "{generator}: {}", refused.text);
        assert_eq!(service.merge(with(request, "release", json!("a"))).await.ok(), json!({"v": 1}));
    }

    let misspelt =
        set("a", "", &format!("generators: [{one}]")).replace("kind: ApplicationSet", "kind: Applicationset");
    assert!(service.post("/releases", &request(&misspelt, &[])).await.text.contains("no such kind"));

    let unfilled = request(&set("a", "values: |\n  a: {{v}}\n  b: {{typo}}", &format!("generators: [{one}]")), &[]);
    assert_eq!(service.merge(unfilled).await.refused(422, "invalid_source", "no generator gives")["line"], 14);

    let rest = format!(
        "{GO}goTemplateOptions: [missingkey=error]\ngenerators: [{one}, {{list: {{elements: [{{name: b}}]}}}}]"
    );
    let request = request(&set("{{ .name }}", "values: |\n  a: 1\n  v: {{ .v }}", &rest), &[]);
    let problem = service.merge(with(request, "release", json!("b"))).await.refused(422, "template_failed", "\"v\"");
    assert_eq!((&problem["source"], &problem["line"]), (&json!("app.yaml"), &json!(14)));
}
