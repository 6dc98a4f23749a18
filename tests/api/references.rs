//! helmfile's `secrets` and `ref+…` references, and Flux's encrypted objects.

use axum::Router;
use axum::extract::Path;
use axum::routing::get;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::sops::Key;
use crate::support::{Service, Upstream, folder, write};

const MASK: &str = "********";

/// A service on `root/`, whose key is bound to all of that, and whose Vault token is bound to `kv/team`.
pub struct Fixture {
    pub service: Service,
    pub key: Key,
    pub vault: Upstream,
    files: TempDir,
}

impl Fixture {
    /// Its Vault has a secret at every path, whose `password` is in the file `vault`.
    pub async fn start() -> Self {
        let files = folder(&[("root/.keep", ""), ("vault", "hunter2")]);
        let password = files.path().join("vault");
        let mount = async || json!({"data": {"path": "kv/", "options": {"version": "2"}}}).to_string();
        let secret = async move |Path(path): Path<String>| {
            let password = std::fs::read_to_string(password).unwrap();
            json!({"data": {"data": {"path": path, "password": password}}}).to_string()
        };
        let routes = Router::new().route("/v1/sys/internal/ui/mounts/{*path}", get(mount));
        let vault = Upstream::start(routes.route("/v1/kv/data/{*path}", get(secret))).await;
        let key = Key::generate();
        let config = json!({
            "sops-keys": [{"path": ".", "age-key-file": key.save(files.path(), "key")}],
            "vault": [{"url": vault.url, "path": "kv/team", "token": "servers-token"}],
        });
        write(&files.path().join("config.yaml"), config.to_string());
        let mut serve = Service::command();
        serve.current_dir(files.path()).env("VAULT_TOKEN", "ambient-token");
        let service = Service::run(serve.args(["--root=root", "--config=config.yaml", "--allow-private=127.0.0.1"]));
        Self { service, key, vault, files }
    }

    pub fn write(&self, path: &str, text: impl AsRef<[u8]>) {
        write(&self.files.path().join("root").join(path), text);
    }

    pub fn put_in_vault(&self, password: &str) {
        write(&self.files.path().join("vault"), password);
    }

    fn tokens_sent(&self, path: &str) -> Vec<String> {
        let requests = self.vault.requests(&format!("/v1/kv/data/{path}"));
        requests.iter().map(|headers| headers["x-vault-token"].to_str().unwrap().to_owned()).collect()
    }
}

/// A request for the release `app`, which has these values.
fn with_values(values: &Value) -> Value {
    let other = json!({"name": "other", "chart": "c", "values": [{"a": "ref+vault://kv/team/other#/path"}]});
    let helmfile = json!({"releases": [{"name": "app", "chart": "c", "values": [values]}, other]});
    json!({"helmfile": "helmfile.yaml", "release": "app", "files": {"helmfile.yaml": serde_yaml::to_string(&helmfile).unwrap()}})
}

#[tokio::test]
async fn each_secret_is_fetched_once_and_only_for_its_release() {
    let fixture = Fixture::start().await;
    let request = with_values(&json!({
        "a": "ref+vault://kv/team/db#/password",
        "b": "pg://ref+vault://kv/team/db/password+@db",
        "c": "ref+vault://kv/team/db#/path",
        "plain": "text",
    }));
    let merged = fixture.service.merge(request.clone()).await;
    assert_eq!(merged.ok(), json!({"a": "hunter2", "b": "pg://hunter2@db", "c": "team/db", "plain": "text"}));
    assert_eq!(merged.header("valuesd-secrets"), "true");
    assert_eq!(fixture.tokens_sent("team/db"), ["servers-token"]);
    assert!(fixture.tokens_sent("team/other").is_empty());

    fixture.put_in_vault("rotated");
    assert_eq!(fixture.service.merge(request.clone()).await.ok()["a"], "rotated");
    let explained = fixture.service.post("/explain", &request).await.ok();
    assert_eq!(explained["values"], json!({"a": MASK, "b": MASK, "c": MASK, "plain": "text"}));
}

