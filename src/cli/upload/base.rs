//! The files of a project as a base revision has them.

use super::work_tree::Listed;
use crate::budget::Budget;
use crate::folder::{self, EntryKind, Folder};
use crate::report::{ErrorCode, Result};
use crate::source::Revision;

/// The files that the revision keeps at or below a path.
pub(super) fn files(base: &Revision, path: &str, budget: &Budget) -> Result<Vec<Listed>> {
    let mut files = Vec::new();
    let mut pending = vec![(path.to_owned(), Vec::new())];
    while let Some((path, mut above)) = pending.pop() {
        let Some(real) = base.kept_at(&path).ok().flatten() else { continue };
        if base.kind(&path, budget)? == Some(EntryKind::File) {
            match base.read(&path, &budget.detached()) {
                Ok(bytes) => files.push(Listed { path, bytes: bytes.len() as u64 }),
                // No request could read it.
                Err(error) if error.code() == ErrorCode::LimitExceeded => {}
                Err(error) => return Err(error.in_source(&path)),
            }
            continue;
        }
        // A link that leads back is not followed.
        if above.iter().any(|open: &std::path::PathBuf| open.starts_with(&real)) {
            continue;
        }
        above.push(real);
        budget.check_depth(above.len())?;
        match base.list(&path, budget) {
            Ok(entries) => {
                pending.extend(entries.iter().map(|entry| (folder::join(&path, &entry.name), above.clone())))
            }
            // A submodule that is not checked out has no files on the other side either.
            Err(_) if std::fs::read_dir(&path).is_ok_and(|mut entries| entries.next().is_none()) => {}
            Err(error) => return Err(error.in_source(&path)),
        }
    }
    Ok(files)
}
