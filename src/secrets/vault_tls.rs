//! Which certificate a user expects of Vault. It holds for Vault alone.

use std::path::{Path, PathBuf};

use rustls::ClientConfig;
use rustls::pki_types::ServerName;
use url::Url;

use super::state::Secrets;
use crate::report::{Error, Result};
use crate::source::http::tls::{Certificate, Trust, parse_certificates, read_authorities, tls_config};

/// The default is that of any other host.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Tls {
    skips_check: bool,
    authorities: Option<Authorities>,
    server_name: Option<String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Authorities {
    File(PathBuf),
    Text(String),
    Folder(PathBuf),
}

impl Tls {
    pub fn of_user(address: &Url, secrets: &Secrets) -> Result<Self> {
        let is_asked_to_skip = match secrets.variable("VAULT_SKIP_VERIFY").as_deref() {
            Some("1" | "t" | "T" | "true" | "True" | "TRUE") => true,
            None | Some("0" | "f" | "F" | "false" | "False" | "FALSE") => false,
            Some(_) => return Err(Error::upstream("VAULT_SKIP_VERIFY must be true or false")),
        };
        let file = secrets.variable("VAULT_CACERT").map(|path| Authorities::File(path.into()));
        let text = || secrets.variable("VAULT_CACERT_BYTES").map(Authorities::Text);
        let folder = || secrets.variable("VAULT_CAPATH").map(|path| Authorities::Folder(path.into()));
        Ok(Self {
            // As in helmfile, for a forwarded port, whose certificate is for another name.
            skips_check: is_asked_to_skip || address.host_str() == Some("127.0.0.1"),
            authorities: file.or_else(text).or_else(folder),
            server_name: secrets.variable("VAULT_TLS_SERVER_NAME"),
        })
    }

    /// `ca_files` are trusted too, as they are for every host.
    pub fn config(&self, ca_files: &[PathBuf]) -> Result<ClientConfig> {
        let mut trusted = self.authorities.as_ref().map_or(Ok(Vec::new()), Authorities::read)?;
        for file in ca_files {
            trusted.extend(read_authorities(file)?);
        }
        let trust = if self.skips_check { Trust::Anything } else { Trust::SystemAnd(trusted) };
        let name = self.server_name.clone().map(ServerName::try_from).transpose();
        let name = name.map_err(|_| Error::upstream("VAULT_TLS_SERVER_NAME is no host name"))?;
        Ok(tls_config(trust, name)?.with_no_client_auth())
    }
}

impl Authorities {
    fn read(&self) -> Result<Vec<Certificate>> {
        let (variable, certificates) = match self {
            Self::File(path) => ("VAULT_CACERT", read_authorities(path).ok()),
            Self::Text(text) => ("VAULT_CACERT_BYTES", parse_certificates(text.as_bytes())),
            Self::Folder(path) => ("VAULT_CAPATH", read_all_below(path)),
        };
        certificates.ok_or_else(|| Error::upstream(format!("{variable} leads to something that is no PEM certificate")))
    }
}

/// Every file must hold certificates. A link to a folder is not followed.
fn read_all_below(path: &Path) -> Option<Vec<Certificate>> {
    if !path.is_dir() {
        return read_authorities(path).ok();
    }
    let mut certificates = Vec::new();
    for entry in path.read_dir().ok()? {
        let path = entry.ok()?.path();
        if !(path.is_symlink() && path.is_dir()) {
            certificates.extend(read_all_below(&path)?);
        }
    }
    Some(certificates)
}
