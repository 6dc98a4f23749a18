//! Which Vault a reference means, whose token goes to it, and one call of its API.

use std::path::PathBuf;
use std::sync::Arc;

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use url::Url;

use super::reference::Reference;
use crate::budget::over_time;
use crate::report::{Error, Result};
use crate::source::http::{Client, Secret, read_body};
use crate::source::{Access, Cache, Loader};

const SERVICE_ACCOUNT_TOKEN: &str = "/var/run/secrets/kubernetes.io/serviceaccount/token";

/// References with equal settings share one login.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Settings {
    address: Url,
    namespace: Option<String>,
    login: Login,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Login {
    Token(String),
    /// A POST that answers with a token.
    Exchange {
        path: String,
        body: String,
    },
}

pub(super) struct Session {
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

impl Loader {
    /// The caller's own credentials go where the caller says, and the server's only where its config does.
    pub(super) fn vault_settings(&self, reference: &Reference, path: &str) -> Result<Settings> {
        let address = self.vault_address(reference)?;
        let namespace = self.setting(reference, "namespace").or_else(|| self.variable("VAULT_NAMESPACE"));
        if let Some(login) = self.own_login(reference)? {
            return Ok(Settings { address, namespace, login });
        }
        if self.is_user() {
            return Err(Error::upstream("there is no Vault token; set VAULT_TOKEN, or run `vault login`"));
        }
        let bindings = self.sources().access.vaults.iter().filter(|binding| binding.covers(&address, path));
        let bindings = bindings.filter(|binding| namespace.is_none() || namespace == binding.namespace);
        let unbound = "`vault` in the server's config binds no token to this Vault and path; send VAULT_TOKEN in `env`";
        let binding = bindings.max_by_key(|binding| binding.path.len()).ok_or_else(|| Error::forbidden(unbound))?;
        let token = binding.token.read().map_err(|_| Error::upstream("the server's Vault token cannot be read"))?;
        Ok(Settings { address, namespace: binding.namespace.clone(), login: Login::Token(token) })
    }

    fn vault_address(&self, reference: &Reference) -> Result<Url> {
        let setting = |name| self.setting(reference, name);
        let by_host = || Some(format!("{}://{}", setting("proto").as_deref().unwrap_or("https"), setting("host")?));
        let Some(text) = setting("address").or_else(by_host).or_else(|| self.variable("VAULT_ADDR")) else {
            let first = self.sources().access.vaults.first().map(|binding| binding.address.clone());
            return first.ok_or_else(|| Error::upstream("no Vault is named; set VAULT_ADDR, or add ?address=URL"));
        };
        let is_plain = |url: &Url| matches!(url.scheme(), "http" | "https") && !url.authority().contains('@');
        let address = Url::parse(&text).ok().filter(is_plain);
        address.ok_or_else(|| Error::invalid_source("Vault's address must be an http or https URL, without a user"))
    }

    fn own_login(&self, reference: &Reference) -> Result<Option<Login>> {
        let setting = |name: &str| {
            self.setting(reference, name).or_else(|| self.variable(&format!("VAULT_{}", name.to_uppercase())))
        };
        let exchange = |variable: &str, mount: &str, name: &str, body: serde_json::Value| {
            let mount = self.variable(variable).unwrap_or_else(|| mount.to_owned());
            let path = format!("auth/{}/login/{name}", mount.trim_matches('/'));
            Ok(Some(Login::Exchange { path, body: body.to_string() }))
        };
        match setting("auth_method").as_deref() {
            None | Some("token") => Ok(self.own_token(reference)?.map(Login::Token)),
            Some("approle") => {
                let body = json!({"role_id": setting("role_id"), "secret_id": setting("secret_id")});
                exchange("VAULT_LOGIN_MOUNT_POINT", "approle", "", body)
            }
            Some("kubernetes") => {
                let file = self.variable("VAULT_KUBERNETES_JWT_TOKEN_PATH");
                let jwt = self.credential_file(file.as_deref().unwrap_or(SERVICE_ACCOUNT_TOKEN))?;
                exchange(
                    "VAULT_KUBERNETES_MOUNT_POINT",
                    "kubernetes",
                    "",
                    json!({"jwt": jwt, "role": setting("role_id")}),
                )
            }
            Some("userpass") => {
                let password = match (setting("password_env"), setting("password_file")) {
                    (Some(name), _) => self.variable(&name),
                    (None, file) => file.map(|file| self.credential_file(&file)).transpose()?,
                };
                let password = password.ok_or_else(|| Error::upstream("there is no password for Vault's userpass"))?;
                let name = setting("username").unwrap_or_default();
                exchange("VAULT_LOGIN_MOUNT_POINT", "userpass", &name, json!({"password": password}))
            }
            Some(_) => Err(Error::invalid_source("Vault's auth_method must be token, approle, kubernetes or userpass")),
        }
    }

