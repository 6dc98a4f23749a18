//! Links as Argo CD sees them. It opens a path through any link, but its walks and git's enter no linked folder.

use crate::budget::Budget;
use crate::folder::{self, DirEntry, EntryKind};
use crate::report::Result;
use crate::source::SourcePath;

/// As in Argo CD.
const MOST_LINKS: usize = 10;

/// The target of a link that the repository has. Kubernetes makes others when it mounts a ConfigMap.
fn target_of(entry: &DirEntry) -> Option<&str> {
    entry.link.as_deref().filter(|target| !target.starts_with("..data/"))
}

/// The target of the last name in a path from `top`, if that is a link.
pub(super) fn target_at(top: &SourcePath, path: &str, budget: &Budget) -> Result<Option<String>> {
    let parent = top.join(&folder::parent(path));
    if path == "." || parent.kind(budget)? != Some(EntryKind::Directory) {
        return Ok(None);
    }
    let entries = parent.list(budget)?;
    let position = entries.binary_search_by(|entry| entry.name.as_str().cmp(folder::base_name(path)));
    Ok(position.ok().and_then(|position| target_of(&entries[position])).map(str::to_owned))
}

/// Whether any name in a path from `top` is a link.
pub(super) fn has_link(top: &SourcePath, path: &str, budget: &Budget) -> Result<bool> {
    let ends = path.match_indices('/').map(|(end, _)| end).chain([path.len()]);
    for end in ends {
        if target_at(top, &path[..end], budget)?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A path from `top`, with its last name followed for as long as that is a link.
pub(super) fn followed(top: &SourcePath, path: &str, budget: &Budget) -> Result<String> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Some(target) = target_at(top, &path, budget)? else { break };
        let next = folder::join(&folder::parent(&path), &target);
        if folder::escapes(&next) {
            break;
        }
        path = next;
    }
    Ok(path)
}

/// The files and the links below a folder, with paths from it. A link has the kind of what it leads to.
pub(super) fn walk(folder: &SourcePath, budget: &Budget) -> Result<Vec<(String, EntryKind)>> {
    let mut found = Vec::new();
    walk_below(folder, ".", &mut found, budget)?;
    Ok(found)
}

fn walk_below(top: &SourcePath, path: &str, found: &mut Vec<(String, EntryKind)>, budget: &Budget) -> Result<()> {
    budget.take_turn()?;
    budget.check_depth(path.split('/').count())?;
    for entry in top.join(path).list(budget)?.iter().filter(|entry| entry.name != ".git") {
        let below = folder::join(path, &entry.name);
        if entry.kind == EntryKind::Directory && target_of(entry).is_none() {
            walk_below(top, &below, found, budget)?;
        } else {
            budget.charge_memory(below.len() + size_of::<(String, EntryKind)>())?;
            found.push((below, entry.kind));
        }
    }
    Ok(())
}
