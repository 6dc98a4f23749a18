//! Opening a file with age keys.

use std::borrow::Cow;

use data_encoding::HEXUPPER;
use sha2::{Digest, Sha256, Sha512};
use subtle::ConstantTimeEq;

use super::cipher::{self, DataKey};
use super::ciphertext::Ciphertext;
use super::format::Format;
use super::keys::AgeKeys;
use super::leaves::Leaf;
use super::opened::Opened;
use super::sealed::{Sealed, TAMPERED, fault};
use crate::budget::Budget;
use crate::report::{Error, Result};
use crate::value::Value;

impl Sealed {
    /// Decrypts every value and compares the MAC: see [`Opened::mac_error`]. `None` if the keys do not fit.
    pub fn open(&self, keys: &AgeKeys, budget: &Budget) -> Result<Option<Opened>> {
        let Some(key) = keys.data_key(&self.metadata, budget)? else { return Ok(None) };
        let mut mac = Sha512::new();
        if self.metadata.mac_only_encrypted {
            // This keeps the two kinds of MAC apart.
            mac.update(Sha256::digest(b"sops"));
        }
        let mut opened = Opened::new(self.format);
        for leaf in &self.leaves {
            budget.take_turn()?;
            let Some(ciphertext) = self.ciphertext(leaf)? else {
                if !self.metadata.mac_only_encrypted && !leaf.path.is_empty() {
                    mac.update(mac_text(&leaf.value).as_bytes());
                }
                opened.keep_clear(leaf);
                continue;
            };
            let plain = key.decrypt(&ciphertext, &context(leaf));
            let changed = "this SOPS value cannot be decrypted: it was changed, or moved to another key";
            let plain = plain.ok_or_else(|| fault(leaf, changed))?;
            budget.charge_memory(2 * plain.len())?;
            if self.format == Format::Binary {
                mac.update(&plain);
                opened.keep_bytes(plain, leaf.mark);
                continue;
            }
            let value = cipher::typed(&plain, ciphertext.kind).map_err(|detail| fault(leaf, detail))?;
            if !ciphertext.is_comment() && !leaf.path.is_empty() {
                mac.update(mac_text(&value).as_bytes());
            }
            opened.keep_secret(leaf, value).map_err(|detail| fault(leaf, detail))?;
        }
        opened.mac_error = self.check_mac(&key, &HEXUPPER.encode(&mac.finalize())).err();
        Ok(Some(opened))
    }

    fn check_mac(&self, key: &DataKey, computed: &str) -> Result<()> {
        let written = Ciphertext::parse(&self.metadata.mac);
        let written = written.and_then(|mac| key.decrypt(&mac, &self.metadata.last_modified));
        let detail = match written {
            Some(written) if written.ct_eq(computed.as_bytes()).into() => return Ok(()),
            Some(_) => TAMPERED,
            None => "the SOPS MAC cannot be decrypted: it or lastmodified was changed; restore the file",
        };
        Err(Error::invalid_source(detail).at(self.mark()))
    }
}

/// A value is encrypted for its keys, so that it cannot be moved. List indexes do not count.
fn context(leaf: &Leaf) -> String {
    leaf.keys().collect::<Vec<_>>().join(":") + ":"
}

fn mac_text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Text(text) => text.as_str().into(),
        Value::Bool(true) => "True".into(),
        Value::Bool(false) => "False".into(),
        Value::Int(number) => number.to_string().into(),
        Value::Uint(number) => number.to_string().into(),
        Value::Float(f64::INFINITY) => "+Inf".into(),
        Value::Float(f64::NEG_INFINITY) => "-Inf".into(),
        Value::Float(number) => number.to_string().into(),
        Value::Null | Value::List(_) | Value::Map(_) => "".into(),
    }
}
