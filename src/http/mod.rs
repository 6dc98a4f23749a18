//! The HTTP door: decode a request, call the resolver, present the result or the error.

mod auth;
mod connection;
mod decode;
mod delivery;
mod diff;
mod envfile;
mod gate;
mod helm_words;
mod merge;
mod metrics;
mod openapi;
mod page;
mod probes;
mod problem;
mod releases;
mod reply;
mod routes;
mod server;
mod socket;
mod source;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use axum::Router;

pub(crate) use auth::Tokens;
pub(crate) use reply::{SECRETS_HEADER, WARNINGS_HEADER};
pub(crate) use server::{Listening, serve};

use crate::report::{Error, ErrorCode};
use crate::resolve::Resolver;

/// What every handler shares.
pub(crate) struct App {
    resolver: Resolver,
    tokens: Tokens,
    /// Without tokens, a loopback listener answers only to loopback names, which defeats DNS rebinding.
    loopback_hosts_only: bool,
    draining: AtomicBool,
    /// A new connection is waiting for another to close.
    is_crowded: AtomicBool,
    metrics: metrics::Metrics,
}

impl App {
    fn new(resolver: Resolver, tokens: Tokens, is_loopback: bool) -> Self {
        let loopback_hosts_only = is_loopback && !tokens.are_required();
        Self {
            resolver,
            tokens,
            loopback_hosts_only,
            draining: AtomicBool::new(false),
            is_crowded: AtomicBool::new(false),
            metrics: metrics::Metrics::new(),
        }
    }
}

fn router(app: &Arc<App>) -> Router {
    let no_route = "there is no such route; /openapi.json lists them";
    let no_method = "this route does not take this method; see the Allow header";
    routes::api()
        .merge(page::routes())
        .fallback(async move || Error::new(ErrorCode::RouteNotFound, no_route))
        .method_not_allowed_fallback(async move || Error::new(ErrorCode::MethodNotAllowed, no_method))
        .with_state(Arc::clone(app))
}
