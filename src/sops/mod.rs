//! SOPS files: an encrypted text and age keys in, its values out.
//!
//! A file is read twice. [`Sealed`] goes through it in the order of its text, as the MAC demands, and opening it gives
//! a table from each ciphertext to its value. The ordinary readers parse the same encrypted text, and
//! [`replace_ciphertext`] puts the values into their tree. So origins are the encrypted file's lines, and no cache
//! of parsed files ever holds plain text. No type here that holds a key or plain text implements `Debug`.
//!
//! The keys and the ciphers need the feature `sops`. An encrypted file is known for what it is without it too.

#[cfg(feature = "sops")]
mod cipher;
mod ciphertext;
#[cfg(feature = "sops")]
mod decryption;
mod format;
#[cfg(feature = "sops")]
mod keys;
mod leaves;
mod metadata;
mod opened;
mod sealed;
#[cfg(feature = "sops")]
mod shares;
mod tree;

pub(crate) use format::Format;
#[cfg(feature = "sops")]
pub(crate) use keys::AgeKeys;
pub(crate) use opened::Opened;
pub(crate) use sealed::{Sealed, TAMPERED};
pub(crate) use tree::{is_ciphertext, mac_of, not_decrypted, replace_ciphertext};