#[tokio::test]
async fn the_servers_token_goes_only_where_it_is_bound() {
    let fixture = Fixture::start().await;
    let elsewhere = Upstream::start(Router::new()).await;
    let merge = async |reference: &str| fixture.service.merge(with_values(&json!({"a": reference}))).await;
    let other_address = format!("kv/team/db?address={}", elsewhere.url);
    for target in ["kv/teams/db", "kv/team/db?namespace=other", "kv/team/%252e%252e/db", &other_address] {
        merge(&format!("ref+vault://{target}#/password")).await.refused(403, "source_forbidden", "binds no token");
    }
    merge("ref+vault://kv/team/../db#/password").await.refused(422, "invalid_source", "is written as");
    merge("ref+vault://kv/team/db?token_file=key#/password").await.refused(403, "source_forbidden", "no file");
    merge("ref+vault://kv/team/db?token_env=VAULT_TOKEN#/password").await.refused(502, "upstream_failed", "not set");
    merge("ref+file://../key").await.refused(403, "source_forbidden", "");
    assert!(elsewhere.requests("/v1/sys/internal/ui/mounts/kv/team/db").is_empty());

    let mut own = with_values(&json!({"a": "ref+vault://kv/mine#/path"}));
    own["env"] = json!({"VAULT_TOKEN": "own-token", "VAULT_ADDR": fixture.vault.url});
    assert_eq!(fixture.service.merge(own.clone()).await.ok(), json!({"a": "mine"}));
    assert_eq!(fixture.tokens_sent("mine"), ["own-token"]);
    Service::start(&[]).merge(own).await.refused(403, "source_forbidden", "--allow-private");
}

#[tokio::test]
async fn a_reference_never_passes_as_the_value_unless_it_is_skipped() {
    let service = Service::start(&[]);
    for (reference, cause) in [("ref+awsssm://team/db", "ref+awsssm"), ("ref+vault://kv/db#/a", "no Vault")] {
        let mut request = with_values(&json!({"a": reference, "b": 1}));
        let refusal = service.merge(request.clone()).await;
        assert!(refusal.status >= 400 && refusal.text.contains(cause), "{}", refusal.text);
        request["skipSecrets"] = true.into();
        let explained = service.post("/explain", &request).await.ok();
        assert_eq!(explained["values"], json!({"a": MASK, "b": 1}));
        assert_eq!(explained["warnings"][0]["code"], "secret_skipped");
        request["reveal"] = true.into();
        assert_eq!(service.post("/explain", &request).await.ok()["values"]["a"], reference);
    }
}

#[tokio::test]
async fn a_helmfiles_secrets_reach_its_templates_and_its_releases() {
    let fixture = Fixture::start().await;
    fixture.write("env.yaml", fixture.key.yaml_where("^token$", "region: eu\ntoken: one"));
    fixture.write("app.yaml", fixture.key.yaml("db:\n  password: two\n  fetched: ref+vault://kv/team/db#/password"));
    fixture.write("locked.yaml", Key::generate().yaml("a: three"));
    fixture.write("values.yaml.gotmpl", "region: {{ .Values.region }}\nauth: {{ .Values.token | b64enc }}\n");
    fixture.write(
        "helmfile.yaml",
        "environments: {default: {secrets: [env.yaml]}}\n---\nreleases:\n\
         - {name: app, chart: c, values: [values.yaml.gotmpl], secrets: [app.yaml]}\n\
         - {name: other, chart: c, secrets: [locked.yaml]}\n",
    );
    let request = json!({"helmfile": "helmfile.yaml", "release": "app"});
    let values = json!({"region": "eu", "auth": "b25l", "db": {"password": "two", "fetched": "hunter2"}});
    assert_eq!(fixture.service.merge(request.clone()).await.ok(), values);
    let explained = fixture.service.post("/explain", &request).await.ok();
    assert_eq!(explained["values"], json!({"region": "eu", "auth": MASK, "db": {"password": MASK, "fetched": MASK}}));
    let origin = &explained["origins"]["/db/password"][0];
    assert_eq!((&origin["source"], &origin["line"]), (&json!("app.yaml"), &json!(2)));
    let other = json!({"helmfile": "helmfile.yaml", "release": "other"});
    fixture.service.merge(other).await.refused(422, "invalid_source", "encrypted with SOPS for age1");
}

