//! SOPS files: who can open which, and what shows of them.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use axum::Router;
use axum::routing::get;
use serde_json::{Value, json};

use crate::support::git::{Repository, location};
use crate::support::sops::Key;
use crate::support::{Service, Upstream, failure, folder, stdout, valuesd, write};

const PLAIN: &str = "db:\n  host: db.internal\n  password: hunter2";
const MASK: &str = "********";

fn values() -> Value {
    json!({"db": {"host": "db.internal", "password": "hunter2"}})
}

fn command(folder: &Path, key: &Key, arguments: &[&str]) -> Command {
    let mut command = valuesd();
    command.current_dir(folder).env("SOPS_AGE_KEY", key.secret()).args(arguments);
    command
}

/// A service on `root/`, with the key bound to each of `places`.
pub fn service_with(folder: &Path, key: &Key, places: &[Value]) -> Service {
    let mut bindings = places.to_vec();
    bindings.iter_mut().for_each(|binding| binding["age-key-file"] = json!(key.save(folder, "key")));
    write(&folder.join("config.yaml"), json!({"sops-keys": bindings}).to_string());
    let mut serve = Service::command();
    serve.current_dir(folder).env("SOPS_AGE_KEY", key.secret());
    Service::run(serve.args(["--root=root", "--config=config.yaml", "--allow-private=127.0.0.1"]))
}

fn json_of(command: &mut Command) -> Value {
    serde_json::from_str(&stdout(command.args(["-o", "json"]))).unwrap()
}

#[test]
fn a_command_decrypts_and_masks_only_what_was_encrypted() {
    let key = Key::generate();
    let files = folder(&[("s.yaml", &key.yaml_where("^password$", PLAIN)), ("base.yaml", "db: {password: none}")]);
    for source in ["s.yaml", "secrets://s.yaml", "secrets://sops!s.yaml", "secrets+age-import:///keys/key.txt?s.yaml"] {
        assert_eq!(json_of(&mut command(files.path(), &key, &["merge", "-f", source])), values());
        let explained = json_of(&mut command(files.path(), &key, &["explain", "-f", "base.yaml", "-f", source]));
        assert_eq!(explained["values"], json!({"db": {"host": "db.internal", "password": MASK}}));
        assert_eq!(
            explained["origins"]["/db/password"][0],
            json!({"source": "s.yaml", "line": 3, "column": 3, "value": MASK})
        );
    }
    assert_eq!(json_of(&mut command(files.path(), &key, &["explain", "--reveal", "-f", "s.yaml"]))["values"], values());
    stdout(&mut command(
        files.path(),
        &key,
        &["merge", "-f", "s.yaml", "-f", "secrets://?absent.yaml", "--out", "out"],
    ));
    assert_eq!(std::fs::metadata(files.path().join("out")).unwrap().permissions().mode() & 0o007, 0);
}

#[test]
fn keys_are_found_where_sops_finds_them_and_a_wrong_one_names_the_recipient() {
    let key = Key::generate();
    let other = Key::generate();
    let files = folder(&[("s.yaml", &key.yaml(PLAIN))]);
    key.save(files.path(), "home/.config/sops/age/keys.txt");
    let merge = || command(files.path(), &other, &["merge", "-f", "s.yaml"]);
    for (name, place) in
        [("HOME", "home"), ("XDG_CONFIG_HOME", "home/.config"), ("SOPS_AGE_KEY_FILE", "home/.config/sops/age/keys.txt")]
    {
        assert_eq!(json_of(merge().env(name, place)), values());
    }
    let (status, error) = failure(&mut merge());
    assert!(status == 1 && error.contains(&key.recipient()) && error.contains("s.yaml:9"), "{error}");
    assert!(!error.contains("AGE-SECRET"), "{error}");
}

