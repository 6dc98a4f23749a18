//! Temporary folders for repositories.

use std::fs::{self, DirEntry, File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::sync::Once;
use std::time::Duration;

use tempfile::TempDir;

use crate::report::{Error, Result};

const PREFIX: &str = "valuesd-git-";
const BLOCK_BYTES: u64 = 4096;
/// A younger folder may be about to be locked.
const GRACE: Duration = Duration::from_secs(60);

/// A folder that is removed when dropped. It is locked until then, which tells it from one of a killed process.
pub(super) struct Scratch {
    folder: TempDir,
    _lock: File,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        static SWEEP: Once = Once::new();
        SWEEP.call_once(|| {
            fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten().for_each(remove_if_abandoned)
        });
        let folder = tempfile::Builder::new().prefix(PREFIX).permissions(Permissions::from_mode(0o700)).tempdir();
        let folder = folder.map_err(unusable)?;
        let lock = File::open(folder.path()).map_err(unusable)?;
        // Where there are no locks, no sweep gets one either.
        lock.try_lock().ok();
        Ok(Self { folder, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn bytes(&self) -> Result<usize> {
        Ok(size_on_disk(self.path()).map_err(unusable)?.try_into().unwrap_or(usize::MAX))
    }
}

pub(super) fn unusable(error: io::Error) -> Error {
    let detail = format!("git needs a folder for temporary files (TMPDIR) that it can write to: {}", error.kind());
    Error::if_exhausted(&error).unwrap_or_else(|| Error::upstream(detail))
}

fn remove_if_abandoned(entry: DirEntry) {
    let is_old_and_own = |status: fs::Metadata| {
        let is_old = status.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > GRACE));
        is_old && status.is_dir() && status.uid() == rustix::process::geteuid().as_raw()
    };
    if entry.file_name().to_string_lossy().starts_with(PREFIX)
        && entry.metadata().is_ok_and(is_old_and_own)
        && File::open(entry.path()).is_ok_and(|folder| folder.try_lock().is_ok())
    {
        fs::remove_dir_all(entry.path()).ok();
    }
}

fn size_on_disk(directory: &Path) -> io::Result<u64> {
    let size = |entry: DirEntry| match entry.metadata()? {
        status if status.is_dir() => size_on_disk(&entry.path()),
        status => Ok(status.len().next_multiple_of(BLOCK_BYTES)),
    };
    fs::read_dir(directory)?.map(|entry| size(entry?)).chain([Ok(BLOCK_BYTES)]).sum()
}