#[tokio::test]
async fn a_reference_in_an_environments_plain_secrets_is_expanded_before_a_template_reads_it() {
    let fixture = Fixture::start().await;
    fixture.write("env.yaml", "token: ref+vault://kv/team/db#/password");
    fixture.write("values.yaml.gotmpl", "auth: {{ .Values.token | b64enc }}");
    fixture.write(
        "helmfile.yaml",
        "environments: {default: {secrets: [env.yaml]}}\n---\nreleases: [{name: app, chart: c, values: [values.yaml.gotmpl]}]",
    );
    let merged = fixture.service.merge(json!({"helmfile": "helmfile.yaml", "release": "app"})).await;
    assert_eq!(merged.ok(), json!({"auth": "aHVudGVyMg=="}));
}

const FLUX_RELEASE: &str = "
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: app}
spec:
  chart: {spec: {chart: c}}
  valuesFrom:
    - {kind: Secret, name: whole, valuesKey: password, targetPath: whole}
    - {kind: Secret, name: from-file}
    - {kind: Secret, name: from-env, valuesKey: PASSWORD, targetPath: env}
";

const FLUX_SUBSTITUTED: &str = "
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: app, namespace: apps}
spec:
  chart: {spec: {chart: c}}
  values:
    kept: 'pg://${PASSWORD}@db'
    plain: text
    users:
      user-${PASSWORD}: {role: admin}
";

const ARGO_APPLICATION: &str = "
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: app}
spec:
  destination: {namespace: apps}
  source:
    repoURL: https://git.example.com/fleet.git
    path: chart
    helm: {valueFiles: ['secrets+age-import:///keys/key.txt?../s.yaml']}
";

impl Fixture {
    /// `flux/` has a release with one secret of each kind, and `cluster.yaml` is the Kustomization that deploys it.
    pub fn write_flux(&self, password: &str) {
        let secret =
            format!("apiVersion: v1\nkind: Secret\nmetadata:\n  name: whole\nstringData:\n  password: {password}");
        self.write("flux/secret.yaml", self.key.yaml_where("^(data|stringData)$", &secret));
        self.write("flux/values.enc.yaml", self.key.yaml(&format!("db:\n  file: {password}")));
        self.write("flux/app.env", self.key.env(&format!("PASSWORD={password}")));
        self.write("flux/release.yaml", FLUX_RELEASE);
        self.write(
            "flux/kustomization.yaml",
            "namespace: apps\nresources: [release.yaml, secret.yaml]\ngeneratorOptions: {disableNameSuffixHash: true}\n\
             secretGenerator:\n- {name: from-file, files: [values.yaml=values.enc.yaml]}\n- {name: from-env, envs: [app.env]}\n",
        );
        self.write(
            "cluster.yaml",
            "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps, namespace: flux-system}\n\
             spec: {path: ./flux, sourceRef: {kind: GitRepository, name: flux-system}, decryption: {provider: sops}}\n",
        );
    }
}

impl Fixture {
    /// A request for a HelmRelease that gets the password by substitution, in a value and in a key.
    pub fn write_substitution(&self, password: &str) -> Value {
        let secret =
            "apiVersion: v1\nkind: Secret\nmetadata:\n  name: variables\n  namespace: flux-system\nstringData:";
        let secret = self.key.yaml_where("^stringData$", &format!("{secret}\n  PASSWORD: {password}"));
        self.write("substituted/cluster/variables.yaml", secret);
        self.write("substituted/apps/release.yaml", FLUX_SUBSTITUTED);
        self.write(
            "substituted/cluster/apps.yaml",
            "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps, namespace: flux-system}\n\
             spec:\n  path: ./substituted/apps\n  sourceRef: {kind: GitRepository, name: flux-system}\n  \
             postBuild: {substituteFrom: [{kind: Secret, name: variables}]}\n",
        );
        json!({"manifests": "substituted/cluster"})
    }

