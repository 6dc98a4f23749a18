//! A commit's files, for one request, through one `git cat-file --batch`.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::process::{Git, Rights, Running};
use super::snapshot::{Object, Snapshot};
use crate::budget::Budget;
use crate::report::{Error, ErrorCode, Result};
use crate::source::cache::Kept;
use crate::source::{Cache, Digest};

const CLOCK_INTERVAL: Duration = Duration::from_millis(50);

struct Contents(Bytes);

impl Kept for Contents {
    fn weight(&self) -> usize {
        self.0.len()
    }
}

pub(super) struct Reader {
    /// Started by the first file that the cache lacks. Declared first, so that git ends before its folder may go.
    open: Mutex<Option<(Batch, OwnedSemaphorePermit)>>,
    pub snapshot: Arc<Snapshot>,
    slots: Arc<Semaphore>,
    cache: Cache,
    runtime: Handle,
}

impl Reader {
    pub fn new(snapshot: Arc<Snapshot>, slots: Arc<Semaphore>, cache: Cache) -> Self {
        Self { open: Mutex::default(), snapshot, slots, cache, runtime: Handle::current() }
    }

    /// Blocks until git has answered, or the request is over.
    pub fn contents(&self, object: &Object, budget: &Budget) -> Result<Bytes> {
        budget.check_source_size(object.size)?;
        let key = Digest::of([self.snapshot.identity.as_bytes(), object.id.as_bytes()].concat());
        if let Some(kept) = self.cache.remote::<Contents>(key) {
            return budget.shared_bytes(object.size).map(|()| kept.0.clone());
        }
        budget.bytes(object.size)?;
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        let bytes = self.runtime.block_on(async {
            let mut read = std::pin::pin!(self.read(&mut open, object, budget));
            loop {
                budget.take_turn()?;
                if let Ok(outcome) = tokio::time::timeout(CLOCK_INTERVAL, &mut read).await {
                    return outcome;
                }
            }
        })?;
        self.cache.keep_remote(key, Arc::new(Contents(bytes.clone())));
        Ok(bytes)
    }

    /// Git is put back only after a whole answer, and only while there is a slot for it.
    async fn read(
        &self,
        open: &mut Option<(Batch, OwnedSemaphorePermit)>,
        object: &Object,
        budget: &Budget,
    ) -> Result<Bytes> {
        let (mut batch, slot) = match open.take() {
            Some((batch, slot)) => (batch, Some(slot)),
            None => (Batch::start(&self.snapshot, budget)?, Arc::clone(&self.slots).try_acquire_owned().ok()),
        };
        let Some(bytes) = batch.read(object).await else { return Err(self.fault(batch).await) };
        *open = slot.map(|slot| (batch, slot));
        Ok(bytes)
    }

    async fn fault(&self, batch: Batch) -> Error {
        let Batch { git, ids, objects } = batch;
        drop(ids);
        drop(objects);
        match git.finish().await.map_err(Error::from) {
            Err(error) if error.code() == ErrorCode::LimitExceeded => error,
            _ => {
                self.snapshot.mark_damaged();
                Error::upstream("the fetched commit cannot be read from TMPDIR; the next request fetches it again")
            }
        }
    }
}

struct Batch {
    git: Running,
    ids: ChildStdin,
    objects: BufReader<ChildStdout>,
}

impl Batch {
    fn start(snapshot: &Snapshot, budget: &Budget) -> Result<Self> {
        let git = Git::new(snapshot.path(), Rights::Sealed, &budget.limits).args(&["cat-file", "--batch"]);
        let (git, ids, objects) = git.start()?;
        Ok(Self { git, ids, objects: BufReader::new(objects) })
    }

    async fn read(&mut self, object: &Object) -> Option<Bytes> {
        self.ids.write_all(format!("{}\n", object.id).as_bytes()).await.ok()?;
        let mut heading = String::new();
        self.objects.read_line(&mut heading).await.ok()?;
        if heading != format!("{} blob {}\n", object.id, object.size) {
            return None;
        }
        let mut bytes = vec![0; object.size];
        self.objects.read_exact(&mut bytes).await.ok()?;
        let end = self.objects.read_u8().await.ok()?;
        (end == b'\n').then(|| bytes.into())
    }
}
