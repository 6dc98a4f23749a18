//! A kubeconfig's user, as headers and a client certificate.

use std::convert::Infallible;
use std::sync::Arc;

use data_encoding::BASE64_MIME;
use http::{HeaderMap, Request, Response};
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use kube::client::{Body, ConfigExt};
use kube::config::AuthInfo;
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use rustls::sign::CertifiedKey;
use secrecy::ExposeSecret;
use tokio::runtime::Handle;
use tower::{ServiceBuilder, ServiceExt};

use super::config::{Config, given};
use super::plugin;
use crate::report::{Error, Result};
use crate::source::http::tls;

/// Token files and certificates are rotated in place.
const REREAD_AFTER: SignedDuration = SignedDuration::from_mins(1);

pub(super) struct Credentials {
    pub headers: HeaderMap,
    pub certificate: Option<Arc<CertifiedKey>>,
    /// Without one, they serve until the API server refuses them.
    pub expiry: Option<Timestamp>,
}

impl Credentials {
    /// Blocks, since it may run a plugin.
    pub fn load(config: &Config) -> Result<Self> {
        let mut user = config.user.clone();
        let mut expiry = Some(Timestamp::now() + REREAD_AFTER);
        let mut certificate = embedded_or_file(given(&user.client_certificate_data), &user.client_certificate)?;
        let key_data = user.client_key_data.as_ref().map(ExposeSecret::expose_secret);
        let mut key = embedded_or_file(key_data.filter(|data| !data.is_empty()), &user.client_key)?;

        user.token.take_if(|token| token.expose_secret().is_empty());
        if let Some(file) = user.token_file.take().filter(|file| !file.is_empty()) {
            user.token = Some(read_token(&file).map(Into::into).or(user.token).ok_or_else(no_token)?);
        }
        // As with kubectl, a plugin is for a user who has nothing else.
        let has_own = user.token.is_some() || user.password.is_some() || certificate.is_some();
        if let Some(plugin) = user.exec.take().filter(|_| !has_own) {
            let issued = plugin::run(&plugin, &config.cluster).ok_or_else(no_token)?;
            user.token = issued.token.filter(|token| !token.is_empty()).map(Into::into);
            certificate = issued.client_certificate_data.filter(|pem| !pem.is_empty()).map(String::into_bytes);
            key = issued.client_key_data.map(String::into_bytes);
            expiry = issued.expiration_timestamp;
        }
        let certificate = certificate.map(|certificate| certified_key(&certificate, &key.unwrap_or_default()));
        let certificate = certificate.map(|certified| certified.ok_or_else(unusable_certificate)).transpose()?;
        Ok(Self { headers: headers(user).ok_or_else(no_token)?, certificate, expiry })
    }
}

/// One of a kubeconfig's pairs of fields, such as `client-key-data` and `client-key`.
pub(super) fn embedded_or_file(data: Option<&str>, file: &Option<String>) -> Result<Option<Vec<u8>>> {
    let bytes = match (data, given(file)) {
        (Some(data), _) => BASE64_MIME.decode(data.as_bytes()).ok(),
        (None, Some(file)) => std::fs::read(file).ok(),
        (None, None) => return Ok(None),
    };
    bytes.map(Some).ok_or_else(unusable_certificate)
}

pub(super) fn unusable_certificate() -> Error {
    Error::upstream("the Kubernetes credentials hold an unusable certificate or key")
}

fn no_token() -> Error {
    Error::upstream("the Kubernetes token cannot be read, or its plugin failed; try kubectl")
}

fn read_token(file: &str) -> Option<String> {
    let token = crate::text::decode(&std::fs::read(file).ok()?).ok()?.trim().to_owned();
    (!token.is_empty()).then_some(token)
}

/// The certificate is for the server to judge. rustls could not even parse one of X.509 v1,
/// which is what `openssl x509 -req` long made by default.
fn certified_key(certificate: &[u8], key: &[u8]) -> Option<Arc<CertifiedKey>> {
    let key = tls::provider().key_provider.load_private_key(PrivateKeyDer::from_pem_slice(key).ok()?).ok()?;
    Some(Arc::new(CertifiedKey::new(tls::parse_certificates(certificate)?, key)))
}

/// What kube's layers add to a request: a token, a password or an auth provider's token, and impersonation.
fn headers(user: AuthInfo) -> Option<HeaderMap> {
    // kube panics on a token that no header can hold.
    if user.token.as_ref().is_some_and(|token| token.expose_secret().contains(char::is_control)) {
        return None;
    }
    let mut config = kube::Config::new(http::Uri::default());
    config.auth_info = user;
    let layers =
        ServiceBuilder::new().option_layer(config.auth_layer().ok()?).layer(config.extra_headers_layer().ok()?);
    let echo = layers
        .map_err(|never: Infallible| -> tower::BoxError { match never {} })
        .service_fn(|request: Request<Body>| std::future::ready(Ok(Response::new(request.headers().clone()))));
    Handle::current().block_on(echo.oneshot(Request::new(Body::empty()))).ok().map(Response::into_body)
}
