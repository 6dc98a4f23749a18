//! What registries hold beside a plain manifest, and when they are sent a password.

use std::collections::HashMap;

use axum::Router;
use axum::extract::Request;
use axum::middleware::{Next, from_fn};
use axum::response::IntoResponse;
use axum::routing::get;
use http::{StatusCode, Uri};
use serde_json::{Value, json};

use super::{BASIC, digest, registry};
use crate::support::charts::packaged;
use crate::support::{Service, Upstream, folder};

const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";
const INDEX: &str = "application/vnd.oci.image.index.v1+json";

/// A registry's bodies, by their tag or digest.
#[derive(Clone, Default)]
struct Store(HashMap<String, Vec<u8>>);

impl Store {
    fn put(&mut self, tag: &str, media_type: &str, bytes: Vec<u8>) -> Value {
        let name = format!("sha256:{}", digest(&bytes));
        self.0.extend([(tag.to_owned(), bytes.clone()), (name.clone(), bytes)]);
        json!({"mediaType": media_type, "digest": name})
    }

    fn chart(&mut self, version: &str) -> Value {
        let layer = self.put("", "application/vnd.cncf.helm.chart.content.v1.tar+gzip", packaged(version));
        self.put(version, MANIFEST, json!({"layers": [layer]}).to_string().into())
    }

    fn index(&mut self, tag: &str, manifests: &[&Value]) -> Value {
        self.put(tag, INDEX, json!({"manifests": manifests}).to_string().into())
    }

    async fn serve(self) -> String {
        let answer = async move |uri: Uri| {
            self.0.get(uri.path().rsplit('/').next().unwrap()).cloned().ok_or(StatusCode::NOT_FOUND)
        };
        format!("oci+http://127.0.0.1:{}/app", Upstream::start(Router::new().fallback(answer)).await.port)
    }
}

#[tokio::test]
async fn an_index_leads_to_its_one_chart() {
    let mut store = Store::default();
    let first = store.chart("1.0.0");
    let second = store.chart("2.0.0");
    let image = store.put("image", MANIFEST, json!({"layers": []}).to_string().into());
    let mixed = store.index("mixed", &[&image, &first]);
    store.index("nested", &[&mixed, &first]);
    store.index("both", &[&first, &second]);
    let repository = store.serve().await;
    let service = Service::open_to_loopback(&[]);
    let merge = async |tag| service.merge(json!({"chart": format!("{repository}:{tag}")})).await;
    for tag in ["mixed", "nested"] {
        assert_eq!(merge(tag).await.ok(), json!({"version": "1.0.0"}));
    }
    merge("both").await.refused(422, "invalid_chart", "several charts");
}

#[tokio::test]
async fn a_version_may_repeat_the_tag_or_agree_with_the_digest() {
    let mut store = Store::default();
    let by_digest = format!("@{}", store.chart("1.0.0")["digest"].as_str().unwrap());
    store.chart("2.0.0");
    let repository = store.serve().await;
    let service = Service::open_to_loopback(&[]);
    let merge = async |end: &str, version: &str| {
        service.merge(json!({"chart": {"url": format!("{repository}{end}"), "version": version}})).await
    };
    for (end, version) in [(":1.0.0", "1.0.0"), (&by_digest, "1.0.0"), (&by_digest, "9.0.0")] {
        assert_eq!(merge(end, version).await.ok(), json!({"version": "1.0.0"}));
    }
    merge(":1.0.0", "^1").await.refused(400, "invalid_request", "another version");
    merge(&by_digest, "2.0.0").await.refused(422, "digest_mismatch", "this version has");
}

fn has_password(request: &Request) -> bool {
    request.headers().get("authorization").is_some_and(|given| given == BASIC)
}

#[tokio::test]
async fn a_password_waits_for_a_challenge() {
    let tokens = Upstream::start(Router::new().route("/token", get(r#"{"token": "t0ken"}"#))).await;
    let like_ecr_public =
        from_fn(
            async move |request: Request, next: Next| {
                if has_password(&request) { StatusCode::BAD_REQUEST.into_response() } else { next.run(request).await }
            },
        );
    let wanting_it = from_fn(async |request: Request, next: Next| {
        let challenge = (StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic realm=\"r\"")]);
        if has_password(&request) { next.run(request).await } else { challenge.into_response() }
    });
    for routes in [
        registry(packaged("2.0.0"), Some(tokens.at("/token"))).layer(like_ecr_public),
        registry(packaged("2.0.0"), None).layer(wanting_it),
    ] {
        let host = Upstream::start(routes).await;
        let bound = json!({"credentials": [{"url": host.at("/"), "username": "ci", "password": "s3cret"}]});
        let files = folder(&[("config.yaml", &bound.to_string())]);
        let configured = Service::open_to_loopback(&["--config", files.path().join("config.yaml").to_str().unwrap()]);
        let plain = Service::open_to_loopback(&[]);
        let url = format!("oci+http://127.0.0.1:{}/app:2.0.0", host.port);
        for (service, chart) in [
            (&plain, json!(url.replace("://", "://ci:s3cret@"))),
            (&plain, json!({"url": url, "headers": {"authorization": BASIC}})),
            (&configured, json!(url)),
        ] {
            assert_eq!(service.merge(json!({"chart": chart})).await.ok(), json!({"version": "2.0.0"}));
        }
    }
}
