use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use super::Text;

/// The keys that a request's templates and substitutions made of secrets.
///
/// A key has no node to carry its secrecy, so it is known by its text. Clones share one set.
#[derive(Clone, Default)]
pub(crate) struct SecretKeys(Arc<Mutex<BTreeSet<Text>>>);

impl SecretKeys {
    pub fn add(&self, key: &Text) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(key.clone());
    }

    pub fn all(&self) -> BTreeSet<Text> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
