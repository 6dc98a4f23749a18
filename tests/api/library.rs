//! The library's own settings.

use axum::Router;
use axum::routing::get;
use http::HeaderMap;
use serde_json::json;
use valuesd::{ErrorCode, MergeRequest, Resolver, Settings, Source};

use crate::support::Upstream;

#[tokio::test]
async fn settings_open_hosts_and_bind_credentials() {
    let echo = async |headers: HeaderMap| {
        let header = |name| headers.get(name).map(|value| value.to_str().unwrap());
        json!([header("authorization"), header("private-token")]).to_string().replace('[', "seen: [")
    };
    let upstream = Upstream::start(Router::new().route("/{folder}/v.yaml", get(echo))).await;
    let read = async |settings: &Settings, path: &str| {
        let request = MergeRequest::default().source(Source::location(upstream.at(path)));
        let resolved = Resolver::with_settings(settings.clone()).merge(request).await;
        resolved.map(|values| json!(values)["seen"].clone()).map_err(|error| error.code())
    };
    assert_eq!(read(&Settings::default(), "/a/v.yaml").await, Err(ErrorCode::SourceForbidden));

    let settings = Settings::default().allow_private("127.0.0.1").unwrap();
    let settings = settings.bearer_token(&upstream.at("/a"), "hunter2").unwrap();
    let settings = settings.basic_auth(&upstream.at("/b"), "u", "p").unwrap();
    let settings = settings.token_header(&upstream.at("/b"), "Private-Token", "t").unwrap();
    assert_eq!(read(&settings, "/a/v.yaml").await, Ok(json!(["Bearer hunter2", null])));
    assert_eq!(read(&settings, "/b/v.yaml").await, Ok(json!(["Basic dTpw", "t"])));
    assert_eq!(read(&settings, "/c/v.yaml").await, Ok(json!([null, null])));
    assert!(!format!("{settings:?}").contains("hunter2"));

    let narrowed = settings.only_host("*.example.com").unwrap();
    assert_eq!(read(&narrowed, "/a/v.yaml").await, Err(ErrorCode::SourceForbidden));
    assert!(Settings::default().bearer_token("https://user@host", "t").is_err());
    assert!(Settings::default().ca_file("Cargo.toml").is_err());
}
