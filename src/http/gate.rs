//! What happens around every request: its id, the checks of host and token, the log line and the metrics.

use std::net::IpAddr;
use std::sync::atomic::Ordering;
use std::time::Instant;

use axum::Router;
use axum::body::Body;
use axum::response::{IntoResponse, Response};
use http::header::{CONNECTION, HOST, X_CONTENT_TYPE_OPTIONS};
use http::uri::Authority;
use http::{HeaderMap, HeaderName, HeaderValue, Method, Request};
use tower::ServiceExt;

use super::App;
use crate::report::{Error, ErrorCode, Result};

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
/// They need no token, and only a failure of theirs is logged.
const OPEN_ROUTES: [&str; 3] = ["/healthz", "/readyz", "/"];
const GUARDED_ROUTES: [&str; 6] = ["/merge", "/explain", "/envfile", "/version", "/metrics", "/openapi.json"];

pub(super) async fn handle(app: &App, router: Router, request: Request<Body>) -> Response {
    let (started, _in_flight) = (Instant::now(), app.metrics.enter());
    let (id, route, method) =
        (request_id(request.headers()), route_of(request.uri().path()), method_of(request.method()));
    let is_open = OPEN_ROUTES.contains(&route);
    let admitted = check_host(app, request.headers())
        .and_then(|()| if is_open { Ok(()) } else { app.tokens.check(request.headers()) });
    let mut response = match admitted {
        Ok(()) => router.oneshot(request).await.into_response(),
        Err(error) => error.into_response(),
    };

    let (status, code, elapsed) =
        (response.status().as_u16(), response.extensions().get::<ErrorCode>().copied(), started.elapsed());
    app.metrics.record(route, status, code, elapsed);
    if !is_open || status >= 400 {
        let (id, code) = (id.to_str().unwrap_or_default(), code.map(tracing::field::display));
        tracing::info!(id, method, route, status, code, micros = elapsed.as_micros() as u64, "request");
    }
    let headers = response.headers_mut();
    headers.insert(REQUEST_ID, id);
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    if app.draining.load(Ordering::Relaxed) {
        headers.insert(CONNECTION, HeaderValue::from_static("close"));
    }
    response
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
        let (_, spec) = crate::http::routes().split_for_parts();
        spec.paths.paths.keys().for_each(|path| assert_eq!(super::route_of(path), path));
    }
}
