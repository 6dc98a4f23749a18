//! Decrypting one value.

use aes_gcm::aead::consts::U32;
use aes_gcm::aead::{Aead, Payload};
use aes_gcm::aes::Aes256;
use aes_gcm::{AesGcm, KeyInit};
use data_encoding::BASE64;

use super::ciphertext::Ciphertext;
use crate::value::Value;

/// The key that all of a file's values share. SOPS uses nonces of 32 bytes.
pub(crate) struct DataKey(AesGcm<Aes256, U32>);

impl DataKey {
    pub(super) fn new(bytes: &[u8]) -> Option<Self> {
        AesGcm::new_from_slice(bytes).ok().map(Self)
    }

    /// `None` unless this key encrypted exactly this text, for this `context`.
    pub(super) fn decrypt(&self, ciphertext: &Ciphertext<'_>, context: &str) -> Option<Vec<u8>> {
        let nonce: [u8; 32] = BASE64.decode(ciphertext.nonce.as_bytes()).ok()?.try_into().ok()?;
        let mut message = BASE64.decode(ciphertext.data.as_bytes()).ok()?;
        message.extend(BASE64.decode(ciphertext.tag.as_bytes()).ok()?);
        self.0.decrypt(&nonce.into(), Payload { msg: &message, aad: context.as_bytes() }).ok()
    }
}

/// The value that plain text stands for, under the type that its ciphertext names.
pub(super) fn typed(plain: &[u8], kind: &str) -> Result<Value, &'static str> {
    let text = std::str::from_utf8(plain).map_err(|_| "this SOPS value is not UTF-8 text once it is decrypted")?;
    let value = match kind {
        "str" | "time" | "comment" => Some(Value::text(text)),
        "int" => text.parse().ok().map(Value::Int),
        "float" => text.parse().ok().map(Value::Float),
        "bool" => match text {
            "1" | "t" | "T" | "true" | "True" | "TRUE" => Some(Value::Bool(true)),
            "0" | "f" | "F" | "false" | "False" | "FALSE" => Some(Value::Bool(false)),
            _ => None,
        },
        _ => return Err("this value has a SOPS type other than str, int, float, bool and time"),
    };
    value.ok_or("this SOPS value is not of the type that its ciphertext names")
}
