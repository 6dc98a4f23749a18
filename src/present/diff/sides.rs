//! What a diff is made from.

use std::sync::Arc;

use crate::budget::Budget;
use crate::fold::Folded;
use crate::present::Masking;
use crate::project::Release;
use crate::report::{Error, Result, Warning, WarningCode};

/// What one side would deploy.
#[derive(Default)]
pub(crate) struct Listing {
    pub releases: Vec<ListedRelease>,
    /// The parts of its project that could not be read, and that may hide releases.
    pub failures: Vec<Error>,
    /// About its project as a whole.
    pub warnings: Vec<Warning>,
}

#[derive(Clone)]
pub(crate) struct ListedRelease {
    /// A side without a project has none.
    pub release: Option<Release>,
    /// Both sides share it if no changed file touches the release.
    pub outcome: Result<Arc<Folded>>,
}

/// How two sides are compared.
pub(crate) struct Comparison<'a> {
    /// Each side means one release, and the two are counterparts whatever their names.
    pub is_one_to_one: bool,
    /// Of `from`, and of `to`.
    pub masking: [Masking; 2],
    pub ignored_warnings: &'a [WarningCode],
    pub budget: &'a Budget,
}
