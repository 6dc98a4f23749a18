//! The files in which a work tree differs from a commit.

use std::collections::BTreeSet;
use std::path::Path;

use crate::report::{Error, Result};
use crate::source::git::LocalGit;

/// By their paths from the top, with those that git neither tracks nor ignores.
pub(super) fn changed_files(top: &Path, commit: &str) -> Result<BTreeSet<String>> {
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
