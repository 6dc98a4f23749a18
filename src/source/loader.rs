//! What one request reads through. It can be asked at any time, since a file may name further ones.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use bytes::Bytes;
use futures_util::StreamExt;
use futures_util::stream::FuturesOrdered;
use tokio::runtime::Handle;
use tokio::sync::{OnceCell, Semaphore};

use super::record::{Reading, Record};
use super::secrets::Secrets;
use super::tree::Tree;
use super::{Access, Blob, Cache, Digest, Fetch, File, LocalFolder, Location, Remote, Revision, SourcePath};
use crate::budget::{Budget, Limits, step_aside};
use crate::dialect::Dialect;
use crate::folder::{self, MemoryFolder};
use crate::report::{ErrorCode, Result};
use crate::template::Renderer;
use crate::value::Document;

/// What all requests share: the rights, the cache and the connections.
pub(crate) struct Sources {
    pub access: Arc<Access>,
    pub cache: Cache,
    pub remote: Remote,
}

impl Sources {
    pub fn new(access: Access, cache: Cache, limits: &Limits) -> Self {
        let access = Arc::new(access);
        Self { remote: Remote::new(&access, &cache, limits), access, cache }
    }
}

/// Fetches each location once, many at a time, gives each its own result, and records all that was read.
///
/// The methods that are not `async` may block, so only a worker calls them with a remote location.
pub(crate) struct Loader {
    sources: Arc<Sources>,
    budget: Arc<Budget>,
    runtime: Handle,
    record: Arc<Record>,
    local: Arc<Tree>,
    fetches: Mutex<HashMap<FetchKey, Arc<Outcome>>>,
    fetch_slots: Semaphore,
    secrets: Secrets,
    renderer: Renderer,
    documents: Mutex<HashMap<(SourcePath, Dialect), Arc<Parsed>>>,
}

type Parsed = OnceLock<Result<Document>>;
type Outcome = OnceCell<Result<Arc<Tree>>>;

#[derive(PartialEq, Eq, Hash)]
struct FetchKey {
    location: Location,
    headers: Vec<(::http::HeaderName, ::http::HeaderValue)>,
    pinned: Option<Digest>,
}

impl Loader {
    /// It must be made within a Tokio runtime. With a `base`, that stands in for the disk.
    pub fn new(
        sources: Arc<Sources>,
        uploads: MemoryFolder,
        base: Option<Arc<Revision>>,
        secrets: Secrets,
        budget: Arc<Budget>,
    ) -> Self {
        let record = Arc::<Record>::default();
        let folder = LocalFolder::new(uploads, sources.access.disk.clone(), sources.cache.clone()).at(base);
        Self {
            local: Arc::new(Tree::local(folder, Arc::clone(&record))),
            fetch_slots: Semaphore::new(budget.limits.max_fetches.clamp(1, Semaphore::MAX_PERMITS)),
            runtime: Handle::current(),
            fetches: Mutex::default(),
            documents: Mutex::default(),
            secrets,
            renderer: Renderer::default(),
            record,
            sources,
            budget,
        }
    }

    #[must_use]
    pub fn with_renderer(self, renderer: Renderer) -> Self {
        Self { renderer, ..self }
    }

    pub fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    /// What renders all of this request's templates.
    pub fn renderer(&self) -> &Renderer {
        &self.renderer
    }

    pub fn budget(&self) -> &Arc<Budget> {
        &self.budget
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// Whether the caller is the process's own user, and may use all that the process can.
    pub fn is_user(&self) -> bool {
        self.sources.access.is_user()
    }

    /// A path in the request's `files`, or else on the disk.
    pub fn local(&self, path: &str) -> SourcePath {
        SourcePath::new(Arc::clone(&self.local), path)
    }

    /// Text that came with the request, as a local file of that name.
    pub fn inline(&self, label: &str, bytes: &Bytes) -> Result<File> {
        self.budget.check_source_size(bytes.len())?;
        self.budget.shared_bytes(bytes.len())?;
        let path = self.local(&folder::clean(label));
        Ok(File { label: label.to_owned(), path, blob: Blob::from(bytes.clone()), is_secret: false })
    }

    /// A remote location, or a path as seen from the folder `from`.
    pub fn locate(&self, location: &str, from: &SourcePath) -> Result<SourcePath> {
        if !Location::is_remote(location) {
            return Ok(from.join(location));
        }
        // A file named the location, so a slip in it is no fault of the request.
        let fetch = Fetch::parse(location)
            .map_err(|error| error.recode(ErrorCode::InvalidRequest, ErrorCode::InvalidSource))?;
        self.fetch(&fetch).map_err(|error| error.in_source(&fetch.label))
    }

    /// Fetches the remote ones of these locations at the same time. [`Self::locate`] then gives each one's result.
    pub fn prefetch<'a>(&self, locations: impl IntoIterator<Item = &'a str>) {
        let remote = locations.into_iter().filter(|location| Location::is_remote(location));
        self.fetch_all(&remote.filter_map(|location| Fetch::parse(location).ok()).collect::<Vec<_>>());
    }

