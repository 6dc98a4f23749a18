//! One request on one connection that the egress policy allows.

use std::error::Error as StdError;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use http::HeaderMap;
use hyper_util::client::proxy::matcher::Matcher;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Certificate, Client, ClientBuilder, Response};
use url::{Host, Url};

use super::retry::Failure;
use crate::budget::{Limits, over_time};
use crate::report::{Error, ErrorCode, Result};
use crate::source::Access;

pub(super) struct Transport {
    access: Arc<Access>,
    limits: Limits,
    proxies: OnceLock<Matcher>,
    direct: OnceLock<Result<Client>>,
    /// The proxy is the operator's choice and is usually private, so its own address is not judged.
    proxied: OnceLock<Result<Client>>,
}

impl Transport {
    pub fn new(access: Arc<Access>, limits: Limits) -> Self {
        Self { access, limits, proxies: OnceLock::new(), direct: OnceLock::new(), proxied: OnceLock::new() }
    }

    pub async fn send(&self, url: &Url, headers: &HeaderMap, body: Option<&Bytes>) -> Result<Response, Failure> {
        let client = self.client_for(url).await?;
        let request = body.map_or_else(|| client.get(url.clone()), |body| client.post(url.clone()).body(body.clone()));
        request.headers(headers.clone()).send().await.map_err(|error| match describe(&error, &self.limits) {
            described if is_passing(&error) => Failure::Passing(described),
            described => Failure::Final(described),
        })
    }

    /// The client that may be sent this URL. It follows no redirect.
    pub async fn client_for(&self, url: &Url) -> Result<&Client> {
        let host = url.host().ok_or_else(|| Error::invalid_request("this URL has no host"))?;
        // An address is dialled without a look-up, so the resolver below never sees it.
        self.access.egress.check_host(&host)?;
        let builder = || client_builder(&self.access.ca_files, &self.limits);
        let built = |builder: ClientBuilder| builder.build().map_err(|error| describe(&error, &self.limits));
        let client = if self.uses_proxy(url) {
            // The proxy does its own look-up. Ours can only catch what is private from here as well.
            if !self.access.egress.is_open()
                && let Err(error) = self.access.egress.resolve(&host, 0).await
                && error.code() == ErrorCode::SourceForbidden
            {
                return Err(error);
            }
            self.proxied.get_or_init(|| built(builder()?))
        } else {
            self.direct.get_or_init(|| built(builder()?.no_proxy().dns_resolver(Guard(Arc::clone(&self.access)))))
        };
        client.as_ref().map_err(Clone::clone)
    }

    /// As in Go, loopback never goes through a proxy.
    pub fn uses_proxy(&self, url: &Url) -> bool {
        let intercepted = |uri| self.proxies.get_or_init(Matcher::from_env).intercept(&uri).is_some();
        !is_loopback(url) && url.as_str().parse().is_ok_and(intercepted)
    }
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// A client that trusts the system's authorities and those of `ca_files`, and follows no redirect.
pub(crate) fn client_builder(ca_files: &[PathBuf], limits: &Limits) -> Result<ClientBuilder> {
    // It fails only if the program has chosen a provider already, and that one will do.
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, and builds far faster than aws-lc")]
    rustls::crypto::ring::default_provider().install_default().ok();
    let authorities = ca_files.iter().map(|file| read_authorities(file)).collect::<Result<Vec<_>>>()?;
    Ok(Client::builder()
        .user_agent(concat!("valuesd/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(limits.connect_timeout)
        .pool_max_idle_per_host(64)
        .tls_certs_merge(authorities.into_iter().flatten()))
}

pub(crate) fn read_authorities(file: &Path) -> Result<Vec<Certificate>> {
    let bundle = std::fs::read(file).ok().and_then(|pem| Certificate::from_pem_bundle(&pem).ok());
    let unusable = || Error::upstream("a --ca-file cannot be read, or holds no PEM certificate");
    bundle.filter(|bundle| !bundle.is_empty()).ok_or_else(unusable)
}

/// Hands the connector only the addresses that the policy allows, so no second look-up can differ.
struct Guard(Arc<Access>);

impl Resolve for Guard {
    fn resolve(&self, name: Name) -> Resolving {
        let access = Arc::clone(&self.0);
        Box::pin(async move {
            let allowed = access.egress.resolve(&Host::Domain(name.as_str()), 0).await?;
            Ok(Box::new(allowed.into_iter()) as Addrs)
        })
    }
}

fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn StdError + 'static)> {
    std::iter::successors(error.source(), |&cause| match cause.downcast_ref::<std::io::Error>() {
        // An I/O error's `source` skips the error that it wraps.
        Some(wrapper) => wrapper.get_ref().map(|inner| inner as &(dyn StdError + 'static)),
        None => cause.source(),
    })
}

/// No refusal of the policy, unknown name or bad certificate goes away on a second try.
fn is_passing(error: &reqwest::Error) -> bool {
    (error.is_connect() || error.is_request())
        && !causes(error).any(|cause| cause.is::<Error>() || cause.is::<rustls::Error>())
}

/// The innermost cause. The client's own message is left out, since it holds the whole URL.
pub(crate) fn describe(error: &reqwest::Error, limits: &Limits) -> Error {
    if let Some(own) = causes(error).find_map(|cause| cause.downcast_ref::<Error>()) {
        return own.clone();
    }
    if error.is_timeout() {
        return over_time("connecting", limits.connect_timeout, "connect-timeout");
    }
    Error::upstream(match causes(error).last() {
        Some(cause) if cause.is::<rustls::Error>() => {
            format!("TLS failed: {cause}; --ca-file adds a private authority")
        }
        Some(cause) => format!("the connection failed: {cause}"),
        None => "the connection failed".to_owned(),
    })
}
