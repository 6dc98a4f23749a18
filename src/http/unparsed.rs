//! The refusal of a request whose line and headers hyper cannot parse, so that it never reaches the router.

use std::time::Duration;

use http::StatusCode;

use super::app::App;
use super::{problem, request_id};
use crate::report::{Error, ErrorCode};

/// The most that a connection buffers, and so the longest request line and headers.
pub(super) const LONGEST_HEAD: usize = 128 << 10;
/// These two are hyper's own limits.
const LONGEST_URL: usize = 65_534;
const MOST_HEADERS: usize = 100;

/// The whole reply, as it goes on the wire, given the bytes that hyper was left with.
pub(super) fn refuse(app: &App, received: &[u8]) -> Vec<u8> {
    let (status, error) = diagnose(received);
    let id = request_id::random();
    app.metrics.record("other", status.as_u16(), Some(error.code()), Duration::ZERO);
    tracing::info!(id, method = "other", route = "other", status = status.as_u16(), code = %error.code(), "request");
    let body = problem::body(&error, status);
    let headers = format!(
        "content-type: {}\r\ncontent-length: {}\r\n{}: {id}\r\nconnection: close\r\n",
        problem::MEDIA_TYPE,
        body.len(),
        request_id::HEADER,
    );
    format!("HTTP/1.1 {status}\r\n{headers}\r\n{body}").into_bytes()
}

fn diagnose(received: &[u8]) -> (StatusCode, Error) {
    let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
    let mut request = httparse::Request::new(&mut headers);
    let parsed = request.parse(received);
    let is_whole = parsed.is_ok_and(|status| status.is_complete());
    if is_whole && request.path.is_some_and(|url| url.len() > LONGEST_URL) {
        let detail = "the URL is over the limit of 65,534 bytes; send the request as the body of a POST";
        return (StatusCode::URI_TOO_LONG, Error::new(ErrorCode::RequestTooLarge, detail));
    }
    if parsed == Err(httparse::Error::TooManyHeaders) || (parsed.is_ok() && received.len() >= LONGEST_HEAD) {
        let detail = "the URL and the headers are over the limit of 128 KiB or 100 headers; \
            send a long query as the body of a POST";
        return (StatusCode::REQUEST_HEADER_FIELDS_TOO_LARGE, Error::new(ErrorCode::RequestTooLarge, detail));
    }
    let detail = "this is not an HTTP/1 request; use http:// for this port, and percent-encode the spaces in a URL";
    (StatusCode::BAD_REQUEST, Error::invalid_request(detail))
}
