//! Kubeconfigs as people have them. kubectl reads with each one too.

use std::path::Path;
use std::process::Command;

use axum::Router;
use axum::routing::get;
use data_encoding::BASE64;
use serde_json::{Value, json};

use crate::cluster::{ADMIN_TOKEN, Namespace, admin_kubeconfig};
use crate::support::{Upstream, failure, folder, free_port, stdout, valuesd, write};
use crate::tools::tool;

fn admin() -> Value {
    serde_json::from_slice(&std::fs::read(admin_kubeconfig()).unwrap()).unwrap()
}

fn with_user(user: Value) -> Value {
    let mut config = admin();
    config["users"][0]["user"] = user;
    config
}

fn read_with_valuesd(home: &Path, namespace: &str, variables: &[(&str, &str)]) -> Command {
    let mut merge = valuesd();
    merge.current_dir(home).env("KUBECONFIG", "config").envs(variables.iter().copied());
    merge.args(["merge", "-f", &format!("configmap://{namespace}/app")]);
    merge
}

#[track_caller]
fn both_read(home: &Path, namespace: &str, config: &Value, variables: &[(&str, &str)]) {
    write(&home.join("config"), config.to_string());
    let mut kubectl = tool("kubectl", home);
    kubectl.env("KUBECONFIG", "config").envs(variables.iter().copied());
    stdout(kubectl.args(["get", "--raw", &format!("/api/v1/namespaces/{namespace}/configmaps/app")]));
    assert_eq!(stdout(&mut read_with_valuesd(home, namespace, variables)), "a: 1\n");
}

fn openssl(folder: &Path, arguments: &str) -> String {
    stdout(tool("openssl", folder).args(arguments.split(' ')))
}

/// The PEMs of an administrator's certificate in X.509 v1, and of its key.
fn old_client_certificate(home: &Path) -> [String; 2] {
    let authority = admin_kubeconfig().with_file_name("clients");
    let authority = authority.display();
    openssl(home, "req -newkey rsa:2048 -nodes -subj /O=system:masters/CN=old -keyout client.key -out client.csr");
    let signing = format!("-in client.csr -CA {authority}.crt -CAkey {authority}.key -set_serial 1 -out client.crt");
    // Since OpenSSL 3.2, only an option makes one.
    let help = tool("openssl", home).args(["req", "-help"]).output().unwrap();
    let has_option = String::from_utf8_lossy(&[help.stdout, help.stderr].concat()).contains("-x509v1");
    openssl(home, &format!("{} {signing}", if has_option { "req -x509v1 -config /dev/null" } else { "x509 -req" }));
    assert!(openssl(home, "x509 -in client.crt -noout -text").contains("Version: 1 "));
    ["client.crt", "client.key"].map(|name| std::fs::read_to_string(home.join(name)).unwrap())
}

#[test]
fn files_variables_and_credentials_are_read_as_kubectl_reads_them() {
    Namespace::create("kubeconfigs").put("ConfigMap", "app", &[("values.yaml", "a: 1")]);
    let home = folder(&[("token", &format!("{ADMIN_TOKEN}\r\n")), ("blank", "current-context: ''"), ("empty", "")]);
    let check = |config: &Value, variables: &[(&str, &str)]| both_read(home.path(), "kubeconfigs", config, variables);
    for files in ["config:absent", "absent::empty:blank:config"] {
        check(&admin(), &[("KUBECONFIG", files)]);
    }
    let closed = format!("http://127.0.0.1:{}", free_port());
    check(&admin(), &[("HTTPS_PROXY", &closed), ("NO_PROXY", "corp.example,")]);
    check(&with_user(json!({"tokenFile": "token"})), &[]);
    check(&with_user(json!({"tokenFile": "token", "token": "outdated"})), &[]);
    check(&with_user(json!({"token": ADMIN_TOKEN, "as": "ci", "as-groups": ["system:masters", "other"]})), &[]);

    let [certificate, key] = old_client_certificate(home.path()).map(|pem| BASE64.encode(pem.as_bytes()));
    check(&with_user(json!({"client-certificate": "client.crt", "client-key": "client.key"})), &[]);
    check(&with_user(json!({"client-certificate-data": certificate, "client-key-data": key})), &[]);

    let mut config = admin();
    config["clusters"][0]["cluster"]["tls-server-name"] = json!("kubernetes.default.svc");
    check(&config, &[]);
    config["clusters"][0]["cluster"]["tls-server-name"] = json!("other.example");
    write(&home.path().join("config"), config.to_string());
    assert!(failure(&mut read_with_valuesd(home.path(), "kubeconfigs", &[])).1.contains("not valid for name"));
    let server = config["clusters"][0]["cluster"]["server"].take();
    config["clusters"][0]["cluster"] = json!({"server": server, "insecure-skip-tls-verify": true});
    check(&config, &[]);
}

#[test]
fn a_plugin_runs_once() {
    Namespace::create("plugins").put("ConfigMap", "app", &[("values.yaml", "a: 1")]);
    let home = folder(&[]);
    let [certificate, key] = old_client_certificate(home.path());
    let version = "client.authentication.k8s.io/v1";
    let script = r#"echo "$KUBERNETES_EXEC_INFO" >> runs; printf %s "$ISSUED""#;
    for status in [
        json!({"token": ADMIN_TOKEN}),
        json!({"token": ADMIN_TOKEN, "expirationTimestamp": "2999-01-01T00:00:00Z"}),
        json!({"clientCertificateData": certificate, "clientKeyData": key}),
    ] {
        let issued = json!({"apiVersion": version, "kind": "ExecCredential", "status": status}).to_string();
        let plugin = json!({
            "apiVersion": version, "command": "sh", "args": ["-c", script], "env": [{"name": "ISSUED", "value": issued}],
            "interactiveMode": "IfAvailable", "provideClusterInfo": true,
        });
        write(&home.path().join("runs"), "");
        both_read(home.path(), "plugins", &with_user(json!({"exec": plugin})), &[]);
        let runs = std::fs::read_to_string(home.path().join("runs")).unwrap();
        let runs: Vec<Value> = serde_json::Deserializer::from_str(&runs).into_iter().map(Result::unwrap).collect();
        let [by_kubectl, by_valuesd] = &runs[..] else { panic!("{} runs", runs.len()) };
        for pointer in ["/apiVersion", "/kind", "/spec/interactive", "/spec/cluster/server"] {
            assert_eq!(by_valuesd.pointer(pointer), by_kubectl.pointer(pointer));
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_server_may_present_the_kubeconfigs_own_authority() {
    let key = rcgen::KeyPair::generate().unwrap();
    let mut certificate = rcgen::CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
    certificate.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    let certificate = certificate.self_signed(&key).unwrap();
    let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "data": {"values.yaml": "a: 1"}});
    let routes = Router::new().route("/api/v1/namespaces/shop/configmaps/app", get(object.to_string()));
    let server = Upstream::start_with_certificate(routes, &certificate, &key).await;
    let mut config = admin();
    config["clusters"][0]["cluster"] = json!({"server": server.url, "certificate-authority": "ca.pem"});
    both_read(folder(&[("ca.pem", &certificate.pem())]).path(), "shop", &config, &[]);
}
