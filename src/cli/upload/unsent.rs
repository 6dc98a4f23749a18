//! Names what this machine has and the server does not get, so that the server can refuse to answer without it.
//!
//! Only a server's own rendering tells which files and variables a template or a project reads.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::bundle::Bundle;
use super::work_tree;
use crate::folder::{self, EntryKind};

/// A folder that is not sent and holds more than this, such as `node_modules`, is named as a whole.
const MOST_NAMED_BELOW: usize = 500;

/// The names of the process's variables that are not among `sent`.
pub(super) fn variables(sent: &BTreeMap<String, String>) -> Vec<String> {
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    names.filter(|name| !sent.contains_key(name)).collect()
}

/// What lies beside the uploads. Of the folders above those, it says only that they hold more.
pub(super) fn files(bundle: &Bundle<'_>) -> Vec<String> {
    let mut described: BTreeSet<String> = bundle.files.keys().map(|path| folder::parent(path)).collect();
    described.extend(bundle.searched.iter().map(|searched| nearest_folder(searched, bundle)));
    let above = described.iter().flat_map(|folder| Path::new(folder).ancestors().filter_map(Path::to_str));
    let on_the_way: BTreeSet<&str> = above.collect();

    let mut unsent = Vec::new();
    for &directory in &on_the_way {
        let is_in_work_tree = work_tree::top(directory).is_some();
        let is_open =
            is_in_work_tree || described.contains(directory) || Path::new(directory).starts_with(&bundle.directory);
        let Some(entries) = is_open.then(|| entries(directory, bundle)).flatten() else {
            unsent.push(as_folder(directory));
            continue;
        };
        for (path, kind) in entries {
            match kind {
                _ if bundle.files.contains_key(&path) || on_the_way.contains(path.as_str()) => {}
                EntryKind::File => unsent.push(path),
                // A project's tools walk such folders, and mostly find nothing to read there.
                EntryKind::Directory if is_in_work_tree && let Some(below) = files_below(&path, bundle) => {
                    unsent.extend(below);
                }
                EntryKind::Directory => unsent.push(as_folder(&path)),
            }
        }
    }
    unsent
}

/// The path itself, or the first folder above it that exists.
fn nearest_folder(path: &str, bundle: &Bundle<'_>) -> String {
    let mut above = Path::new(path).ancestors().filter_map(Path::to_str);
    above.find(|candidate| bundle.is_folder(candidate)).unwrap_or("/").to_owned()
}

/// All the files below a folder, unless they are too many or cannot all be listed.
fn files_below(directory: &str, bundle: &Bundle<'_>) -> Option<Vec<String>> {
    let mut files = Vec::new();
    let mut seen = 0;
    let mut pending = vec![directory.to_owned()];
    while let Some(directory) = pending.pop() {
        if Path::new(&directory).is_symlink() {
            return None;
        }
        let entries = entries(&directory, bundle)?;
        seen += entries.len();
        if seen > MOST_NAMED_BELOW {
            return None;
        }
        for (path, kind) in entries {
            match kind {
                EntryKind::File => files.push(path),
                EntryKind::Directory => pending.push(path),
            }
        }
    }
    Some(files)
}

fn entries(directory: &str, bundle: &Bundle<'_>) -> Option<Vec<(String, EntryKind)>> {
    let entries = bundle.entries(directory).ok()?.into_iter().filter(|entry| entry.name != ".git");
    Some(entries.map(|entry| (folder::join(directory, &entry.name), entry.kind)).collect())
}

fn as_folder(path: &str) -> String {
    format!("{}/", path.trim_end_matches('/'))
}
