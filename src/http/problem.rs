//! Errors become HTTP here, and nowhere else.

use std::any::Any;

use axum::response::{IntoResponse, Response};
use http::header::{CONTENT_TYPE, RETRY_AFTER};
use http::{HeaderValue, StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::report::{Error, ErrorCode, Place, Violation};

/// A problem lists no more violations than this; its `detail` gives their full number.
const MOST_VIOLATIONS: usize = 10_000;
pub(super) const MEDIA_TYPE: &str = "application/problem+json";

/// An error, as RFC 9457 describes.
#[derive(Serialize, Deserialize, ToSchema)]
pub(crate) struct Problem {
    /// The name of the HTTP status.
    title: String,
    status: u16,
    code: ErrorCode,
    /// The cause and the mend.
    detail: String,
    #[serde(flatten)]
    place: Place,
    /// Every fault of a `schema_violation` or a `strict_violation`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    violations: Vec<Violation>,
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::new(problem.code, problem.detail).with_place(problem.place).with_violations(problem.violations)
    }
}

fn status_of(code: ErrorCode) -> StatusCode {
    match code {
        ErrorCode::InvalidRequest => StatusCode::BAD_REQUEST,
        ErrorCode::Unauthorized => StatusCode::UNAUTHORIZED,
        ErrorCode::SourceForbidden | ErrorCode::HostForbidden => StatusCode::FORBIDDEN,
        ErrorCode::RouteNotFound => StatusCode::NOT_FOUND,
        ErrorCode::MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
        ErrorCode::RequestTimeout => StatusCode::REQUEST_TIMEOUT,
        ErrorCode::RequestTooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        ErrorCode::SourceNotFound
        | ErrorCode::InvalidSource
        | ErrorCode::InvalidOverride
        | ErrorCode::InvalidEnvFile
        | ErrorCode::TemplateFailed
        | ErrorCode::InvalidChart
        | ErrorCode::SchemaViolation
        | ErrorCode::DigestMismatch
        | ErrorCode::LimitExceeded
        | ErrorCode::StrictViolation => StatusCode::UNPROCESSABLE_ENTITY,
        ErrorCode::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        ErrorCode::UpstreamFailed => StatusCode::BAD_GATEWAY,
        ErrorCode::Overloaded => StatusCode::SERVICE_UNAVAILABLE,
        ErrorCode::Timeout => StatusCode::GATEWAY_TIMEOUT,
    }
}

pub(super) fn body(error: &Error, status: StatusCode) -> String {
    let problem = Problem {
        title: status.canonical_reason().unwrap_or_default().to_owned(),
        status: status.as_u16(),
        code: error.code(),
        detail: error.detail().to_owned(),
        place: error.place().clone(),
        violations: error.violations().iter().take(MOST_VIOLATIONS).cloned().collect(),
    };
    serde_json::to_string(&problem).unwrap_or_default() + "\n"
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let code = self.code();
        let status = status_of(code);
        let mut response = (status, [(CONTENT_TYPE, MEDIA_TYPE)], body(&self, status)).into_response();
        if code == ErrorCode::Overloaded {
            response.headers_mut().insert(RETRY_AFTER, HeaderValue::from_static("1"));
        }
        response.extensions_mut().insert(code);
        response
    }
}

pub(super) fn from_panic(_: Box<dyn Any + Send>) -> Response {
    Error::internal().into_response()
}
