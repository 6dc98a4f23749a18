//! S3 sources against MinIO.

use std::process::{Command, Stdio};

use axum::Router;
use axum::routing::get;
use http::{HeaderMap, StatusCode};
use object_store::aws::{AwsAuthorizer, AwsCredential};
use object_store::client::HttpRequestBody;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::service::http_client;
use crate::support::{Process, Service, Upstream, eventually, failure, folder, free_port, stdout, valuesd};
use crate::tools::tool;

const KEY_ID: &str = "test-key";
const SECRET: &str = "test/s3cret+key";

/// Each of its buckets has a `v.yaml`, and anyone may read `public`.
struct Minio {
    url: String,
    _process: Process,
    _data: TempDir,
}

impl Minio {
    async fn start() -> Self {
        let data = folder(&[]);
        let address = format!("127.0.0.1:{}", free_port());
        let mut minio = tool("minio", data.path());
        minio.args(["server", "data", "--address", &address]).env("MINIO_UPDATE", "off").env("MINIO_BROWSER", "off");
        minio.env("MINIO_ROOT_USER", KEY_ID).env("MINIO_ROOT_PASSWORD", SECRET);
        let process = Process::start(minio.stdout(Stdio::null()).stderr(Stdio::null()));
        let minio = Self { url: format!("http://{address}"), _process: process, _data: data };
        eventually("MinIO is ready", async || minio.try_put("listed", "").await.is_some()).await;
        for bucket in ["unlisted", "public"] {
            minio.put(bucket, "").await;
        }
        for bucket in ["listed", "unlisted", "public"] {
            minio.put(&format!("{bucket}/v.yaml"), &format!("from: {bucket}")).await;
        }
        let open =
            json!({"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject", "Resource": "arn:aws:s3:::public/*"});
        minio.put("public?policy=", &json!({"Version": "2012-10-17", "Statement": [open]}).to_string()).await;
        minio
    }

    async fn put(&self, path: &str, body: &str) -> HeaderMap {
        self.try_put(path, body).await.unwrap()
    }

    async fn try_put(&self, path: &str, body: &str) -> Option<HeaderMap> {
        let url = format!("{}/{path}", self.url);
        let body = body.to_owned();
        let mut signed = http::Request::put(&url).body(HttpRequestBody::from(body.clone())).unwrap();
        let credential = AwsCredential { key_id: KEY_ID.into(), secret_key: SECRET.into(), token: None };
        AwsAuthorizer::new(&credential, "s3", "us-east-1").try_authorize(&mut signed, None).unwrap();
        let reply = http_client().put(url).headers(signed.headers().clone()).body(body).send().await;
        Some(reply.and_then(reqwest::Response::error_for_status).ok()?.headers().clone())
    }
}

fn with_keys<'a>(command: &'a mut Command, endpoint: &str) -> &'a mut Command {
    command.env("AWS_ENDPOINT_URL", endpoint).env("AWS_ACCESS_KEY_ID", KEY_ID).env("AWS_SECRET_ACCESS_KEY", SECRET)
}

fn server(flags: &[&str]) -> Command {
    let mut command = Service::command();
    command.args(["--allow-private", "127.0.0.1", "--s3-bucket", "listed", "--s3-bucket", "absent"]).args(flags);
    command
}

fn optional(location: &str) -> Value {
    json!({"sources": [location], "missingFileHandler": "Warn"})
}

#[tokio::test]
async fn the_command_line_reads_any_bucket_with_the_aws_variables() {
    let minio = Minio::start().await;
    minio.put("unlisted/env/a%2Bb%20%C3%A9%40.yaml.gotmpl", "sum: {{ add 1 2 }}").await;
    let merge = |source: &str| stdout(with_keys(&mut valuesd(), &minio.url).args(["merge", "-f", source]));
    assert_eq!(merge("s3://unlisted/env/a+b é@.yaml.gotmpl"), "sum: 3\n");
    assert_eq!(merge(&format!("s3::{}/unlisted@v.yaml?region=eu-west-1", minio.url)), "from: unlisted\n");

    let mut anonymous = valuesd();
    anonymous.env("AWS_ENDPOINT_URL", &minio.url).args(["merge", "-f", "s3://public/v.yaml"]);
    assert_eq!(stdout(&mut anonymous), "from: public\n");
    assert!(failure(anonymous.args(["-f", "s3://listed/v.yaml"])).1.contains("anonymous"));
}

