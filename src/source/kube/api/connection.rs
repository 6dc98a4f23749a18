//! Requests to the API server. It is the operator's choice and never a caller's, so the egress policy does not judge it.

use std::sync::Arc;

use bytes::Bytes;
use http::header::{ACCEPT, HOST};
use http::{HeaderMap, HeaderValue, StatusCode};
use k8s_openapi::jiff::Timestamp;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use rustls::pki_types::ServerName;
use rustls::sign::SingleCertAndKey;
use tokio::sync::Mutex;
use url::Url;

use super::config::{Config, given};
use super::credentials::{Credentials, embedded_or_file, unusable_certificate};
use crate::budget::{Budget, Limits};
use crate::report::{Error, Result};
use crate::source::http::tls::{Trust, parse_certificates, tls_config};
use crate::source::http::{self as client, Content, Failure, Retries};

#[derive(Default)]
pub(super) struct Api {
    connection: Mutex<Option<Arc<Connection>>>,
}

/// How much of each object a list holds.
#[derive(Clone, Copy)]
pub(super) enum Wanted {
    Whole,
    Metadata,
}

impl Api {
    /// The status and the body of a GET. The path may have a query.
    pub async fn get(&self, path: &str, budget: &Budget) -> Result<(StatusCode, Bytes)> {
        self.list(path, Wanted::Whole, budget).await
    }

    pub async fn list(&self, path: &str, wanted: Wanted, budget: &Budget) -> Result<(StatusCode, Bytes)> {
        let accepted = match wanted {
            Wanted::Whole => "application/json",
            Wanted::Metadata => "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json",
        };
        let reply = self.connected(budget.limits).await?.get(path, accepted, budget).await;
        // The credentials may have been replaced since they were read.
        if matches!(reply, Err(_) | Ok((StatusCode::UNAUTHORIZED, _))) {
            self.connection.lock().await.take();
        }
        reply
    }

    async fn connected(&self, limits: Limits) -> Result<Arc<Connection>> {
        let mut current = self.connection.lock().await;
        if let Some(connection) = current.as_ref().filter(|one| one.expiry.is_none_or(|end| Timestamp::now() < end)) {
            return Ok(Arc::clone(connection));
        }
        // Renewing credentials must not move to another cluster, as `kubectl config use-context` would.
        let config = current.take().map(|expired| expired.config.clone());
        let open = move || Connection::open(config.map_or_else(Config::find, Ok)?, &limits);
        let connection = tokio::task::spawn_blocking(open).await.map_err(|_| Error::internal())??;
        Ok(Arc::clone(current.insert(Arc::new(connection))))
    }
}

struct Connection {
    config: Config,
    base: Url,
    headers: HeaderMap,
    http: reqwest::Client,
    expiry: Option<Timestamp>,
}

impl Connection {
    fn open(config: Config, limits: &Limits) -> Result<Self> {
        let Credentials { mut headers, certificate, expiry } = Credentials::load(&config)?;
        let name = given(&config.cluster.tls_server_name).map(|name| ServerName::try_from(name.to_owned()));
        let name = name.transpose().map_err(|_| Error::upstream("the kubeconfig's tls-server-name is malformed"))?;
        let tls = tls_config(trust(&config)?, name.clone())?;
        let tls = match certificate {
            Some(certificate) => tls.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(certificate))),
            None => tls.with_no_client_auth(),
        };

        let mut builder = client::builder_with_tls(tls, limits).no_gzip();
        let mut base = config.server.clone();
        if let Some(proxy) = &config.proxy {
            let usable = reqwest::Proxy::all(proxy.clone()).ok().filter(|_| matches!(proxy.scheme(), "http" | "https"));
            let unusable = || Error::upstream("the proxy for the Kubernetes API must be http or https");
            builder = builder.proxy(usable.ok_or_else(unusable)?);
        } else if let Some(ServerName::DnsName(name)) = &name {
            // Gateways route by the name in the handshake, which the client takes from the URL.
            headers.extend(HeaderValue::from_str(base.authority()).map(|host| (HOST, host)));
            builder = builder.dns_resolver(Alias(base.host_str().unwrap_or_default().trim_matches(['[', ']']).into()));
            base.set_host(Some(name.as_ref())).map_err(|_| Error::internal())?;
        }
        let http = builder.build().map_err(|_| unusable_certificate())?;
        Ok(Self { config, base, headers, http, expiry })
    }

    async fn get(&self, path: &str, accepted: &str, budget: &Budget) -> Result<(StatusCode, Bytes)> {
        let url = format!("{}{path}", self.base.as_str().trim_end_matches('/'));
        let send = || async {
            let request = self.http.get(&url).headers(self.headers.clone()).header(ACCEPT, accepted);
            request.send().await.map_err(|error| describe(&error, &budget.limits))
        };
        // The API server bounds its objects, and only the key that is read is a source.
        let mut memory = budget.detached();
        memory.limits.max_source_bytes = usize::MAX;
        memory.limits.max_total_bytes = usize::MAX;
        let mut retries = Retries::new(budget);
        loop {
            let response = client::with_retries(budget, send).await?;
            let status = response.status();
            match client::try_read_body(response, Content::Document, &memory).await {
                Ok(body) => return budget.charge_memory(body.len()).map(|()| (status, body)),
                Err(failure) => retries.pause_after(failure).await?,
            }
        }
    }
}

fn trust(config: &Config) -> Result<Trust> {
    let cluster = &config.cluster;
    if cluster.insecure_skip_tls_verify == Some(true) {
        return Ok(Trust::Anything);
    }
    match embedded_or_file(given(&cluster.certificate_authority_data), &cluster.certificate_authority)? {
        Some(pem) => parse_certificates(&pem).map(Trust::Only).ok_or_else(unusable_certificate),
        None => Ok(Trust::SystemAnd(Vec::new())),
    }
}

fn describe(error: &reqwest::Error, limits: &Limits) -> Failure {
    if let Some(fault) = client::tls_fault(error) {
        return Error::upstream(format!("TLS with the Kubernetes API failed: {fault}; check the kubeconfig")).into();
    }
    let name_peer = |error: Error| error.map_detail(|detail| format!("the Kubernetes API: {detail}"));
    match client::classify(error, limits) {
        Failure::Passing(error) => Failure::Passing(name_peer(error)),
        Failure::Final(error) => Failure::Final(name_peer(error)),
    }
}

/// Resolves any name as this host.
struct Alias(String);

impl Resolve for Alias {
    fn resolve(&self, _: Name) -> Resolving {
        let host = self.0.clone();
        Box::pin(async move { Ok(Box::new(tokio::net::lookup_host((host, 0)).await?) as Addrs) })
    }
}
