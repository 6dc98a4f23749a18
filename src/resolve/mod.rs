//! The one pipeline behind the service and the commands: plan, load, fold, present.

mod chart;
mod chart_plan;
mod choice;
mod dependencies;
mod diff;
mod effort;
mod envfile;
mod files;
mod layer;
mod plan;
mod project;
mod project_plan;
mod references;
mod release;
mod resolved;
mod reuse;
mod settings;
mod workers;

use std::path::PathBuf;
use std::sync::Arc;

pub use resolved::Resolved;
pub use settings::Settings;
pub(crate) use workers::Effort;

use crate::budget::{Budget, Limits, MemoryPool};
use crate::fold::MergeCache;
use crate::folder::MemoryFolder;
use crate::present::{self, Explanation, Masking, Releases};
use crate::report::{Error, Result};
use crate::request::{EnvFileRequest, MergeRequest, ReleasesRequest};
use crate::source::secrets::Secrets;
use crate::source::{Access, Cache, Disk, Loader, Revision, Sources};
use envfile::EnvFilePlan;
use plan::MergePlan;
use release::Resolution;
use workers::Workers;

/// Kept merges have one part in this many of the cache.
const MERGE_CACHE_SHARE: usize = 8;

/// Answers requests. It holds the cache and the connections, so make one and clone it.
///
/// Its methods need a Tokio runtime with I/O and time enabled.
#[derive(Clone)]
pub struct Resolver(Arc<Shared>);

struct Shared {
    limits: Limits,
    sources: Arc<Sources>,
    merges: MergeCache,
    pool: MemoryPool,
    workers: Workers,
}

impl Resolver {
    /// For requests that you trust: they may read any path and any host, with the process's credentials.
    pub fn with_user_rights(limits: Limits) -> Self {
        Self::new(Access::user(), limits)
    }

    /// For other people's requests: they may read files under `root` and public hosts, and nothing else.
    pub fn confined(root: Option<PathBuf>, limits: Limits) -> Self {
        Self::new(Access { disk: root.map_or(Disk::Closed, Disk::Root), ..Access::default() }, limits)
    }

    /// With the hosts, credentials and authorities of `settings`.
    pub fn with_settings(settings: Settings) -> Self {
        Self::new(settings.access, settings.limits)
    }

    /// Merges a request's sources and overrides.
    pub async fn merge(&self, request: MergeRequest) -> Result<Resolved> {
        self.merge_then(request.into(), &self.budget(), |resolved, _| Ok(resolved)).await
    }

    /// As [`Self::merge`], with the origin of every value at or below a JSON Pointer. The empty pointer means all.
    pub async fn explain(&self, request: MergeRequest, pointer: &str) -> Result<Explanation> {
        self.explain_then(request.into(), pointer, &self.budget(), |explanation, _| Ok(explanation)).await
    }

    /// Lists what a project would deploy.
    pub async fn releases(&self, request: ReleasesRequest) -> Result<Releases> {
        self.releases_then(request, &self.budget(), |releases, _| Ok(releases)).await
    }

    /// Turns env-files into a flat map or a manifest.
    pub async fn envfile(&self, request: EnvFileRequest) -> Result<Resolved> {
        self.envfile_then(request, &self.budget(), |resolved, _| Ok(resolved)).await
    }

    pub(crate) fn new(access: Access, limits: Limits) -> Self {
        let merge_bytes = limits.max_cache_bytes / MERGE_CACHE_SHARE;
        let cache = Cache::new(limits.max_cache_bytes - merge_bytes);
        Self(Arc::new(Shared {
            limits,
            sources: Arc::new(Sources::new(access, cache, &limits)),
            merges: MergeCache::new(merge_bytes),
            pool: MemoryPool::default(),
            workers: Workers::default(),
        }))
    }

    /// A new request's budget. Its deadline counts from now.
    pub(crate) fn budget(&self) -> Arc<Budget> {
        Arc::new(Budget::new(self.0.limits, self.0.pool.clone()))
    }

    /// The bytes that requests have reserved, and those in the cache.
    pub(crate) fn memory_in_use(&self) -> (usize, u64) {
        (self.0.pool.reserved(), self.0.sources.cache.bytes() + self.0.merges.bytes())
    }

    /// Runs synchronous work, once, where it cannot hold up other requests.
    pub(crate) async fn compute<T: Send + 'static>(
        &self,
        effort: Effort,
        budget: &Arc<Budget>,
        job: impl FnOnce(&Arc<Budget>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.0.workers.run(effort, budget, job).await
    }

