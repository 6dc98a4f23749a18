//! Secret references, beside helmfile, against a real Vault.

use std::process::{Command, Stdio};

use axum::Router;
use axum::http::Uri;
use axum::response::Redirect;
use serde_json::{Value, json};

use crate::sops::Home;
use crate::support::{Process, Service, Upstream, eventually, failure, free_port, stdout, write};
use crate::tools::{PROBE, probed, tool};

const TOKEN: &str = "test-root-token";

const HELMFILE: &str = r#"
releases:
  - name: app
    chart: ./probe
    values:
      - values.yaml
      - values.yaml.gotmpl
      - inline: ref+vault://secret/team/db#/user
    set:
      - {name: set, value: "ref+vault://secret/team/db#/password"}
      - {name: sets, values: ["ref+echo://a", "ref+vault://old/db#/flag"]}
"#;

const VALUES: &str = r#"
kv2: ref+vault://secret/team/db#/password
kv2NoSlash: ref+vault://secret/team/db#password
kv2Path: ref+vault://secret/team/db/password
older: ref+vault://secret/team/db?version=1#/password
deep: ref+vault://secret/team/db#/nested/key
map: ref+vault://secret/team/db#/nested
kv1: ref+vault://old/db#/password
flag: ref+vault://old/db#/flag
flagText: ref+vault://old/db/flag
number: ref+vault://old/db/port
secretRef: secretref+vault://old/db#/password
url: postgres://ref+vault://secret/team/db#/user+:ref+vault://old/db#/password+@host/db
two: ref+echo://a ref+echo://b/c/, ref+echo://d
nested: ref+echo://x/ref+vault://secret/team/db#/user
list: [plain, "ref+echo://a/b/c#/a/b", {k: "ref+echo://user@host:80/a%20b?x=1"}]
notOne: ref+nothing here
file: ref+file://note.txt
encoded: ref+file://note.txt?encode=base64
inFile: ref+file://doc.yaml#/a/n
inJson: ref+file://./doc.json#/a
sops: ref+sops://s.yaml#/db/password
sopsNumber: ref+sops://s.yaml#/db/port
sopsYes: ref+sops://s.yaml#/db/on
sopsJson: ref+sops://s.json#/a
sopsWhole: ref+sops://s.yaml
sopsEnv: ref+sops://s.env
sopsBinary: ref+sops://s.bin
included:
  kept: 1
  ref+file://doc.yaml: {}
"#;

const TEMPLATE: &str = r#"
fetched: {{ fetchSecretValue "ref+vault://secret/team/db#/password" | b64enc }}
{{ dict "expanded" (dict "a" "ref+vault://old/db#/password" "b" "plain") | expandSecretRefs | toYaml }}
made: ref+vault://secret/{{ "team" }}/db#/user
"#;

/// Each is an error to helmfile.
const REFUSED: [&str; 10] = [
    "ref+vault://secret/team/db#/absent",
    "ref+vault://secret/team/db/absent",
    "ref+vault://secret/absent#/password",
    "ref+vault://old/db#/port",
    "ref+vault://secret/team/db#/password/below",
    "ref+file://absent.txt",
    "ref+file://doc.yaml#/a/list",
    "ref+sops://doc.yaml#/a/n",
    "ref+echo://a:b",
    "ref+unheard://a/b",
];

struct Vault {
    address: String,
    home: Home,
    _process: Process,
}

impl Vault {
    async fn start() -> Self {
        Self::start_with("http").await
    }

    /// With `https`, its authority is in `tls/vault-ca.pem`.
    async fn start_with(scheme: &str) -> Self {
        let home = Home::new();
        let listen = format!("127.0.0.1:{}", free_port());
        let mut server = tool("vault", home.path());
        server.args([
            "server",
            "-dev",
            "-dev-no-store-token",
            "-dev-root-token-id",
            TOKEN,
            "-dev-listen-address",
            &listen,
        ]);
        if scheme == "https" {
            std::fs::create_dir(home.path().join("tls")).unwrap();
            server.args(["-dev-tls", "-dev-tls-cert-dir=tls"]);
        }
        let process = Process::start(server.stdout(Stdio::null()).stderr(Stdio::null()));
        let vault = Self { address: format!("{scheme}://{listen}"), home, _process: process };
        let first = ["kv", "put", "secret/team/db", "password=first"];
        eventually("Vault is up", async || vault.cli().args(first).output().unwrap().status.success()).await;
        vault.run(&["secrets", "enable", "-path=old", "-version=1", "kv"]);
        vault.put("secret/team/db", &json!({"user": "app", "password": "s3cr,et \"2\"", "nested": {"key": "deep"}}));
        vault.put("old/db", &json!({"password": "older", "flag": true, "port": 5432}));
        for (name, text) in [
            ("probe/Chart.yaml", "apiVersion: v2\nname: probe\nversion: 1.0.0\n"),
            ("probe/templates/probe.yaml", PROBE),
            ("note.txt", "a note\n"),
            ("doc.yaml", "a: {n: 7, list: [1]}\n"),
            ("doc.json", "{\"a\": \"b\"}"),
        ] {
            vault.write(name, text);
        }
        vault
    }

