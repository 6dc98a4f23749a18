//! Sprig's AES-256 in CBC mode. The key is the password, cut or padded with zeros, and the text starts with its IV.

use aes::Aes256;
use cbc::cipher::block_padding::{NoPadding, Pkcs7};
use cbc::cipher::{BlockModeDecrypt, BlockModeEncrypt, KeyIvInit};
use data_encoding::BASE64;
use rand::RngExt;

use super::{Table, encoding, random};
use crate::report::Result;
use crate::template::data::Str;
use crate::template::failed;
use crate::template::run::Run;

const BLOCK: usize = 16;

pub(super) fn register(table: &mut Table) {
    table.add("encryptAES", encrypt);
    table.add("decryptAES", decrypt);
}

fn key(password: &[u8]) -> [u8; 32] {
    std::array::from_fn(|position| password.get(position).copied().unwrap_or(0))
}

fn encrypt(run: &Run<'_>, password: Str, text: Str) -> Result<Str> {
    if text.is_empty() {
        return Ok(text);
    }
    run.allocate(2 * text.len())?;
    let vector: [u8; BLOCK] = random::generator(run).random();
    let cipher = cbc::Encryptor::<Aes256>::new(&key(&password).into(), &vector.into());
    encoding::encode(run, &BASE64, &[&vector[..], &cipher.encrypt_padded_vec::<Pkcs7>(&text)].concat())
}

fn decrypt(run: &Run<'_>, password: Str, text: Str) -> Result<Str> {
    if text.is_empty() {
        return Ok(text);
    }
    let bytes = encoding::from_base64(run, &text)?.ok_or_else(|| failed("this is not base64"))?;
    let malformed = || failed("this is not a result of encryptAES, or the password is wrong");
    let (vector, blocks) = bytes.split_first_chunk::<BLOCK>().ok_or_else(malformed)?;
    run.allocate(blocks.len())?;
    let cipher = cbc::Decryptor::<Aes256>::new(&key(&password).into(), vector.into());
    let mut plain = cipher.decrypt_padded_vec::<NoPadding>(blocks).map_err(|_| malformed())?;
    // Sprig trusts the last byte, and checks no other of the padding.
    let length = plain.last().and_then(|padding| plain.len().checked_sub(usize::from(*padding)));
    plain.truncate(length.ok_or_else(malformed)?);
    Ok(plain.into())
}