    fn own_token(&self, reference: &Reference) -> Result<Option<String>> {
        if let Some(file) = self.setting(reference, "token_file") {
            return self.credential_file(&file).map(Some);
        }
        if let Some(name) = self.setting(reference, "token_env") {
            let unset = || Error::upstream("the variable that this reference's token_env names is not set");
            return self.variable(&name).map(Some).ok_or_else(unset);
        }
        let usual_file = || Some(format!("{}/.vault-token", self.variable("HOME")?));
        let saved = || self.credential_file(&self.variable("VAULT_TOKEN_FILE").or_else(usual_file)?).ok();
        Ok(self.variable("VAULT_TOKEN").or_else(saved))
    }

    fn credential_file(&self, path: &str) -> Result<String> {
        if !self.is_user() {
            return Err(Error::forbidden("a server reads no file of credentials that a reference names"));
        }
        let unreadable = |error: std::io::Error| {
            Error::upstream(format!("the file of credentials for Vault cannot be read: {}", error.kind()))
        };
        Secret::File(path.into()).read().map_err(unreadable)
    }

    pub(super) fn log_in(&self, settings: &Settings) -> Result<Arc<Session>> {
        let mut session =
            Session { client: self.vault_client(), address: settings.address.clone(), headers: HeaderMap::new() };
        if let Some(namespace) = &settings.namespace {
            session.headers.insert("x-vault-namespace", sensitive(namespace)?);
        }
        let token = match &settings.login {
            Login::Token(token) => token.clone(),
            Login::Exchange { path, body } => {
                let reply: Option<LoggedIn> = self.ask_vault(&session, path, None, Some(body.clone().into()))?;
                reply.ok_or_else(|| Error::upstream("Vault has no such way to log in"))?.auth.client_token
            }
        };
        session.headers.insert("x-vault-token", sensitive(&token)?);
        Ok(Arc::new(session))
    }

    /// The authority that a user has for Vault is trusted for Vault alone.
    fn vault_client(&self) -> Arc<Client> {
        let Some(authority) = self.variable("VAULT_CACERT").filter(|_| self.is_user()) else {
            return Arc::clone(&self.sources().remote.http);
        };
        let mut access = Access::clone(&self.sources().access);
        access.ca_files.push(PathBuf::from(authority));
        Arc::new(Client::new(Arc::new(access), Cache::default(), self.budget().limits))
    }

    /// `None` for a 404. The reply enters no cache, and no redirect is followed, since the token would go along.
    pub(super) fn ask_vault<T: DeserializeOwned>(
        &self,
        session: &Session,
        path: &str,
        version: Option<&str>,
        body: Option<Bytes>,
    ) -> Result<Option<T>> {
        let mut url = session.address.clone();
        let names = path.split('/').filter(|name| !name.is_empty());
        url.path_segments_mut().map_err(|()| Error::internal())?.pop_if_empty().push("v1").extend(names);
        if let Some(version) = version {
            url.query_pairs_mut().append_pair("version", version);
        }
        let budget = self.budget();
        let ask = async {
            let response = session.client.send(&url, &session.headers, body.as_ref(), budget).await?;
            match response.status() {
                StatusCode::OK => read_body(response, budget).await.map(Some),
                StatusCode::NOT_FOUND => Ok(None),
                StatusCode::FORBIDDEN => Err(Error::upstream("Vault answered 403; check the token and its policies")),
                status => Err(Error::upstream(format!("Vault answered {status}"))),
            }
        };
        let limit = budget.limits.fetch_timeout;
        let reply = self.wait(async { tokio::time::timeout(limit, ask).await })?;
        let reply = reply.map_err(|_| over_time("the call to Vault", limit, "fetch-timeout"))??;
        // serde's own message would quote the reply.
        let foreign = |_| Error::upstream("the reply is not what Vault gives for a KV secret");
        reply.map(|reply| serde_json::from_slice(&reply).map_err(foreign)).transpose()
    }
}

fn sensitive(text: &str) -> Result<HeaderValue> {
    let malformed = |_| Error::upstream("Vault's token or namespace holds a control character");
    let mut value = HeaderValue::try_from(text).map_err(malformed)?;
    value.set_sensitive(true);
    Ok(value)
}
