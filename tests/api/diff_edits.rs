//! Whatever is edited in a project, its diff shows the change or names the file.

use std::collections::BTreeMap;

use proptest::prelude::*;
use serde_json::{Value, json};
use valuesd::{DiffRequest, Limits, ReleasesRequest, Resolver};

/// Files, each a list of documents. A text that starts with this decides how a release is deployed.
type Project = BTreeMap<String, Vec<Value>>;
const DECIDES: &str = "it-";

fn chart(project: &mut Project) {
    let dependencies = json!([{"name": "cache", "version": "it-1", "repository": "https://charts.example.com"}]);
    let manifest = json!({"name": "shop", "version": "it-2", "appVersion": "it-3", "description": "words", "dependencies": dependencies});
    project.insert("chart/Chart.yaml".into(), vec![manifest]);
    project.insert("chart/values.yaml".into(), vec![json!({"own": "it-default", "size": "overridden"})]);
    project.insert("chart/templates/map.yaml".into(), vec![json!({"data": {"a": "template"}})]);
}

fn helmfile(releases: usize) -> (Value, Project) {
    let mut project = Project::new();
    let release = |number| {
        json!({"name": format!("it-shop{number}"), "namespace": "it-apps", "kubeContext": "it-prod", "chart": "./chart",
            "labels": {"tier": "web"}, "values": ["shared.yaml", format!("values/{number}.yaml"), {"inline": "it-inline"}],
            "set": [{"name": "flag", "value": "it-set"}], "postRenderer": "it-program",
            "jsonPatches": [{"target": {"kind": "it-kind"}, "patch": [{"op": "add", "path": "/a", "value": "it-patched"}]}]})
    };
    let defaults = json!({"args": ["it-argument"], "cascade": "it-cascade"});
    let releases_list: Vec<Value> = (0..releases).map(release).collect();
    let helmfile = json!({"kubeVersion": "it-version", "helmDefaults": defaults, "releases": releases_list});
    project.insert("helmfile.yaml".into(), vec![helmfile]);
    project.insert("shared.yaml".into(), vec![json!({"shared": "it-shared", "size": "overridden"})]);
    project.extend((0..releases).map(|number| (format!("values/{number}.yaml"), vec![json!({"size": "it-size"})])));
    chart(&mut project);
    (json!({"helmfile": "helmfile.yaml"}), project)
}

fn flux(releases: usize) -> (Value, Project) {
    let mut project = Project::new();
    let object = |api: &str, kind: &str, name: &str, key: &str, body: Value| json!({"apiVersion": api, "kind": kind, "metadata": {"name": name, "namespace": "apps"}, key: body});
    let source = json!({"kind": "GitRepository", "name": "flux-system"});
    let kustomization = |name: &str| {
        let spec = json!({"path": name, "interval": "1h", "sourceRef": source,
            "postBuild": {"substituteFrom": [{"kind": "ConfigMap", "name": "variables"}]}});
        object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, "spec", spec)
    };
    let mut cluster = vec![kustomization("settings")];
    for name in (0..releases).map(|number| format!("app{number}")) {
        let spec = json!({"interval": "1h", "releaseName": "it-name", "targetNamespace": "it-target", "storageNamespace": "it-store",
            "kubeConfig": {"secretRef": {"name": "it-cluster"}}, "chart": {"spec": {"chart": "chart", "sourceRef": source}},
            "postRenderers": [{"kustomize": {"images": [{"name": "it-image", "newTag": "it-tag"}]}}],
            "valuesFrom": [{"kind": "ConfigMap", "name": "shared"}], "values": {"size": "it-size", "zone": "${ZONE}"}});
        project.insert(
            format!("{name}/release.yaml"),
            vec![object("helm.toolkit.fluxcd.io/v2", "HelmRelease", &name, "spec", spec)],
        );
        project.insert(
            format!("{name}/map.yaml"),
            vec![object("v1", "ConfigMap", &name, "data", json!({"mode": "calm"}))],
        );
        cluster.push(kustomization(&name));
    }
    project.insert("cluster/all.yaml".into(), cluster);
    project.insert(
        "settings/variables.yaml".into(),
        vec![object("v1", "ConfigMap", "variables", "data", json!({"ZONE": "it-zone", "SPARE": "spare"}))],
    );
    project.insert(
        "settings/shared.yaml".into(),
        vec![object("v1", "ConfigMap", "shared", "data", json!({"values.yaml": "shared: text"}))],
    );
    chart(&mut project);
    (json!({"manifests": "cluster"}), project)
}

