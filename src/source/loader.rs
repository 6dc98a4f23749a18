//! What one request reads through. It can be asked at any time, since a file may name further ones.

use std::any::Any;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use bytes::Bytes;
use futures_util::StreamExt;
use futures_util::stream::FuturesOrdered;
use tokio::runtime::Handle;
use tokio::sync::{OnceCell, Semaphore};

use super::blob::{Blob, Digest};
use super::cache::Parsed;
use super::fetched::{Fetched, RemoteFiles};
use super::local::LocalFolder;
use super::location::Location;
use super::path::{File, SourcePath};
use super::remote::{Fetch, Sources};
use super::revision::LocalClone;
use super::snapshot::Snapshot;
use crate::budget::{Budget, step_aside};
use crate::dialect::Dialect;
use crate::folder;
use crate::report::{Error, ErrorCode, Result};
use crate::value::Document;
use crate::work::Memo;

/// Fetches each location once, many at a time, and gives each its own result.
///
/// The methods that are not `async` may block, so only a worker calls them with a remote location.
pub(crate) struct Loader {
    sources: Arc<Sources>,
    budget: Arc<Budget>,
    runtime: Handle,
    local_folder: Arc<LocalFolder>,
    local: SourcePath,
    fetches: Mutex<HashMap<FetchKey, Arc<OnceCell<Outcome>>>>,
    fetch_slots: Semaphore,
    /// The tops of the commits that were read from the user's clone.
    commits: Mutex<Vec<SourcePath>>,
    /// See [`Self::known_document`].
    known: Mutex<Vec<Arc<Parsed>>>,
    /// The two sides of a diff share them.
    parsed: Arc<Memo<ParseKey, Result<Arc<dyn Any + Send + Sync>>>>,
    /// In a diff. See [`Self::shared_by_sides`].
    shared: Option<Arc<OnceLock<Arc<dyn Any + Send + Sync>>>>,
    has_asked_outside: AtomicBool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct FetchKey {
    location: Location,
    headers: Vec<(::http::HeaderName, ::http::HeaderValue)>,
    pinned: Option<Digest>,
}

struct Outcome {
    fetch: Fetch,
    /// With the top of its files.
    fetched: Result<(Fetched, SourcePath)>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct ParseKey {
    label: String,
    blob: Blob,
    is_secret: bool,
    manner: String,
}

impl Loader {
    /// It must be made within a Tokio runtime.
    pub fn new(sources: Arc<Sources>, local_folder: LocalFolder, budget: Arc<Budget>) -> Self {
        let local_folder = Arc::new(local_folder);
        Self {
            local: SourcePath::top_of(local_folder.clone()),
            local_folder,
            fetch_slots: Semaphore::new(budget.limits.max_fetches.clamp(1, Semaphore::MAX_PERMITS)),
            runtime: Handle::current(),
            fetches: Mutex::default(),
            commits: Mutex::default(),
            known: Mutex::default(),
            parsed: Arc::default(),
            shared: None,
            has_asked_outside: AtomicBool::new(false),
            sources,
            budget,
        }
    }

    /// One that reads the local files as they are now, and keeps what this one has fetched.
    pub fn afresh(&self) -> Self {
        let local_folder = self.local_folder.afresh(&self.local.looks());
        let fetches = Mutex::new(self.fetches().clone());
        Self { fetches, ..Self::new(Arc::clone(&self.sources), local_folder, Arc::clone(&self.budget)) }
    }

    /// For the two sides of a diff: neither parses a file that the other has parsed.
    pub fn pair_with(&mut self, other: &mut Self) {
        self.parsed = Arc::clone(&other.parsed);
        self.shared = Some(Arc::clone(other.shared.get_or_insert_default()));
    }

