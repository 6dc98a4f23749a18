//! One request on one connection that the egress policy allows.

use std::error::Error as StdError;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use http::HeaderMap;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Client, ClientBuilder, Proxy, Response};
use url::{Host, Url};

use super::proxy::proxy_for;
use super::retry::Failure;
use super::tls::{Trust, read_authorities, tls_config};
use crate::budget::{Limits, over_time};
use crate::report::{Error, ErrorCode, Result};
use crate::source::Access;

pub(super) struct Transport {
    access: Arc<Access>,
    limits: Limits,
    /// In place of the usual settings.
    tls: Option<rustls::ClientConfig>,
    direct: OnceLock<Result<Client>>,
    /// The proxy is the operator's choice and is usually private, so its own address is not judged.
    proxied: OnceLock<Result<Client>>,
}

impl Transport {
    pub fn new(access: Arc<Access>, limits: Limits) -> Self {
        Self { access, limits, tls: None, direct: OnceLock::new(), proxied: OnceLock::new() }
    }

    pub fn with_tls(&self, tls: rustls::ClientConfig) -> Self {
        Self { tls: Some(tls), ..Self::new(Arc::clone(&self.access), self.limits) }
    }

    pub async fn send(&self, url: &Url, headers: &HeaderMap, body: Option<&Bytes>) -> Result<Response, Failure> {
        let client = self.client_for(url).await?;
        let request = body.map_or_else(|| client.get(url.clone()), |body| client.post(url.clone()).body(body.clone()));
        request.headers(headers.clone()).send().await.map_err(|error| classify(&error, &self.limits))
    }

    /// The client that may be sent this URL. It follows no redirect.
    pub async fn client_for(&self, url: &Url) -> Result<&Client> {
        let host = url.host().ok_or_else(|| Error::invalid_request("this URL has no host"))?;
        // An address is dialled without a look-up, so the resolver below never sees it.
        self.access.egress.check_host(&host)?;
        let builder = || match self.tls.clone() {
            Some(tls) => Ok(builder_with_tls(tls, &self.limits).proxy(Proxy::custom(proxy_for))),
            None => client_builder(&self.access.ca_files, &self.limits),
        };
        let built = |builder: ClientBuilder| builder.no_gzip().build().map_err(|error| describe(&error, &self.limits));
        let client = if proxy_for(url).is_some() {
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
}

/// A client that trusts the system's authorities and those of `ca_files`, and uses the environment's proxies.
pub(crate) fn client_builder(ca_files: &[PathBuf], limits: &Limits) -> Result<ClientBuilder> {
    let authorities = ca_files.iter().map(|file| read_authorities(file)).collect::<Result<Vec<_>>>()?;
    let mut tls = tls_config(Trust::SystemAnd(authorities.concat()), None)?.with_no_client_auth();
    tls.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    Ok(builder_with_tls(tls, limits).proxy(Proxy::custom(proxy_for)))
}

/// A client that uses no proxy, and follows no redirect.
pub(crate) fn builder_with_tls(tls: rustls::ClientConfig, limits: &Limits) -> ClientBuilder {
    Client::builder()
        .user_agent(concat!("valuesd/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(limits.connect_timeout)
        .pool_max_idle_per_host(64)
        .no_proxy()
        .tls_backend_preconfigured(tls)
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
pub(crate) fn classify(error: &reqwest::Error, limits: &Limits) -> Failure {
    let is_lasting = causes(error).any(|cause| cause.is::<Error>() || cause.is::<rustls::Error>());
    if (error.is_connect() || error.is_request()) && !is_lasting {
        Failure::Passing(describe(error, limits))
    } else {
        Failure::Final(describe(error, limits))
    }
}

/// Why the handshake failed, if it did.
pub(crate) fn tls_fault(error: &reqwest::Error) -> Option<&rustls::Error> {
    causes(error).find_map(|cause| cause.downcast_ref())
}

/// The innermost cause. The client's own message is left out, since it holds the whole URL.
pub(crate) fn describe(error: &reqwest::Error, limits: &Limits) -> Error {
    if let Some(own) = causes(error).find_map(|cause| cause.downcast_ref::<Error>()) {
        return own.clone();
    }
    if let Some(exhausted) = causes(error).find_map(|cause| Error::if_exhausted(cause.downcast_ref()?)) {
        return exhausted;
    }
    if error.is_timeout() {
        return over_time("connecting", limits.connect_timeout, "connect-timeout");
    }
    if let Some(fault) = tls_fault(error) {
        return Error::upstream(format!("TLS failed: {fault}; --ca-file adds a private authority"));
    }
    Error::upstream(match causes(error).last() {
        Some(cause) => format!("the connection failed: {cause}"),
        None => "the connection failed".to_owned(),
    })
}
