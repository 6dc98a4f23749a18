//! Secrets that have to be opened: SOPS files, and helmfile's `ref+…` references.
//!
//! Keys, tokens and plain text live in a request's [`Secrets`], and end with it.

mod backends;
mod bindings;
mod expansion;
mod files;
mod keys;
mod objects;
mod reference;
mod scheme;
mod user_sops;
mod vault;
mod vault_login;
mod viewing;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::Hash;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

pub(crate) use bindings::{KeyBinding, Scope, VaultBinding};
pub(crate) use objects::Wanted;
pub(crate) use scheme::SecretsUrl;

use super::{File, Loader, SourcePath};
use crate::report::{Error, Result, Warning, WarningCode};
use crate::sops::Opened;
use crate::value::{Node, SecretKeys};

/// `None` for a file that is not encrypted.
type Opening = Result<Option<Arc<Opened>>>;

/// What one request has opened.
#[derive(Default)]
pub(crate) struct Secrets {
    pub keys: SecretKeys,
    /// A secret that cannot be read stays as it is written.
    may_skip: bool,
    /// The request's `env`, which can name a Vault and a token for it.
    env: BTreeMap<String, String>,
    user_keys: OnceLock<keys::UserKeys>,
    /// By path and by the address of the bytes, since inline text can have a real file's path.
    files: Memo<(SourcePath, usize), (File, Opening)>,
    /// The files that the nodes of Kubernetes objects came from, by label.
    origins: Memo<Arc<str>, Option<File>>,
    printed: Memo<(SourcePath, usize), Result<bytes::Bytes>>,
    documents: Memo<SourcePath, Result<Node>>,
    vaults: Memo<vault_login::Settings, Result<Arc<vault_login::Session>>>,
    vault_secrets: Memo<vault::Address, Result<Arc<vault::Fields>>>,
    warnings: Mutex<BTreeMap<String, Warning>>,
    concealed: Mutex<BTreeSet<String>>,
    withheld: Mutex<BTreeSet<String>>,
    is_used: AtomicBool,
}

impl Secrets {
    pub fn new(may_skip: bool, env: BTreeMap<String, String>) -> Self {
        Self { may_skip, env, ..Self::default() }
    }

    /// Whether the values may hold a secret that no digest may betray.
    pub fn is_used(&self) -> bool {
        self.is_used.load(Ordering::Relaxed)
    }

    /// Notes that the bytes of this file are a secret themselves.
    pub fn conceal(&self, label: &str) {
        self.note_use();
        lock(&self.concealed).insert(label.to_owned());
    }

    /// Notes that the text of this file is a Kubernetes Secret's data. Its digest may be shown, and its text may not.
    pub fn withhold(&self, label: &str) {
        lock(&self.withheld).insert(label.to_owned());
    }

    pub fn is_concealed(&self, label: &str) -> bool {
        lock(&self.concealed).contains(label)
    }

    /// One for each secret that was skipped since the last call.
    pub fn take_warnings(&self) -> Vec<Warning> {
        std::mem::take(&mut *lock(&self.warnings)).into_values().collect()
    }

    fn note_use(&self) {
        self.is_used.store(true, Ordering::Relaxed);
    }

    /// Turns the reason why a secret cannot be read into a warning, if the request allows that.
    fn skip(&self, reason: Error) -> Result<()> {
        if !self.may_skip {
            return Err(reason.map_detail(|detail| format!("{detail} (`skipSecrets` explains or compares without it)")));
        }
        let warning = Warning::new(WarningCode::SecretSkipped, format!("left as written: {}", reason.detail()))
            .with_place(reason.place().clone());
        lock(&self.warnings).insert(warning.to_string(), warning);
        Ok(())
    }
}

impl Loader {
    /// A variable of the request or, for a command, of the process. An empty one is not set.
    fn variable(&self, name: &str) -> Option<String> {
        let own = || self.is_user().then(|| std::env::var(name).ok())?;
        self.secrets().env.get(name).cloned().or_else(own).filter(|value| !value.is_empty())
    }
}

/// Does each piece of work once, while other threads do other pieces.
struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    fn get(&self, key: K, work: impl FnOnce() -> V) -> V {
        let slot = Arc::clone(lock(&self.0).entry(key).or_default());
        slot.get_or_init(work).clone()
    }

    fn len(&self) -> usize {
        lock(&self.0).len()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
