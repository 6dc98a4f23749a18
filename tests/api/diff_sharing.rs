//! One side of a diff takes over the other's build of a Kustomization only if building would give the same.

use serde_json::{Value, json};

use crate::support::git::Repository;
use crate::support::{valuesd, write};

fn kustomization(name: &str, spec: &str) -> String {
    format!(
        "apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {{name: {name}, namespace: apps}}
spec: {{path: ./{name}, sourceRef: {{kind: GitRepository, name: flux-system}}, {spec}}}"
    )
}

fn release(name: &str, spec: &str) -> String {
    format!(
        "apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {{name: {name}, namespace: apps}}
spec: {{chart: {{spec: {{chart: c, sourceRef: {{kind: HelmRepository, name: charts}}}}}}, {spec}}}"
    )
}

fn patch(key: &str, value: u32) -> String {
    format!("[{{op: add, path: /spec/values/{key}, value: {value}}}]")
}

fn with_inline_patch(value: u32) -> String {
    kustomization("shop", &format!("patches: [{{target: {{kind: HelmRelease}}, patch: '{}'}}]", patch("inline", value)))
}

/// `shop` reads a file in each way that a build can. The component's patch matches only in `other`.
fn repository() -> Repository {
    let from_map = "values: {size: 1}, valuesFrom: [{kind: ConfigMap, name: more}]";
    Repository::new(&[
        ("cluster/shop.yaml", &with_inline_patch(1)),
        ("cluster/other.yaml", &kustomization("other", "components: [../part]")),
        (
            "shop/kustomization.yaml",
            "resources: [../base]
components: [../part]
patches: [{target: {kind: HelmRelease}, path: patch.yaml}]
generatorOptions: {disableNameSuffixHash: true}
configMapGenerator: [{name: more, namespace: apps, files: [values.yaml]}]",
        ),
        ("shop/patch.yaml", &patch("patched", 1)),
        ("shop/values.yaml", "generated: 1"),
        ("base/kustomization.yaml", "resources: [release.yaml]"),
        ("base/release.yaml", &release("shop", from_map)),
        ("base/spare.yaml", &release("shop", &from_map.replace("size: 1", "size: 3"))),
        (
            "part/kustomization.yaml",
            "kind: Component
patches:
- {target: {name: other}, path: patch.yaml}
- {target: {name: nothing}, path: patch.yaml}",
        ),
        ("part/patch.yaml", &patch("part", 1)),
        ("other/kustomization.yaml", "resources: [release.yaml]"),
        ("other/release.yaml", &release("other", "values: {size: 1}")),
    ])
}

/// The diff, and those of the two Kustomizations whose builds were reused. The edits are undone.
fn diff(repository: &Repository) -> (Value, Vec<&'static str>) {
    let arguments = "diff -v --base HEAD --keep-going -o json --manifests cluster";
    let output = valuesd().current_dir(repository.path()).args(arguments.split(' ')).output().unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    repository.git(&["checkout", "."]);
    repository.git(&["clean", "--force", "-d"]);
    let reused = ["other", "shop"].into_iter().filter(|name| log.contains(&format!("reusing the build of {name},")));
    (serde_json::from_slice(&output.stdout).expect(&log), reused.collect())
}

#[test]
fn a_build_is_reused_unless_its_settings_or_one_of_its_files_have_changed() {
    let repository = repository();
    let moved = release("shop", "values: {size: 2}, valuesFrom: [{kind: ConfigMap, name: more}]");
    for (path, text, change, reused) in [
        ("base/release.yaml", &*moved, json!(["apps/shop", "size", 2]), &["other"][..]),
        ("base/kustomization.yaml", "resources: [spare.yaml]", json!(["apps/shop", "size", 3]), &["other"]),
        ("shop/patch.yaml", &patch("patched", 2), json!(["apps/shop", "patched", 2]), &["other"]),
        ("shop/values.yaml", "generated: 2", json!(["apps/shop", "generated", 2]), &["other"]),
        ("cluster/shop.yaml", &with_inline_patch(2), json!(["apps/shop", "inline", 2]), &["other"]),
        ("part/patch.yaml", &patch("part", 2), json!(["apps/other", "part", 2]), &[]),
    ] {
        write(&repository.path().join(path), text);
        let (diff, actually_reused) = diff(&repository);
        let changes = diff["changes"].as_array().unwrap().iter();
        let changes: Value =
            changes.map(|change| json!([change["release"], change["key"], change["to"]["value"]])).collect();
        assert_eq!((changes, &actually_reused[..]), (json!([change]), reused), "{path}");
    }
}

/// Either side may be the one that reuses a build, so this takes several runs.
#[test]
fn a_reused_build_still_tells_which_of_its_patches_have_matched() {
    let repository = repository();
    let edits = [("README.md", &["other", "shop"][..]), ("shop/values.yaml", &["other"])];
    for (path, reused) in edits.repeat(4) {
        write(&repository.path().join(path), "generated: 2");
        let (diff, actually_reused) = diff(&repository);
        let warnings = diff["warnings"].as_array().unwrap().iter();
        let unmatched = warnings.filter(|warning| warning["source"] == "part/kustomization.yaml");
        let lines: Value = unmatched.map(|warning| warning["line"].clone()).collect();
        assert_eq!((lines, &actually_reused[..]), (json!([4]), reused), "{path}");
    }
}

#[test]
fn a_build_is_not_reused_where_the_same_bytes_could_not_be_built() {
    let repository = repository();
    let top = repository.path();
    let fails_with = |cause: &str| {
        let (diff, reused) = diff(&repository);
        assert!(diff.to_string().contains(cause), "{diff}");
        assert_eq!(reused, ["other"]);
    };
    write(&top.join(".sourceignore"), "base/release.yaml");
    fails_with("leaves it out");

    write(&top.join("base/kustomization.yml"), "resources: [release.yaml]");
    fails_with("several kustomization files");

    let outside = tempfile::tempdir().unwrap();
    write(&outside.path().join("values.yaml"), "generated: 1");
    std::fs::remove_file(top.join("shop/values.yaml")).unwrap();
    std::os::unix::fs::symlink(outside.path().join("values.yaml"), top.join("shop/values.yaml")).unwrap();
    fails_with("leads out of the repository");
}