    /// In a diff, the one value that both sides get, for results that each checks against its own files.
    pub fn shared_by_sides<T: Any + Default + Send + Sync>(&self) -> Option<Arc<T>> {
        Arc::clone(self.shared.as_ref()?.get_or_init(|| Arc::new(T::default()))).downcast().ok()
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
        self.local.with_path(path)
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
        let fetch = named_in_file(location)?;
        self.fetch(&fetch).map_err(|error| error.in_source(&fetch.label))
    }

    /// As [`Self::locate`]. If a secret went into a remote location, labels and errors have `alias` in its place.
    pub fn locate_as(&self, location: &str, from: &SourcePath, alias: Option<&str>) -> Result<SourcePath> {
        let Some(alias) = alias.filter(|_| Location::is_remote(location)) else { return self.locate(location, from) };
        let mut fetch = named_in_file(location).map_err(|error| error.at_secret_location(alias))?;
        fetch.hide_name(alias);
        self.fetch(&fetch)
    }

    /// Fetches the remote ones of these locations at the same time. [`Self::locate`] then gives each one's result.
    pub fn prefetch<'a>(&self, locations: impl IntoIterator<Item = &'a str>) {
        let remote = locations.into_iter().filter(|location| Location::is_remote(location));
        self.fetch_all(&remote.filter_map(|location| Fetch::parse(location).ok()).collect::<Vec<_>>());
    }

    pub fn fetch(&self, fetch: &Fetch) -> Result<SourcePath> {
        let top = match self.outcome(fetch)?.get() {
            Some(outcome) => outcome.top(),
            None => self.wait(self.download(fetch))?,
        };
        if !fetch.is_hidden {
            return Ok(top?.with_path(fetch.location.path()));
        }
        let top = top.map_err(|error| error.at_secret_location(&fetch.label))?;
        let path = top.with_path(fetch.location.path());
        top.hide_name(&fetch.label);
        path.hide_name(&fetch.label);
        Ok(path)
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
        let known = self.known().iter().find(|parsed| parsed.is_of(blob, dialect)).cloned();
        match known {
            Some(parsed) => parsed.reuse(&self.budget),
            None => self.sources.cache.parse(blob, dialect, &self.budget),
        }
    }

    /// The tree that the cache has for this text. [`Self::parse`] then gives the same without asking the cache again.
    pub fn known_document(&self, blob: &Blob, dialect: Dialect) -> Option<Arc<Document>> {
        let parsed = self.sources.cache.parsed(blob, dialect)?;
        let document = Arc::clone(&parsed.document);
        self.known().push(parsed);
        Some(document)
    }

    /// As [`Self::parse`], for a file that many releases may list.
    pub fn parse_values(&self, file: &File, dialect: Dialect) -> Result<Arc<Document>> {
        self.parse_once(file, &format!("values for {dialect:?}"), || self.parse(&file.blob, dialect))
    }

    /// What `parse` makes of a project's file, once for all its releases and for both sides of a diff.
    ///
    /// `manner` tells this way of reading the file from any other. `parse` must use nothing but the file.
    pub fn parse_once<T>(&self, file: &File, manner: &str, parse: impl FnOnce() -> Result<T>) -> Result<T>
    where
        T: Clone + Send + Sync + 'static,
    {
        let File { label, blob, is_secret, .. } = file;
        let key =
            ParseKey { label: label.clone(), blob: blob.clone(), is_secret: *is_secret, manner: manner.to_owned() };
        let parsed = self.parsed.once(&key, || {
            tracing::debug!("parsing {label} as {manner}");
            Ok(Arc::new(parse()?))
        })?;
        parsed.downcast_ref().cloned().ok_or_else(Error::internal)
    }

    /// The top of a ref or a commit that the user's clone has. `name` is what labels call it.
    pub fn open_commit(&self, clone: &LocalClone, revision: &str, name: &str) -> Option<SourcePath> {
        // A ref can move, unlike a commit's id.
        if revision.starts_with("refs/") {
            self.note_outside_input();
        }
        let top = SourcePath::top_of(Arc::new(clone.files_at(revision, name)?));
        self.commits.lock().unwrap_or_else(PoisonError::into_inner).push(top.clone());
        Some(top)
    }

