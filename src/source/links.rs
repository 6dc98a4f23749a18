//! Follows the links in a path, by what the caller says that each of them leads to.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use crate::report::{Error, Result};

/// As in Linux.
const MOST_LINKS: usize = 40;

/// Where the paths so far have led, from one start and by links that do not change. A project asks for each path
/// several times, and for many in each folder.
#[derive(Default)]
pub(super) struct RealPaths(Mutex<HashMap<String, PathBuf>>);

impl RealPaths {
    /// As [`follow`].
    pub fn follow(
        &self,
        start: &Path,
        path: &str,
        target_of: impl Fn(&Path) -> Result<Option<PathBuf>>,
    ) -> Result<PathBuf> {
        self.remembered(path, || match path.rsplit_once('/').filter(|(folder, _)| !folder.is_empty()) {
            Some((folder, name)) => {
                let real_folder = self.remembered(folder, || follow(start, folder, &target_of))?;
                follow(&real_folder, name, &target_of)
            }
            None => follow(start, path, &target_of),
        })
    }

    fn remembered(&self, path: &str, find: impl FnOnce() -> Result<PathBuf>) -> Result<PathBuf> {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(real) = known().get(path) {
            return Ok(real.clone());
        }
        let real = find()?;
        known().insert(path.to_owned(), real.clone());
        Ok(real)
    }
}

/// Where `path` leads from `start`, which has no links. `target_of` is asked for paths whose last name alone may be one.
pub(super) fn follow(
    start: &Path,
    path: &str,
    target_of: impl Fn(&Path) -> Result<Option<PathBuf>>,
) -> Result<PathBuf> {
    let mut behind = start.to_owned();
    let mut ahead = Vec::new();
    turn_to(Path::new(path), &mut behind, &mut ahead);
    let mut links = 0;
    while let Some(name) = ahead.pop() {
        if name == ".." {
            go_up(&mut behind);
            continue;
        }
        behind.push(name);
        let Some(target) = target_of(&behind)? else { continue };
        links += 1;
        if links > MOST_LINKS {
            return Err(Error::invalid_source("this path's links form a loop"));
        }
        behind.pop();
        turn_to(&target, &mut behind, &mut ahead);
    }
    Ok(behind)
}

/// Puts a path's names before those that are still ahead, which are kept last first.
fn turn_to(path: &Path, behind: &mut PathBuf, ahead: &mut Vec<OsString>) {
    if path.is_absolute() {
        *behind = PathBuf::from("/");
    }
    let names = path.components().filter(|name| matches!(name, Component::Normal(_) | Component::ParentDir));
    ahead.extend(names.rev().map(|name| name.as_os_str().to_owned()));
}

/// A relative path can climb above where it starts.
fn go_up(path: &mut PathBuf) {
    if path.file_name().is_some() {
        path.pop();
    } else if path.is_relative() {
        path.push("..");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dots_after_a_link_start_at_its_target() {
        let links = [("conf/a", "..data/a"), ("conf/..data", "v2"), ("up", "../../x/y"), ("loop", "loop")];
        let target_of = |path: &Path| Ok(links.iter().find(|link| path == link.0).map(|link| link.1.into()));
        let follow = |path| follow(Path::new(""), path, target_of).ok();
        assert_eq!(follow("./conf/a"), Some("conf/v2/a".into()));
        assert_eq!(follow("up/../z"), Some("../../x/z".into()));
        assert_eq!(follow("/../etc"), Some("/etc".into()));
        assert_eq!(follow("loop/a"), None);
    }
}
