use std::sync::atomic::AtomicBool;

use super::auth::Tokens;
use super::metrics::Metrics;
use crate::resolve::Resolver;

/// What every handler shares.
pub(super) struct App {
    pub resolver: Resolver,
    pub tokens: Tokens,
    /// Without tokens, a loopback listener answers only to loopback names, which defeats DNS rebinding.
    pub loopback_hosts_only: bool,
    pub draining: AtomicBool,
    /// A new connection is waiting for another to close.
    pub is_crowded: AtomicBool,
    pub metrics: Metrics,
}

impl App {
    pub fn new(resolver: Resolver, tokens: Tokens, is_loopback: bool) -> Self {
        let loopback_hosts_only = is_loopback && !tokens.are_required();
        Self {
            resolver,
            tokens,
            loopback_hosts_only,
            draining: AtomicBool::new(false),
            is_crowded: AtomicBool::new(false),
            metrics: Metrics::new(),
        }
    }
}
