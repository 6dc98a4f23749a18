//! Certificates that are trusted as themselves, and not through an authority.

use axum::Router;
use axum::routing::get;
use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, KeyPair};
use serde_json::json;

use crate::support::{Reply, Service, Upstream, folder};

/// As `openssl req -x509` makes them: signed by itself, and marked as an authority.
fn plain_openssl(names: &[&str]) -> CertificateParams {
    let mut certificate =
        CertificateParams::new(names.iter().map(|name| name.to_string()).collect::<Vec<_>>()).unwrap();
    certificate.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    certificate
}

async fn host(certificate: &CertificateParams) -> (Upstream, String) {
    let key = KeyPair::generate().unwrap();
    let certificate = certificate.self_signed(&key).unwrap();
    let routes = Router::new().route("/bucket/v", get("a: 1"));
    (Upstream::start_with_certificate(routes, &certificate, &key).await, certificate.pem())
}

async fn fetch(source: String, variable: &str, pem: &str) -> Reply {
    let trusted = folder(&[("ca.pem", pem)]);
    let mut command = Service::command();
    command.args(["--allow-private", "127.0.0.1"]).env(variable, trusted.path().join("ca.pem"));
    Service::run(&mut command).merge(json!({"sources": [source]})).await
}

#[tokio::test]
async fn exactly_the_given_certificate_is_trusted() {
    let (trusted, pem) = host(&plain_openssl(&["127.0.0.1"])).await;
    let (lookalike, _) = host(&plain_openssl(&["127.0.0.1"])).await;
    for variable in ["VALUESD_CA_FILE", "SSL_CERT_FILE"] {
        assert_eq!(fetch(trusted.at("/bucket/v"), variable, &pem).await.ok(), json!({"a": 1}));
        fetch(lookalike.at("/bucket/v"), variable, &pem).await.refused(502, "upstream_failed", "TLS failed");
    }
    let saved_on_windows = format!("\u{feff}{}", pem.replace('\n', "\r\n"));
    fetch(trusted.at("/bucket/v"), "VALUESD_CA_FILE", &saved_on_windows).await.ok();
}

#[tokio::test]
async fn its_name_and_dates_still_count() {
    let mut expired = plain_openssl(&["127.0.0.1"]);
    expired.not_after = rcgen::date_time_ymd(2020, 1, 1);
    let mut early = plain_openssl(&["127.0.0.1"]);
    early.not_before = rcgen::date_time_ymd(3000, 1, 1);
    let with_common_name = |names, common: &str| {
        let mut certificate = plain_openssl(names);
        certificate.distinguished_name.push(DnType::CommonName, common);
        certificate
    };
    for (certificate, cause) in [
        (expired, "expired"),
        (early, "not valid yet"),
        (with_common_name(&["other.example"], "127.0.0.1"), "not valid for name"),
        (with_common_name(&[], "127.0.0.12"), "not valid for name"),
    ] {
        let (host, pem) = host(&certificate).await;
        fetch(host.at("/bucket/v"), "VALUESD_CA_FILE", &pem).await.refused(502, "upstream_failed", cause);
    }
    let (host, pem) = host(&with_common_name(&[], "127.0.0.1")).await;
    assert_eq!(fetch(host.at("/bucket/v"), "VALUESD_CA_FILE", &pem).await.ok(), json!({"a": 1}));
}

#[tokio::test]
async fn aws_ca_bundle_is_for_s3_alone() {
    let (store, pem) = host(&plain_openssl(&["127.0.0.1"])).await;
    let object = format!("s3::{}", store.at("/bucket/v"));
    assert_eq!(fetch(object.clone(), "AWS_CA_BUNDLE", &pem).await.ok(), json!({"a": 1}));
    fetch(store.at("/bucket/v"), "AWS_CA_BUNDLE", &pem).await.refused(502, "upstream_failed", "TLS failed");
    fetch(object, "AWS_CA_BUNDLE", "text").await.refused(502, "upstream_failed", "AWS_CA_BUNDLE");
}
