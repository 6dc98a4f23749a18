//! Reads a request's project, and folds one of its releases or all of them.

use super::choice;
use super::files::Files;
use super::plan::PlannedSource;
use super::project_plan::{ProjectKind, ProjectPlan};
use super::release::Resolution;
use crate::budget::parallel;
use crate::fold::Folded;
use crate::present::Releases;
use crate::project::{self, Options, Project, Supply};
use crate::report::{Error, ErrorCode, Result};
use crate::request::View;
use crate::source::SourcePath;

impl Resolution<'_> {
    /// The one release that the request means. A request without a project is its own.
    pub fn one(self) -> Result<Folded> {
        let Some(plan) = &self.plan.project else { return self.fold(Supply::default(), None) };
        let request = &self.plan.request;
        self.with_project(plan, |project| {
            let names_none = request.release.is_none() && request.selector.is_empty();
            match names_none.then(|| project.environment_values()).flatten() {
                Some(_) if request.view.is_some() && self.plan.chart.is_none() => {
                    Err(Error::invalid_request("`view` needs a `release` or a `chart`"))
                }
                Some(supply) => self.fold(supply?, None),
                None => self.fold_release(project, choice::one(project, request.release.as_deref())?),
            }
        })
    }

    /// The project's releases, each with its values if `with_values`. Failures are listed beside the others.
    pub fn list(self, with_values: bool) -> Result<Releases> {
        let plan = self.plan.project.as_ref();
        let plan = plan.ok_or_else(|| Error::invalid_request("name a project, with `helmfile` or `manifests`"))?;
        let wanted = self.plan.request.release.as_deref();
        self.with_project(plan, |project| {
            let chosen = choice::all(project, wanted)?;
            let mut outcomes = if with_values { self.fold_releases(project, &chosen)? } else { Vec::new() }.into_iter();
            let listed = chosen.iter().map(|index| (&project.releases()[*index], outcomes.next()));
            let failures = if wanted.is_none() { project.failures() } else { &[] };
            Ok(Releases::new(listed, project.environments(), failures))
        })
    }

    /// Folds releases on all cores. Each has its own outcome, unless the request as a whole cannot go on.
    pub fn fold_releases(self, project: &dyn Project, indexes: &[usize]) -> Result<Vec<Result<Folded>>> {
        let fold = |index: &usize| self.fold_release(project, *index).map_err(|error| self.key_masks().error(error));
        let outcomes = parallel::map(indexes, fold)?;
        self.loader.budget().take_turn()?;
        let mut errors = outcomes.iter().filter_map(|outcome| outcome.as_ref().err());
        match errors.find(|error| error.code() == ErrorCode::Overloaded) {
            Some(error) => Err(error.clone()),
            None => Ok(outcomes),
        }
    }

    fn fold_release(self, project: &dyn Project, index: usize) -> Result<Folded> {
        self.loader.budget().take_turn()?;
        let supply = project.supply(index)?;
        let needs_chart = self.plan.request.view == Some(View::Computed) && self.plan.chart.is_none();
        self.fold(supply, needs_chart.then(|| project.chart(index)).transpose()?)
    }

    pub fn with_project<T>(self, plan: &ProjectPlan, work: impl FnOnce(&dyn Project) -> Result<T>) -> Result<T> {
        let loader = self.loader;
        let request = &self.plan.request;
        let entry = self.path_of(&plan.entry)?;
        let state_values_files = plan.state_values_files.iter().map(|file| self.path_of(file));
        let state_values_files = state_values_files.collect::<Result<Vec<_>>>()?;
        let repository_root = request.repository_root.as_ref().map(|root| loader.locate(root, &entry.top()));
        let options = Options {
            environment: request.environment.as_deref(),
            namespace: request.namespace.as_deref(),
            env: &request.env,
            selectors: &request.selector,
            dialect: request.dialect,
            state_values_files: &state_values_files,
            state_values_set: &request.state_values_set,
            state_values_set_string: &request.state_values_set_string,
            repository_root: repository_root.transpose()?,
            local_sources: &request.local_sources,
            cluster: request.cluster,
            allow_exec: loader.sources().access.allow_exec,
            skip_secrets: request.skip_secrets,
            reveal: request.reveal,
        };
        match plan.kind {
            ProjectKind::Helmfile => work(&project::helmfile::read(entry, &options, loader)?),
            ProjectKind::Manifests => work(&project::manifests::read(entry, &options, loader)?),
        }
    }

    fn path_of(self, source: &PlannedSource) -> Result<SourcePath> {
        let path = Files::new(self.loader).path(source).map_err(|error| error.in_source(&source.label))?;
        path.ok_or_else(Error::internal)
    }
}
