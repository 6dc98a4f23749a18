//! Where helmfile, Argo CD and Helm do not decrypt a SOPS file, neither does valuesd, though it has the key.

use serde_json::{Value, json};

use crate::support::sops::Key;
use crate::support::{Service, folder, stdout, valuesd};

const CHART: (&str, &str) = ("chart/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}");

/// What an explanation gives as `token`, and the source of each warning `not_decrypted`.
fn token(files: &[(&str, &str)], arguments: &str) -> (String, Vec<String>) {
    let key = Key::generate();
    let encrypted = key.yaml("token: hunter2");
    let project = folder(&[files, &[CHART, ("s.yaml", &encrypted), ("s.yaml.gotmpl", &encrypted)]].concat());
    let mut explain = valuesd();
    explain.current_dir(project.path()).env("SOPS_AGE_KEY", key.secret());
    explain.args(["explain", "--reveal", "-o=json"]).args(arguments.split(' '));
    let explained: Value = serde_json::from_str(&stdout(&mut explain)).unwrap();
    let warnings = explained["warnings"].as_array().unwrap().iter().filter(|one| one["code"] == "not_decrypted");
    let token = explained["values"]["token"].as_str().unwrap_or_default();
    let token = if token.starts_with("ENC[") && encrypted.contains(token) { "ciphertext" } else { token };
    (token.to_owned(), warnings.map(|one| one["source"].as_str().unwrap().to_owned()).collect())
}

fn ciphertext(source: &str) -> (String, Vec<String>) {
    ("ciphertext".to_owned(), vec![source.to_owned()])
}

fn decrypted() -> (String, Vec<String>) {
    ("hunter2".to_owned(), Vec::new())
}

#[test]
fn helmfile_decrypts_only_under_secrets() {
    let release = |fields: &str| format!("releases: [{{name: a, chart: ./chart, {fields}}}]");
    let environment = |fields: &str| format!("environments: {{default: {{{fields}}}}}");
    for (helmfile, flag, expected) in [
        (release("values: [s.yaml]"), "--release=a", ciphertext("s.yaml")),
        (release("values: [s.yaml.gotmpl]"), "--release=a", ciphertext("s.yaml.gotmpl")),
        (format!("helmDefaults: {{args: [-f s.yaml]}}\n{}", release("")), "--release=a", ciphertext("s.yaml")),
        (environment("values: [s.yaml]"), "-e=default", ciphertext("s.yaml")),
        (environment("values: [s.yaml.gotmpl]"), "-e=default", ciphertext("s.yaml.gotmpl")),
        (environment(""), "--state-values-file=s.yaml", ciphertext("s.yaml")),
        (release("secrets: [s.yaml]"), "--release=a", decrypted()),
        (environment("secrets: [s.yaml]"), "-e=default", decrypted()),
        (release(""), "--release=a -f=s.yaml", decrypted()),
    ] {
        let found = token(&[("helmfile.yaml", &helmfile)], &format!("--helmfile=helmfile.yaml {flag}"));
        assert_eq!(found, expected, "{helmfile}");
    }
}

#[test]
fn argo_cd_decrypts_only_behind_the_secrets_scheme() {
    let repository = "repoURL: 'https://git.example.com/shop.git'";
    let application =
        |helm: &str| format!("metadata: {{name: a}}, spec: {{source: {{{repository}, path: chart, helm: {helm}}}}}");
    let alone = |helm: &str| format!("{{apiVersion: argoproj.io/v1alpha1, kind: Application, {}}}", application(helm));
    let generated = |helm: &str| {
        format!(
            "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {{name: s}}\nspec:\n  goTemplate: true\n  \
             generators: [{{git: {{{repository}, files: [{{path: s.yaml}}]}}}}]\n  template: {{{}}}",
            application(helm)
        )
    };
    for (manifest, expected) in [
        (alone("{valueFiles: [/s.yaml]}"), ciphertext("s.yaml")),
        (alone("{valueFiles: ['secrets://../s.yaml']}"), decrypted()),
        (generated("{valuesObject: {token: '{{ .token }}'}}"), ciphertext("m.yaml")),
        (generated("{parameters: [{name: token, value: '{{ .token }}'}]}"), ciphertext("m.yaml")),
        (generated("{valuesObject: {token: other}}"), ("other".to_owned(), Vec::new())),
    ] {
        let arguments = "--manifests=m.yaml --release=a --local-sources=https://git.example.com/shop.git=.";
        assert_eq!(token(&[("m.yaml", &manifest)], arguments), expected, "{manifest}");
    }
}

#[test]
fn a_helm_line_decrypts_only_with_the_secrets_plugin() {
    for (arguments, expected) in [
        ("-- helm template chart -f s.yaml", ciphertext("s.yaml")),
        ("-- helm template chart -f empty.yaml,s.yaml.gotmpl", ciphertext("s.yaml.gotmpl")),
        ("-- helm template chart -f secrets://s.yaml", decrypted()),
        ("-- helm secrets template chart -f s.yaml", decrypted()),
        ("-f s.yaml -- helm template chart", decrypted()),
    ] {
        assert_eq!(token(&[("empty.yaml", "")], arguments), expected, "{arguments}");
    }
}

#[tokio::test]
async fn a_source_that_is_not_decrypted_needs_no_key_and_keeps_its_metadata() {
    let encrypted = Key::generate().yaml("token: hunter2");
    let service = Service::start(&[]);
    let reply = service.merge(json!({"sources": [{"content": encrypted, "decrypt": false}], "strict": true})).await;
    assert_eq!(reply.ok(), serde_yaml::from_str::<Value>(&encrypted).unwrap());
    assert_eq!(reply.header("valuesd-warnings"), "1");
    let env = json!({"sources": [{"content": "A=1", "format": "env", "decrypt": false}]});
    service.merge(env).await.refused(400, "invalid_request", "`decrypt: false`");
}
