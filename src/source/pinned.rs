//! What a project's paths led to when they were first met. Kubernetes updates a mounted ConfigMap by swapping one
//! link, and all files behind that link are then of one version.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use super::links::RealPaths;
use crate::folder::{EntryKind, FileIdentity};

/// What is at a path whose last name alone may be a link.
#[derive(Clone)]
pub(super) enum Status {
    Link(PathBuf),
    Present(EntryKind, FileIdentity),
    Absent,
    /// Using the path will tell what is wrong with it.
    Unknown,
}

#[derive(Default)]
pub(super) struct PinnedPaths {
    statuses: Mutex<HashMap<OsString, Status>>,
    real_paths: RealPaths,
}

impl PinnedPaths {
    /// Where a path leads, unless its links form a loop or it is where relative paths start.
    pub fn follow(&self, path: &str, look: impl Fn(&Path) -> Status) -> Option<PathBuf> {
        let target_of =
            |path: &Path| Ok(if let Status::Link(target) = self.status(path, &look) { Some(target) } else { None });
        self.real_paths.follow(Path::new(""), path, target_of).ok().filter(|real| !real.as_os_str().is_empty())
    }

    /// If two threads look at once, the first answer holds for both.
    pub fn status(&self, path: &Path, look: impl Fn(&Path) -> Status) -> Status {
        let known = || self.statuses.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(status) = known().get(path.as_os_str()) {
            return status.clone();
        }
        let status = look(path);
        known().entry(path.into()).or_insert(status).clone()
    }
}
