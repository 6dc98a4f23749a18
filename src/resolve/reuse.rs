//! `reuseValues` and its kin: an upgrade that starts from a deployed release.

use super::planned_source::{Origin, PlannedSource};
use crate::dialect::Dialect;
use crate::fold::Fold;
use crate::report::{Error, ErrorCode, Result, Warning, WarningCode};
use crate::request::{MergeRequest, Missing};
use crate::source::{Fetch, Loader, Location, ReleaseLocation};
use crate::value::{Node, Rank, Stamp, Tier};
use crate::work::{self, Note, Reading};

pub(super) struct ReusePlan {
    fetch: Fetch,
    release: ReleaseLocation,
    /// As under `helm upgrade --install`.
    may_be_missing: bool,
    manner: Manner,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Manner {
    WithOldDefaults,
    WithNewDefaults,
    /// What Helm does without a flag.
    OnlyIfEmpty,
}

/// The revision that is reused.
pub(super) struct Reused<'a> {
    pub values: Node,
    plan: &'a ReusePlan,
    revision: u32,
}

impl ReusePlan {
    pub fn take(request: &mut MergeRequest) -> Result<Option<Self>> {
        // As in Helm, the first that is given counts.
        let (source, field, manner) = if let Some(source) = request.reuse_values.take() {
            (source, "reuseValues", Manner::WithOldDefaults)
        } else if let Some(source) = request.reset_then_reuse_values.take() {
            (source, "resetThenReuseValues", Manner::WithNewDefaults)
        } else if let Some(source) = request.reuse_values_if_empty.take() {
            (source, "reuseValuesIfEmpty", Manner::OnlyIfEmpty)
        } else {
            return Ok(None);
        };
        let source = PlannedSource::new(source, || field.to_owned())?.without_placement("a release that is reused")?;
        let misfit = || Error::invalid_request(format!("`{field}` takes helm://NAMESPACE/NAME, with only `missing`"));
        let Origin::Remote(fetch) = source.origin else { return Err(misfit()) };
        let (Location::Release(release), None) = (&fetch.location, source.sha256) else { return Err(misfit()) };
        let release = release.for_upgrade();
        Ok(Some(Self {
            fetch: Fetch { location: Location::Release(release.clone()), ..*fetch },
            release,
            may_be_missing: source.missing.is_some_and(|missing| missing != Missing::Error),
            manner,
        }))
    }

    /// Its fetch, if that is needed whatever the request's own values are.
    pub fn sure_fetch(&self) -> Option<&Fetch> {
        (self.manner != Manner::OnlyIfEmpty).then_some(&self.fetch)
    }

    /// What goes under the request's own values, which `fold` has by now.
    pub fn load(&self, fold: &mut Fold<'_>, loader: &Loader) -> Result<Option<Reused<'_>>> {
        if self.manner != Manner::OnlyIfEmpty {
            return self.read_release(loader);
        }
        if !fold.values().value.is_leaf() {
            return Ok(None);
        }
        // The caller has not asked for a cluster, and may have none.
        match self.read_release(loader) {
            Err(error) if error.code() == ErrorCode::SourceNotFound => Ok(None),
            Err(error) if !error.ends_request() => {
                let detail = format!(
                    "an upgrade with empty values keeps the deployed ones; this answer is for a new release, since {}",
                    error.detail()
                );
                fold.warnings.add([Warning::new(WarningCode::NeedsCluster, detail)], &self.fetch.label)?;
                Ok(None)
            }
            outcome => outcome,
        }
    }

    fn read_release(&self, loader: &Loader) -> Result<Option<Reused<'_>>> {
        let path = match loader.fetch(&self.fetch) {
            Err(error) if self.may_be_missing && error.code() == ErrorCode::SourceNotFound => return Ok(None),
            fetched => fetched.map_err(|error| error.in_source(&self.fetch.label))?,
        };
        let revision = path.revision().and_then(|number| number.parse().ok()).ok_or_else(Error::internal)?;
        let values = read(&self.fetch, self.release.label_at(revision), Tier::Reused, loader)?;
        Ok(Some(Reused { values, plan: self, revision }))
    }
}

impl Reused<'_> {
    /// The old chart's defaults, if they stand in for the new one's.
    pub fn defaults(&self, loader: &Loader) -> Result<Option<Node>> {
        let ReusePlan { fetch, release, manner: Manner::WithOldDefaults, .. } = self.plan else { return Ok(None) };
        let fetch = Fetch { location: Location::Release(release.chart_defaults(self.revision)), ..fetch.clone() };
        let label = format!("{} (its chart)", release.label_at(self.revision));
        read(&fetch, label, Tier::ReusedDefaults, loader).map(Some)
    }
}

fn read(fetch: &Fetch, label: String, tier: Tier, loader: &Loader) -> Result<Node> {
    let budget = loader.budget();
    let stamped = || {
        let file = loader.fetch(fetch)?.read_as(label.clone(), budget)?;
        let document = loader.parse(&file.blob, Dialect::Helm4)?;
        let revision = file.path.revision().map(str::to_owned);
        work::note(Note::Layer(Reading { label: label.clone(), bytes: file.blob.bytes, revision }));
        document.stamped(&Stamp::ranked(&label, Rank { tier, position: 0 }).secret(), budget)
    };
    stamped().map(|document| document.root).map_err(|error| error.in_source(&label))
}
