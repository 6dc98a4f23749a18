//! age keys, and the data key that they unwrap.

use std::io::Read;

use age::armor::ArmoredReader;
use age::secrecy::{ExposeSecret, SecretSlice};
use age::{Decryptor, Identity, pq, x25519};

use super::cipher::DataKey;
use super::metadata::{Metadata, Recipient};
use super::shares;
use crate::budget::Budget;
use crate::report::{Error, Result};

/// A data key is 32 bytes, and a share of one is 33.
const LONGEST_SHARE: usize = 33;

/// Private age keys, classic and post-quantum.
#[derive(Default)]
pub(crate) struct AgeKeys(Vec<Box<dyn Identity + Send + Sync>>);

impl AgeKeys {
    /// Adds the keys of a key file's text, and tells whether there was nothing else in it but comments.
    pub fn add(&mut self, text: &str) -> bool {
        let mut is_understood = true;
        let lines = text.split(['\n', '\r']).filter(|line| !line.trim_start().starts_with('#'));
        for word in lines.flat_map(str::split_whitespace) {
            if let Ok(key) = word.parse::<x25519::Identity>() {
                self.0.push(Box::new(key));
            } else if let Ok(key) = word.parse::<pq::Identity>() {
                self.0.push(Box::new(key));
            } else {
                is_understood = false;
            }
        }
        is_understood
    }

    /// Whether the bytes are those of a key file: at least one key, and nothing else but comments.
    pub fn is_key_file(bytes: &[u8]) -> bool {
        let mut keys = Self::default();
        let text = crate::text::decode(bytes).ok().filter(|text| text.contains("AGE-SECRET-KEY-"));
        text.is_some_and(|text| keys.add(&text)) && keys.len() > 0
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// `None` if these keys open too few of the file's key groups.
    pub(super) fn data_key(&self, metadata: &Metadata, budget: &Budget) -> Result<Option<DataKey>> {
        let mut parts = Vec::new();
        for group in &metadata.groups {
            for recipient in group {
                budget.take_turn()?;
                if let Some(part) = self.unwrap(recipient) {
                    parts.push(part);
                    break;
                }
            }
        }
        if parts.len() < metadata.groups_needed {
            return Ok(None);
        }
        let bytes = if metadata.groups.len() == 1 { parts.pop() } else { shares::join(&parts) };
        let key = bytes.and_then(|bytes| DataKey::new(bytes.expose_secret()));
        key.map(Some).ok_or_else(|| Error::invalid_source("this file's SOPS metadata holds a malformed data key"))
    }

    fn unwrap(&self, recipient: &Recipient) -> Option<SecretSlice<u8>> {
        if !recipient.is_age() {
            return None;
        }
        let decryptor = Decryptor::new_buffered(ArmoredReader::new(recipient.wrapped_key.as_bytes())).ok()?;
        let reader = decryptor.decrypt(self.0.iter().map(|key| &**key as &dyn Identity)).ok()?;
        let mut part = Vec::with_capacity(LONGEST_SHARE + 1);
        reader.take(LONGEST_SHARE as u64 + 1).read_to_end(&mut part).ok()?;
        Some(part.into())
    }
}