    pub fn fetch(&self, fetch: &Fetch) -> Result<SourcePath> {
        let tree = match self.outcome(fetch)?.get() {
            Some(outcome) => outcome.clone(),
            None => self.wait(self.download(fetch))?,
        };
        Ok(SourcePath::new(tree?, fetch.location.path()))
    }

    /// As [`Self::prefetch`].
    pub fn fetch_all(&self, fetches: &[Fetch]) {
        if !fetches.is_empty() {
            self.wait(futures_util::future::join_all(fetches.iter().map(|fetch| self.download(fetch)))).ok();
        }
    }

    /// Fetches what a request names before it takes a worker. It stops at a failure that no option excuses.
    pub async fn fetch_ahead(&self, fetches: &[&Fetch]) {
        if fetches.is_empty() {
            return;
        }
        // A pinned source can share an unpinned one's fetch, but not the reverse.
        for fetch in fetches.iter().filter(|fetch| fetch.pinned.is_none()) {
            self.outcome(fetch).ok();
        }
        let mut pending: FuturesOrdered<_> = fetches.iter().map(|fetch| self.download(fetch)).collect();
        while let Some(outcome) = pending.next().await {
            if outcome.is_err_and(|error| error.code() != ErrorCode::SourceNotFound) {
                break;
            }
        }
    }

    /// What [`Self::fetch`] gives, if that has arrived.
    pub fn fetched(&self, fetch: &Fetch) -> Option<Result<SourcePath>> {
        self.outcome(fetch).ok()?.initialized().then(|| self.fetch(fetch))
    }

    /// Blocks this worker until `work` ends, or the request does.
    pub fn wait<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        step_aside(|| self.runtime.block_on(self.budget.within(work)))
    }

    /// A values file as the dialect reads it. Other requests may share the tree, so it is not stamped.
    pub fn parse(&self, blob: &Blob, dialect: Dialect) -> Result<Arc<Document>> {
        self.sources.cache.parse(blob, dialect, &self.budget)
    }

    /// A project's values file, parsed, decrypted and stamped once however many releases list it.
    pub fn values(&self, file: &File, dialect: Dialect) -> Result<Document> {
        let mut documents = self.documents.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = Arc::clone(documents.entry((file.path.clone(), dialect)).or_default());
        drop(documents);
        let read = || {
            let document = self.parse(&file.blob, dialect)?;
            match self.decrypt_values(file, &document, dialect)? {
                Some(decrypted) => Ok(decrypted),
                None => document.stamped(&file.stamp(), &self.budget),
            }
        };
        slot.get_or_init(read).clone().map_err(|error| error.in_source(&file.label))
    }

    /// Records a layer in its turn. Files that are read by their path record themselves.
    pub fn record_layer(&self, reading: Reading) {
        self.record.add_layer(reading);
    }

    /// Everything that was read so far. A file that is itself a secret has no bytes, so that no digest betrays it.
    pub fn readings(&self) -> Vec<Reading> {
        let mut readings = self.record.list();
        for reading in readings.iter_mut().filter(|reading| self.secrets.is_concealed(&reading.label)) {
            reading.bytes = Bytes::new();
        }
        readings
    }

    /// The file that was read under this label.
    pub(super) fn file_labelled(&self, label: &str) -> Option<File> {
        let fetches = self.fetches.lock().unwrap_or_else(PoisonError::into_inner);
        let fetched = fetches.values().filter_map(|outcome| outcome.get()?.clone().ok());
        let mut trees = std::iter::once(Arc::clone(&self.local)).chain(fetched);
        let path = trees.find_map(|tree| tree.path_labelled(label).map(|path| SourcePath::new(tree, path)))?;
        path.read_as(label.to_owned(), &self.budget).ok()
    }

    async fn download(&self, fetch: &Fetch) -> Result<Arc<Tree>> {
        let fetch_once = async || {
            let whole = Fetch { location: fetch.location.whole(), ..fetch.clone() };
            let in_turn = async {
                let _slot = self.fetch_slots.acquire().await;
                // Unboxed, this large future would be copied about by every request, whether it fetches or not.
                Box::pin(self.sources.remote.fetch(&whole, &self.budget)).await
            };
            let fetched = self.budget.within(in_turn).await??;
            Ok(Arc::new(Tree::remote(&whole, fetched, Arc::clone(&self.record))))
        };
        self.outcome(fetch)?.get_or_init(fetch_once).await.clone()
    }

    fn outcome(&self, fetch: &Fetch) -> Result<Arc<Outcome>> {
        let headers = fetch.headers.iter().map(|(name, value)| (name.clone(), value.clone())).collect();
        let unpinned = FetchKey { location: fetch.location.whole(), headers, pinned: None };
        let mut fetches = self.fetches.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(outcome) = fetches.get(&unpinned) {
            return Ok(Arc::clone(outcome));
        }
        let key = FetchKey { pinned: fetch.pinned, ..unpinned };
        if !fetches.contains_key(&key) {
            // A project decides what is fetched, and must not make a server call on hosts without end.
            self.budget.check_source_count(fetches.len() + 1)?;
        }
        Ok(Arc::clone(fetches.entry(key).or_default()))
    }
}
