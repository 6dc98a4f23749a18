use std::sync::atomic::Ordering;
use std::time::Duration;

use prometheus_client::encoding::EncodeLabelSet;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::report::{Error, ErrorCode, Result};

pub(super) const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// Every label comes from a fixed set.
pub(super) struct Metrics {
    registry: Registry,
    requests: Family<Outcome, Counter>,
    errors: Family<[(&'static str, String); 1], Counter>,
    durations: Family<[(&'static str, &'static str); 1], Histogram>,
    in_flight: Gauge,
    reserved: Gauge,
    cached: Gauge,
    dropped_lines: Counter,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Outcome {
    route: &'static str,
    status: u16,
}

/// Counts a request as under way until it is answered or its client leaves.
pub(super) struct InFlight<'a>(&'a Gauge);

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        self.0.dec();
    }
}

impl Metrics {
    pub fn new() -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix("valuesd"),
            requests: Family::default(),
            errors: Family::default(),
            durations: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.000_125, 4.0, 10))),
            in_flight: Gauge::default(),
            reserved: Gauge::default(),
            cached: Gauge::default(),
            dropped_lines: Counter::default(),
        };
        let registry = &mut metrics.registry;
        registry.register("requests", "Requests answered", metrics.requests.clone());
        registry.register("errors", "Errors by code", metrics.errors.clone());
        registry.register("request_duration_seconds", "Time to a reply's first byte", metrics.durations.clone());
        registry.register("requests_in_flight", "Requests under way", metrics.in_flight.clone());
        registry.register(
            "memory_reserved_bytes",
            "Memory that requests hold, of --max-memory",
            metrics.reserved.clone(),
        );
        registry.register("cache_bytes", "Size of the cache, of --max-cache-bytes", metrics.cached.clone());
        registry.register("log_lines_dropped", "Log lines that were not read in time", metrics.dropped_lines.clone());
        metrics
    }

    pub fn enter(&self) -> InFlight<'_> {
        self.in_flight.inc();
        InFlight(&self.in_flight)
    }

    /// All the metrics as text, given the bytes that requests have reserved and that the cache holds.
    pub fn encode(&self, reserved: u64, cached: u64) -> Result<String> {
        self.reserved.set(reserved as i64);
        self.cached.set(cached as i64);
        self.dropped_lines.inner().store(crate::log::dropped_lines(), Ordering::Relaxed);
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry).map_err(|_| Error::internal())?;
        Ok(text)
    }

    pub fn record(&self, route: &'static str, status: u16, code: Option<ErrorCode>, elapsed: Duration) {
        self.requests.get_or_create(&Outcome { route, status }).inc();
        self.durations.get_or_create(&[("route", route)]).observe(elapsed.as_secs_f64());
        if let Some(code) = code {
            self.errors.get_or_create(&[("code", code.to_string())]).inc();
        }
    }
}
