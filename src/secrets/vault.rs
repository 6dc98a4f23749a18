//! Reads secrets from Vault's KV engines, versions 1 and 2.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::reference::{Reference, descend};
use super::state::Secrets;
use super::vault_login::{Caller, Settings};
use super::vault_session::Session;
use crate::report::{Error, Result};
use crate::source::Loader;
use crate::value::{Node, Value};
use crate::work::Memo;

/// Logs in to each Vault once for a request, and reads each secret once.
pub(super) struct Vault {
    loader: Arc<Loader>,
    secrets: Arc<Secrets>,
    sessions: Memo<Settings, Result<Arc<Session>>>,
    fields: Memo<Address, Result<Arc<Fields>>>,
}

/// A secret's fields as Vault wrote them, since a number is wanted digit for digit.
type Fields = BTreeMap<String, Box<RawValue>>;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Address {
    settings: Settings,
    path: String,
    version: Option<String>,
}

#[derive(Deserialize)]
struct Reply<T> {
    data: T,
}

#[derive(Deserialize)]
struct Mount {
    path: String,
    options: Option<MountOptions>,
}

#[derive(Deserialize)]
struct MountOptions {
    version: Option<String>,
}

impl Vault {
    pub fn new(loader: Arc<Loader>, secrets: Arc<Secrets>) -> Self {
        Self { loader, secrets, sessions: Memo::default(), fields: Memo::default() }
    }

    pub fn look_up(&self, reference: &Reference) -> Result<Node> {
        // Without keys, the path's last name is the field.
        let (path, field) = match reference.keys.first() {
            Some(field) => (reference.path.as_str(), field.as_str()),
            None => reference.path.rsplit_once('/').unwrap_or(("", &reference.path)),
        };
        let path = path.trim_matches('/');
        if path.split('/').any(|name| matches!(name, "" | "." | "..")) {
            return Err(Error::invalid_source("ref+vault is written as in ref+vault://mount/path#/key"));
        }
        self.loader.note_outside_input();
        let settings = Caller { loader: &self.loader, secrets: &self.secrets }.settings(reference, path)?;
        let address = Address { settings, path: path.to_owned(), version: reference.setting("version", &self.secrets) };
        let fields = self.fields.once(&address, || self.read_secret(&address))?;
        let missing = || Error::invalid_source("the Vault secret that this reference names has no such key");
        let json = fields.get(field).ok_or_else(missing)?.get();
        let value = crate::json::read(json, self.loader.budget())?.root;
        let found = match (reference.keys.split_first(), &value.value) {
            (Some((_, rest)), _) => descend(&value, rest, &self.secrets)?,
            (None, Value::Text(_)) => value,
            (None, Value::Null | Value::List(_) | Value::Map(_)) => {
                let detail = format!("this Vault key holds {}, which helmfile would garble", value.value.kind());
                return Err(Error::invalid_source(detail));
            }
            (None, _) => Value::text(json).into(),
        };
        if matches!(found.value, Value::Int(_)) {
            let detail = "helmfile refuses a number from Vault after #; store it as a string, or write …/path/key";
            return Err(Error::invalid_source(detail));
        }
        Ok(found)
    }

    fn read_secret(&self, address: &Address) -> Result<Arc<Fields>> {
        self.loader.budget().check_source_count(self.fields.len())?;
        let log_in = || Session::log_in(&address.settings, Arc::clone(&self.loader)).map(Arc::new);
        let session = self.sessions.once(&address.settings, log_in)?;
        let version = address.version.as_deref();
        let fields = match versioned_mount(&session, &address.path)? {
            Some(mount) => {
                let below = format!("{}/", address.path);
                let path = format!("{mount}data/{}", below.strip_prefix(&mount).unwrap_or(&below));
                let reply: Option<Reply<Reply<Fields>>> = session.ask(&path, version, None)?;
                reply.map(|reply| reply.data.data)
            }
            None => session.ask::<Reply<Fields>>(&address.path, version, None)?.map(|reply| reply.data),
        };
        fields.map(Arc::new).ok_or_else(|| Error::not_found("Vault has no secret at this reference's path"))
    }
}

/// The mount that holds `path`, with its final slash, if that is a KV engine of version 2.
fn versioned_mount(session: &Session, path: &str) -> Result<Option<String>> {
    let reply: Option<Reply<Mount>> = session.ask(&format!("sys/internal/ui/mounts/{path}"), None, None)?;
    let is_versioned =
        |mount: &Mount| mount.options.as_ref().and_then(|options| options.version.as_deref()) == Some("2");
    Ok(reply.map(|reply| reply.data).filter(is_versioned).map(|mount| mount.path))
}
