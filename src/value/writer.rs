//! Who wrote a node, and which of two writers wins.

use std::cmp::Ordering;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// One file, inline map, patch or override. Writers are ordered by precedence, and no two are equal.
#[derive(Clone, Debug)]
pub(crate) struct Writer(Arc<Ranked>);

#[derive(Debug)]
struct Ranked {
    name: Arc<str>,
    /// For an override, the flag as it was typed.
    flag: Option<Arc<str>>,
    tier: Tier,
    /// Within a tier, the writer that was made later wins.
    serial: u64,
}

/// Precedence that does not follow the order of reading. The higher tier wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tier {
    ChartDefaults,
    /// The values that an upgrade takes over from a deployed release.
    Reused,
    /// Under `fallback`, each source stands below those before it.
    Fallback(std::cmp::Reverse<usize>),
    Sources,
    Overrides,
}

impl Writer {
    pub(super) fn new(name: Arc<str>, flag: Option<Arc<str>>, tier: Tier) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        Self(Arc::new(Ranked { name, flag, tier, serial: MADE.fetch_add(1, Relaxed) }))
    }

    /// The same file or flag, above all that `tier` has so far.
    pub(super) fn successor(&self, tier: Tier) -> Self {
        Self::new(Arc::clone(&self.0.name), self.0.flag.clone(), tier)
    }

    pub fn flag(&self) -> Option<&Arc<str>> {
        self.0.flag.as_ref()
    }

    pub fn tier(&self) -> Tier {
        self.0.tier
    }

    /// The label of the file or flag.
    pub fn name(&self) -> &Arc<str> {
        &self.0.name
    }
}

impl Ord for Writer {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.0.tier, self.0.serial).cmp(&(other.0.tier, other.0.serial))
    }
}

impl PartialOrd for Writer {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Writer {
    fn eq(&self, other: &Self) -> bool {
        self.0.serial == other.0.serial
    }
}

impl Eq for Writer {}
