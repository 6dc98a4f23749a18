//! A project's own tool: how to run it on all releases, and what it then says of each.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::{stdout, write};

/// Values by `namespace/name`.
pub type Answers = BTreeMap<String, Value>;

#[derive(Clone)]
pub enum Entry {
    Helmfile { file: String, environment: String },
    Flux { path: String },
}

impl Entry {
    pub fn flags(&self) -> Vec<&str> {
        match self {
            Self::Helmfile { file, environment } => vec!["--helmfile", file, "-e", environment],
            Self::Flux { path } => vec!["--manifests", path],
        }
    }

    pub fn peer_name(&self) -> &'static str {
        match self {
            Self::Helmfile { .. } => "helmfile write-values",
            Self::Flux { .. } => "flux build --recursive",
        }
    }

    /// How many times as fast as the peer valuesd is meant to be.
    pub fn target(&self) -> f64 {
        match self {
            Self::Helmfile { .. } => 10.0,
            Self::Flux { .. } => 15.0,
        }
    }

    /// It keeps the benchmark's variables, which a helmfile may need. `scratch` takes what it writes.
    pub fn peer(&self, project: &Path, scratch: &Path) -> Command {
        match self {
            Self::Helmfile { file, environment } => {
                let written = scratch.join("{{ .Release.Namespace }}@{{ .Release.Name }}");
                let mut helmfile = Command::new("helmfile");
                helmfile.current_dir(project).args(["-f", file, "-e", environment, "write-values", "--skip-deps"]);
                helmfile.arg("--output-file-template").arg(written);
                helmfile
            }
            Self::Flux { path } => {
                let top = scratch.join("top.yaml");
                write(&top, top_kustomization(path).to_string());
                let mut flux = Command::new("flux");
                flux.current_dir(project).args(["build", "kustomization", "top", "--dry-run", "--recursive"]);
                flux.args(["--path", path, "--local-sources=GitRepository/flux-system/flux-system=."]);
                flux.arg("--kustomization-file").arg(top);
                flux
            }
        }
    }

    pub fn peers_answers(&self, project: &Path, scratch: &Path) -> Answers {
        let printed = stdout(&mut self.peer(project, scratch));
        match self {
            Self::Helmfile { .. } => written_values(scratch),
            Self::Flux { .. } => helm_releases(&printed),
        }
    }
}

fn top_kustomization(path: &str) -> Value {
    let source = json!({"kind": "GitRepository", "name": "flux-system"});
    json!({
        "apiVersion": "kustomize.toolkit.fluxcd.io/v1",
        "kind": "Kustomization",
        "metadata": {"name": "top", "namespace": "flux-system"},
        "spec": {"interval": "1h", "path": path, "prune": true, "sourceRef": source},
    })
}

fn written_values(folder: &Path) -> Answers {
    let answer = |file: std::fs::DirEntry| {
        let values = serde_yaml::from_slice(&std::fs::read(file.path()).unwrap()).unwrap();
        (file.file_name().to_string_lossy().replace('@', "/"), values)
    };
    std::fs::read_dir(folder).unwrap().map(Result::unwrap).map(answer).collect()
}

fn helm_releases(manifests: &str) -> Answers {
    let objects = serde_yaml::Deserializer::from_str(manifests).map(|document| Value::deserialize(document).unwrap());
    let answer = |object: Value| {
        let values = object.pointer("/spec/values").cloned().unwrap_or_else(|| json!({}));
        (id(&object["metadata"]), values)
    };
    objects.filter(|object| object["kind"] == "HelmRelease").map(answer).collect()
}

pub fn id(named: &Value) -> String {
    format!("{}/{}", named["namespace"].as_str().unwrap_or_default(), named["name"].as_str().unwrap())
}