    fn write(&self, name: &str, text: &str) {
        write(&self.home.path().join(name), text);
    }

    fn put(&self, path: &str, fields: &Value) {
        self.write("fields.json", &fields.to_string());
        self.run(&["kv", "put", path, "@fields.json"]);
    }

    fn run(&self, arguments: &[&str]) -> String {
        stdout(self.cli().args(arguments))
    }

    fn cli(&self) -> Command {
        let mut vault = self.tool("vault");
        vault.env("VAULT_SKIP_VERIFY", "true");
        vault
    }

    /// With these variables, helmfile and valuesd must both read the secret, or else both fail.
    #[track_caller]
    fn assert_both(&self, variables: &[(&str, &str)], outcome: Result<(), &str>) {
        let mut helmfile = self.tool("helmfile");
        helmfile.envs(variables.iter().copied()).env("VAULT_MAX_RETRIES", "0").arg("template");
        let mut valuesd = self.valuesd();
        valuesd.envs(variables.iter().copied());
        if let Err(cause) = outcome {
            assert!(!helmfile.output().unwrap().status.success(), "{variables:?}");
            let (_, errors) = failure(&mut valuesd);
            assert!(errors.contains(cause), "{variables:?}: {errors}");
        } else {
            assert_eq!(probed(&mut helmfile), json!({"a": "app"}), "{variables:?}");
            assert_eq!(stdout(&mut valuesd), "{\"a\":\"app\"}\n", "{variables:?}");
        }
    }

    fn logged_in(&self, mut command: Command) -> Command {
        command.env("VAULT_ADDR", &self.address).env("VAULT_TOKEN", TOKEN);
        // vals loads AWS's settings for each SOPS file.
        command.env("AWS_EC2_METADATA_DISABLED", "true").env("AWS_ENDPOINT_URL", "http://127.0.0.1:9");
        command.env("AWS_ACCESS_KEY_ID", "test").env("AWS_SECRET_ACCESS_KEY", "test").env("AWS_REGION", "us-east-1");
        command
    }

    fn tool(&self, name: &str) -> Command {
        self.logged_in(tool(name, self.home.path()))
    }

    fn valuesd(&self) -> Command {
        self.logged_in(self.home.valuesd(&["merge", "--helmfile", "helmfile.yaml", "--release", "app", "-o", "json"]))
    }

    fn only_value(&self, reference: &str) {
        let release = json!({"name": "app", "chart": "./probe", "values": [{"a": reference}]});
        self.write("helmfile.yaml", &format!("releases: [{release}]"));
    }
}

#[tokio::test]
async fn references_give_what_helmfile_gives_helm() {
    let vault = Vault::start().await;
    vault.write("helmfile.yaml", HELMFILE);
    vault.write("values.yaml", VALUES);
    vault.write("values.yaml.gotmpl", TEMPLATE);
    vault.home.encrypt("s.yaml", "# a note\ndb: {password: \"it's\", port: 5432, 'on': 'yes'}\n", &[]);
    vault.home.encrypt("s.json", "{\"a\": \"b\"}", &[]);
    vault.home.encrypt("s.env", "# a note\nA=one\\ntwo\n", &[]);
    vault.home.encrypt("s.bin", "any\ntext", &[]);
    let merged: Value = serde_json::from_str(&stdout(&mut vault.valuesd())).unwrap();
    assert_eq!(merged, probed(vault.tool("helmfile").arg("template")));
    assert_eq!((&merged["older"], &merged["url"]), (&json!("first"), &json!("postgres://app:older@host/db")));

    for reference in REFUSED {
        vault.only_value(reference);
        assert!(!vault.tool("helmfile").arg("template").output().unwrap().status.success(), "{reference}");
        let (status, error) = failure(&mut vault.valuesd());
        assert!(status == 1 && error.contains("helmfile.yaml:1"), "{reference}: {error}");
    }
}

