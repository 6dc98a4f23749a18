//! Helm's `repositories.yaml`.

use std::path::PathBuf;

use http::HeaderValue;
use rustls::ClientConfig;
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use serde::Deserialize;
use url::Url;

use super::{HelmSetup, malformed, read_text};
use crate::report::{Error, Result, excerpt};
use crate::source::credentials::basic;
use crate::source::http::tls::{Certificate, Trust, parse_certificates, tls_config};

#[derive(Deserialize)]
struct Listed {
    repositories: Option<Vec<AddedRepository>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct AddedRepository {
    name: String,
    pub url: String,
    username: String,
    password: String,
    /// Whether the password also goes to other hosts that the index names.
    pub pass_credentials_all: bool,
    #[serde(rename = "caFile")]
    ca_file: String,
    #[serde(rename = "certFile")]
    cert_file: String,
    #[serde(rename = "keyFile")]
    key_file: String,
    insecure_skip_tls_verify: bool,
}

impl HelmSetup {
    pub fn repository(&self, name: &str) -> Result<Option<AddedRepository>> {
        Ok(self.repositories()?.into_iter().find(|repository| repository.name == name))
    }

    /// The innermost repository that holds a URL. A URL needs no set-up, so a fault in that does not stop it.
    pub(in crate::source::chart) fn repository_holding(&self, url: &Url) -> Option<AddedRepository> {
        let holding = self.repositories().ok()?.into_iter().filter(|repository| repository.holds(url));
        holding.rev().max_by_key(|repository| repository.url.trim_end_matches('/').len())
    }

    /// Where `helm repo update` leaves a repository's index.
    pub(in crate::source::chart) fn index_file(&self, name: &str) -> Option<PathBuf> {
        Some(self.index_folder.as_ref()?.join(format!("{name}-index.yaml")))
    }

    fn repositories(&self) -> Result<Vec<AddedRepository>> {
        let Some(file) = &self.repositories_file else { return Ok(Vec::new()) };
        let listed: Option<Listed> =
            serde_yaml::from_str(&read_text(file)?).map_err(|_| malformed(file, "helm repo add"))?;
        Ok(listed.and_then(|listed| listed.repositories).unwrap_or_default())
    }
}

impl AddedRepository {
    pub(in crate::source::chart) fn authorization(&self) -> Option<HeaderValue> {
        if self.username.is_empty() || self.password.is_empty() {
            return None;
        }
        basic(self.username.as_bytes(), self.password.as_bytes())
    }

    /// Its own TLS settings, if it has any.
    pub(in crate::source::chart) fn tls(&self) -> Result<Option<ClientConfig>> {
        let has_identity = !self.cert_file.is_empty() && !self.key_file.is_empty();
        let trust = match self.ca_file.as_str() {
            _ if self.insecure_skip_tls_verify => Trust::Anything,
            "" if !has_identity => return Ok(None),
            "" => Trust::SystemAnd(Vec::new()),
            file => Trust::SystemAnd(self.certificates(file, "caFile")?),
        };
        let config = tls_config(trust, None)?;
        if !has_identity {
            return Ok(Some(config.with_no_client_auth()));
        }
        let chain = self.certificates(&self.cert_file, "certFile")?;
        let key = PrivateKeyDer::from_pem_file(&self.key_file).map_err(|_| self.unusable("keyFile"))?;
        config.with_client_auth_cert(chain, key).map(Some).map_err(|_| self.unusable("keyFile"))
    }

    fn holds(&self, url: &Url) -> bool {
        let Ok(own) = Url::parse(&self.url) else { return false };
        let below = url.path().strip_prefix(own.path().trim_end_matches('/'));
        own.origin() == url.origin() && below.is_some_and(|below| below.is_empty() || below.starts_with('/'))
    }

    fn certificates(&self, file: &str, field: &str) -> Result<Vec<Certificate>> {
        std::fs::read(file).ok().and_then(|pem| parse_certificates(&pem)).ok_or_else(|| self.unusable(field))
    }

    fn unusable(&self, field: &str) -> Error {
        let name = excerpt(&self.name);
        Error::upstream(format!("the `{field}` of Helm's repository `{name}` cannot be read, or is not usable PEM"))
    }
}
