//! Resolves the two sides of a diff at the same time, and compares them.

use std::sync::Arc;

use super::plan::MergePlan;
use super::release::Resolution;
use super::{Effort, Resolver, choice};
use crate::budget::{Budget, Limits, parallel};
use crate::fold::refuse_warnings;
use crate::present::{Comparison, Diff, Entry, KeyMasks, Listing, Masking, Side};
use crate::report::{Error, ErrorCode, Result, WarningCode};
use crate::request::{DiffRequest, MergeRequest};
use crate::source::{Loader, Revision};
use crate::template::Renderer;

/// Which of a project's releases a side lists.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    /// The other side has no project, or names another release.
    One,
    /// Those that the request fits, which may be none on one side.
    All,
}

impl Resolver {
    /// Tells what changes from one request to another, in every release of their projects.
    pub async fn diff(&self, request: DiffRequest) -> Result<Diff> {
        self.diff_then(request, None, &self.budget_for_two(), |diff, _| Ok(diff)).await
    }

    /// What one side may count up to alone, each may in a diff. Memory and time are not doubled.
    pub(crate) fn budget_for_two(&self) -> Arc<Budget> {
        let one = self.0.limits;
        let limits = Limits {
            max_total_bytes: one.max_total_bytes.saturating_mul(2),
            max_nodes: one.max_nodes.saturating_mul(2),
            max_template_steps: one.max_template_steps.saturating_mul(2),
            max_template_memory: one.max_template_memory.saturating_mul(2),
            ..one
        };
        Arc::new(Budget::new(limits, self.0.pool.clone()))
    }

    /// With a `base`, the `from` side's local paths are read there.
    pub(crate) async fn diff_then<T: Send + 'static>(
        &self,
        request: DiffRequest,
        base: Option<Arc<Revision>>,
        budget: &Arc<Budget>,
        finish: impl FnOnce(Diff, &Arc<Budget>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let DiffRequest { mut from, mut to, keep_going } = request;
        let failing_codes = [take_failing_codes(&mut from), take_failing_codes(&mut to)].concat();
        let renderer = Renderer::with_fixed_chance();
        let prepare = async |side: Side, request, base| {
            let (plan, loader) =
                self.prepare(Box::new(request), base, budget).await.map_err(|error| side.claim(error))?;
            Ok::<_, Error>((*plan, loader.with_renderer(renderer.counterpart())))
        };
        let (from, to) = tokio::try_join!(prepare(Side::From, from, base), prepare(Side::To, to, None))?;
        let resolver = self.clone();
        let compare = move |budget: &Arc<Budget>| {
            let diff = compare(resolver.side(&from), resolver.side(&to), budget)?;
            if let Some(error) = diff.failure().filter(|_| !keep_going) {
                return Err(error.map_detail(|detail| format!("{detail} (`keepGoing` compares the rest)")));
            }
            refuse_warnings(diff.warnings(), &failing_codes)?;
            finish(diff, budget)
        };
        self.compute(Effort::Heavy, budget, compare).await
    }

    fn side<'a>(&'a self, (plan, loader): &'a (MergePlan, Loader)) -> Resolution<'a> {
        Resolution { plan, loader, merges: &self.0.merges, wants_origins: true }
    }
}

/// Only the warnings that a diff shows can fail it, or no change could mend an old one.
fn take_failing_codes(request: &mut MergeRequest) -> Vec<WarningCode> {
    let codes = request.failing_codes();
    request.strict = false;
    request.fail_on = None;
    codes
}

fn compare(from: Resolution<'_>, to: Resolution<'_>, budget: &Budget) -> Result<Diff> {
    let old = &from.plan.request;
    let new = &to.plan.request;
    let has_projects = from.plan.project.is_some() && to.plan.project.is_some();
    let names_both = old.release.is_some() && new.release.is_some();
    let wanted = if !has_projects || (names_both && old.release != new.release) { Wanted::One } else { Wanted::All };

    let list = |(side, resolution): &(Side, Resolution<'_>)| {
        resolution.listing(wanted).map_err(|error| side.claim(resolution.key_masks().error(error)))
    };
    let listed = parallel::map(&[(Side::From, from), (Side::To, to)], list)?;
    let listed = listed.into_iter().collect::<Result<Vec<_>>>()?;
    let masking = [Masking::unless(old.reveal), Masking::unless(new.reveal)];
    let keys =
        KeyMasks::of_several([(&from.loader.secrets().keys, masking[0]), (&to.loader.secrets().keys, masking[1])]);
    let [(from, _), (to, absence)] = &listed[..] else { return Err(Error::internal()) };
    // A slip in a name, a selector or a path must not pass for "no changes".
    if [from, to].iter().all(|listing| listing.entries.is_empty() && listing.failures.is_empty()) {
        let detail = "neither side has a release; check the path, the selectors and the environment";
        return Err(absence.clone().unwrap_or_else(|| Error::new(ErrorCode::ReleaseNotFound, detail)));
    }
    let comparison = Comparison {
        is_one_to_one: wanted == Wanted::One,
        masking,
        keys,
        ignored_warnings: &new.ignore_warnings,
        budget,
    };
    comparison.diff(from, to)
}

impl Resolution<'_> {
    /// If `release` fits none, that error comes beside the empty listing.
    fn listing(self, wanted: Wanted) -> Result<(Listing, Option<Error>)> {
        let Some(plan) = &self.plan.project else {
            let entry = Entry { release: None, outcome: Ok(self.one()?) };
            return Ok((Listing { entries: vec![entry], failures: Vec::new() }, None));
        };
        let name = self.plan.request.release.as_deref();
        self.with_project(plan, |project| {
            let (chosen, absence) = match (wanted, choice::all(project, name)) {
                (Wanted::One, _) => (vec![choice::one(project, name)?], None),
                (Wanted::All, Ok(chosen)) => (chosen, None),
                (Wanted::All, Err(absence)) => (Vec::new(), Some(absence)),
            };
            let is_found = wanted == Wanted::One || (name.is_some() && absence.is_none());
            let failures = if is_found { Vec::new() } else { project.failures().to_vec() };
            let releases = chosen.iter().map(|index| Some(project.releases()[*index].clone()));
            let outcomes = self.fold_releases(project, &chosen)?;
            let entries = releases.zip(outcomes).map(|(release, outcome)| Entry { release, outcome }).collect();
            Ok((Listing { entries, failures }, absence))
        })
    }
}
