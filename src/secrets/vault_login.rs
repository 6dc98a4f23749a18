//! Which Vault a reference means, and whose token goes to it.

use serde_json::json;
use url::Url;

use super::reference::Reference;
use super::state::Secrets;
use super::vault_tls::Tls;
use crate::report::{Error, Result};
use crate::source::Loader;
use crate::source::http::Secret;

const SERVICE_ACCOUNT_TOKEN: &str = "/var/run/secrets/kubernetes.io/serviceaccount/token";

/// References with equal settings share one login.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Settings {
    pub address: Url,
    pub namespace: Option<String>,
    pub login: Login,
    pub tls: Tls,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Login {
    /// A Vault proxy can add a token of its own.
    None,
    Token(String),
    /// A POST that answers with a token.
    Exchange {
        path: String,
        body: String,
    },
}

/// Whoever sent the request, with their variables and their rights.
pub(super) struct Caller<'a> {
    pub loader: &'a Loader,
    pub secrets: &'a Secrets,
}

impl Caller<'_> {
    /// The caller's own credentials go where the caller says, and the server's only where its config does.
    pub fn settings(&self, reference: &Reference, path: &str) -> Result<Settings> {
        let address = self.address(reference)?;
        let namespace =
            reference.setting("namespace", self.secrets).or_else(|| self.secrets.variable("VAULT_NAMESPACE"));
        let tls = if self.loader.is_user() { Tls::of_user(&address, self.secrets)? } else { Tls::default() };
        if let Some(login) = self.own_login(reference)? {
            return Ok(Settings { address, namespace, login, tls });
        }
        if self.loader.is_user() {
            return Ok(Settings { address, namespace, login: Login::None, tls });
        }
        let bindings = self.loader.sources().access.vaults.iter().filter(|binding| binding.covers(&address, path));
        let bindings = bindings.filter(|binding| namespace.is_none() || namespace == binding.namespace);
        let unbound = "`vault` in the server's config binds no token to this Vault and path; send VAULT_TOKEN in `env`";
        let binding = bindings.max_by_key(|binding| binding.path.len()).ok_or_else(|| Error::forbidden(unbound))?;
        let unreadable = |_| Error::upstream("the server's Vault token cannot be read");
        let login = match &binding.token {
            Some(token) => Login::Token(token.read().map_err(unreadable)?),
            None => Login::None,
        };
        Ok(Settings { address, namespace: binding.namespace.clone(), login, tls })
    }

    fn address(&self, reference: &Reference) -> Result<Url> {
        let setting = |name| reference.setting(name, self.secrets);
        let by_host = || Some(format!("{}://{}", setting("proto").as_deref().unwrap_or("https"), setting("host")?));
        // An agent takes all calls, whichever Vault the reference names.
        let named = self.secrets.variable("VAULT_AGENT_ADDR").or_else(|| setting("address")).or_else(by_host);
        let Some(text) = named.or_else(|| self.secrets.variable("VAULT_ADDR")) else {
            let first = self.loader.sources().access.vaults.first().map(|binding| binding.address.clone());
            return first.ok_or_else(|| Error::upstream("no Vault is named; set VAULT_ADDR, or add ?address=URL"));
        };
        let is_plain = |url: &Url| matches!(url.scheme(), "http" | "https") && !url.authority().contains('@');
        let address = Url::parse(&text).ok().filter(is_plain);
        address.ok_or_else(|| Error::invalid_source("Vault's address must be an http or https URL, without a user"))
    }

    fn own_login(&self, reference: &Reference) -> Result<Option<Login>> {
        let setting = |name: &str| {
            reference
                .setting(name, self.secrets)
                .or_else(|| self.secrets.variable(&format!("VAULT_{}", name.to_uppercase())))
        };
        let exchange = |variable: &str, mount: &str, name: &str, body: serde_json::Value| {
            let mount = self.secrets.variable(variable).unwrap_or_else(|| mount.to_owned());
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
                let file = self.secrets.variable("VAULT_KUBERNETES_JWT_TOKEN_PATH");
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
                    (Some(name), _) => self.secrets.variable(&name),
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
        if let Some(file) = reference.setting("token_file", self.secrets) {
            return self.credential_file(&file).map(Some);
        }
        if let Some(name) = reference.setting("token_env", self.secrets) {
            let unset = || Error::upstream("the variable that this reference's token_env names is not set");
            return self.secrets.variable(&name).map(Some).ok_or_else(unset);
        }
        let usual_file = || Some(format!("{}/.vault-token", self.secrets.variable("HOME")?));
        let saved = || self.credential_file(&self.secrets.variable("VAULT_TOKEN_FILE").or_else(usual_file)?).ok();
        Ok(self.secrets.variable("VAULT_TOKEN").or_else(saved))
    }

    fn credential_file(&self, path: &str) -> Result<String> {
        if !self.loader.is_user() {
            return Err(Error::forbidden("a server reads no file of credentials that a reference names"));
        }
        let unreadable = |error: std::io::Error| {
            Error::upstream(format!("the file of credentials for Vault cannot be read: {}", error.kind()))
        };
        Secret::File(path.into()).read().map_err(unreadable)
    }
}
