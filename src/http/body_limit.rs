//! `max-request-bytes`, on the routes that read a body.

use std::convert::Infallible;

use axum::body::Body;
use axum::response::{IntoResponse, Response};
use http::{Request, StatusCode};
use tower::{Service, ServiceBuilder};
use tower_http::body::Limited;
use tower_http::limit::{RequestBodyLimitLayer, ResponseBody};

use crate::budget::over_size;
use crate::report::{Error, ErrorCode};

/// A body that declares a greater length is refused unread. Any other fails while it is read.
pub(super) fn limited<B, S>(
    handler: S,
    limit: usize,
) -> impl Service<Request<B>, Response = Response, Error = Infallible, Future: Send> + Clone + Send + Sync
where
    S: Service<Request<Limited<B>>, Response = Response, Error = Infallible, Future: Send> + Clone + Send + Sync,
{
    ServiceBuilder::new()
        .map_response(move |response| as_problem(response, limit))
        .layer(RequestBodyLimitLayer::new(limit))
        .service(handler)
}

pub(super) fn too_large(limit: usize) -> Error {
    Error::new(ErrorCode::RequestTooLarge, over_size("the request's body", limit, "max-request-bytes").detail())
}

/// The layer's own refusal is plain text.
fn as_problem(response: Response<ResponseBody<Body>>, limit: usize) -> Response {
    match response.status() {
        StatusCode::PAYLOAD_TOO_LARGE => too_large(limit).into_response(),
        _ => response.map(Body::new),
    }
}
