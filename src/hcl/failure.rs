//! The failures that `try` and `can` catch, and those that they do not.

use crate::report::{Error, ErrorCode, Result};

/// A failure that `try` and `can` catch.
pub(super) fn invalid(detail: impl Into<String>) -> Error {
    Error::invalid_source(detail)
}

/// A failure that nothing catches, since helmfile would not have caught one here.
pub(super) fn fatal(detail: impl Into<String>) -> Error {
    Error::new(ErrorCode::TemplateFailed, detail)
}

/// `None` for a failure that HCL can catch.
pub(super) fn caught<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.code() == ErrorCode::InvalidSource => Ok(None),
        outcome => outcome.map(Some),
    }
}
