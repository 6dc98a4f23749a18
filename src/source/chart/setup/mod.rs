//! What `helm repo add`, `helm registry login` and `docker login` have left on the user's machine.

mod helper;
mod login;
mod logins;
mod repositories;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

pub(super) use login::Login;
pub(super) use logins::Logins;
pub(crate) use repositories::AddedRepository;

use crate::report::{Error, Result};

/// The default knows nothing, and is what a server has. Each file is read when it is needed.
#[derive(Debug, Default)]
pub(crate) struct HelmSetup {
    repositories_file: Option<PathBuf>,
    index_folder: Option<PathBuf>,
    pub(super) logins: Logins,
}

impl HelmSetup {
    /// Looks where Helm does.
    pub fn from_environment() -> Self {
        let config = variable("HELM_CONFIG_HOME").or_else(|| Some(config_home()?.join("helm")));
        let cache = variable("HELM_CACHE_HOME").or_else(|| Some(cache_home()?.join("helm")));
        let docker = variable("DOCKER_CONFIG").or_else(|| Some(variable("HOME")?.join(".docker")));
        let below = |folder: &Option<PathBuf>, path| Some(folder.as_ref()?.join(path));
        let helm_logins = variable("HELM_REGISTRY_CONFIG").or_else(|| below(&config, "registry/config.json"));
        Self {
            repositories_file: variable("HELM_REPOSITORY_CONFIG").or_else(|| below(&config, "repositories.yaml")),
            index_folder: variable("HELM_REPOSITORY_CACHE").or_else(|| below(&cache, "repository")),
            logins: Logins::in_files(helm_logins.into_iter().chain(below(&docker, "config.json")).collect()),
        }
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn config_home() -> Option<PathBuf> {
    let usual = if cfg!(target_os = "macos") { "Library/Preferences" } else { ".config" };
    variable("XDG_CONFIG_HOME").or_else(|| Some(variable("HOME")?.join(usual)))
}

pub(super) fn cache_home() -> Option<PathBuf> {
    let usual = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(usual)))
}

/// A file that does not exist is empty.
fn read_text(file: &Path) -> Result<String> {
    let text = match std::fs::read(file) {
        Ok(bytes) => crate::text::decode(&bytes).map(String::from),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(String::new()),
        Err(error) => Err(Error::invalid_source(format!("this cannot be read: {error}"))),
    };
    text.map_err(|error| error.in_source(&file.to_string_lossy()))
}

/// The parser's own message could quote a password.
fn malformed(file: &Path, command: &str) -> Error {
    let detail = format!("this is not what `{command}` writes; mend or remove it");
    Error::invalid_source(detail).in_source(&file.to_string_lossy())
}
