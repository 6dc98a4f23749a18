use crate::report::{Error, ErrorCode};

pub(super) fn invalid(detail: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidEnvFile, detail)
}
