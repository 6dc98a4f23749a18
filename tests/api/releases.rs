//! What all kinds of project share: choosing a release, listing them, and reading only what is asked for.

use axum::Router;
use axum::routing::get;
use serde_json::{Value, json};

use crate::support::{Service, Upstream, failure, folder, stdout, valuesd};

const HELMFILE: &str = "\
releases:
  - {name: shop, namespace: eu, chart: ./chart, labels: {tier: web}, values: [common.yaml, {zone: eu}]}
  - {name: shop, namespace: us, chart: ./chart, values: [common.yaml, {zone: us}]}
  - {name: cache, chart: ./chart, values: [common.yaml], set: [{name: size, value: 2}]}
  - {name: broken, namespace: eu, chart: ./chart, values: [absent.yaml]}
";

fn request(more: Value) -> Value {
    let files = json!({
        "helmfile.yaml": HELMFILE,
        "common.yaml": "replicas: 2\n",
        "chart/Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}",
        "chart/values.yaml": "{replicas: 1, port: 80}",
    });
    let mut request = json!({"helmfile": "helmfile.yaml", "files": files});
    request.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    request
}

fn ids(reply: &Value) -> Vec<String> {
    let id =
        |release: &Value| format!("{}/{}", release["namespace"].as_str().unwrap(), release["name"].as_str().unwrap());
    reply["releases"].as_array().unwrap().iter().map(id).collect()
}

#[tokio::test]
async fn a_release_is_chosen_by_name_namespace_or_selector() {
    let service = Service::start(&[]);
    let merge = async |more| service.merge(request(more)).await;
    assert_eq!(merge(json!({"release": "cache"})).await.ok(), json!({"replicas": 2, "size": 2}));
    assert_eq!(merge(json!({"release": "us/shop"})).await.ok()["zone"], "us");
    assert_eq!(merge(json!({"selector": ["tier=web"]})).await.ok()["zone"], "eu");
    let several = merge(json!({"release": "shop"})).await.refused(422, "ambiguous_release", "eu/shop, us/shop");
    assert_eq!(several["violations"][1]["line"], 3);
    merge(json!({"release": "shoop"})).await.refused(422, "release_not_found", "cache, eu/broken, eu/shop, us/shop");
}

#[tokio::test]
async fn a_requests_own_layers_go_on_top_and_the_chart_below() {
    let service = Service::start(&[]);
    let own = json!({"release": "cache", "sources": [{"values": {"replicas": 3, "size": 3}}], "set": ["zone=ap"]});
    assert_eq!(service.merge(request(own)).await.ok(), json!({"replicas": 3, "size": 2, "zone": "ap"}));
    let computed = request(json!({"release": "cache", "view": "computed", "set": ["replicas=4"]}));
    let explained = service.post("/explain", &computed).await.ok();
    assert_eq!(explained["values"], json!({"port": 80, "replicas": 4, "size": 2}));
    let history = explained["origins"]["/replicas"].as_array().unwrap();
    let sources: Vec<&Value> = history.iter().map(|origin| &origin["source"]).collect();
    assert_eq!(sources, ["set[0]", "common.yaml", "chart/values.yaml"]);
}

#[tokio::test]
async fn a_failure_fails_the_list_unless_it_keeps_going() {
    let service = Service::start(&[]);
    let listed = service.post("/releases", &request(json!({}))).await.ok();
    assert_eq!(ids(&listed), ["/cache", "eu/broken", "eu/shop", "us/shop"]);
    let whole = service.post("/releases", &request(json!({"withValues": true}))).await;
    assert_eq!(whole.refused(422, "source_not_found", "eu/broken")["violations"].as_array().unwrap().len(), 1);
    let rest = service.post("/releases", &request(json!({"withValues": true, "keepGoing": true}))).await.ok();
    assert_eq!(rest["releases"][1]["error"]["code"], "source_not_found");
    assert!(rest["releases"][1].get("values").is_none());
    assert_eq!(rest["releases"][3]["values"], json!({"replicas": 2, "zone": "us"}));
}

#[tokio::test]
async fn a_field_that_does_not_apply_is_refused() {
    let service = Service::start(&[]);
    service.merge(json!({"release": "shop"})).await.refused(400, "invalid_request", "`release` needs");
    service.merge(request(json!({"cluster": true}))).await.refused(
        400,
        "invalid_request",
        "`cluster` needs `manifests`",
    );
    service.merge(request(json!({"dialect": "helmfile"}))).await.refused(400, "invalid_request", "helm4 or helm3");
    service.post("/releases", &json!({})).await.refused(400, "invalid_request", "name a project");
}

