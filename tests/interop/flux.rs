//! `valuesFrom`, `substituteFrom` and `cluster`, beside the real Flux on a real API server; and charts in a registry.

use std::path::Path;
use std::process::Command;
use std::sync::Once;

use data_encoding::HEXLOWER;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::cluster::{Namespace, admin_kubeconfig};
use crate::kustomize::{built_values, flux_build, kustomize_build, unpacked};
use crate::kustomize_overlays::Overlays;
use crate::registry::{Auth, LOGIN, Registry};
use crate::support::charts::manifest;
use crate::support::manifests::{files, request, values_by_id};
use crate::support::{Service, failure, stdout, valuesd, write};
use crate::tools::tool;

fn with_flux(name: &'static str) -> Namespace {
    static DEFINED: Once = Once::new();
    let namespace = Namespace::create(name);
    DEFINED.call_once(|| {
        let folder = tempfile::tempdir().unwrap();
        let exported = stdout(tool("flux", folder.path()).args(["install", "--export"]));
        let definitions = exported.split("\n---\n").filter(|text| text.contains("\nkind: CustomResourceDefinition\n"));
        write(&folder.path().join("crds.yaml"), definitions.collect::<Vec<_>>().join("\n---\n"));
        stdout(namespace.kubectl().current_dir(&folder).args(["apply", "--server-side", "--filename=crds.yaml"]));
        stdout(namespace.kubectl().args(["wait", "--for=condition=Established", "--timeout=2m", "crd", "--all"]));
    });
    namespace
}

/// As kustomize-controller applies them.
fn apply_build(namespace: &Namespace, folder: &Path) {
    write(&folder.join("built.yaml"), stdout(&mut kustomize_build(folder)));
    stdout(namespace.kubectl().current_dir(folder).args(["apply", "--server-side", "--filename=built.yaml"]));
}

/// What helm-controller's own code composes, or null if it refuses.
fn composed(namespace: &Namespace, folder: &Path, release: &str) -> Value {
    let output =
        namespace.tool("flux", folder).args(["debug", "helmrelease", release, "--show-values"]).output().unwrap();
    if output.status.success() { serde_yaml::from_slice(&output.stdout).unwrap() } else { Value::Null }
}

fn releases(folder: &Path) -> Command {
    let mut releases = valuesd();
    releases.current_dir(folder).env("KUBECONFIG", admin_kubeconfig());
    releases.args(["releases", "--manifests", "top", "--with-values", "-o", "json"]);
    releases
}

fn printed_values(releases: &mut Command) -> Value {
    values_by_id(&serde_json::from_slice(&releases.arg("--keep-going").output().unwrap().stdout).unwrap())
}

#[test]
fn generated_references_are_composed_as_in_the_controller() {
    let namespace = with_flux("values-from");
    let texts: Vec<String> =
        (0..100).map(|seed| Overlays::new(seed).values_from(&format!("r{seed}"), namespace.0)).collect();
    let text = format!("== top/kustomization.yaml\nresources: [all.yaml]\n== top/all.yaml\n{}", texts.join("---\n"));
    let folder = unpacked(&files(&text));
    apply_build(&namespace, folder.path());
    let got = printed_values(&mut releases(folder.path()));
    let mut refused = 0;
    let mut differences = Vec::new();
    for (seed, text) in texts.iter().enumerate() {
        let expected = composed(&namespace, folder.path(), &format!("r{seed}"));
        refused += usize::from(expected.is_null());
        let got = &got[format!("values-from/r{seed}")];
        if *got != expected {
            differences.push(format!("{text}\nFlux:    {expected}\nvaluesd: {got}"));
        }
    }
    println!("Flux refused {refused} of {}", texts.len());
    assert!(differences.is_empty(), "{} differ:\n{}", differences.len(), differences.join("\n\n"));
    assert!(refused < texts.len() / 2);
}

#[test]
fn a_generated_config_map_is_found_under_its_hashed_name() {
    let namespace = with_flux("hashed");
    let folder = unpacked(&files(
        "== top/kustomization.yaml
namespace: hashed
resources: [release.yaml]
configurations: [references.yaml]
configMapGenerator: [{name: shop, files: [values.yaml]}]
secretGenerator: [{name: keys, envs: [keys.env]}]
== top/references.yaml
nameReference:
- {kind: ConfigMap, fieldSpecs: [{kind: HelmRelease, path: spec/valuesFrom/name}]}
- {kind: Secret, fieldSpecs: [{kind: HelmRelease, path: spec/valuesFrom/name}]}
== top/values.yaml
enabled: yes
== top/keys.env
PASSWORD=\"007\"
== top/release.yaml
@HelmRelease shop
spec:
  interval: 1h
  chartRef: {kind: OCIRepository, name: any}
  values: {own: yes}
  valuesFrom: [{kind: ConfigMap, name: shop}, {kind: Secret, name: keys, valuesKey: PASSWORD, targetPath: db.password}]",
    ));
    apply_build(&namespace, folder.path());
    let expected = composed(&namespace, folder.path(), "shop");
    assert_eq!(expected, json!({"enabled": true, "own": "yes", "db": {"password": "007"}}));
    assert_eq!(printed_values(&mut releases(folder.path()))["hashed/shop"], expected);
}

