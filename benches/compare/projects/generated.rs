//! Projects of any size, shaped like those that teams keep: shared files, and a few dozen values for each release.

use std::path::Path;

use serde_json::json;

use crate::support::write;

const ENVIRONMENTS: &str = "environments:\n  default:\n    values: [../environment.yaml]\n";

fn settings(prefix: &str, count: usize) -> String {
    (0..count).map(|n| format!("{prefix}{n}:\n  enabled: true\n  port: {}\n  name: part-{n}\n", 8000 + n)).collect()
}

fn write_shared_helmfile_parts(folder: &Path) {
    write(&folder.join("chart/Chart.yaml"), "apiVersion: v2\nname: chart\nversion: 1.0.0\n");
    write(&folder.join("environment.yaml"), format!("domain: example.com\n{}", settings("stage", 20)));
    write(&folder.join("common.yaml"), settings("common", 10));
    write(&folder.join("states/environments.yaml"), ENVIRONMENTS);
}

/// Writes its values, and gives its entry in a helmfile that is in `states/`.
fn helmfile_release(folder: &Path, number: usize) -> String {
    let computed = "host: {{ .Release.Name }}.{{ .Values.domain }}\nstage:\n{{ toYaml .Values.stage1 | indent 2 }}\n";
    write(&folder.join(format!("values/app-{number}.yaml.gotmpl")), settings("own", 5) + computed);
    let values = ["../common.yaml".to_owned(), format!("../values/app-{number}.yaml.gotmpl")];
    let release = json!({"name": format!("app-{number}"), "namespace": "apps", "chart": "../chart", "values": values});
    format!("- {release}\n")
}

pub const HELMFILE: &str = "states/helmfile.yaml";

/// One helmfile with this many releases.
pub fn helmfile(folder: &Path, count: usize) {
    write_shared_helmfile_parts(folder);
    let releases: String = (0..count).map(|number| helmfile_release(folder, number)).collect();
    write(&folder.join(HELMFILE), format!("bases: [environments.yaml]\n---\nreleases:\n{releases}"));
}

/// This many helmfiles with a release each, which share a base.
pub fn nested_helmfiles(folder: &Path, count: usize) {
    write_shared_helmfile_parts(folder);
    for number in 0..count {
        let state = format!("bases: [environments.yaml]\n---\nreleases:\n{}", helmfile_release(folder, number));
        write(&folder.join(format!("states/app-{number}.yaml")), state);
    }
    write(&folder.join(HELMFILE), "helmfiles: [app-*.yaml]\n");
}

pub const CLUSTER: &str = "cluster";

fn helm_release(number: usize) -> String {
    let values = (settings("own", 15) + "host: app.${DOMAIN}").replace('\n', "\n    ");
    format!(
        "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: app-{number}\nspec:\n  \
        interval: 1h\n  chartRef: {{kind: OCIRepository, name: app}}\n  values:\n    {values}\n"
    )
}

fn flux_kustomization(name: &str) -> String {
    let spec = json!({
        "interval": "1h",
        "prune": true,
        "path": format!("./apps/{name}"),
        "targetNamespace": "apps",
        "components": ["../../component"],
        "sourceRef": {"kind": "GitRepository", "name": "flux-system"},
        "postBuild": {"substitute": {"DOMAIN": "example.com"}},
    });
    let metadata = json!({"name": name, "namespace": "flux-system"});
    json!({"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization", "metadata": metadata, "spec": spec})
        .to_string()
}

fn adding(key: &str, target: &serde_json::Value) -> serde_json::Value {
    let patch = json!([{"op": "add", "path": format!("/spec/values/{key}"), "value": 1}]);
    json!({"target": target, "patch": patch.to_string()})
}

fn write_component(folder: &Path) {
    let patches = [adding("shared", &json!({"kind": "HelmRelease"}))];
    let component = json!({"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component", "patches": patches});
    write(&folder.join("component/kustomization.yaml"), component.to_string());
}

/// This many Flux Kustomizations with a release each, which share a component.
pub fn flux(folder: &Path, count: usize) {
    write_component(folder);
    for number in 0..count {
        let name = format!("app-{number}");
        write(&folder.join(format!("{CLUSTER}/{name}.yaml")), flux_kustomization(&name));
        write(&folder.join(format!("apps/{name}/kustomization.yaml")), "resources: [release.yaml]\n");
        write(&folder.join(format!("apps/{name}/release.yaml")), helm_release(number));
    }
}

/// One kustomization with this many releases, and a patch for each.
pub fn patches(folder: &Path, count: usize) {
    write_component(folder);
    write(&folder.join(format!("{CLUSTER}/all.yaml")), flux_kustomization("all"));
    let releases: Vec<String> = (0..count).map(helm_release).collect();
    write(&folder.join("apps/all/releases.yaml"), releases.join("---\n"));
    let patch = |number| adding("patched", &json!({"kind": "HelmRelease", "name": format!("app-{number}")}));
    let patches: Vec<_> = (0..count).map(patch).collect();
    let kustomization = json!({"resources": ["releases.yaml"], "patches": patches});
    write(&folder.join("apps/all/kustomization.yaml"), kustomization.to_string());
}
