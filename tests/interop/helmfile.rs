//! valuesd, and the recorded projects, beside the real helmfile.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::git::{Repository, location};
use crate::support::sops::Key;
use crate::support::{folder, helmfiles, stdout, valuesd, write};
use crate::tools::{helmfile_values, tool};

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/helmfile");

fn copy_example(to: &Path) {
    stdout(Command::new("cp").arg("-R").arg(format!("{EXAMPLE}/.")).arg(to));
}

/// The values of the prod environment, which both tools must agree on.
fn agreed(project: &Path) -> Value {
    let mut merge = valuesd();
    merge.current_dir(project).env("IMAGE_TAG", "1.10").args(["merge", "--request", "prod.request.yaml", "-o", "json"]);
    let merged: Value = serde_json::from_str(&stdout(&mut merge)).unwrap();
    assert_eq!(merged, helmfile_values(project, &["-e", "prod"], &[("IMAGE_TAG", "1.10")]));
    merged
}

#[test]
fn the_example_gives_what_helmfile_prints() {
    let project = folder(&[]);
    copy_example(project.path());
    let values = agreed(project.path());
    assert_eq!(values["database"], json!({"host": "db.prod.internal", "pool": 40}));
    assert_eq!((&values["replicas"], &values["image"]["tag"]), (&json!(6), &json!("1.10")));
    write(&project.path().join("local.yaml"), "replicas: 2\n");
    assert_eq!(agreed(project.path())["replicas"], 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn so_it_does_with_its_files_in_git() {
    let repository = Repository::new(&[]);
    copy_example(&repository.path());
    let first = repository.commit(&[("banner.txt", "first")]);
    repository.commit(&[("banner.txt", "tagged")]);
    repository.git(&["tag", "--annotate", "--message=release", "v1"]);
    repository.git(&["tag", "both"]);
    repository.commit(&[("banner.txt", "latest")]);
    repository.git(&["branch", "both"]);
    let host = repository.serve().await;
    let refs = [("main", "latest"), ("origin/main", "latest"), ("v1", "tagged"), ("both", "tagged")];
    for (name, banner) in refs.into_iter().chain([(&*first, "first"), (&first[..8], "first")]) {
        let project = folder(&[]);
        copy_example(project.path());
        for list in ["helmfile.yaml", "prod.request.yaml"].map(|list| project.path().join(list)) {
            let in_git = |text: String, file| text.replace(file, &location(&host, &format!("{file}?ref={name}")));
            let files = ["defaults.yaml", "local.yaml", "derived.yaml.gotmpl"];
            write(&list, files.into_iter().fold(std::fs::read_to_string(&list).unwrap(), in_git));
        }
        assert_eq!(agreed(project.path())["banner"], banner, "{name}");
    }
}

/// A Helm that renders the probe chart in place of each release's own.
const HELM_WITH_PROBE: &str = r#"#!/bin/sh
case " $* " in
*" version "*) exec helm "$@" ;;
*" template "*) while [ "$1" != template ]; do shift; done
  name=$2 && shift 3 && exec helm template "$name" "$HOME/probe" --namespace none "$@" ;;
esac
"#;
const RELEASE_PROBE: &str = r#"{{- $namespace := eq .Release.Namespace "none" | ternary "" .Release.Namespace }}
release: {{ dict "name" .Release.Name "namespace" $namespace "values" .Values | mustToJson | b64enc }}"#;