#[tokio::test]
async fn each_location_is_fetched_once_with_its_own_result_and_only_when_needed() {
    let routes = Router::new().route("/all.yaml", get("a: 1")).route("/own.yaml", get("b: 2"));
    let upstream = Upstream::start(routes.route("/down.yaml", get(http::StatusCode::FORBIDDEN))).await;
    let release = |name: &str, own: &str| {
        let values = ["/all.yaml", own].map(|path| upstream.at(path));
        json!({"name": name, "chart": "x/y", "values": values})
    };
    let helmfile =
        json!({"releases": [release("a", "/down.yaml"), release("b", "/own.yaml"), release("c", "/all.yaml")]});
    let helmfile = json!({"name": "helmfile.yaml", "content": serde_yaml::to_string(&helmfile).unwrap()});
    let service = Service::open_to_loopback(&[]);
    assert_eq!(service.merge(json!({"helmfile": helmfile, "release": "c"})).await.ok(), json!({"a": 1}));
    assert_eq!(["/all.yaml", "/own.yaml", "/down.yaml"].map(|path| upstream.requests(path).len()), [1, 0, 0]);
    let all =
        service.post("/releases", &json!({"helmfile": helmfile, "withValues": true, "keepGoing": true})).await.ok();
    assert_eq!(all["releases"][0]["error"]["code"], "upstream_failed");
    assert_eq!(all["releases"][1]["values"], json!({"a": 1, "b": 2}));
    assert_eq!(upstream.requests("/all.yaml").len(), 2);
}

#[tokio::test]
async fn an_explanation_lists_everything_that_was_read() {
    let files = json!({
        "t/a.yaml.gotmpl": "note: {{ readFile \"note.txt\" }}\nname: {{ include \"name\" . }}\n",
        "t/_names.tpl": "{{ define \"name\" }}shop{{ end }}",
        "t/note.txt": "hello",
        "t/unread.txt": "",
        "key.txt": "k",
        "schema.json": "{}",
        "chart/Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}",
        "chart/values.yaml": "port: 80",
        "chart/values.schema.json": "{}",
    });
    let request = json!({"files": files, "sources": ["t/a.yaml.gotmpl"], "setFile": ["key=key.txt"], "chart": "chart", "schema": "schema.json"});
    let explained = Service::start(&[]).post("/explain", &request).await.ok();
    let names: Vec<&Value> = explained["sources"].as_array().unwrap().iter().map(|source| &source["name"]).collect();
    let layers = ["t/a.yaml.gotmpl", "key.txt", "schema.json", "chart/values.yaml"];
    let others = ["chart/Chart.yaml", "chart/values.schema.json", "t/_names.tpl", "t/note.txt"];
    assert_eq!(names, [layers, others].concat());
}

#[test]
fn the_command_prints_a_table_and_still_fails_when_it_keeps_going() {
    let project = folder(&[("helmfile.yaml", HELMFILE), ("common.yaml", "replicas: 2\n")]);
    let releases = || {
        let mut command = valuesd();
        command.current_dir(project.path()).args(["releases", "--helmfile", "."]);
        command
    };
    let table = stdout(releases().args(["-l", "name=shop"]));
    let expected = "\
NAME  NAMESPACE  CHART    VERSION  SOURCE
shop  eu         ./chart  -        helmfile.yaml:2
shop  us         ./chart  -        helmfile.yaml:3
";
    assert_eq!(table, expected);
    assert_eq!(failure(releases().arg("--with-values")).0, 1);
    let output = releases().args(["--with-values", "--keep-going", "-o", "json"]).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(ids(&serde_json::from_slice(&output.stdout).unwrap()).len(), 4);
}

#[test]
fn a_program_runs_once_though_the_chart_gives_a_warning() {
    let project = folder(&[
        ("a.yaml.gotmpl", "replicaz: {{ exec \"sh\" (list \"-c\" \"echo ran >> log; echo 2\") }}"),
        ("chart/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}"),
        ("chart/values.yaml", "replicas: 1"),
    ]);
    let mut merge = valuesd();
    merge.current_dir(project.path()).args(["merge", "--allow-exec", "--chart", "chart", "-f", "a.yaml.gotmpl"]);
    let warnings = String::from_utf8(merge.output().unwrap().stderr).unwrap();
    assert!(warnings.contains("a.yaml.gotmpl:1") && warnings.contains("unknown_key"), "{warnings}");
    assert_eq!(std::fs::read_to_string(project.path().join("log")).unwrap(), "ran\n");
}
