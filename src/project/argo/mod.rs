//! Argo CD: each Helm source of an Application is a release. The rules are those of Argo CD 3.5.
//!
//! From a [`Start`], [`discovery`] follows ApplicationSets ([`set`]) and the Applications that deploy others
//! ([`children`]) to each [`Source`] that is a chart. [`helm`] then works out what that one gives Helm. All of them
//! work in one [`Context`], which has what the manifests tell of the [`ControlPlane`].

mod application;
mod apply;
mod children;
mod context;
mod control_plane;
mod discovery;
mod helm;
mod installation;
mod links;
mod own_repository;
mod patching;
mod patterns;
mod repositories;
mod schema;
mod search;
mod set;
mod source_overrides;
mod tool;
mod unread;

use std::collections::HashSet;
use std::sync::Arc;

use self::application::Source;
use self::context::Context;
use self::control_plane::ControlPlane;
pub(super) use self::discovery::Start;
pub(super) use self::schema::GROUP;
pub(super) use self::search::search;
use super::kustomize::Kustomizer;
use super::{ChartLocation, HelmFlags, Installation, OwnChart, Project, Release, Supply};
use crate::report::{Error, Result, Warning};
use crate::source::SourcePath;

struct Argo<'a> {
    context: Context<'a>,
    releases: Vec<Release>,
    /// For each release, its source or why it has no values.
    sources: Vec<Result<Source>>,
    failures: Vec<Error>,
    warnings: Vec<Warning>,
    /// The folder that the request names, unless it is Flux's.
    folder: Option<SourcePath>,
    /// The labels of the files that declare the Applications and ApplicationSets.
    files: HashSet<String>,
}

pub(crate) fn read<'a>(start: Start, kustomizer: Arc<Kustomizer<'a>>) -> Result<impl Project + use<'a>> {
    let own_repository = own_repository::find(&start.objects, &kustomizer.reader);
    let control_plane = ControlPlane::default();
    let mut context = Context { kustomizer, control_plane, own_repository };
    let found = discovery::find_all(&start, &mut context)?;
    let files = found.files().collect();
    let (releases, sources) = found.releases.into_iter().unzip();
    Ok(Argo {
        context,
        releases,
        sources,
        failures: found.failures,
        warnings: found.warnings,
        folder: start.folder,
        files,
    })
}

impl Argo<'_> {
    fn source(&self, index: usize) -> Result<&Source> {
        self.sources[index].as_ref().map_err(Clone::clone)
    }
}

impl Project for Argo<'_> {
    fn releases(&self) -> &[Release] {
        &self.releases
    }

    fn supply(&self, index: usize) -> Result<Supply> {
        helm::supply(self.source(index)?, &self.context)
    }

    fn chart(&self, index: usize) -> Result<ChartLocation> {
        helm::chart(self.source(index)?, &self.context)
    }

    fn own_chart(&self, index: usize) -> Result<Option<OwnChart>> {
        installation::own_chart(self.source(index)?, &self.context)
    }

    fn installation(&self, index: usize) -> Result<Installation> {
        installation::installation(self.source(index)?, &self.context)
    }

    fn helm_flags(&self, index: usize) -> Result<HelmFlags> {
        installation::helm_flags(self.source(index)?, &self.context)
    }

    fn failures(&self) -> &[Error] {
        &self.failures
    }

    fn warnings(&self) -> Result<Vec<Warning>> {
        let mut warnings = self.warnings.clone();
        if let Some(folder) = &self.folder {
            warnings.extend(unread::applications_in(folder, &self.files, &self.context.kustomizer)?);
        }
        Ok(warnings)
    }
}
