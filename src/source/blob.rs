use std::fmt;
use std::hash::{Hash, Hasher};

use bytes::Bytes;
use data_encoding::{HEXLOWER, HEXLOWER_PERMISSIVE};
use sha2::{Digest as _, Sha256};

use crate::report::{Error, ErrorCode, Result};

/// A source's bytes, with a quick hash that finds its parsed tree in the cache.
#[derive(Clone, Debug)]
pub(crate) struct Blob {
    pub bytes: Bytes,
    pub hash: u64,
}

impl From<Bytes> for Blob {
    fn from(bytes: Bytes) -> Self {
        Self { hash: xxhash_rust::xxh3::xxh3_64(&bytes), bytes }
    }
}

/// The hash can be forged, so equal hashes settle nothing.
impl PartialEq for Blob {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(&*self.bytes, &*other.bytes) || (self.hash == other.hash && self.bytes == other.bytes)
    }
}

impl Eq for Blob {}

impl Hash for Blob {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

/// A SHA-256.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Digest([u8; 32]);

impl Digest {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// Of several texts, such that it tells where each one ends.
    pub fn of_parts<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut hasher = Sha256::new();
        for part in parts {
            hasher.update(part.len().to_le_bytes());
            hasher.update(part);
        }
        Self(hasher.finalize().into())
    }

    /// Reads 64 hexadecimal digits, with or without `sha256:` before them.
    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.strip_prefix("sha256:").unwrap_or(text);
        let bytes = HEXLOWER_PERMISSIVE.decode(digits.as_bytes()).ok()?;
        bytes.try_into().ok().map(Self)
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn verify(self, bytes: &[u8]) -> Result<()> {
        match Self::of(bytes) {
            found if found == self => Ok(()),
            found => {
                let detail =
                    format!("the digest is {found}, and not {self}; if the change is expected, update the digest");
                Err(Error::new(ErrorCode::DigestMismatch, detail))
            }
        }
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "sha256:{}", HEXLOWER.encode(&self.0))
    }
}
