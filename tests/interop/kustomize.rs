//! Overlays beside the real `kustomize build` and `flux build`.

use std::path::Path;
use std::process::Command;

use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::kustomize_overlays::Overlays;
use crate::support::manifests::{Files, cases, files, values_by_id};
use crate::support::{Service, write};
use crate::tools::tool;

pub fn unpacked(files: &Files) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(path, text)| write(&folder.path().join(path), text));
    folder
}

pub fn kustomize_build(folder: &Path) -> Command {
    let mut kustomize = tool("kustomize", folder);
    kustomize.args(["build", "--load-restrictor=LoadRestrictionsNone", "top"]);
    kustomize
}

/// Builds the folder `top`, and all that it leads to.
pub fn flux_build(mut flux: Command, folder: &Path, namespace: &str) -> Command {
    let root = format!(
        "== a\n@Kustomization {namespace}/root\nspec: {{path: top, sourceRef: {{kind: GitRepository, name: flux-system}}}}"
    );
    write(&folder.join("root.yaml"), &files(&root)["a"]);
    flux.args(["build", "kustomization", "root", "--recursive", "--path=top", "--kustomization-file=root.yaml"]);
    flux.arg(format!("--local-sources=GitRepository/{namespace}/flux-system=."));
    flux
}

fn flux_dry_run(folder: &Path) -> Command {
    let mut flux = flux_build(tool("flux", folder), folder, "flux-system");
    flux.arg("--dry-run");
    flux
}

/// The `spec.values` of the HelmReleases that a tool prints, or null if it refuses.
pub fn built_values(mut tool: Command) -> Value {
    let output = tool.output().unwrap();
    if !output.status.success() {
        return Value::Null;
    }
    let objects =
        serde_yaml::Deserializer::from_slice(&output.stdout).map(|object| Value::deserialize(object).unwrap());
    let release = |object: Value| {
        let values = object["spec"]["values"].as_object().cloned().unwrap_or_default();
        let metadata = &object["metadata"];
        json!({"name": metadata["name"], "namespace": metadata["namespace"].as_str().unwrap_or(""), "values": values})
    };
    let releases: Vec<Value> = objects.filter(|object| object["kind"] == "HelmRelease").map(release).collect();
    values_by_id(&json!({"releases": releases}))
}

#[test]
fn the_recorded_overlays_are_the_tools_answers() {
    for (name, build) in [("kustomize", kustomize_build as fn(&Path) -> Command), ("flux", flux_dry_run)] {
        for case in cases(name) {
            assert_eq!(built_values(build(unpacked(&case.files).path())), case.expected, "{}", case.name);
        }
    }
}

/// `OVERLAY_SEEDS=FIRST..END` tries others.
async fn compare(count: u64, generate: fn(&mut Overlays) -> String, build: fn(&Path) -> Command) {
    let given = std::env::var("OVERLAY_SEEDS").ok();
    let range = given.as_deref().and_then(|range| range.split_once(".."));
    let seeds = range.map_or(0..count, |(first, end)| first.parse().unwrap()..end.parse().unwrap());
    let service = Service::start(&[]);
    let mut built = 0;
    let mut differences = Vec::new();
    for seed in seeds.clone() {
        let text = generate(&mut Overlays::new(seed));
        let files = files(&text);
        let expected = built_values(build(unpacked(&files).path()));
        let reply = service.post("/releases", &json!({"manifests": "top", "files": files, "withValues": true})).await;
        let got = if reply.status == 422 { Value::Null } else { values_by_id(&reply.ok()) };
        built += u64::from(!expected.is_null());
        if got != expected {
            let problem = if got.is_null() { reply.text } else { String::new() };
            differences.push(format!("seed {seed}\n{text}\nthe tool: {expected}\nvaluesd:  {got} {problem}"));
        }
    }
    println!("the tool built {built} of {seeds:?}, and refused the others");
    assert!(differences.is_empty(), "{} differ:\n{}", differences.len(), differences.join("\n\n"));
    assert!(built * 2 > seeds.end - seeds.start);
}

#[tokio::test]
async fn generated_overlays_agree_with_kustomize() {
    compare(400, Overlays::overlay, kustomize_build).await;
}

#[tokio::test]
async fn generated_variables_agree_with_flux() {
    compare(150, Overlays::substitution, flux_dry_run).await;
}