#[tokio::test]
async fn a_server_lends_its_keys_only_to_listed_buckets_at_its_own_endpoint() {
    let minio = Minio::start().await;
    let service = Service::run(with_keys(&mut server(&["--cache-ttl", "1h"]), &minio.url));
    let own_keys = format!("s3://unlisted/v.yaml?aws_access_key_id={KEY_ID}&aws_access_key_secret={SECRET}");
    let spelt_out = format!("s3::{}/listed/v.yaml", minio.url);
    let readable = [("s3://listed/v.yaml", "listed"), (&spelt_out, "listed"), ("s3://public/v.yaml", "public")];
    for (location, bucket) in readable.into_iter().chain([(&*own_keys, "unlisted")]) {
        assert_eq!(service.merge(optional(location)).await.ok(), json!({"from": bucket}));
    }
    service.merge(optional("s3://unlisted/v.yaml")).await.refused(502, "upstream_failed", "--s3-bucket");
    let mistyped = service.merge(optional(&format!("{own_keys}2"))).await;
    mistyped.refused(502, "upstream_failed", "does not accept");
    assert!(!(mistyped.text + &service.log()).contains("s3cret"));

    let callers = Upstream::start(Router::new()).await;
    service.merge(optional(&format!("s3::{}/listed/v.yaml", callers.url))).await.refused(502, "upstream_failed", "404");
    assert!(!callers.requests("/listed/v.yaml")[0].contains_key("authorization"));
    let closed = Service::run(with_keys(&mut Service::command(), &minio.url));
    closed.merge(optional("s3://public/v.yaml")).await.refused(403, "source_forbidden", "--allow-private");
}

#[tokio::test]
async fn edits_versions_absences_and_limits() {
    let minio = Minio::start().await;
    let service = Service::run(with_keys(&mut server(&["--max-source-bytes", "4KiB"]), &minio.url));
    let read = async |rest: &str| service.merge(optional(&format!("s3://{rest}"))).await;
    minio
        .put("listed?versioning=", "<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>")
        .await;
    let first = minio.put("listed/v.yaml", "a: 1").await;
    assert_eq!(read("listed/v.yaml").await.ok(), json!({"a": 1}));
    minio.put("listed/v.yaml", "a: 2").await;
    assert_eq!(read("listed/v.yaml").await.ok(), json!({"a": 2}));
    let version = first["x-amz-version-id"].to_str().unwrap();
    assert_eq!(read(&format!("listed/v.yaml?version={version}")).await.ok(), json!({"a": 1}));

    assert_eq!(read("listed/none.yaml").await.ok(), json!({}));
    read("absent/v.yaml").await.refused(502, "upstream_failed", "no such bucket");
    read("listed/*.yaml").await.refused(422, "invalid_source", "glob");
    minio.put("listed/large.yaml", &"#".repeat(5000)).await;
    read("listed/large.yaml").await.refused(422, "limit_exceeded", "--max-source-bytes");
}

#[tokio::test]
async fn a_roles_keys_come_from_the_credential_endpoint_once() {
    let minio = Minio::start().await;
    let keys =
        json!({"AccessKeyId": KEY_ID, "SecretAccessKey": SECRET, "Token": "", "Expiration": "2999-01-01T00:00:00Z"});
    let agent = Upstream::start(Router::new().route("/keys", get(async move || keys.to_string()))).await;
    let mut command = server(&[]);
    let scratch = folder(&[("token", "pod")]);
    command.env("AWS_ENDPOINT_URL", &minio.url).env("AWS_CONTAINER_CREDENTIALS_FULL_URI", agent.at("/keys"));
    let service = Service::run(command.env("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", scratch.path().join("token")));
    for _ in 0..2 {
        assert_eq!(service.merge(optional("s3://listed/v.yaml")).await.ok(), json!({"from": "listed"}));
    }
    assert_eq!(agent.requests("/keys").len(), 1);

    let mut without = server(&[]);
    let without = Service::run(without.env("AWS_ENDPOINT_URL", &minio.url).env("AWS_EC2_METADATA_DISABLED", "true"));
    without.merge(optional("s3://listed/v.yaml")).await.refused(502, "upstream_failed", "no AWS credentials");
}

/// MinIO answers alike in every region, so this host stands in for AWS.
#[tokio::test]
async fn a_bucket_in_another_region_is_asked_again_and_then_revalidated() {
    let store = Upstream::start(Router::new().fallback(async |headers: HeaderMap| {
        let is_in_region = headers["authorization"].to_str().unwrap().contains("/eu-north-1/");
        match headers.get("if-none-match") {
            _ if !is_in_region => (StatusCode::MOVED_PERMANENTLY, [("x-amz-bucket-region", "eu-north-1")], ""),
            Some(_) => (StatusCode::NOT_MODIFIED, [("etag", "\"1\"")], ""),
            None => (StatusCode::OK, [("etag", "\"1\"")], "a: 1"),
        }
    }))
    .await;
    let service = Service::run(with_keys(&mut server(&[]), &store.url));
    for _ in 0..2 {
        assert_eq!(service.merge(optional("s3://listed/v.yaml")).await.ok(), json!({"a": 1}));
    }
    assert_eq!(store.requests("/listed/v.yaml").last().unwrap()["if-none-match"], "\"1\"");
}