#[test]
fn a_file_is_read_however_it_was_saved_and_not_once_it_is_edited() {
    let key = Key::generate();
    let files = folder(&[]);
    let merge = |bytes: &[u8], source: &str| {
        write(&files.path().join("s"), bytes);
        command(files.path(), &key, &["merge", "-f", source])
    };
    let yaml = key.yaml_where("^password$", PLAIN);
    let env = r#"{"path": "s", "format": "env", "at": "db"}"#;
    for (text, source) in
        [(&yaml, "s"), (&key.binary(PLAIN), "s"), (&key.env("host=db.internal\npassword=hunter2"), env)]
    {
        let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let texts = [
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            format!("\u{feff}{text}"),
            text.trim_end().to_owned(),
        ];
        for bytes in texts.map(String::into_bytes).iter().chain([&utf16]) {
            assert_eq!(json_of(&mut merge(bytes, source)), values());
        }
    }
    for (edited, cause) in [
        (yaml.replace("db.internal", "elsewhere"), "MAC does not match"),
        (yaml.replace("  host: db.internal\n", ""), "MAC does not match"),
        (yaml.replace("db:", "other:"), "moved to another key"),
        (yaml.replace("  mac:", "  other:"), "without a MAC"),
        (format!("password: added\n{yaml}"), "not encrypted"),
    ] {
        let (_, error) = failure(&mut merge(edited.as_bytes(), "s"));
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn env_files_and_whole_files_are_decrypted() {
    let key = Key::generate();
    let env = key.env("HOST_unencrypted=db\nPASSWORD=hunter2\nURL_unencrypted=${PASSWORD}@db");
    let files = folder(&[("s.env", &env), ("pem", &key.binary("PEM")), ("t.yaml.gotmpl", &key.binary("a: {{ 1 }}"))]);
    let run = |arguments: &[&str]| json_of(&mut command(files.path(), &key, arguments));
    let entries = json!({"HOST_unencrypted": "db", "PASSWORD": "hunter2", "URL_unencrypted": "hunter2@db"});
    assert_eq!(run(&["envfile", "s.env", "--dialect", "dotenv"]), entries);
    let explained = run(&["explain", "-f", r#"{"path": "s.env", "format": "dotenv"}"#]);
    assert_eq!(explained["values"], json!({"HOST_unencrypted": "db", "PASSWORD": MASK, "URL_unencrypted": MASK}));
    assert_eq!(explained["origins"]["/PASSWORD"][0]["line"], 2);
    assert_eq!(run(&["merge", "--set-file", "pem=secrets://pem"]), json!({"pem": "PEM"}));
    assert_eq!(run(&["explain", "--set-file", "pem=secrets://pem"])["values"], json!({"pem": MASK}));
    assert_eq!(run(&["merge", "-f", "t.yaml.gotmpl"]), json!({"a": 1}));

    write(&files.path().join("s.ini"), "[db]\na = ENC[AES256_GCM,data:]\n\n[sops]\nmac = ENC[AES256_GCM,data:]\n");
    let (_, error) = failure(&mut command(files.path(), &key, &["merge", "--set-file", "a=secrets://s.ini"]));
    assert!(error.contains("INI form"), "{error}");
}

#[tokio::test]
async fn a_server_decrypts_only_its_own_files_at_bound_paths() {
    let key = Key::generate();
    let encrypted = key.yaml(PLAIN);
    let files = folder(&[("root/prod/s.yaml", &encrypted), ("root/production/s.yaml", &encrypted)]);
    let service = service_with(files.path(), &key, &[json!({"path": "prod/"})]);
    for source in ["prod/s.yaml", "./prod/*.yaml", "secrets://prod/s.yaml"] {
        assert_eq!(service.merge(json!({"sources": [source]})).await.ok(), values());
    }
    for request in [
        json!({"sources": ["production/s.yaml"]}),
        json!({"sources": ["prod/../production/s.yaml"]}),
        json!({"sources": [{"path": "production/s.yaml", "name": "prod/s.yaml"}]}),
        json!({"sources": ["prod/s.yaml"], "files": {"prod/s.yaml": encrypted}}),
        json!({"sources": ["prod/s.yaml", {"content": encrypted, "name": "prod/s.yaml"}]}),
    ] {
        service.merge(request).await.refused(422, "invalid_source", "never what is sent to it");
    }
    let copy = json!({"content": "{{ readFile \"../production/s.yaml\" }}", "name": "prod/s.yaml.gotmpl"});
    service.merge(json!({"sources": [copy]})).await.refused(422, "invalid_source", "writes text that is encrypted");

    let remotely = |arguments: &[&str]| {
        let mut command = command(&files.path().join("root"), &key, arguments);
        command.args(["--server", &service.url]);
        command
    };
    for source in ["prod/s.yaml", "secrets://prod/s.yaml"] {
        assert!(failure(&mut remotely(&["merge", "-f", source])).1.contains("without --server"));
    }
    let skipping = json_of(&mut remotely(&["explain", "-f", "prod/s.yaml", "--skip-secrets"]));
    assert_eq!(skipping["warnings"][0]["code"], "secret_skipped");
}

#[tokio::test]
async fn an_uploaded_project_is_not_decrypted_and_leaves_its_key_at_home() {
    let key = Key::generate();
    let helmfile = "releases:\n- {name: app, chart: c, secrets: [s.yaml]}\n- {name: key, chart: c, values: [{a: 'ref+file://age.key'}]}";
    let files = folder(&[("root/helmfile.yaml", helmfile), ("root/s.yaml", &key.yaml(PLAIN))]);
    key.save(files.path(), "root/age.key");
    let service = service_with(files.path(), &key, &[json!({"path": "."})]);
    let request = json!({"helmfile": "helmfile.yaml", "release": "app"});
    assert_eq!(service.merge(request).await.ok(), values());
    for (release, cause) in [("app", "without --server"), ("key", "age.key")] {
        let arguments = ["merge", "--helmfile", ".", "--release", release, "--server", &service.url];
        let (_, error) = failure(&mut command(&files.path().join("root"), &key, &arguments));
        assert!(error.contains(cause), "{error}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn so_it_does_at_bound_urls_and_tells_a_client_to_guard_the_answer() {
    let key = Key::generate();
    let encrypted = key.yaml(PLAIN);
    let repository = Repository::new(&[("prod/s.yaml", &encrypted), ("dev/s.yaml", &encrypted)]);
    repository.git(&["branch", "other"]);
    let git = repository.serve().await;
    let web = Upstream::start(Router::new().fallback(get(async move || encrypted))).await;
    let files = folder(&[("root/.keep", "")]);
    let places = [json!({"url": web.at("/team/")}), json!({"url": location(&git, "prod?ref=main")})];
    let service = service_with(files.path(), &key, &places);
    let bound = [web.at("/team/s.yaml"), location(&git, "prod/s.yaml?ref=main")];
    for source in &bound {
        assert_eq!(service.merge(json!({"sources": [source]})).await.ok(), values());
    }
    let in_git = ["dev/s.yaml?ref=main", "prod/s.yaml?ref=other", "prod/s.yaml"].map(|path| location(&git, path));
    for source in in_git.into_iter().chain([web.at("/teams/s.yaml"), web.at("/team/..%2Fs.yaml")]) {
        service.merge(json!({"sources": [source]})).await.refused(422, "invalid_source", "sops-keys");
    }
    stdout(&mut command(files.path(), &key, &["merge", "-f", &bound[0], "--server", &service.url, "--out", "out"]));
    assert_eq!(std::fs::metadata(files.path().join("out")).unwrap().permissions().mode() & 0o007, 0);
}

#[tokio::test]
async fn without_a_key_only_an_explanation_can_skip_a_secret() {
    let encrypted = Key::generate().yaml_where("^password$", PLAIN);
    let files = folder(&[("s.yaml", &encrypted)]);
    let service = Service::on_root(files.path());
    let schema = json!({"values": {"properties": {"db": {"properties": {"password": {"type": "integer"}}}}}});
    let mut request = json!({"sources": ["s.yaml"], "skipSecrets": true, "strict": true, "schema": schema});
    service.merge(request.clone()).await.refused(400, "invalid_request", "skipSecrets");
    let explained = service.post("/explain", &request).await.ok();
    assert_eq!(explained["values"], json!({"db": {"host": "db.internal", "password": MASK}}));
    let [warning] = &explained["warnings"].as_array().unwrap()[..] else { panic!("{explained}") };
    assert_eq!((&warning["code"], &warning["source"]), (&json!("secret_skipped"), &json!("s.yaml")));
    request["reveal"] = true.into();
    let revealed = service.post("/explain", &request).await.ok();
    assert!(encrypted.contains(revealed["values"]["db"]["password"].as_str().unwrap()));
}

#[tokio::test]
async fn no_digest_tells_one_secret_from_another() {
    let service = Service::start(&[]);
    let explain = async |password: &str| {
        let sources = json!([
            {"content": format!("a: {password}"), "secret": true},
            {"values": {"b": password}, "secret": true},
            {"content": format!("C={password}"), "format": "env", "secret": true},
        ]);
        service.post("/explain", &json!({"sources": sources})).await
    };
    let one = explain("1.10").await;
    let other = explain("1.20").await;
    assert_eq!(one.ok()["values"], json!({"a": MASK, "b": MASK, "C": MASK}));
    assert_eq!((&one.text, one.header("etag")), (&other.text, other.header("etag")));
    let pinned = json!({"sources": [{"content": "a: 1", "secret": true, "sha256": "0".repeat(64)}]});
    assert!(!service.merge(pinned).await.refused(422, "digest_mismatch", "digest").to_string().contains("sha256:"));
}

#[test]
fn a_server_does_not_start_on_a_faulty_binding() {
    let files = folder(&[("bad", "AGE-SECRET-KEY-1hunter2")]);
    Key::generate().save(files.path(), "key");
    let config = "sops-keys:\n- {path: a, age-key-file: bad}\n- {path: ../a, age-key-file: key}\n- {age-key-file: key}\n\
                  vault:\n- {url: 'ftp://vault.example.com'}\n";
    write(&files.path().join("config.yaml"), config);
    let (_, error) = failure(Service::command().current_dir(files.path()).arg("--config=config.yaml"));
    for place in ["sops-keys[0]", "sops-keys[1]", "sops-keys[2]", "vault[0]"] {
        assert!(error.contains(place) && !error.contains("hunter2"), "{error}");
    }
}