#[tokio::test]
async fn a_command_logs_in_as_helmfile_does_and_a_server_as_its_config_says() {
    let vault = Vault::start().await;
    vault.write("read.hcl", "path \"secret/data/team/*\" { capabilities = [\"read\"] }");
    vault.run(&["policy", "write", "read", "read.hcl"]);
    vault.run(&["auth", "enable", "approle"]);
    vault.run(&["auth", "enable", "userpass"]);
    vault.run(&["write", "auth/approle/role/ci", "token_policies=read"]);
    vault.run(&["write", "auth/userpass/users/me", "password=word", "token_policies=read"]);
    let role = vault.run(&["read", "-field=role_id", "auth/approle/role/ci/role-id"]);
    let secret = vault.run(&["write", "-f", "-field=secret_id", "auth/approle/role/ci/secret-id"]);
    vault.write("token", TOKEN);
    for query in [
        format!("auth_method=approle&role_id={role}&secret_id={secret}"),
        "auth_method=userpass&username=me&password_env=WORD".to_owned(),
        "token_file=token".to_owned(),
        format!("token_env=OTHER&proto=http&host={}", &vault.address["http://".len()..]),
    ] {
        vault.only_value(&format!("ref+vault://secret/team/db?{query}#/user"));
        let variables = [("VAULT_TOKEN", ""), ("WORD", "word"), ("OTHER", TOKEN)];
        assert_eq!(stdout(vault.valuesd().envs(variables)), "{\"a\":\"app\"}\n", "{query}");
        assert_eq!(probed(vault.tool("helmfile").envs(variables).arg("template")), json!({"a": "app"}), "{query}");
    }

    vault.write(
        "config.yaml",
        &json!({"vault": [{"url": vault.address, "path": "secret/team", "token-file": "token"}]}).to_string(),
    );
    let mut serve = Service::command();
    serve.current_dir(vault.home.path()).args(["--root=.", "--config=config.yaml", "--allow-private=127.0.0.1"]);
    let service = Service::run(&mut serve);
    let request = json!({"helmfile": "helmfile.yaml", "release": "app"});
    vault.only_value("ref+vault://secret/team/db#/user");
    assert_eq!(service.merge(request.clone()).await.ok(), json!({"a": "app"}));
    vault.only_value("ref+vault://old/db#/password");
    service.merge(request).await.refused(403, "source_forbidden", "binds no token");
}

#[tokio::test]
async fn a_certificate_is_judged_as_helmfile_judges_it() {
    let vault = Vault::start_with("https").await;
    vault.only_value("ref+vault://secret/team/db#/user");
    let authority = std::fs::read_to_string(vault.home.path().join("tls/vault-ca.pem")).unwrap();
    vault.write("authorities/below/ca.pem", &authority);
    vault.write("mixed/ca.pem", &authority);
    vault.write("mixed/notes.txt", "no certificate");
    vault.assert_both(&[], Ok(()));

    let by_name = vault.address.replace("127.0.0.1", "localhost");
    let trusted = ("VAULT_CACERT", "tls/vault-ca.pem");
    for (variables, outcome) in [
        (&[][..], Err("TLS failed")),
        (&[("VAULT_SKIP_VERIFY", "1")], Ok(())),
        (&[("VAULT_SKIP_VERIFY", "false")], Err("TLS failed")),
        (&[("VAULT_SKIP_VERIFY", "yes"), trusted], Err("VAULT_SKIP_VERIFY")),
        (&[trusted], Ok(())),
        (&[("VAULT_CACERT_BYTES", &authority)], Ok(())),
        (&[("VAULT_CAPATH", "authorities")], Ok(())),
        (&[("VAULT_CAPATH", "mixed")], Err("VAULT_CAPATH")),
        (&[("VAULT_CAPATH", "mixed"), trusted], Ok(())),
        (&[("VAULT_TLS_SERVER_NAME", "other.invalid"), trusted], Err("TLS failed")),
    ] {
        vault.assert_both(&[&[("VAULT_ADDR", &*by_name)], variables].concat(), outcome);
    }

    // No caller can weaken a server's checks.
    let service = Service::open_to_loopback(&["--root", vault.home.path().to_str().unwrap()]);
    let env = json!({"VAULT_ADDR": vault.address, "VAULT_TOKEN": TOKEN, "VAULT_SKIP_VERIFY": "1"});
    let request = json!({"helmfile": "helmfile.yaml", "release": "app", "env": env});
    service.merge(request).await.refused(502, "upstream_failed", "TLS failed");
}

