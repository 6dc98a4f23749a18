//! What Flux decrypts, and how. No controller can be run here, so the answers follow kustomize-controller's code.

use data_encoding::BASE64;
use serde_json::{Value, json};

use crate::references::Fixture;
use crate::support::Reply;
use crate::support::manifests::{files, warnings};

const CIPHERTEXT: &str = "ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]";

/// Explains a release with this `spec`, beside the objects of `apps/more.yaml`.
async fn explain(fixture: &Fixture, spec: &str, more: &str, settings: &str) -> Reply {
    let text = format!(
        "== cluster.yaml
@Kustomization flux-system/apps
spec: {{path: apps, sourceRef: {{kind: GitRepository, name: flux-system}}, decryption: {{provider: sops}}}}
== apps/kustomization.yaml
resources: [release.yaml, more.yaml]
generatorOptions: {{disableNameSuffixHash: true}}
{settings}
== apps/release.yaml
@HelmRelease shop
spec: {spec}"
    );
    files(&text).iter().for_each(|(path, text)| fixture.write(path, text));
    fixture.write("apps/more.yaml", more);
    fixture.service.post("/explain", &json!({"manifests": "cluster.yaml", "reveal": true})).await
}

fn secret(name: &str, password: &str) -> String {
    format!("apiVersion: v1\nkind: Secret\nmetadata:\n  name: {name}\nstringData:\n  password: {password}\n")
}

fn at(kind: &str, name: &str, key: &str) -> String {
    format!("{{kind: {kind}, name: {name}, valuesKey: {key}, targetPath: {name}, literal: true}}")
}

fn values(reply: &Reply) -> Value {
    reply.ok()["values"].take()
}

#[tokio::test]
async fn each_object_of_a_file_is_decrypted_by_itself() {
    let fixture = Fixture::start().await;
    let seal = |name, password| fixture.key.yaml_where("^stringData$", &secret(name, password));
    let more = [secret("plain", CIPHERTEXT), seal("one", "hunter1"), seal("other", "hunter2")].join("---\n");
    let spec = format!(
        "{{valuesFrom: [{}]}}",
        ["plain", "one", "other"].map(|name| at("Secret", name, "password")).join(", ")
    );
    let expected = json!({"plain": CIPHERTEXT, "one": "hunter1", "other": "hunter2"});
    let explained = explain(&fixture, &spec, &more, "").await;
    assert_eq!((values(&explained), warnings(&explained.ok())), (expected.clone(), vec![]));

    let edited = explain(&fixture, &spec, &more.replace("  name: other\n", "  name: other\ntype: Opaque\n"), "").await;
    assert_eq!(values(&edited), expected);
    assert!(matches!(&warnings(&edited.ok())[..], [only] if only.starts_with("mac_mismatch apps/more.yaml")));

    // The same file is refused where sops itself would read it.
    fixture.write("edited.yaml", seal("one", "hunter1").replace("name: one", "name: two"));
    fixture.service.merge(json!({"sources": ["edited.yaml"]})).await.refused(422, "invalid_source", "MAC");
}

#[tokio::test]
async fn ciphertext_that_is_only_data_passes() {
    let fixture = Fixture::start().await;
    fixture.write(
        "apps/patch.yaml",
        format!("{{kind: Any, metadata: {{name: _}}, spec: {{values: {{b: '{CIPHERTEXT}'}}}}}}"),
    );
    let patches = "patches: [{path: patch.yaml, target: {kind: HelmRelease}}]";
    let explained = explain(&fixture, &format!("{{values: {{a: '{CIPHERTEXT}'}}}}"), "", patches).await;
    assert_eq!((values(&explained), warnings(&explained.ok())), (json!({"a": CIPHERTEXT, "b": CIPHERTEXT}), vec![]));

    let patch = "kind: Any\nmetadata:\n  name: _\nspec:\n  values:\n    b: hunter2";
    fixture.write("apps/patch.yaml", fixture.key.yaml_where("^values$", patch));
    assert_eq!(values(&explain(&fixture, "{values: {}}", "", patches).await), json!({"b": "hunter2"}));
}

#[tokio::test]
async fn a_config_map_has_a_file_in_plain_only_if_a_secret_has_it_too() {
    let fixture = Fixture::start().await;
    fixture.write("apps/values.yaml", fixture.key.yaml("file: hunter1"));
    fixture.write("apps/app.env", fixture.key.env("LINE=hunter2"));
    let spec = format!("{{valuesFrom: [{{kind: ConfigMap, name: line}}, {}]}}", at("ConfigMap", "line", "LINE"));
    let generator = |field| format!("{field}: [{{name: line, files: [values.yaml], envs: [app.env]}}]\n");

    let both = generator("configMapGenerator") + &generator("secretGenerator");
    assert_eq!(values(&explain(&fixture, &spec, "", &both).await), json!({"file": "hunter1", "line": "hunter2"}));

    let alone = explain(&fixture, &spec, "", &generator("configMapGenerator")).await;
    assert!(["file", "line"].iter().all(|key| values(&alone)[key].as_str().unwrap().starts_with("ENC[")));
    assert_eq!(warnings(&alone.ok()), ["not_decrypted apps/values.yaml:1", "not_decrypted apps/app.env:1"]);
}

#[tokio::test]
async fn a_file_in_a_secret_takes_its_form_from_the_key() {
    let fixture = Fixture::start().await;
    let binary = fixture.key.binary("token: hunter2");
    fixture.write("apps/token.json", &binary);
    fixture.write("apps/tree.yaml", fixture.key.yaml("token: hunter2"));
    let encoded = BASE64.encode(binary.as_bytes());
    let more = format!(
        "{{apiVersion: v1, kind: Secret, metadata: {{name: written}}, data: {{bare: {encoded}, a.yaml: {encoded}}}}}"
    );
    let settings = "secretGenerator: [{name: made, files: [bare=token.json, tree=tree.yaml]}]";
    let from = async |name: &str, key: &str| {
        explain(
            &fixture,
            &format!("{{valuesFrom: [{{kind: Secret, name: {name}, valuesKey: {key}}}]}}"),
            &more,
            settings,
        )
        .await
    };
    assert_eq!(values(&from("written", "bare").await), json!({"token": "hunter2"}));
    assert_eq!(values(&from("made", "bare").await), json!({"token": "hunter2"}));
    assert_eq!(values(&from("written", "a.yaml").await), json!({"data": "token: hunter2"}));
    from("made", "tree").await.refused(422, "invalid_source", "give the key the file's ending");
}