    /// A request for an Application that names `s.yaml` as helm-secrets does.
    pub fn write_argo(&self) -> Value {
        self.write("chart/Chart.yaml", "{apiVersion: v2, name: c, version: 1.0.0}");
        self.write("application.yaml", ARGO_APPLICATION);
        json!({"manifests": "application.yaml", "localSources": ["https://git.example.com/fleet.git=."]})
    }
}

#[tokio::test]
async fn a_key_that_is_made_of_a_secret_is_masked() {
    let fixture = Fixture::start().await;
    let mut request = fixture.write_substitution("hunter2");
    let values = json!({"kept": "pg://hunter2@db", "plain": "text", "users": {"user-hunter2": {"role": "admin"}}});
    assert_eq!(fixture.service.merge(request.clone()).await.ok(), values);
    let explained = fixture.service.post("/explain", &request).await.ok();
    assert_eq!(explained["values"], json!({"kept": MASK, "plain": "text", "users": {MASK: {"role": "admin"}}}));
    assert_eq!(explained["origins"]["/users/********/role"][0]["line"], 11);
    request["reveal"] = true.into();
    assert_eq!(fixture.service.post("/explain", &request).await.ok()["values"], values);

    fixture.write("s.yaml", fixture.key.yaml("db:\n  one: hunter1\n  two: hunter2"));
    fixture.write("t.yaml.gotmpl", "{{ range $k, $v := .Values.db }}\n{{ $k }}: 1\n{{ $v }}: {a: 1}\n{{ end }}");
    let explained = fixture.service.post("/explain", &json!({"sources": ["s.yaml", "t.yaml.gotmpl"]})).await.ok();
    let keys: Vec<&String> = explained["values"].as_object().unwrap().keys().collect();
    assert_eq!(keys, [MASK, "********2", "db", "one", "two"]);
}

#[tokio::test]
async fn fluxs_secrets_are_decrypted_after_kustomize_has_changed_them() {
    let fixture = Fixture::start().await;
    fixture.write_flux("hunter2");
    for manifests in ["cluster.yaml", "flux"] {
        let request = json!({"manifests": manifests});
        let values = json!({"whole": "hunter2", "db": {"file": "hunter2"}, "env": "hunter2"});
        assert_eq!(fixture.service.merge(request.clone()).await.ok(), values);
        let explained = fixture.service.post("/explain", &request).await.ok();
        assert_eq!(explained["values"], json!({"whole": MASK, "db": {"file": MASK}, "env": MASK}));
        let origin = &explained["origins"]["/db/file"][0];
        assert_eq!((&origin["source"], &origin["line"]), (&json!("flux/values.enc.yaml"), &json!(2)));
    }

    let keyless = Service::on_root(&fixture.files.path().join("root"));
    let mut request = json!({"manifests": "cluster.yaml"});
    keyless.post("/releases", &request).await.ok();
    keyless.merge(request.clone()).await.refused(422, "invalid_source", "encrypted with SOPS");
    request["skipSecrets"] = true.into();
    let explained = keyless.post("/explain", &request).await.ok();
    assert_eq!(explained["values"], json!({"whole": MASK, "db": {"file": MASK}, "env": MASK}));

    let secret = std::fs::read_to_string(fixture.files.path().join("root/flux/secret.yaml")).unwrap();
    fixture.write("flux/secret.yaml", secret.replace("  name: whole\n", "  name: whole\ntype: Opaque\n"));
    let explained = fixture.service.post("/explain", &json!({"manifests": "cluster.yaml"})).await.ok();
    assert_eq!(explained["warnings"][0]["code"], "mac_mismatch");
}
