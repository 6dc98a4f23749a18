//! `unsentFiles` and `unsentEnv`: no answer is given that the caller's own machine would give differently.
//!
//! An empty file stands in for each one that was not sent, so that listings and globs find what they would there.
//! Afterwards, the record of the work tells whether it needed any of them.

use std::collections::BTreeSet;

use bytes::Bytes;

use crate::budget::{Budget, NODE_BYTES};
use crate::folder::{self, Folder, MemoryFolder};
use crate::report::{Error, Result};
use crate::source::Loader;
use crate::text::first_names;
use crate::work::{self, Look, Seen};

/// A folder exists only as long as it holds a file.
const STAND_IN: &str = ".unsent";
const MOST_NAMED: usize = 10;

#[derive(Default)]
pub(super) struct Unsent {
    /// Where relative paths start. All the paths here are absolute.
    directory: String,
    files: BTreeSet<String>,
    /// They hold more than was sent or named.
    folders: BTreeSet<String>,
    variables: BTreeSet<String>,
}

impl Unsent {
    pub fn new(paths: &[String], variables: &[String], directory: Option<&str>, budget: &Budget) -> Result<Self> {
        let mut unsent = Self { variables: variables.iter().cloned().collect(), ..Self::default() };
        if paths.is_empty() {
            return Ok(unsent);
        }
        let directory = directory.ok_or_else(|| Error::invalid_request("`unsentFiles` needs `workingDirectory`"))?;
        unsent.directory = folder::join("/", directory);
        for path in paths {
            budget.charge_memory(2 * (NODE_BYTES + directory.len() + path.len()))?;
            let kind = if path.ends_with('/') { &mut unsent.folders } else { &mut unsent.files };
            kind.insert(folder::join(&unsent.directory, path));
        }
        Ok(unsent)
    }

    pub fn add_stand_ins(&self, uploads: &mut MemoryFolder, budget: &Budget) -> Result<()> {
        for path in &self.files {
            if uploads.insert(path, Bytes::new()).is_some() {
                return Err(Error::invalid_request("a path is both in `files` and in `unsentFiles`").in_source(path));
            }
        }
        for path in &self.folders {
            if uploads.kind(path, budget)?.is_none() {
                uploads.insert(&folder::join(path, STAND_IN), Bytes::new());
            }
        }
        Ok(())
    }

    /// The outcome of `job`, unless it needed something that was not sent. That may be why it failed, too.
    pub fn guard<T>(&self, loader: &Loader, job: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.directory.is_empty() && self.variables.is_empty() {
            return job();
        }
        let (outcome, record) = work::run(job);
        let snapshot = loader.snapshot();
        let paths: BTreeSet<String> = snapshot.looks().iter().filter_map(|look| self.needed(look, loader)).collect();
        if !paths.is_empty() {
            return Err(refusal("files", &paths, "`files`, or to --upload"));
        }
        let variables = &record.unset_variables() & &self.variables;
        if !variables.is_empty() {
            return Err(refusal("variables", &variables, "`env`, or to --env"));
        }
        outcome
    }

    /// The path of a look that may have seen something else on the caller's machine.
    fn needed(&self, look: &Look, loader: &Loader) -> Option<String> {
        let path = folder::join(&self.directory, &look.path);
        let is_needed = match &look.seen {
            // The request itself says what git would.
            _ if path.split('/').any(|name| name == ".git") => false,
            Seen::Contents(Ok(_)) => self.files.contains(&path),
            Seen::Listing(Ok(_)) => self.folders.contains(&path),
            Seen::Kind(Ok(Some(_))) => false,
            Seen::Contents(Err(_)) | Seen::Listing(Err(_)) | Seen::Kind(_) => self.may_exist(&path, loader),
        };
        is_needed.then(|| folder::clean(&look.path))
    }

    /// Whether the nearest folder above an absent path holds more than is known.
    fn may_exist(&self, path: &str, loader: &Loader) -> bool {
        let mut above = std::path::Path::new(path).ancestors().filter_map(std::path::Path::to_str);
        let nearest = above.find(|above| matches!(loader.local(above).kind(loader.budget()), Ok(Some(_))));
        nearest.is_some_and(|nearest| nearest != path && self.folders.contains(nearest))
    }
}

fn refusal(what: &str, names: &BTreeSet<String>, place: &str) -> Error {
    let named = first_names(names, MOST_NAMED);
    Error::not_found(format!("the answer depends on {what} that were not sent: {named}; add them to {place}"))
}
