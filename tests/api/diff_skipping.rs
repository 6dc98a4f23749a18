//! A diff folds a release on both sides only if a changed file touches it. `-v` tells which.

use serde_json::{Value, json};

use crate::support::git::Repository;
use crate::support::{valuesd, write};

/// The changes as release, key and new value, and the releases that were skipped, after these edits.
fn diff_after(repository: &Repository, project: &str, edits: &[(&str, &str)]) -> (Value, Vec<String>) {
    edits.iter().for_each(|(path, text)| write(&repository.path().join(path), text));
    let mut diff = valuesd();
    diff.current_dir(repository.path()).args("diff -v --base HEAD -o json".split(' ')).args(project.split(' '));
    let output = diff.output().unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{log}");
    repository.git(&["checkout", "."]);
    repository.git(&["clean", "--force", "-d"]);

    let parsed: Vec<&str> = log.lines().filter(|line| line.contains("parsing ")).collect();
    for line in parsed.iter().filter(|line| edits.iter().all(|(path, _)| !line.contains(path))) {
        assert_eq!(parsed.iter().filter(|other| *other == line).count(), 1, "{line}");
    }
    let diff: Value = serde_json::from_slice(&output.stdout).unwrap();
    let changes = diff["changes"].as_array().unwrap().iter();
    let changes = changes.map(|change| json!([change["release"], change["key"], change["to"]["value"]])).collect();
    let skipped =
        log.lines().filter_map(|line| Some(line.split_once("skipping ")?.1.split_once(", since no changed")?.0));
    (changes, skipped.map(str::to_owned).collect())
}

#[test]
fn a_helmfiles_release_is_touched_by_what_it_reads_lists_or_finds_absent() {
    let repository = Repository::new(&[
        (
            "helmfile.yaml",
            "missingFileHandler: Info
releases:
- {name: a, chart: r/c, values: [shared.yaml, a/values.gotmpl]}
- {name: b, chart: r/c, values: [shared.yaml, a/other.gotmpl, optional.yaml]}
- {name: c, chart: r/c, values: ['c/*.yaml']}",
        ),
        ("shared.yaml", "shared: 1"),
        ("a/values.gotmpl", r#"helped: {{ template "help" }}"#),
        ("a/other.gotmpl", r#"helped: {{ template "help" }}"#),
        ("a/_help.tpl", r#"{{ define "help" }}1{{ end }}"#),
    ]);
    let after = |path, text| diff_after(&repository, "--helmfile helmfile.yaml", &[(path, text)]);
    let skipping = |changes: Value, names: &[&str]| (changes, names.iter().map(|name| (*name).to_owned()).collect());
    assert_eq!(after("README.md", "text"), skipping(json!([]), &["a", "b", "c"]));
    assert_eq!(after("shared.yaml", "shared: 2"), skipping(json!([["a", "shared", 2], ["b", "shared", 2]]), &["c"]));
    let helper = after("a/_help.tpl", r#"{{ define "help" }}2{{ end }}"#);
    assert_eq!(helper, skipping(json!([["a", "helped", 2], ["b", "helped", 2]]), &["c"]));
    assert_eq!(after("optional.yaml", "new: 1"), skipping(json!([["b", "new", 1]]), &["a", "c"]));
    assert_eq!(after("c/new.yaml", "new: 1"), skipping(json!([["c", "new", 1]]), &["a", "b"]));
}

#[test]
fn a_helm_release_is_touched_by_the_objects_that_it_names_wherever_those_are() {
    let kustomization = |name: &str| {
        format!(
            "apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {{name: apply-{name}, namespace: apps}}
spec:
  path: ./{name}
  sourceRef: {{kind: GitRepository, name: flux-system}}
  postBuild: {{substituteFrom: [{{kind: ConfigMap, name: variables}}]}}
---
"
        )
    };
    let release = |name: &str, spec: &str| {
        format!(
            "apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {{name: {name}, namespace: apps}}
spec: {{chart: {{spec: {{chart: c, sourceRef: {{kind: HelmRepository, name: charts}}}}}}, {spec}}}"
        )
    };
    let map = |name: &str, data: &str| {
        format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}, namespace: apps}}, data: {{{data}}}}}")
    };
    let repository = Repository::new(&[
        ("cluster/all.yaml", &["a", "b", "c", "maps", "settings"].map(kustomization).concat()),
        ("a/release.yaml", &release("a", "values: {size: 1}")),
        ("b/release.yaml", &release("b", "valuesFrom: [{kind: ConfigMap, name: extra, optional: true}]")),
        ("c/release.yaml", &release("c", "values: {zone: '${ZONE}'}")),
        ("maps/other.yaml", &map("other", "a: b")),
        ("settings/variables.yaml", &map("variables", "ZONE: east")),
    ]);
    let after = |path, text: String| diff_after(&repository, "--manifests cluster", &[(path, &text)]);
    let skipping =
        |changes: Value, names: &[&str]| (changes, names.iter().map(|name| format!("apps/{name}")).collect());
    assert_eq!(
        after("a/release.yaml", release("a", "values: {size: 2}")),
        skipping(json!([["apps/a", "size", 2]]), &["b", "c"])
    );
    let variable = after("settings/variables.yaml", map("variables", "ZONE: west"));
    assert_eq!(variable, skipping(json!([["apps/c", "zone", "west"]]), &["a", "b"]));
    let extra = map("extra", "values.yaml: 'more: 1'");
    assert_eq!(after("maps/extra.yaml", extra.clone()), skipping(json!([["apps/b", "more", 1]]), &["a", "c"]));

    // Only the base has read the file that this object came from.
    repository.commit(&[("maps/extra.yaml", &extra)]);
    assert_eq!(after("maps/extra.yaml", String::new()), skipping(json!([["apps/b", "more", null]]), &["a", "c"]));
}
