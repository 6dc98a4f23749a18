//! Standard input as a file.

use std::io::Read;
use std::sync::OnceLock;

use bytes::Bytes;

use super::failure::{Failure, system_failure};
use crate::budget::{Limits, over_size};

/// The path that stands for standard input.
pub(super) const STDIN: &str = "-";

/// Under `--watch`, every round gets what the first one read.
pub(super) fn read(limits: &Limits) -> Result<Bytes, Failure> {
    static READ: OnceLock<Bytes> = OnceLock::new();
    if let Some(bytes) = READ.get() {
        return Ok(bytes.clone());
    }
    let limit = limits.max_source_bytes.max(limits.max_request_bytes);
    let mut bytes = Vec::new();
    let read = std::io::stdin().take((limit as u64).saturating_add(1)).read_to_end(&mut bytes);
    if read.map_err(|error| system_failure("standard input cannot be read", &error))? > limit {
        return Err(over_size("the size of standard input", limit, "max-source-bytes").into());
    }
    Ok(READ.get_or_init(|| bytes.into()).clone())
}
