//! Argo CD: each Helm source of an Application is a release. The rules are those of Argo CD 3.5.

mod application;
mod children;
mod discovery;
mod helm;
mod installation;
mod own_repository;
mod patterns;
mod repositories;
mod search;
mod set;
mod source_overrides;
mod tool;

use std::sync::Arc;

use self::application::Source;
use self::installation::Installation;
pub(super) use self::search::search;
use super::kustomize::Kustomizer;
use super::objects::{Object, Reader, repository_identity};
use super::{ChartLocation, Project, Release, Supply};
use crate::budget::Budget;
use crate::report::{Error, Result};
use crate::source::SourcePath;

pub(super) const GROUP: &str = "argoproj.io";

struct Argo<'a> {
    context: Context<'a>,
    releases: Vec<Release>,
    /// For each release, its source or why it has no values.
    sources: Vec<Result<Source>>,
    failures: Vec<Error>,
}

/// What all Applications are read with.
struct Context<'a> {
    kustomizer: Arc<Kustomizer<'a>>,
    installation: Installation,
    /// The URL that the root stands for, if no remote says so.
    own_repository: Option<String>,
}

pub(crate) fn read<'a>(objects: &[Object], kustomizer: Arc<Kustomizer<'a>>) -> Result<impl Project + use<'a>> {
    let own_repository = own_repository::find(objects, &kustomizer.reader);
    let installation = Installation::default();
    let mut context = Context { kustomizer, installation, own_repository };
    let found = discovery::find_all(objects, &mut context)?;
    let (releases, sources) = found.releases.into_iter().unzip();
    Ok(Argo { context, releases, sources, failures: found.failures })
}

impl<'a> Context<'a> {
    fn reader(&self) -> &Reader<'a> {
        &self.kustomizer.reader
    }

    fn budget(&self) -> &'a Budget {
        self.reader().budget()
    }

    fn local_repository(&self, url: &str) -> Option<SourcePath> {
        self.reader().repositories.at_hand(url).or_else(|| {
            let is_own = self.own_repository.as_ref() == Some(&repository_identity(url));
            is_own.then(|| self.reader().root().clone())
        })
    }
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

    fn failures(&self) -> &[Error] {
        &self.failures
    }
}