fn argo(releases: usize) -> (Value, Project) {
    const URL: &str = "https://git.example.com/deploy.git";
    let mut project = Project::new();
    for number in 0..releases {
        let helm = json!({"releaseName": "it-name", "kubeVersion": "it-version", "valueFiles": [format!("../values/{number}.yaml")],
            "valuesObject": {"inline": "it-inline"}, "parameters": [{"name": "flag", "value": "it-set"}]});
        let spec = json!({"project": "it-project", "destination": {"server": "it-server", "namespace": "it-target"},
            "syncPolicy": {"syncOptions": ["it-option"]}, "source": {"repoURL": URL, "path": "chart", "helm": helm}});
        let metadata = json!({"name": format!("it-app{number}"), "annotations": {"note": "words"}});
        let application =
            json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": metadata, "spec": spec});
        project.insert(format!("apps/{number}.yaml"), vec![application]);
        project.insert(format!("values/{number}.yaml"), vec![json!({"size": "it-size"})]);
    }
    chart(&mut project);
    (json!({"manifests": "apps", "repositoryUrl": [URL]}), project)
}

fn texts(value: &mut Value) -> Vec<&mut String> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter_mut().flat_map(texts).collect(),
        Value::Object(entries) => entries.values_mut().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}

fn request(fields: &Value, project: &Project) -> Value {
    let text = |documents: &Vec<Value>| {
        let documents = documents.iter().map(|document| serde_yaml::to_string(document).unwrap());
        documents.collect::<Vec<_>>().join("---\n")
    };
    let mut request = fields.clone();
    request["files"] = project.iter().map(|(path, documents)| (path.clone(), Value::from(text(documents)))).collect();
    request["workingDirectory"] = json!("/project");
    request
}

async fn values_of(resolver: &Resolver, mut request: Value) -> BTreeMap<String, Value> {
    request.as_object_mut().unwrap().extend([
        ("withValues".into(), json!(true)),
        ("keepGoing".into(), json!(true)),
        ("view".into(), json!("own")),
    ]);
    let Ok(listed) = resolver.releases(ReleasesRequest::parse(request.to_string()).unwrap()).await else {
        return BTreeMap::new();
    };
    let listed = serde_json::to_value(listed).unwrap();
    let releases = listed["releases"].as_array().unwrap().iter().filter(|release| release["values"].is_object());
    releases
        .map(|release| {
            (
                format!("{}/{}", release["namespace"].as_str().unwrap(), release["name"].as_str().unwrap()),
                release["values"].clone(),
            )
        })
        .collect()
}

async fn check((fields, before): (Value, Project), choice: prop::sample::Index) {
    let mut after = before.clone();
    let mut all: Vec<(&String, &mut String)> = Vec::new();
    for (path, documents) in &mut after {
        all.extend(documents.iter_mut().flat_map(texts).map(|text| (path, text)));
    }
    let (path, text) = all.swap_remove(choice.index(all.len()));
    let decides = text.starts_with(DECIDES);
    text.push_str("x9");
    let (path, edited) = (path.clone(), text.clone());

    let resolver = Resolver::confined(None, Limits::default());
    let [from, to] = [&before, &after].map(|project| request(&fields, project));
    let sides = json!({"from": from, "to": to, "keepGoing": true});
    // An edit can make the project unreadable as a whole, which is no silence either.
    let Ok(diff) = resolver.diff(DiffRequest::parse(sides.to_string()).unwrap()).await else {
        assert!(!decides, "{path}: {edited}");
        return;
    };
    let shown = diff.to_text().unwrap();
    let context = format!("{path}: {edited}\n{shown}");
    assert!(!shown.starts_with("No changes") && shown.contains(&path) || diff.failure().is_some(), "{context}");
    if decides {
        assert!(diff.has_changes() && shown.contains(&edited) && diff.uncovered().is_empty(), "{context}");
    }

    // The diff skips releases, and the lists do not.
    let (old, new) = (values_of(&resolver, from).await, values_of(&resolver, to).await);
    for (release, values) in &old {
        let is_listed =
            diff.changes().iter().any(|change| change.release.as_deref() == Some(release.trim_start_matches('/')));
        assert!(new.get(release).is_none_or(|now| (now != values) == is_listed), "{release}, after {context}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, max_shrink_iters: 0, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_edit_of_any_field_is_shown_or_its_file_is_named(kind in 0..3_usize, releases in 1..4_usize, choice: prop::sample::Index) {
        let project = [helmfile, flux, argo][kind](releases);
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(check(project, choice));
    }
}
