//! SOPS files: an encrypted text and age keys in, its values out.
//!
//! A file is read twice. [`Sealed`] goes through it in the order of its text, as the MAC demands, and opening it gives
//! a table from each ciphertext to its value. The ordinary readers parse the same encrypted text, and
//! [`replace_ciphertext`] puts the values into their tree. So origins are the encrypted file's lines, and no cache
//! of parsed files ever holds plain text. No type here that holds a key or plain text implements `Debug`.

mod cipher;
mod format;
mod keys;
mod leaves;
mod metadata;
mod opened;
mod sealed;
mod shares;
mod tree;

pub(crate) use format::Format;
pub(crate) use keys::AgeKeys;
pub(crate) use opened::Opened;
pub(crate) use sealed::{Sealed, TAMPERED};
pub(crate) use tree::{is_ciphertext, mac_of, replace_ciphertext};
