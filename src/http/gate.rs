//! What happens around every request: its id, the checks of host and token, the log line and the metrics.

use std::net::IpAddr;
use std::panic::AssertUnwindSafe;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use axum::Router;
use axum::body::Body;
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;
use http::header::{CONNECTION, HOST, WWW_AUTHENTICATE, X_CONTENT_TYPE_OPTIONS};
use http::uri::Authority;
use http::{HeaderMap, HeaderName, HeaderValue, Method, Request, StatusCode};
use tower::ServiceExt;

use super::delivery::Delivery;
use super::{App, auth, problem};
use crate::report::{Error, ErrorCode, Result};

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
/// They need no token, and only a failure of theirs is logged.
const OPEN_ROUTES: [&str; 3] = ["/healthz", "/readyz", "/"];
const GUARDED_ROUTES: [&str; 10] = [
    "/merge",
    "/explain",
    "/releases",
    "/diff",
    "/envfile",
    "/source",
    "/helm-words",
    "/version",
    "/metrics",
    "/openapi.json",
];

pub(super) async fn handle(app: &App, router: Router, request: Request<Body>) -> Response {
    let started = Instant::now();
    let _in_flight = app.metrics.enter();
    let id = request_id(request.headers());
    let route = route_of(request.uri().path());
    let method = method_of(request.method());
    let is_open = OPEN_ROUTES.contains(&route);
    let admitted = check_host(app, request.headers())
        .and_then(|()| if is_open { Ok(()) } else { app.tokens.check(request.headers()) });
    let mut response = match admitted {
        Ok(()) => answer(app, router, request).await.into_response(),
        Err(error) if error.code() == ErrorCode::Unauthorized => {
            ([(WWW_AUTHENTICATE, auth::challenges(request.headers()))], error).into_response()
        }
        Err(error) => error.into_response(),
    };

    let status = response.status().as_u16();
    let code = response.extensions().get::<ErrorCode>().copied();
    let elapsed = started.elapsed();
    app.metrics.record(route, status, code, elapsed);
    if !is_open || status >= 400 {
        let id = id.to_str().unwrap_or_default();
        let code = code.map(tracing::field::display);
        tracing::info!(id, method, route, status, code, micros = elapsed.as_micros() as u64, "request");
    }
    let headers = response.headers_mut();
    headers.insert(REQUEST_ID, id);
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    if app.draining.load(Ordering::Relaxed) || app.is_crowded.load(Ordering::Relaxed) {
        headers.insert(CONNECTION, HeaderValue::from_static("close"));
    }
    response
}

async fn answer(app: &App, router: Router, mut request: Request<Body>) -> Result<Response> {
    // The headers depend on the body, which axum would drop too early. hyper drops it in the end.
    if request.method() == Method::HEAD {
        *request.method_mut() = Method::GET;
    }
    let delivery = Delivery::wanted_by(&request);
    let outcome = AssertUnwindSafe(router.oneshot(request)).catch_unwind().await;
    let Ok(response) = outcome.map_err(|_| Error::internal())?;
    delivery.prepare(response, app).await
}

/// The whole reply, as it goes on the wire, to a request whose line and headers could not be read.
pub(super) fn refuse_unparsed(app: &App, status: StatusCode) -> Vec<u8> {
    let error = match status {
        StatusCode::URI_TOO_LONG => Error::new(
            ErrorCode::RequestTooLarge,
            "the URL is over the limit of 65,534 bytes; send the request as the body of a POST",
        ),
        StatusCode::REQUEST_HEADER_FIELDS_TOO_LARGE => Error::new(
            ErrorCode::RequestTooLarge,
            "the URL and the headers are over the limit of 128 KiB or 100 headers; send a long query as the body of a POST",
        ),
        _ => Error::invalid_request(
            "this is not an HTTP/1 request; use http:// for this port, and percent-encode the spaces in a URL",
        ),
    };
    let id = request_id(&HeaderMap::new());
    let id = id.to_str().unwrap_or_default();
    app.metrics.record("other", status.as_u16(), Some(error.code()), Duration::ZERO);
    tracing::info!(id, method = "other", route = "other", status = status.as_u16(), code = %error.code(), "request");
    let body = problem::body(&error, status);
    let headers = format!(
        "content-type: {}\r\ncontent-length: {}\r\n{REQUEST_ID}: {id}\r\nconnection: close\r\n",
        problem::MEDIA_TYPE,
        body.len()
    );
    format!("HTTP/1.1 {status}\r\n{headers}\r\n{body}").into_bytes()
}

/// A name from a fixed set, so that neither a log nor a metric holds a caller's text.
fn route_of(path: &str) -> &'static str {
    let known = OPEN_ROUTES.iter().chain(&GUARDED_ROUTES).find(|route| **route == path);
    known.copied().unwrap_or(if path.starts_with("/assets/") { "/" } else { "other" })
}

fn method_of(method: &Method) -> &'static str {
    ["GET", "POST", "HEAD"].into_iter().find(|known| *known == method.as_str()).unwrap_or("other")
}

/// The caller's own id if it is plain, and otherwise a new one.
fn request_id(headers: &HeaderMap) -> HeaderValue {
    let is_plain = |id: &&HeaderValue| {
        (1..=64).contains(&id.len())
            && id.as_bytes().iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte))
    };
    let fresh = || HeaderValue::try_from(format!("{:016x}", rand::random::<u64>())).unwrap_or(HeaderValue::from(0));
    headers.get(REQUEST_ID).filter(is_plain).cloned().unwrap_or_else(fresh)
}

fn check_host(app: &App, headers: &HeaderMap) -> Result<()> {
    let is_loopback = |host: &str| {
        let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
        host.trim_end_matches('.').eq_ignore_ascii_case("localhost")
            || address.is_ok_and(|address| address.is_loopback())
    };
    match headers.get(HOST).filter(|_| app.loopback_hosts_only).map(|host| Authority::try_from(host.as_bytes())) {
        None => Ok(()),
        Some(Ok(authority)) if is_loopback(authority.host()) => Ok(()),
        Some(_) => Err(Error::new(
            ErrorCode::HostForbidden,
            "without tokens, this listener answers only to localhost; use that name, or give the server --token-file",
        )),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_route_has_its_own_name_in_logs_and_metrics() {
        let spec = <crate::http::routes::Described as utoipa::OpenApi>::openapi();
        spec.paths.paths.keys().for_each(|path| assert_eq!(super::route_of(path), path));
    }
}
