//! The files in which a work tree differs from a commit.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::folder;
use crate::report::{Error, Result};
use crate::source::git::LocalGit;

/// As paths from `directory`, without those that are one of the `outputs` under whatever name.
pub(super) fn changed_files(top: &Path, commit: &str, directory: &Path, outputs: &[PathBuf]) -> Result<Vec<String>> {
    let identity = |path: &PathBuf| path.metadata().ok().map(|status| (status.dev(), status.ino()));
    let outputs: Vec<_> = outputs.iter().filter_map(identity).collect();
    let files = ask_git(top, commit)?.into_iter().map(|path| top.join(path));
    let files = files.filter(|path| identity(path).is_none_or(|own| !outputs.contains(&own)));
    Ok(files.map(|path| folder::relative(&path.to_string_lossy(), &directory.to_string_lossy())).collect())
}

/// By their paths from the top, with those that git neither tracks nor ignores.
fn ask_git(top: &Path, commit: &str) -> Result<BTreeSet<String>> {
    // Unlike `git diff`, this never writes the index. Counting lines makes it compare contents, and not timestamps.
    let tracked = LocalGit::new(top, &["diff-index", "--numstat", "-z", "--no-renames", commit, "--"]);
    let untracked = LocalGit::new(top, &["ls-files", "-z", "--others", "--exclude-standard"]);
    let (tracked, untracked) = std::thread::scope(|scope| {
        let untracked = scope.spawn(|| untracked.output());
        (tracked.output(), untracked.join().map_err(|_| Error::internal()).flatten())
    });
    let tracked = String::from_utf8_lossy(&tracked?).into_owned();
    let untracked = String::from_utf8_lossy(&untracked?).into_owned();
    let counted = tracked.split_terminator('\0').filter_map(|line| line.splitn(3, '\t').nth(2));
    Ok(counted.chain(untracked.split_terminator('\0')).map(str::to_owned).collect())
}
