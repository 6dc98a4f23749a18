//! The real `docker-registry` on loopback, with a token service for it.

use std::process::Stdio;
use std::time::{SystemTime, UNIX_EPOCH};

use axum::Router;
use axum::routing::get;
use data_encoding::{BASE64, BASE64URL_NOPAD};
use http::{HeaderMap, StatusCode};
use rcgen::SigningKey;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Process, Upstream, eventually, folder, free_port, write};
use crate::tools::tool;

pub const LOGIN: (&str, &str) = ("ci", "s3cret");
const HTPASSWD: &str = "ci:$2b$04$J0/ray4uFPUbVKA77V3k4eFU1it6lEsG/xu2D7XI7tbbJbA6Ljd6W\n";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Auth {
    Anonymous,
    Basic,
    Token,
}

pub struct Registry {
    pub host: String,
    _running: (Process, TempDir),
}

impl Registry {
    pub async fn start(auth: Auth) -> Self {
        let home = folder(&[("htpasswd", HTPASSWD)]);
        let host = format!("127.0.0.1:{}", free_port());
        let storage = json!({"filesystem": {"rootdirectory": home.path().join("data")}});
        let mut config = json!({"version": "0.1", "storage": storage, "http": {"addr": host}});
        match auth {
            Auth::Anonymous => {}
            Auth::Basic => config["auth"] = json!({"htpasswd": {"realm": "test", "path": "htpasswd"}}),
            Auth::Token => config["auth"] = json!({"token": token_service(&home).await}),
        }
        write(&home.path().join("config.yml"), config.to_string());
        let mut command = tool("docker-registry", home.path());
        let process = Process::start(command.args(["serve", "config.yml"]).stdout(Stdio::null()).stderr(Stdio::null()));
        eventually("the registry listens", async || std::net::TcpStream::connect(&host).is_ok()).await;
        Self { host, _running: (process, home) }
    }
}

/// Starts a service that gives the [`LOGIN`] a token for `team/shop`, and returns the registry's settings for it.
async fn token_service(home: &TempDir) -> Value {
    let key = rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap();
    let certificate = rcgen::CertificateParams::default().self_signed(&key).unwrap();
    write(&home.path().join("issuer.pem"), certificate.pem());
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs();
    let access = json!([{"type": "repository", "name": "team/shop", "actions": ["pull", "push"]}]);
    let header = json!({"typ": "JWT", "alg": "ES256", "x5c": [BASE64.encode(certificate.der())]});
    let claims = json!({"iss": "test", "aud": "registry", "nbf": now - 60, "exp": now + 3600, "access": access});
    let signed = [header, claims].map(|part| BASE64URL_NOPAD.encode(part.to_string().as_bytes())).join(".");
    let signature = BASE64URL_NOPAD.encode(&fixed_width(&key.sign(signed.as_bytes()).unwrap()));
    let grant = json!({"token": format!("{signed}.{signature}")}).to_string();

    let basic = format!("Basic {}", BASE64.encode(format!("{}:{}", LOGIN.0, LOGIN.1).as_bytes()));
    let issue = async move |headers: HeaderMap| {
        headers.get("authorization").filter(|given| **given == *basic).map(|_| grant).ok_or(StatusCode::UNAUTHORIZED)
    };
    let realm = Upstream::start(Router::new().route("/token", get(issue))).await.at("/token");
    json!({"realm": realm, "service": "registry", "issuer": "test", "rootcertbundle": "issuer.pem"})
}

/// A JWT wants the two integers of a DER signature as 32 bytes each.
fn fixed_width(der: &[u8]) -> Vec<u8> {
    let (first, rest) = der[4..].split_at(der[3].into());
    let padded = [first, &rest[2..]].map(|integer| [&[0; 32], integer].concat());
    padded.iter().flat_map(|integer| &integer[integer.len() - 32..]).copied().collect()
}
