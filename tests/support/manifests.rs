//! Small repositories of manifests, each written as one text in which `== PATH` starts a file.

use std::collections::BTreeMap;

use serde_json::{Value, json};

pub type Files = BTreeMap<String, String>;

pub fn files(text: &str) -> Files {
    let text = format!("\n{text}");
    let file = |part: &str| {
        let (path, content) = part.split_once('\n').unwrap_or((part, ""));
        (path.to_owned(), format!("{}\n", expanded(content.trim_end())))
    };
    text.split("\n== ").skip(1).map(file).collect()
}

/// A line such as `@HelmRelease apps/shop` stands for an object's first three lines.
fn expanded(text: &str) -> String {
    let line = |line: &str| {
        let Some((indent, header)) = line.split_once('@').filter(|(indent, _)| indent.trim().is_empty()) else {
            return line.to_owned();
        };
        let (kind, id) = header.split_once(' ').unwrap();
        let api = match kind {
            "HelmRelease" => "helm.toolkit.fluxcd.io/v2",
            "Kustomization" => "kustomize.toolkit.fluxcd.io/v1",
            "ArtifactGenerator" => "source.extensions.fluxcd.io/v1beta1",
            "Application" | "ApplicationSet" => "argoproj.io/v1alpha1",
            "ResourceSet" | "FluxInstance" => "fluxcd.controlplane.io/v1",
            "Deployment" => "apps/v1",
            "ConfigMap" | "Secret" | "Namespace" => "v1",
            _ => "source.toolkit.fluxcd.io/v1",
        };
        let metadata = match id.split_once('/') {
            Some((namespace, name)) => format!("{{name: {name}, namespace: {namespace}}}"),
            None => format!("{{name: {id}}}"),
        };
        format!("{indent}apiVersion: {api}\n{indent}kind: {kind}\n{indent}metadata: {metadata}")
    };
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

/// A request for the manifests at `entry` among these files.
pub fn request(entry: &str, text: &str) -> Value {
    json!({"manifests": entry, "files": files(text)})
}

/// The values in a reply of `/releases`, by `namespace/name`.
pub fn values_by_id(reply: &Value) -> Value {
    let id =
        |release: &Value| format!("{}/{}", release["namespace"].as_str().unwrap(), release["name"].as_str().unwrap());
    reply["releases"].as_array().unwrap().iter().map(|release| (id(release), release["values"].clone())).collect()
}

/// Each warning in a reply, as `CODE FILE:LINE`.
pub fn warnings(reply: &Value) -> Vec<String> {
    let text = |warning: &Value, key| warning[key].as_str().unwrap().to_owned();
    let short = |warning: &Value| format!("{} {}:{}", text(warning, "code"), text(warning, "source"), warning["line"]);
    reply["warnings"].as_array().into_iter().flatten().map(short).collect()
}

/// A repository whose folder `top` is built, with what the real tool made of it.
pub struct Case {
    pub name: String,
    pub files: Files,
    /// The values by `namespace/name`, or null if the tool refuses. The file `cause` then has a part of valuesd's error.
    pub expected: Value,
}

/// The cases of a file in tests/manifests. Each starts with `#### NAME` and ends with the file `expected`.
pub fn cases(name: &str) -> Vec<Case> {
    let text = std::fs::read_to_string(format!("{}/tests/manifests/{name}.txt", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let case = |part: &str| {
        let (name, text) = part.split_once('\n').unwrap();
        let mut files = files(text);
        let expected = serde_json::from_str(&files.remove("expected").unwrap()).unwrap();
        Case { name: name.to_owned(), files, expected }
    };
    let cases: Vec<Case> = text.split("#### ").skip(1).map(case).collect();
    assert!(!cases.is_empty());
    cases
}
