//! The age keys that a file may be opened with: a command's are its user's, and a server's are bound to places.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use age::secrecy::{ExposeSecret, SecretSlice};

use super::user_sops::{self, Outcome};
use crate::report::{Error, Result};
use crate::sops::{AgeKeys, Opened, Sealed};
use crate::source::{File, Loader};

/// A request's keys. The user's are looked for once, when a file first needs them.
#[derive(Default)]
pub(super) struct Keys {
    of_user: OnceLock<UserKeys>,
}

impl Keys {
    /// `holder` is the file itself, or the one that it is embedded in, whose rights it has.
    pub fn open(&self, sealed: &Sealed, file: &File, holder: &File, loader: &Loader) -> Result<Outcome<Opened>> {
        if loader.is_user() { self.open_as_user(sealed, file, loader) } else { open_as_server(sealed, holder, loader) }
    }

    fn open_as_user(&self, sealed: &Sealed, file: &File, loader: &Loader) -> Result<Outcome<Opened>> {
        let found = self.of_user.get_or_init(UserKeys::find);
        if let Some(opened) = sealed.open(&found.keys, loader.budget())? {
            return Ok(Outcome::Open(opened));
        }
        if !found.has_more_for_sops && !sealed.has_foreign_recipient() {
            return Ok(Outcome::Locked(found.describe()));
        }
        tracing::debug!("running sops on {}, since no age key opens it", file.label);
        Ok(match user_sops::run(file, [sealed.format; 2], loader).map_err(|error| error.at(sealed.mark()))? {
            Outcome::Open(printed) => {
                let mut opened = sealed.open_as(&printed.text, loader.budget())?;
                opened.mac_error = printed.mac_error.map(|error| error.at(sealed.mark()));
                Outcome::Open(opened)
            }
            Outcome::Locked(reason) => Outcome::Locked(reason),
        })
    }
}

fn open_as_server(sealed: &Sealed, holder: &File, loader: &Loader) -> Result<Outcome<Opened>> {
    let Some(keys) = bound_keys(holder, loader)? else {
        let reason = "a server decrypts only its own files, at the locations that `sops-keys` in its config names, and \
            never what is sent to it; run the command without --server to use your own keys";
        return Ok(Outcome::Locked(reason.to_owned()));
    };
    Ok(match sealed.open(&keys, loader.budget())? {
        Some(opened) => Outcome::Open(opened),
        None => Outcome::Locked("the server's age keys for this location do not open it".to_owned()),
    })
}

/// The keys in the places where sops looks.
#[derive(Default)]
struct UserKeys {
    keys: AgeKeys,
    /// Something else is set up that sops can use: a key command, a plugin, or a key file with a passphrase.
    has_more_for_sops: bool,
    /// SOPS_AGE_KEY_FILE names no readable file.
    is_file_missing: bool,
}

impl UserKeys {
    fn find() -> Self {
        let mut found = Self { has_more_for_sops: variable("SOPS_AGE_KEY_CMD").is_some(), ..Self::default() };
        if let Ok(text) = std::env::var("SOPS_AGE_KEY") {
            found.has_more_for_sops |= !found.keys.add(&text);
        }
        if let Some(path) = variable("SOPS_AGE_KEY_FILE") {
            found.is_file_missing = found.add_file(&path).is_err();
        }
        if let Some(folder) = config_folder() {
            found.add_file(&folder.join("sops/age/keys.txt")).ok();
        }
        found
    }

    fn add_file(&mut self, path: &Path) -> std::io::Result<()> {
        self.has_more_for_sops |= !add_file(&mut self.keys, path)?;
        Ok(())
    }

    /// Why none of them served.
    fn describe(&self) -> String {
        const PLACES: &str = "SOPS_AGE_KEY, SOPS_AGE_KEY_FILE or sops/age/keys.txt in the user's config folder";
        match self.keys.len() {
            _ if self.is_file_missing => "the file that SOPS_AGE_KEY_FILE names cannot be read".to_owned(),
            0 => format!("there is no age key in {PLACES}"),
            _ => format!("no age key in {PLACES} opens it"),
        }
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn config_folder() -> Option<PathBuf> {
    let usual = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };
    variable("XDG_CONFIG_HOME").or_else(|| Some(variable("HOME")?.join(usual)))
}

/// Tells whether the file holds nothing but age keys and comments.
fn add_file(keys: &mut AgeKeys, path: &Path) -> std::io::Result<bool> {
    let bytes = SecretSlice::from(std::fs::read(path)?);
    Ok(crate::text::decode(bytes.expose_secret()).is_ok_and(|text| keys.add(&text)))
}

/// What is wrong with a server's key file, for its start.
#[cfg(feature = "cli")]
pub(crate) fn check_key_file(path: &Path) -> Result<(), String> {
    let mut keys = AgeKeys::default();
    let name = path.display();
    let is_understood = add_file(&mut keys, path).map_err(|error| format!("{name}: {error}"))?;
    match is_understood && keys.len() > 0 {
        true => Ok(()),
        false => Err(format!("{name} must hold age keys as age-keygen writes them, and nothing else")),
    }
}

/// The keys that the server's config binds to this file's place, if there are any.
fn bound_keys(file: &File, loader: &Loader) -> Result<Option<AgeKeys>> {
    let mut keys: Option<AgeKeys> = None;
    for binding in &loader.sources().access.sops_keys {
        if binding.scope.covers(file, loader.budget()) {
            let added = add_file(keys.get_or_insert_default(), &binding.key_file);
            added.map_err(|_| Error::upstream("the server's SOPS key for this location cannot be read"))?;
        }
    }
    Ok(keys)
}