    /// `finish` runs with the fold, so that writing the reply needs no second hand-over between threads.
    pub(crate) async fn merge_then<T: Send + 'static>(
        &self,
        request: Box<MergeRequest>,
        budget: &Arc<Budget>,
        finish: impl FnOnce(Resolved, &Arc<Budget>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.resolve(request, false, budget, |resolution| {
            let budget = resolution.loader.budget();
            finish(Resolved::new(resolution.one()?, budget), budget)
        })
        .await
    }

    pub(crate) async fn explain_then<T: Send + 'static>(
        &self,
        request: Box<MergeRequest>,
        pointer: &str,
        budget: &Arc<Budget>,
        finish: impl FnOnce(Explanation, &Arc<Budget>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let focus = present::parse_focus(pointer)?;
        let masking = Masking::unless(request.reveal);
        self.resolve(request, true, budget, move |resolution| {
            let budget = resolution.loader.budget();
            let folded = resolution.one()?;
            finish(Explanation::new(folded, resolution.loader, &focus, masking, budget)?, budget)
        })
        .await
    }

    /// Gives the text of a file that the request reads. A request that fails has read files too, and its error names one.
    pub(crate) async fn source_then<T: Send + 'static>(
        &self,
        request: Box<MergeRequest>,
        label: String,
        budget: &Arc<Budget>,
        finish: impl FnOnce(String, &Arc<Budget>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.resolve(request, true, budget, move |resolution| {
            let failure = resolution.one().err();
            let unread = || Error::not_found("this request reads no file of this name").in_source(&label);
            let text = resolution.loader.masked_text(&label, present::MASK)?;
            finish(text.ok_or_else(|| failure.unwrap_or_else(unread))?, resolution.loader.budget())
        })
        .await
    }

    pub(crate) async fn releases_then<T: Send + 'static>(
        &self,
        request: ReleasesRequest,
        budget: &Arc<Budget>,
        finish: impl FnOnce(Releases, &Arc<Budget>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let ReleasesRequest { merge, with_values, keep_going } = request;
        self.resolve(merge.into(), false, budget, move |resolution| {
            let releases = resolution.list(with_values)?;
            match releases.failure().filter(|_| !keep_going) {
                Some(error) => Err(error.map_detail(|detail| format!("{detail} (`keepGoing` lists the rest)"))),
                None => finish(releases, resolution.loader.budget()),
            }
        })
        .await
    }

    pub(crate) async fn envfile_then<T: Send + 'static>(
        &self,
        mut request: EnvFileRequest,
        budget: &Arc<Budget>,
        finish: impl FnOnce(Resolved, &Arc<Budget>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let uploads = plan::uploads(std::mem::take(&mut request.files), request.working_directory.as_deref())?;
        let plan = EnvFilePlan::new(request, budget)?;
        let loader = self.loader(uploads, None, Secrets::default(), budget);
        loader.fetch_ahead(&plan.fetches()).await;
        self.compute(Effort::Heavy, budget, move |budget| finish(plan.resolve(&loader)?, budget)).await
    }

    async fn resolve<T: Send + 'static>(
        &self,
        request: Box<MergeRequest>,
        wants_origins: bool,
        budget: &Arc<Budget>,
        job: impl FnOnce(Resolution<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (plan, loader) = self.prepare(request, None, budget).await?;
        let effort = effort::of_merge(&plan, wants_origins, &loader);
        let shared = Arc::clone(&self.0);
        let run = move |_: &_| {
            let resolution = Resolution { plan: &plan, loader: &loader, merges: &shared.merges, wants_origins };
            job(resolution).map_err(|error| resolution.key_masks().error(error))
        };
        self.compute(effort, budget, run).await
    }

    async fn prepare(
        &self,
        request: Box<MergeRequest>,
        base: Option<Arc<Revision>>,
        budget: &Arc<Budget>,
    ) -> Result<(Box<MergePlan>, Box<Loader>)> {
        let mut plan = Box::new(MergePlan::new(request, budget)?);
        let uploads =
            plan::uploads(std::mem::take(&mut plan.request.files), plan.request.working_directory.as_deref())?;
        let secrets = Secrets::new(plan.request.skip_secrets, plan.request.env.clone());
        let loader = Box::new(self.loader(uploads, base, secrets, budget));
        loader.fetch_ahead(&plan.fetches()).await;
        Ok((plan, loader))
    }

    fn loader(
        &self,
        uploads: MemoryFolder,
        base: Option<Arc<Revision>>,
        secrets: Secrets,
        budget: &Arc<Budget>,
    ) -> Loader {
        Loader::new(Arc::clone(&self.0.sources), uploads, base, secrets, Arc::clone(budget))
    }
}
