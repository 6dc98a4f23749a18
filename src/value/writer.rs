//! Who wrote a node, and which of two writers wins.

use std::cmp::Reverse;
use std::sync::Arc;

/// One file, inline map, patch or override. It equals only its own clones, so a file that is given twice is two.
#[derive(Clone, Debug)]
pub(crate) struct Writer(Arc<Description>);

#[derive(Clone, Debug)]
struct Description {
    name: Arc<str>,
    /// For an override, the flag as it was typed.
    flag: Option<Arc<str>>,
    rank: Rank,
}

/// The higher one wins. All writers start with the same, and get their own when they are folded. Among writers of
/// one rank, the tree's history tells which came later.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank {
    pub tier: Tier,
    pub position: usize,
}

/// Precedence that does not follow the order of folding. The higher tier wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tier {
    ChartDefaults,
    /// The defaults of a deployed release's chart, where they stand in for the new chart's.
    ReusedDefaults,
    /// The defaults of a chart that the user has written.
    OwnDefaults,
    /// The values that an upgrade takes over from a deployed release.
    Reused,
    /// Under `fallback`, each source stands below those before it.
    Fallback(Reverse<usize>),
    #[default]
    Sources,
    Overrides,
}

impl Writer {
    pub(super) fn new(name: Arc<str>, flag: Option<Arc<str>>, rank: Rank) -> Self {
        Self(Arc::new(Description { name, flag, rank }))
    }

    /// A new writer for the same file or flag.
    pub(super) fn with_rank(&self, rank: Rank) -> Self {
        Self(Arc::new(Description { rank, ..Description::clone(&self.0) }))
    }

    /// Tells this writer from every other for as long as it is held.
    pub fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub fn flag(&self) -> Option<&Arc<str>> {
        self.0.flag.as_ref()
    }

    pub fn rank(&self) -> Rank {
        self.0.rank
    }

    pub fn is_chart_default(&self) -> bool {
        matches!(self.0.rank.tier, Tier::ChartDefaults | Tier::ReusedDefaults)
    }

    /// The label of the file or flag.
    pub fn name(&self) -> &Arc<str> {
        &self.0.name
    }
}

impl PartialEq for Writer {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Writer {}
