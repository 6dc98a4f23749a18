//! A key as a command's argument.

use super::failure::Failure;
use crate::value::{parse_path, pointer};

/// The JSON Pointer of `image.tag`, `.Values.image.tag` or `/image/tag`.
pub(super) fn to_pointer(path: &str) -> Result<String, Failure> {
    let path = path.strip_prefix(".Values.").or(path.strip_prefix('.')).unwrap_or(path);
    if path.is_empty() || path.starts_with('/') {
        return Ok(path.to_owned());
    }
    let steps = parse_path(path).map_err(|cause| Failure::usage(format!("{path}: {cause}")))?;
    Ok(pointer(&steps))
}
