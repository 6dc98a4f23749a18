use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::Request;
use http::HeaderMap;
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use rustls::pki_types::PrivateKeyDer;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;

/// The soak sends millions.
const MOST_REMEMBERED: usize = 1000;

/// A real HTTP server on loopback, which remembers what it was asked.
pub struct Upstream {
    pub url: String,
    pub port: u16,
    requests: Arc<Mutex<Vec<(String, HeaderMap)>>>,
}

impl Upstream {
    pub async fn start(routes: Router) -> Self {
        Self::listen(routes, None).await
    }

    /// Also returns the PEM of the authority that signed the server's certificate.
    pub async fn start_tls(routes: Router) -> (Self, String) {
        let mut authority = rcgen::CertificateParams::default();
        authority.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
        authority.distinguished_name.push(rcgen::DnType::CommonName, "test authority");
        let authority = rcgen::CertifiedIssuer::self_signed(authority, rcgen::KeyPair::generate().unwrap()).unwrap();
        let key = rcgen::KeyPair::generate().unwrap();
        let names = ["127.0.0.1".to_owned(), "localhost".to_owned()];
        let certificate = rcgen::CertificateParams::new(names).unwrap().signed_by(&key, &authority).unwrap();
        (Self::start_with_certificate(routes, &certificate, &key).await, authority.pem())
    }

    pub async fn start_with_certificate(
        routes: Router,
        certificate: &rcgen::Certificate,
        key: &rcgen::KeyPair,
    ) -> Self {
        let chain = vec![certificate.der().clone()];
        let key = PrivateKeyDer::try_from(key.serialize_der()).unwrap();
        let config = rustls::ServerConfig::builder_with_provider(super::service::tls_provider())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(chain, key)
            .unwrap();
        Self::listen(routes, Some(Arc::new(config).into())).await
    }

    /// The headers of each request for a path.
    pub fn requests(&self, path: &str) -> Vec<HeaderMap> {
        let requests = self.requests.lock().unwrap();
        requests.iter().filter(|(asked, _)| asked == path).map(|(_, headers)| headers.clone()).collect()
    }

    pub fn at(&self, path: &str) -> String {
        format!("{}{path}", self.url)
    }

    async fn listen(routes: Router, tls: Option<TlsAcceptor>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let url = format!("{}://127.0.0.1:{port}", if tls.is_some() { "https" } else { "http" });
        let requests = Arc::new(Mutex::new(Vec::new()));
        let seen = Arc::clone(&requests);
        let routes = routes.layer(axum::middleware::map_request(move |request: Request| {
            let mut seen = seen.lock().unwrap();
            if seen.len() < MOST_REMEMBERED {
                seen.push((request.uri().path().to_owned(), request.headers().clone()));
            }
            async { request }
        }));
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let routes = routes.clone();
                let tls = tls.clone();
                tokio::spawn(async move {
                    match tls {
                        Some(tls) => serve(tls.accept(stream).await.ok()?, routes).await,
                        None => serve(stream, routes).await,
                    }
                });
            }
        });
        Self { url, port, requests }
    }
}

async fn serve(stream: impl AsyncRead + AsyncWrite + Unpin, routes: Router) -> Option<()> {
    let connection = hyper::server::conn::http1::Builder::new();
    connection.serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes)).await.ok()
}
