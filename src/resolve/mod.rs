//! The one pipeline behind the service and the commands: plan, fetch at once, fold in order, write.

mod chart;
mod chart_plan;
mod envfile;
mod fetching;
mod fold;
mod layer;
mod loader;
mod plan;
mod resolved;
mod validation;
mod warnings;
mod workers;

use std::path::PathBuf;
use std::sync::Arc;

pub use resolved::Resolved;
pub(crate) use resolved::{Syntax, write};

use crate::budget::{Budget, Limits, MemoryPool};
use crate::explain::Explanation;
use crate::report::Result;
use crate::request::{EnvFileRequest, MergeRequest};
use crate::source::{Access, Cache, Disk, Remote};
use envfile::EnvFilePlan;
use fetching::Fetches;
use fold::Fold;
use loader::Loader;
use plan::MergePlan;
pub(crate) use workers::Effort;
use workers::Workers;

/// Answers requests. It holds the cache and the connections, so make one and clone it.
///
/// Its methods need a Tokio runtime with I/O and time enabled.
#[derive(Clone)]
pub struct Resolver(Arc<Shared>);

struct Shared {
    access: Arc<Access>,
    limits: Limits,
    cache: Cache,
    remote: Remote,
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

    /// Merges a request's sources and overrides.
    pub async fn merge(&self, request: MergeRequest) -> Result<Resolved> {
        self.merge_then(request, &self.budget(), |resolved, _| Ok(resolved)).await
    }

    /// As [`Self::merge`], with the origin of every value at or below a JSON Pointer. The empty pointer means all.
    pub async fn explain(&self, request: MergeRequest, pointer: &str) -> Result<Explanation> {
        self.explain_then(request, pointer, &self.budget(), |explanation, _| Ok(explanation)).await
    }

    /// Turns env-files into a flat map or a manifest.
    pub async fn envfile(&self, request: EnvFileRequest) -> Result<Resolved> {
        self.envfile_then(request, &self.budget(), |resolved, _| Ok(resolved)).await
    }

    pub(crate) fn new(access: Access, limits: Limits) -> Self {
        let (access, cache) = (Arc::new(access), Cache::new(limits.max_cache_bytes));
        let remote = Remote::new(&access, &cache, &limits);
        Self(Arc::new(Shared {
            access,
            limits,
            cache,
            remote,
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
        (self.0.pool.reserved(), self.0.cache.bytes())
    }

    /// Runs synchronous work where it cannot hold up other requests.
    pub(crate) async fn compute<T: Send + 'static>(
        &self,
        effort: Effort,
        budget: &Arc<Budget>,
        job: impl Fn(&Arc<Budget>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.0.workers.run(effort, budget, job).await
    }

    /// `finish` runs with the fold, so that writing the reply needs no second hand-over between threads.
    pub(crate) async fn merge_then<T: Send + 'static>(
        &self,
        request: MergeRequest,
        budget: &Arc<Budget>,
        finish: impl Fn(Resolved, &Arc<Budget>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let plan = MergePlan::new(request, budget)?;
        self.run(plan, Effort::Unknown, budget, move |plan, loader, budget| {
            finish(Fold::run(plan, loader, false)?.into_resolved(budget), budget)
        })
        .await
    }

    pub(crate) async fn explain_then<T: Send + 'static>(
        &self,
        request: MergeRequest,
        pointer: &str,
        budget: &Arc<Budget>,
        finish: impl Fn(Explanation, &Arc<Budget>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let focus = crate::explain::parse_focus(pointer)?;
        let plan = MergePlan::new(request, budget)?;
        self.run(plan, Effort::Heavy, budget, move |plan, loader, budget| {
            let folded = Fold::run(plan, loader, true)?;
            let (root, sources, reveal) = (&folded.root, &folded.sources, plan.request.reveal);
            finish(Explanation::new(root, sources, folded.warnings, &focus, reveal, budget)?, budget)
        })
        .await
    }

    pub(crate) async fn envfile_then<T: Send + 'static>(
        &self,
        request: EnvFileRequest,
        budget: &Arc<Budget>,
        finish: impl Fn(Resolved, &Arc<Budget>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let plan = EnvFilePlan::new(request, budget)?;
        self.run(plan, Effort::Unknown, budget, move |plan, loader, budget| finish(plan.resolve(loader)?, budget)).await
    }

    async fn run<P: plan::Plan, T: Send + 'static>(
        &self,
        plan: P,
        effort: Effort,
        budget: &Arc<Budget>,
        job: impl Fn(&P, &Loader<'_>, &Arc<Budget>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let fetches = Fetches::run(&plan.inputs().remote, &self.0.remote, budget).await;
        // Reading a git tree blocks.
        let effort = if fetches.has_tree() { Effort::Heavy } else { effort };
        let shared = Arc::clone(&self.0);
        self.compute(effort, budget, move |budget| {
            let loader = Loader::new(&plan.inputs().uploads, &shared.access.disk, &shared.cache, &fetches, budget);
            job(&plan, &loader, budget)
        })
        .await
    }
}
