//! The CI recipes' own shell lines against the real service, and the Compose file as Compose reads it.

use std::path::Path;
use std::process::Output;

use axum::Router;
use axum::response::Redirect;
use axum::routing::any;
use serde_json::{Value, json};

use crate::cluster_pod::{items, path_with_valuesd};
use crate::support::{Service, Upstream, folder, free_port, stdout, valuesd};
use crate::tools::tool;

const DEPLOY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/deploy");
/// Digits only, as a commit's name can be.
const COMMIT: &str = "1234567890";

pub fn recipe(name: &str) -> Value {
    serde_yaml::from_slice(&std::fs::read(Path::new(DEPLOY).join("ci").join(name)).unwrap()).unwrap()
}

/// Runs a job's lines as a runner does, and gives the values that it leaves for the next step.
fn run_job(script: &str, url: &str, token: &str, prod: &str) -> Result<Value, String> {
    let checkout = folder(&[("values/base.yaml", "replicas: 1\nimage: {name: shop}"), ("values/prod.yaml", prod)]);
    let mut shell = tool("bash", checkout.path());
    shell.args(["-e", "-c", script]).env("PATH", path_with_valuesd());
    shell.envs([("VALUESD_URL", url), ("VALUESD_TOKEN", token), ("GITHUB_SHA", COMMIT), ("CI_COMMIT_SHA", COMMIT)]);
    let Output { status, stdout, stderr } = shell.output().unwrap();
    if !status.success() {
        return Err(String::from_utf8([stdout, stderr].concat()).unwrap());
    }
    Ok(serde_yaml::from_slice(&std::fs::read(checkout.path().join("resolved.yaml")).unwrap()).unwrap())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_recipe_gives_the_values_or_fails_its_job() {
    let service = Service::run(Service::command().env("VALUESD_TOKEN", "t0ken"));
    let gateway = Router::new()
        .route("/page/merge", any(async |_: String| "title: Sign in"))
        .route("/moved/merge", any(async |_: String| Redirect::to("/page/merge")));
    let gateway = Upstream::start(gateway).await;
    let github = recipe("github-actions.yaml")["jobs"]["deploy"]["steps"][1]["run"].as_str().unwrap().to_owned();
    let gitlab = recipe("gitlab-ci.yaml")["values"]["script"].take();
    let gitlab = items(&gitlab).map(|line| line.as_str().unwrap()).collect::<Vec<_>>().join("\n");
    for script in [github, gitlab] {
        let values = run_job(&script, &service.url, "t0ken", "replicas: 3").unwrap();
        assert_eq!(values, json!({"replicas": 3, "image": {"name": "shop", "tag": COMMIT}}));
        for (url, token, prod, cause) in [
            (&service.url, "t0ken", "replicas: [", "invalid_source"),
            (&service.url, "t0ken", "version: 1.10", "strict_violation"),
            (&service.url, "stale", "", "unauthorized"),
            (&gateway.at("/page"), "t0ken", "", "valuesd"),
            (&gateway.at("/moved"), "t0ken", "", "valuesd"),
            (&format!("http://127.0.0.1:{}", free_port()), "t0ken", "", "connect"),
        ] {
            let log = run_job(&script, url, token, prod).unwrap_err();
            assert!(log.contains(cause) && !log.contains(token), "{script}: {log}");
        }
    }
}

#[test]
fn the_workflow_passes_actionlint() {
    stdout(tool("actionlint", Path::new(DEPLOY)).args(["ci/github-actions.yaml", "ci/github-diff.yaml"]));
}

#[tokio::test]
async fn the_compose_files_variables_start_the_service() {
    let home = folder(&[]);
    let mut compose = tool("docker-compose", home.path());
    compose.args(["--file", &format!("{DEPLOY}/compose.yaml"), "config", "--format=json"]);
    assert!(!compose.output().unwrap().status.success(), "it must not start without a token");
    let config: Value = serde_json::from_str(&stdout(compose.env("VALUESD_TOKEN", "t0ken"))).unwrap();
    let container = &config["services"]["valuesd"];
    let mut command = Service::command();
    for (name, value) in container["environment"].as_object().unwrap() {
        let mount = items(&container["volumes"]).find(|volume| volume["target"] == *value);
        command.env(name, mount.map_or(value, |mount| &mount["source"]).as_str().unwrap());
    }
    let service = Service::run(&mut command);
    let url = service.url.replace("://", "://ci:t0ken@") + "/merge?f=shop/base.yaml";
    assert!(stdout(valuesd().args(["merge", "-f", &url])).contains("replicas: 1\n"));
    assert_eq!(service.get("/merge").await.status, 401);
}
