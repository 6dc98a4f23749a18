//! A login to one Vault, and one call of its API.

use std::sync::Arc;

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::Url;

use super::vault_login::{Login, Settings};
use super::vault_tls::Tls;
use crate::budget::over_time;
use crate::report::{Error, Result};
use crate::source::Loader;
use crate::source::http::{Client, read_body, redirect_target};

const TOKEN: &str = "x-vault-token";

pub(super) struct Session {
    loader: Arc<Loader>,
    client: Arc<Client>,
    address: Url,
    headers: HeaderMap,
}

#[derive(Deserialize)]
struct LoggedIn {
    auth: Auth,
}

#[derive(Deserialize)]
struct Auth {
    client_token: String,
}

impl Session {
    pub fn log_in(settings: &Settings, loader: Arc<Loader>) -> Result<Self> {
        let client = client(settings, &loader)?;
        let mut session = Self { loader, client, address: settings.address.clone(), headers: HeaderMap::new() };
        // A proxy may require it, as a sign that no browser or misled server is calling.
        session.headers.insert("x-vault-request", HeaderValue::from_static("true"));
        if let Some(namespace) = &settings.namespace {
            session.headers.insert("x-vault-namespace", sensitive(namespace)?);
        }
        let token = match &settings.login {
            Login::None => return Ok(session),
            Login::Token(token) => token.clone(),
            Login::Exchange { path, body } => {
                let reply: Option<LoggedIn> = session.ask(path, None, Some(body.clone().into()))?;
                reply.ok_or_else(|| Error::upstream("Vault has no such way to log in"))?.auth.client_token
            }
        };
        session.headers.insert(TOKEN, sensitive(&token)?);
        Ok(session)
    }

    /// `None` for a 404. The reply enters no cache.
    pub fn ask<T: DeserializeOwned>(
        &self,
        path: &str,
        version: Option<&str>,
        body: Option<Bytes>,
    ) -> Result<Option<T>> {
        let mut url = self.address.clone();
        let names = path.split('/').filter(|name| !name.is_empty());
        url.path_segments_mut().map_err(|()| Error::internal())?.pop_if_empty().push("v1").extend(names);
        if let Some(version) = version {
            url.query_pairs_mut().append_pair("version", version);
        }
        let budget = self.loader.budget();
        let ask = async {
            let mut response = self.client.send(&url, &self.headers, body.as_ref(), budget).await?;
            // A standby sends the call on to the active node, once, and the token goes along.
            if matches!(response.status().as_u16(), 301 | 302 | 307)
                && let Some(active) = redirect_target(&response)?
            {
                response = self.client.send(&active, &self.headers, body.as_ref(), budget).await?;
            }
            match response.status() {
                StatusCode::OK => read_body(response, budget).await.map(Some),
                StatusCode::NOT_FOUND => Ok(None),
                StatusCode::FORBIDDEN if body.is_none() && !self.headers.contains_key(TOKEN) => {
                    Err(Error::upstream("there is no Vault token; set VAULT_TOKEN, or run `vault login`"))
                }
                StatusCode::FORBIDDEN => Err(Error::upstream("Vault answered 403; check the token and its policies")),
                status => Err(Error::upstream(format!("Vault answered {status}"))),
            }
        };
        let limit = budget.limits.fetch_timeout;
        let reply = self.loader.wait(async { tokio::time::timeout(limit, ask).await })?;
        let reply = reply.map_err(|_| over_time("the call to Vault", limit, "fetch-timeout"))??;
        // serde's own message would quote the reply.
        let foreign = |_| Error::upstream("the reply is not what Vault gives for a KV secret");
        reply.map(|reply| serde_json::from_slice(&reply).map_err(foreign)).transpose()
    }
}

fn client(settings: &Settings, loader: &Loader) -> Result<Arc<Client>> {
    let sources = loader.sources();
    if settings.tls == Tls::default() {
        return Ok(Arc::clone(&sources.remote.http));
    }
    Ok(Arc::new(sources.remote.http.with_tls(settings.tls.config(&sources.access.ca_files)?)))
}

fn sensitive(text: &str) -> Result<HeaderValue> {
    let malformed = |_| Error::upstream("Vault's token or namespace holds a control character");
    let mut value = HeaderValue::try_from(text).map_err(malformed)?;
    value.set_sensitive(true);
    Ok(value)
}
