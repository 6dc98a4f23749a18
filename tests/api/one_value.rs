//! `valuesd get`, `/merge?pointer=` and `output=env`.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::cli::command;
use crate::support::{Service, failure, folder, stdout};

fn files() -> TempDir {
    folder(&[("a.yaml", "image: {tag: '1.10', pull: yes}\ncluster: {slaveCount: 2}\nhosts: [a, b]\nnone: null\n")])
}

#[test]
fn get_prints_a_scalar_bare_and_the_rest_as_merge_would() {
    let files = files();
    let service = Service::start(&[]);
    for server in [String::new(), format!(" --server {}", service.url)] {
        for (line, expected) in [
            ("get image.tag", "1.10\n"),
            ("get .Values.cluster.slaveCount -o json", "2\n"),
            ("get hosts[1]", "b\n"),
            ("get /none", "null\n"),
            ("get image", "pull: true\ntag: \"1.10\"\n"),
            ("get hosts -o json", "[\"a\",\"b\"]\n"),
            ("get image -o env", "PULL=true\nTAG=1.10\n"),
            ("merge -o env", "CLUSTER_SLAVECOUNT=2\nHOSTS_0=a\nHOSTS_1=b\nIMAGE_PULL=true\nIMAGE_TAG=1.10\nNONE=\n"),
        ] {
            assert_eq!(stdout(&mut command(&files, &format!("{line} -f a.yaml{server}"))), expected, "{line}{server}");
        }
        for (line, ending) in [
            ("get cluster.slavecount", "did you mean /cluster/slaveCount?"),
            ("explain cluster.slavecount", "did you mean /cluster/slaveCount?"),
            ("get imgae.tga", "did you mean /image"),
            ("get tag", "did you mean /image/tag?"),
            ("get hosts[2]", "no such key [source_not_found]"),
        ] {
            let (status, errors) = failure(&mut command(&files, &format!("{line} -f a.yaml{server}")));
            assert!(status == 1 && errors.contains(ending), "{line}{server}: {errors}");
        }
    }
}

#[tokio::test]
async fn a_pointer_gives_that_node_alone() {
    let files = files();
    let service = Service::on_root(files.path());
    let get = async |query: &str| service.get(&format!("/merge?f=a.yaml&{query}")).await;
    assert_eq!(get("pointer=/image/tag").await.text, "\"1.10\"\n");
    assert_eq!(get("pointer=/hosts&output=yaml").await.text, "- a\n- b\n");
    assert_eq!(get("pointer=/image/tag&output=yaml").await.text, "\"1.10\"\n");
    get("pointer=/image/Tag").await.refused(422, "source_not_found", "/image/tag?");
    get("pointer=image").await.refused(400, "invalid_request", "slash");
    get("pointer=/none&output=env").await.refused(400, "invalid_request", "scalar");
    service.get("/explain?output=env").await.refused(400, "invalid_request", "`output`");
}

#[tokio::test]
async fn the_dotenv_dialect_reads_an_env_reply_back() {
    let service = Service::start(&[]);
    let awkward =
        ["", " a ", "a #b", "$HOME", "${A}'", "it's", "\"", "a\\", "\\n", "a\r\nb\n", "`id`'", "é\u{85}", "\u{1b}7"];
    let values: Value = awkward.iter().enumerate().map(|(index, text)| (format!("K{index}"), json!(text))).collect();
    let reply = service.post("/merge?output=env", &json!({"sources": [{"values": values}]})).await;
    assert_eq!(reply.header("content-type"), "text/plain; charset=utf-8");
    assert_eq!(service.send("/envfile?dialect=dotenv&failOn=all", "text/plain", reply.text).await.ok(), values);

    assert_eq!(service.get("/merge?output=env&setJson=1a.b-c={\"x\":1,\"y\":[]}").await.text, "_1A_B_C_X=1\n");
    service.get("/merge?output=env&set=a.b=1,a_b=2").await.refused(422, "invalid_env_file", "/a/b are both A_B");
}

#[test]
fn a_key_that_a_diff_prints_is_taken_by_explain_and_get() {
    let items = |value| {
        format!(
            "env:\n- {{name: A, value: 1}}\n- {{name: 'a.b[0]/c', value: {value}}}\n'*': {{80: [{{name: 8, to: {value}}}]}}"
        )
    };
    let twice = "env: [{name: A}, {name: A}]";
    let files = folder(&[("a.yaml", &items("old")), ("b.yaml", &items("new")), ("twice.yaml", twice)]);
    let run = |line: &str| crate::cli::command(&files, line);
    let diff: serde_json::Value =
        serde_json::from_str(&stdout(&mut run("diff --from -f a.yaml --to -f b.yaml -o json"))).unwrap();
    let keys: Vec<_> =
        diff["changes"].as_array().unwrap().iter().map(|change| change["key"].as_str().unwrap()).collect();
    assert_eq!(keys, ["*.80[name=8].to", "env[name=a.b[0]/c].value"]);
    let service = Service::start(&[]);
    for key in keys {
        for server in [&[][..], &["--server", &service.url]] {
            assert_eq!(stdout(run("get -f b.yaml").arg(key).args(server)), "new\n");
            assert!(stdout(run("explain -f b.yaml").arg(key).args(server)).contains("set by    b.yaml:"));
        }
    }
    assert!(failure(&mut run("explain -f b.yaml env[name=B].value")).1.contains("no such key"));
    assert!(failure(&mut run("get -f twice.yaml env[name=A]")).1.contains("items 0 and 1"));
    let secret = r#"{"path":"b.yaml","secret":true}"#;
    assert!(failure(run("explain env[name=A].value -f").arg(secret)).1.contains("no such key"));
}
