//! Registry logins, in the `config.json` that Helm and Docker both write.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use data_encoding::BASE64;
use serde::Deserialize;
use tokio::sync::Mutex;
use url::{Position, Url};

use super::login::Login;
use super::{helper, malformed, read_text};
use crate::report::Result;

/// Long enough that a chart's dependencies run a helper once, and short enough for tokens that expire.
const REMEMBERED_FOR: Duration = Duration::from_secs(60);
const DOCKER_HUB: (&str, &str) = ("registry-1.docker.io", "https://index.docker.io/v1/");

#[derive(Default)]
pub(crate) struct Logins {
    /// The first that knows a registry counts.
    files: Vec<PathBuf>,
    found: Mutex<HashMap<String, Remembered>>,
}

struct Remembered {
    since: Instant,
    login: Result<Option<Login>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Config {
    auths: Option<BTreeMap<String, SavedLogin>>,
    cred_helpers: Option<BTreeMap<String, String>>,
    creds_store: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SavedLogin {
    /// `user:password` in base64.
    auth: String,
    username: String,
    password: String,
    identitytoken: String,
    registrytoken: String,
}

impl fmt::Debug for Logins {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.files.fmt(out)
    }
}

impl Logins {
    pub(super) fn in_files(files: Vec<PathBuf>) -> Self {
        Self { files, found: Mutex::default() }
    }

    pub async fn find(&self, registry: &Url) -> Result<Option<Login>> {
        if self.files.is_empty() {
            return Ok(None);
        }
        let host = &registry[Position::BeforeHost..Position::AfterPort];
        let server = if host == DOCKER_HUB.0 { DOCKER_HUB.1 } else { host };
        // Held throughout, since a helper may prompt.
        let mut found = self.found.lock().await;
        if let Some(known) = found.get(server).filter(|known| known.since.elapsed() < REMEMBERED_FOR) {
            return known.login.clone();
        }
        let login = self.search(server).await;
        found.insert(server.to_owned(), Remembered { since: Instant::now(), login: login.clone() });
        login
    }

    async fn search(&self, server: &str) -> Result<Option<Login>> {
        for file in &self.files {
            let config = Config::read(file)?;
            let login = match (config.helper(server), config.entry(server)) {
                (Some(name), _) => helper::ask(name, server).await?,
                (None, Some(entry)) => entry.login(file)?,
                (None, None) => None,
            };
            if login.is_some() {
                return Ok(login);
            }
        }
        Ok(None)
    }
}

impl Config {
    fn read(file: &Path) -> Result<Self> {
        match read_text(file)?.trim() {
            "" => Ok(Self::default()),
            text => serde_json::from_str(text).map_err(|_| malformed(file, "helm registry login")),
        }
    }

    fn helper(&self, server: &str) -> Option<&str> {
        let own = self.cred_helpers.as_ref().and_then(|helpers| helpers.get(server));
        own.into_iter().chain(&self.creds_store).map(String::as_str).find(|name| !name.is_empty())
    }

    /// Older versions of Docker wrote a URL for the host.
    fn entry(&self, server: &str) -> Option<&SavedLogin> {
        let entries = self.auths.as_ref()?;
        let is_url_of_server = |key: &str| {
            let without_scheme = key.split_once("://").map_or(key, |(_, rest)| rest);
            without_scheme.split('/').next() == Some(server)
        };
        entries.get(server).or_else(|| Some(entries.iter().find(|(key, _)| is_url_of_server(key))?.1))
    }
}

impl SavedLogin {
    fn login(&self, file: &Path) -> Result<Option<Login>> {
        if !self.registrytoken.is_empty() {
            return Ok(Some(Login::AccessToken(self.registrytoken.clone())));
        }
        if !self.identitytoken.is_empty() {
            return Ok(Some(Login::RefreshToken(self.identitytoken.clone())));
        }
        if self.auth.is_empty() {
            let login = Login::Password { user: self.username.clone(), password: self.password.clone() };
            return Ok((!self.password.is_empty()).then_some(login));
        }
        let decoded = BASE64.decode(self.auth.as_bytes()).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        let pair = decoded.as_deref().and_then(|decoded| decoded.split_once(':'));
        let (user, password) = pair.ok_or_else(|| malformed(file, "helm registry login"))?;
        Ok(Some(Login::Password { user: user.to_owned(), password: password.to_owned() }))
    }
}