    /// The file that was read under this label.
    pub fn file_labelled(&self, label: &str) -> Option<File> {
        let fetched: Vec<SourcePath> =
            self.fetches().values().filter_map(|outcome| outcome.get()?.top().ok()).collect();
        let commits = self.commits.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let path =
            std::iter::once(&self.local).chain(&fetched).chain(&commits).find_map(|top| top.read_with_label(label))?;
        path.read_as(label.to_owned(), &self.budget).ok()
    }

    /// Notes that the answer rests on something that is no file, such as a program or Vault.
    pub fn note_outside_input(&self) {
        self.has_asked_outside.store(true, Ordering::Relaxed);
    }

    pub fn has_fetched(&self) -> bool {
        !self.fetches().is_empty()
    }

    /// Never frees the local files and their trees. Node by node, that would take a twentieth of a command's time.
    pub fn leave_to_exit(&self) {
        std::mem::forget((self.local.clone(), Arc::clone(&self.parsed), self.shared.clone()));
    }

    /// Whether all the local files so far were of one version. See [`Snapshot::is_of_one_version`].
    pub fn has_read_one_version(&self, project: &str, budget: &Budget) -> bool {
        self.local_folder.is_fixed() || self.snapshot().is_of_one_version(project, budget)
    }

    /// All that has been read so far.
    pub fn snapshot(&self) -> Snapshot {
        let fetches = self.fetches();
        let fetched = fetches.values().filter_map(|outcome| outcome.get()).map(|Outcome { fetch, fetched }| {
            (fetch.clone(), fetched.as_ref().map(|(fetched, _)| fetched.clone()).map_err(Error::code))
        });
        Snapshot {
            local: Arc::clone(&self.local_folder),
            looks: self.local.looks(),
            fetches: fetched.collect(),
            has_outside_input: self.has_asked_outside.load(Ordering::Relaxed),
        }
    }

    async fn download(&self, fetch: &Fetch) -> Result<SourcePath> {
        let fetch_once = async || {
            let whole = Fetch { location: fetch.location.whole(), ..fetch.clone() };
            let in_turn = async {
                let _slot = self.fetch_slots.acquire().await;
                // Unboxed, this large future would be copied about by every request, whether it fetches or not.
                Box::pin(self.sources.remote.fetch(&whole, &self.budget)).await
            };
            let with_top = |fetched: Fetched| {
                let (location, label) = (whole.location.clone(), whole.label.clone());
                let files = RemoteFiles { fetched: fetched.clone(), location, label };
                (fetched, SourcePath::top_of(Arc::new(files)))
            };
            let fetched = self.budget.within(in_turn).await.flatten().map(with_top);
            Outcome { fetch: whole, fetched }
        };
        self.outcome(fetch)?.get_or_init(fetch_once).await.top()
    }

    fn outcome(&self, fetch: &Fetch) -> Result<Arc<OnceCell<Outcome>>> {
        let headers = fetch.headers.iter().map(|(name, value)| (name.clone(), value.clone())).collect();
        let unpinned = FetchKey { location: fetch.location.whole(), headers, pinned: None };
        let mut fetches = self.fetches();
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

    fn known(&self) -> MutexGuard<'_, Vec<Arc<Parsed>>> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn fetches(&self) -> MutexGuard<'_, HashMap<FetchKey, Arc<OnceCell<Outcome>>>> {
        self.fetches.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A slip in a location that a file names is no fault of the request.
fn named_in_file(location: &str) -> Result<Fetch> {
    Fetch::parse(location).map_err(|error| error.recode(ErrorCode::InvalidRequest, ErrorCode::InvalidSource))
}

impl Outcome {
    fn top(&self) -> Result<SourcePath> {
        self.fetched.as_ref().map(|(_, top)| top.clone()).map_err(Error::clone)
    }
}
