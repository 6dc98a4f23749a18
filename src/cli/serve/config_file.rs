//! The config file: the flags as keys, and credentials and keys, which only it can hold.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use http::header::AUTHORIZATION;
use serde_yaml::{Mapping, Value};
use url::Url;

use super::config_fields::{Fields, fields, known_key, scalar};
use super::config_secrets::{KEY_FIELDS, VAULT_FIELDS, key_binding, vault_binding};
use crate::budget::Budget;
use crate::dialect::Typing;
use crate::source::SshSettings;
use crate::source::bindings::{KeyBinding, VaultBinding};
use crate::source::http::{Credential, Secret};

/// A file without `version` is of version 1.
const VERSION: &str = "1";
const CREDENTIAL_KEYS: [&str; 7] = ["url", "header", "token", "token-file", "username", "password", "password-file"];

#[derive(Default)]
pub(super) struct ConfigFile {
    settings: BTreeMap<String, Vec<String>>,
    pub credentials: Vec<Credential>,
    pub ssh_keys: Vec<(Url, PathBuf)>,
    pub sops_keys: Vec<KeyBinding>,
    pub vaults: Vec<VaultBinding>,
}

impl ConfigFile {
    /// Reads all that it can, and adds what it cannot to `faults`.
    pub fn read(path: &Path, settings: &[&str], faults: &mut Vec<String>) -> Self {
        let mut file = Self::default();
        let mut fault = |cause: String| faults.push(format!("{}: {cause}", path.display()));
        let known = [settings, &["version", "credentials", "sops-keys", "vault"]].concat();
        for (key, value) in parse(path).map_err(&mut fault).unwrap_or_default() {
            match (known_key(&key, &known), value) {
                (Err(cause), _) => fault(cause),
                (Ok(_), Value::Null) => {}
                (Ok("version"), version) if scalar(&version).as_deref() == Some(VERSION) => {}
                (Ok("version"), _) => fault(format!("this valuesd reads config files of version {VERSION}")),
                (Ok(list @ ("credentials" | "sops-keys" | "vault")), value) => {
                    let Value::Sequence(entries) = value else {
                        fault(format!("{list} must be a list"));
                        continue;
                    };
                    for (index, entry) in entries.iter().enumerate() {
                        if let Err(cause) = file.add(list, entry) {
                            fault(format!("{list}[{index}]: {cause}"));
                        }
                    }
                }
                (Ok(name), value) => {
                    let items = value.as_sequence().map_or(std::slice::from_ref(&value), Vec::as_slice);
                    match items.iter().map(scalar).collect() {
                        Some(texts) => drop(file.settings.insert(name.to_owned(), texts)),
                        None => fault(format!("{name} must be a scalar, or a list of them")),
                    }
                }
            }
        }
        file
    }

    fn add(&mut self, list: &str, entry: &Value) -> Result<(), String> {
        match (list, entry["url"].as_str()) {
            ("sops-keys", _) => self.sops_keys.push(key_binding(fields(entry, &KEY_FIELDS)?)?),
            ("vault", _) => self.vaults.push(vault_binding(fields(entry, &VAULT_FIELDS)?)?),
            (_, Some(url)) if url.starts_with("ssh:") => self.ssh_keys.push(ssh_key(url, entry)?),
            _ => self.credentials.push(credential(fields(entry, &CREDENTIAL_KEYS)?)?),
        }
        Ok(())
    }

    pub fn values(&self, name: &str) -> &[String] {
        self.settings.get(name).map_or(&[], Vec::as_slice)
    }
}

fn parse(path: &Path) -> Result<Mapping, String> {
    let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
    let text = crate::text::decode(&bytes).map_err(|error| error.to_string())?;
    // The reader of values files names the mistake behind a syntax error.
    let explain = |error: serde_yaml::Error| match crate::yaml::read_any(&text, Typing::Helmfile, &Budget::default()) {
        Err(explained) => explained.to_string(),
        Ok(_) => error.to_string(),
    };
    match serde_yaml::from_str(&text).map_err(explain)? {
        Value::Mapping(keys) => Ok(keys),
        Value::Null => Ok(Mapping::new()),
        _ => Err("the file must be a map of settings".to_owned()),
    }
}

fn ssh_key(url: &str, entry: &Value) -> Result<(Url, PathBuf), String> {
    let file = entry["key-file"].as_str().filter(|_| entry.as_mapping().is_some_and(|keys| keys.len() == 2));
    let file = file.ok_or("an ssh url takes key-file, and nothing else")?;
    SshSettings::key(url, file.into())
}

fn credential(mut fields: Fields) -> Result<Credential, String> {
    let url = fields.remove("url").unwrap_or_default();
    let header =
        fields.remove("header").map_or(Ok(AUTHORIZATION), |name| name.parse()).map_err(|_| "header is malformed")?;
    let user = fields.remove("username");
    let secret = match (fields.pop_first(), fields.is_empty(), &user) {
        (Some(("token", text)), true, None) | (Some(("password", text)), true, Some(_)) => Secret::Text(text),
        (Some(("token-file", path)), true, None) | (Some(("password-file", path)), true, Some(_)) => {
            Secret::File(path.into())
        }
        _ => return Err("give token or token-file, or else username with password or password-file".to_owned()),
    };
    Ok(Credential::new(&url, header, user, secret)?)
}
