//! Which local files are a project's own. In a reply that may be published, all others are secret.

use std::path::{Path, PathBuf};

use super::glob;
use crate::folder;

pub(crate) struct WorkTree {
    /// Without links.
    top: PathBuf,
    /// Files and folders elsewhere that the caller has named, as absolute paths with their links.
    named: Vec<PathBuf>,
}

impl WorkTree {
    /// The git work tree of `entry`. Without one, it is the working directory or else the entry's own folder.
    pub fn around<'a>(entry: &str, named: impl IntoIterator<Item = &'a str>) -> Self {
        let folder = nearest_folder(entry).unwrap_or_default();
        let working_directory = nearest_folder(".").filter(|directory| folder.starts_with(directory));
        let top = git_top(entry).or(working_directory).unwrap_or(folder);
        // A link within the work tree gains nothing from being named, since a change can put one in a file's place.
        let is_elsewhere = |path: &PathBuf| !path.starts_with(&top);
        let named = named.into_iter().filter_map(|path| absolute(before_pattern(path))).filter(is_elsewhere).collect();
        Self { top, named }
    }

    /// `real` is where the links in `path` lead. Git's own folder may hold credentials, and is no part of it.
    pub(super) fn holds(&self, path: &str, real: &Path) -> bool {
        let is_own = real.strip_prefix(&self.top).is_ok_and(|below| below.iter().all(|name| name != ".git"));
        // A named folder may have the whole work tree in it.
        let elsewhere = || absolute(path).filter(|path| !path.starts_with(&self.top));
        is_own || elsewhere().is_some_and(|path| self.named.iter().any(|named| path.starts_with(named)))
    }
}

/// The top of the git work tree that holds a path, which may be a glob or be gone from the disk.
pub(crate) fn git_top(path: &str) -> Option<PathBuf> {
    nearest_folder(path)?.ancestors().find(|above| above.join(".git").exists()).map(Path::to_owned)
}

fn nearest_folder(path: &str) -> Option<PathBuf> {
    std::path::absolute(path).ok()?.ancestors().find(|above| above.is_dir())?.canonicalize().ok()
}

fn absolute(path: &str) -> Option<PathBuf> {
    Some(folder::clean(std::path::absolute(path).ok()?.to_str()?).into())
}

/// The folder in which a glob starts, or any other path itself.
fn before_pattern(mut path: &str) -> &str {
    while glob::is_pattern(path) {
        path = path.rsplit_once('/').map_or(".", |(parent, _)| parent);
    }
    path
}