#[tokio::test]
async fn a_proxy_adds_the_token() {
    let vault = Vault::start().await;
    let listen = format!("127.0.0.1:{}", free_port());
    vault.write("token", TOKEN);
    let config = json!({
        "vault": {"address": vault.address},
        "auto_auth": {"method": [{"type": "token_file", "config": {"token_file_path": "token"}}]},
        "api_proxy": {"use_auto_auth_token": true},
        "listener": [{"tcp": {"address": listen, "tls_disable": true, "require_request_header": true}}],
    });
    vault.write("proxy.json", &config.to_string());
    let mut proxy = vault.tool("vault");
    let _proxy =
        Process::start(proxy.args(["proxy", "-config=proxy.json"]).stdout(Stdio::null()).stderr(Stdio::null()));
    let proxy = format!("http://{listen}");
    let no_token = ("VAULT_TOKEN", "");
    let read = || vault.cli().envs([no_token, ("VAULT_ADDR", &proxy)]).args(["kv", "get", "secret/team/db"]).output();
    eventually("the proxy has logged in", async || read().unwrap().status.success()).await;

    vault.only_value("ref+vault://secret/team/db#/user");
    vault.assert_both(&[no_token], Err("there is no Vault token"));
    vault.assert_both(&[no_token, ("VAULT_ADDR", &proxy)], Ok(()));
    vault.only_value(&format!("ref+vault://secret/team/db?address={}#/user", vault.address));
    vault.assert_both(&[no_token, ("VAULT_AGENT_ADDR", &proxy)], Ok(()));

    // A server lends the proxy's rights only where its config does.
    vault.write("config.yaml", &json!({"vault": [{"url": proxy, "path": "secret/team"}]}).to_string());
    let mut serve = Service::command();
    serve.current_dir(vault.home.path()).args(["--root=.", "--config=config.yaml", "--allow-private=127.0.0.1"]);
    let service = Service::run(&mut serve);
    let request = json!({"helmfile": "helmfile.yaml", "release": "app", "env": {"VAULT_AGENT_ADDR": proxy}});
    assert_eq!(service.merge(request.clone()).await.ok(), json!({"a": "app"}));
    vault.only_value("ref+vault://old/db#/password");
    service.merge(request).await.refused(403, "source_forbidden", "binds no token");
}

async fn standby_of(active: String) -> Upstream {
    Upstream::start(Router::new().fallback(async move |uri: Uri| Redirect::temporary(&format!("{active}{uri}")))).await
}

#[tokio::test(flavor = "multi_thread")]
async fn a_standby_is_followed_once_and_under_the_egress_policy() {
    let vault = Vault::start().await;
    vault.write("read.hcl", "path \"secret/data/team/*\" { capabilities = [\"read\"] }");
    vault.run(&["policy", "write", "read", "read.hcl"]);
    vault.run(&["auth", "enable", "userpass"]);
    vault.run(&["write", "auth/userpass/users/me", "password=word", "token_policies=read"]);
    let standby = standby_of(vault.address.clone()).await;
    let second = standby_of(standby.at("")).await;
    for query in ["?auth_method=userpass&username=me&password_env=WORD", ""] {
        vault.only_value(&format!("ref+vault://secret/team/db{query}#/user"));
        vault.assert_both(&[("VAULT_ADDR", &standby.at("")), ("WORD", "word")], Ok(()));
    }
    vault.assert_both(&[("VAULT_ADDR", &second.at(""))], Err("307"));

    let env = json!({"VAULT_ADDR": standby.at("").replace("127.0.0.1", "localhost"), "VAULT_TOKEN": TOKEN});
    let request = json!({"helmfile": "helmfile.yaml", "release": "app", "env": env});
    let serve = |hosts| Service::start(&["--root", vault.home.path().to_str().unwrap(), "--allow-private", hosts]);
    assert_eq!(serve("localhost,127.0.0.1").merge(request.clone()).await.ok(), json!({"a": "app"}));
    serve("localhost").merge(request).await.refused(403, "source_forbidden", "127.0.0.1");
}