#[tokio::test]
async fn what_the_manifests_lack_comes_from_the_cluster() {
    let namespace = with_flux("live");
    namespace.put("ConfigMap", "settings", &[("HOST", "shop.example"), ("COUNT", "1"), ("STAGE", "lost")]);
    namespace.put("Secret", "keys", &[("COUNT", "2\n"), ("PASSWORD", "hunter2")]);
    namespace.put("Secret", "db", &[("values.yaml", "db: {password: hunter3}")]);
    let repository = files(
        "== top/apps.yaml
@Kustomization live/apps
spec:
  path: ./apps
  sourceRef: {kind: GitRepository, name: flux-system}
  postBuild:
    substitute: {STAGE: prod}
    substituteFrom: [{kind: ConfigMap, name: settings}, {kind: Secret, name: keys}, {kind: Secret, name: absent, optional: true}]
== apps/releases.yaml
@HelmRelease live/shop
spec:
  values: {host: '${STAGE}.${HOST}', count: '${COUNT}', password: '${PASSWORD}', other: '${OTHER:=default}'}
---
@HelmRelease live/db
spec:
  interval: 1h
  chartRef: {kind: OCIRepository, name: any}
  valuesFrom: [{kind: Secret, name: db}, {kind: ConfigMap, name: absent, optional: true}]",
    );
    let folder = unpacked(&repository);
    // Even with its file, `flux build` wants the Kustomization that it starts from to be in the cluster.
    let root = "spec: {interval: 1h, prune: false, sourceRef: {kind: GitRepository, name: flux-system}}";
    namespace.apply(&files(&format!("== a\n@Kustomization live/root\n{root}"))["a"]);
    let mut expected = built_values(flux_build(namespace.tool("flux", folder.path()), folder.path(), "live"));
    assert_eq!(expected["live/shop"]["count"], 2);
    namespace.apply(repository["apps/releases.yaml"].split("---\n").last().unwrap());
    expected["live/db"] = composed(&namespace, folder.path(), "db");
    assert_eq!(printed_values(releases(folder.path()).arg("--cluster")), expected);
    assert!(failure(&mut releases(folder.path())).1.contains("--cluster"));

    let serve = |allowed| {
        Service::run(Service::command().env("KUBECONFIG", admin_kubeconfig()).args(["--kube-namespace", allowed]))
    };
    for release in ["shop", "db"] {
        let request = json!({"manifests": "top", "files": repository, "cluster": true, "release": release});
        let explained = serve("live").post("/explain", &request).await;
        assert!(explained.ok()["warnings"] == json!([]) && !explained.text.contains("hunter"), "{}", explained.text);
        serve("other").merge(request).await.refused(403, "source_forbidden", "--kube-namespace");
    }
}

#[tokio::test]
async fn a_chart_in_a_registry_is_found_by_each_kind_of_reference() {
    let registry = Registry::start(Auth::Basic).await;
    let scratch = tempfile::tempdir().unwrap();
    let team = format!("oci://{}/team", registry.host);
    let (user, password) = LOGIN;
    for version in ["1.0.0", "1.1.0", "2.0.0"] {
        write(&scratch.path().join("shop/Chart.yaml"), manifest("shop", version, ""));
        write(&scratch.path().join("shop/values.yaml"), format!("chart: {version}"));
        stdout(tool("helm", scratch.path()).args(["package", "shop"]));
        let login = ["--plain-http", "--username", user, "--password", password];
        stdout(tool("helm", scratch.path()).args(["push", &format!("shop-{version}.tgz"), &team]).args(login));
    }
    // Helm pushes only under versions.
    let manifests = format!("http://{}/v2/team/shop/manifests", registry.host);
    let curl = |flags: &[&str]| {
        stdout(tool("curl", scratch.path()).args(["-fsS", "--user", &format!("{user}:{password}")]).args(flags))
    };
    let media = "application/vnd.oci.image.manifest.v1+json";
    let first = curl(&["-H", &format!("Accept: {media}"), &format!("{manifests}/1.0.0")]);
    for tag in ["latest", "stable"] {
        curl(&["-XPUT", "-H", &format!("Content-Type: {media}"), "-d", &first, &format!("{manifests}/{tag}")]);
    }

    let service = Service::open_to_loopback(&[]);
    let by_ref = "chartRef: {kind: OCIRepository, name: shop}";
    let by_name = "chart: {spec: {chart: shop, version: ^1, sourceRef: {kind: HelmRepository, name: team}}}";
    let digest = format!("{{digest: 'sha256:{}', tag: 2.0.0}}", HEXLOWER.encode(&Sha256::digest(&first)));
    for (chart, reference, version) in [
        (by_ref, "{tag: 1.1.0}", "1.1.0"),
        (by_ref, "{tag: stable}", "1.0.0"),
        (by_ref, "{}", "1.0.0"),
        (by_ref, "{semver: '>1.0', tag: stable}", "2.0.0"),
        (by_ref, &digest, "1.0.0"),
        (by_name, "{}", "1.1.0"),
    ] {
        let text = format!(
            "== a.yaml
@HelmRelease apps/shop
spec: {{{chart}, values: {{own: 1}}}}
---
@OCIRepository apps/shop
spec: {{url: '{team}/shop', ref: {reference}, insecure: true, secretRef: {{name: login}}}}
---
@HelmRepository apps/team
spec: {{url: '{team}', type: oci, secretRef: {{name: login}}}}
---
@Secret apps/login
stringData: {{username: {user}, password: {password}}}"
        );
        let mut request = request("a.yaml", &text);
        request["view"] = json!("computed");
        assert_eq!(service.merge(request).await.ok(), json!({"own": 1, "chart": version}), "{reference}");
    }
}