/// What `helmfile template` gives Helm for each release, or `None` if it fails.
/// With `view: computed`, the project's own charts are rendered, and must print what the probe does.
fn supplied_by_helmfile(project: &Path, request: &Value) -> Option<Vec<Value>> {
    let home = folder(&[
        ("helm", HELM_WITH_PROBE),
        ("probe/Chart.yaml", "{apiVersion: v2, name: probe, version: 1.0.0}"),
        ("probe/templates/probe.yaml", RELEASE_PROBE),
    ]);
    let helm = home.path().join("helm");
    std::fs::set_permissions(&helm, std::fs::Permissions::from_mode(0o755)).unwrap();
    let mut helmfile = tool("helmfile", project);
    let variables = &request["env"];
    helmfile.envs(variables.as_object().into_iter().flatten().map(|(name, value)| (name, value.as_str().unwrap())));
    helmfile.env("HOME", home.path()).args(["template", "--skip-deps"]).args(flags(request));
    if request["view"] != "computed" {
        helmfile.arg("--helm-binary").arg(helm);
    }
    let output = Some(helmfile.output().unwrap()).filter(|output| output.status.success())?;
    let printed = String::from_utf8(output.stdout).unwrap();
    let decoded = |encoded: &str| serde_json::from_slice(&data_encoding::BASE64.decode(encoded.as_bytes()).unwrap());
    let probes = printed.lines().filter_map(|line| line.trim_start().strip_prefix("release: "));
    let mut releases: Vec<Value> = probes.map(|encoded| decoded(encoded).unwrap()).collect();
    releases.sort_by_key(|release| ["namespace", "name"].map(|key| release[key].as_str().unwrap().to_owned()));
    Some(releases)
}

fn flags(request: &Value) -> Vec<String> {
    let mut flags = Vec::new();
    for (field, value) in request.as_object().unwrap() {
        let flag = match field.as_str() {
            "env" | "view" => continue,
            "sources" => "values",
            "helmfile" => "file",
            "stateValuesFile" => "state-values-file",
            "stateValuesSet" => "state-values-set",
            "stateValuesSetString" => "state-values-set-string",
            same => same,
        };
        let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        flags.extend(values.iter().map(|value| format!("--{flag}={}", value.as_str().unwrap())));
    }
    flags
}

#[test]
fn helmfile_still_gives_what_the_projects_record() {
    for name in helmfiles::NAMES {
        let project = helmfiles::project(name);
        let files: Vec<(&str, &str)> =
            project.files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
        let on_disk = folder(&files);
        for run in project.runs {
            let supplied = supplied_by_helmfile(on_disk.path(), &json!(run.request));
            assert_eq!(supplied, run.releases, "{name} {:?}", run.request);
        }
    }
}

#[test]
fn the_examples_releases_get_what_helmfile_gives_them() {
    let project = folder(&[]);
    copy_example(project.path());
    let mut releases = valuesd();
    releases.current_dir(project.path()).args([
        "releases",
        "--helmfile",
        ".",
        "-e",
        "prod",
        "--with-values",
        "-o",
        "json",
    ]);
    let listed: Value = serde_json::from_str(&stdout(&mut releases)).unwrap();
    let supplied = supplied_by_helmfile(project.path(), &json!({"environment": "prod"})).unwrap();
    assert_eq!([supplied.len(), listed["releases"].as_array().unwrap().len()], [2, 2]);
    for (index, release) in supplied.iter().enumerate() {
        assert_eq!(listed["releases"][index]["values"], release["values"]);
    }
}

#[test]
fn neither_decrypts_a_file_under_values() {
    let key = Key::generate();
    let helmfile = "environments: {default: {values: [s.yaml]}}\n---\n\
        releases: [{name: a, chart: repo/app, values: [s.yaml, {state: {{ .Values.token | quote }} }]}]";
    let project = folder(&[("helmfile.yaml.gotmpl", helmfile), ("s.yaml", &key.yaml("token: hunter2"))]);
    let mut merge = valuesd();
    merge.current_dir(project.path()).env("SOPS_AGE_KEY", key.secret());
    let merged: Value =
        serde_json::from_str(&stdout(merge.args(["merge", "--helmfile=.", "--release=a", "-o=json"]))).unwrap();
    let supplied = supplied_by_helmfile(project.path(), &json!({"env": {"SOPS_AGE_KEY": key.secret()}})).unwrap();
    assert_eq!(merged, supplied[0]["values"]);
    assert!(merged["state"].as_str().unwrap().starts_with("ENC["), "{merged}");
}
