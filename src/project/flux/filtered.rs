//! A source's files as source-controller hands them on: what `sparseCheckout` takes, less what is ignored.

use std::path::PathBuf;
use std::sync::Arc;

use bytes::Bytes;

use super::ignore::{Rules, relative};
use crate::budget::Budget;
use crate::folder::{self, DirEntry, EntryKind, Folder};
use crate::project::objects::Object;
use crate::project::objects::fields::{self, fault};
use crate::report::{Error, Result};
use crate::source::{Blob, FileSet, Location, SourcePath};
use crate::work::Memo;

/// What a source's object says of its files.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Filter {
    ignore: String,
    /// Flux takes each file whose path starts with one of these, even within a name. With none it takes all.
    sparse_checkout: Vec<String>,
}

/// Its paths are those of the repository's own files.
pub(super) struct FilteredFiles {
    top: SourcePath,
    sparse_checkout: Vec<String>,
    /// The source's own `ignore`, which has the last word.
    ignore: Rules,
    /// By folder.
    ignore_files: Memo<String, Result<Vec<Arc<Rules>>>>,
}

impl Filter {
    pub fn of(source: &Object, top: &SourcePath, budget: &Budget) -> Result<Self> {
        let Some(spec) = source.at(&["spec"]) else { return Ok(Self::default()) };
        let mut sparse_checkout = Vec::new();
        for entry in fields::list(spec, "sparseCheckout")? {
            let path = fields::as_text(entry)?;
            if top.below(path).kind(budget)?.is_none() {
                return Err(fault(entry, "the repository has no such folder, so Flux cannot check it out"));
            }
            sparse_checkout.push(path.strip_prefix("./").unwrap_or(path).to_owned());
        }
        Ok(Self { ignore: fields::text(spec, "ignore")?.unwrap_or_default().to_owned(), sparse_checkout })
    }
}

impl FilteredFiles {
    /// The same place as `top`, among the files that pass.
    pub fn at(top: &SourcePath, filter: &Filter) -> SourcePath {
        let files = Self {
            top: top.clone(),
            sparse_checkout: filter.sparse_checkout.clone(),
            ignore: Rules::parse(top.path(), filter.ignore.lines()),
            ignore_files: Memo::default(),
        };
        SourcePath::top_of(Arc::new(files)).with_path(top.path())
    }

    fn is_kept(&self, path: &str, kind: EntryKind, budget: &Budget) -> Result<bool> {
        let Some(within) = relative(path, self.top.path()).filter(|within| *within != ".") else { return Ok(true) };
        if !self.is_checked_out(within, kind) {
            return Ok(false);
        }
        if !self.is_ignored(path, within, kind, budget)? {
            return Ok(true);
        }
        if kind == EntryKind::Directory {
            // A later rule may bring back a file within it.
            budget.check_depth(within.matches('/').count())?;
            for entry in self.top.with_path(path).list(budget)?.iter().filter(|entry| entry.name != ".git") {
                budget.take_turn()?;
                if self.is_kept(&folder::join(path, &entry.name), entry.kind, budget)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn is_checked_out(&self, within: &str, kind: EntryKind) -> bool {
        let takes = |start: &String| {
            within.starts_with(start) || (kind == EntryKind::Directory && relative(start, within).is_some())
        };
        self.sparse_checkout.is_empty() || self.sparse_checkout.iter().any(takes)
    }

    fn is_ignored(&self, path: &str, within: &str, kind: EntryKind, budget: &Budget) -> Result<bool> {
        let files = self.rules_at(&folder::parent(within), budget)?;
        let mut latest_first = std::iter::once(&self.ignore).chain(files.iter().rev().map(Arc::as_ref));
        Ok(latest_first.find_map(|rules| rules.verdict(path, kind == EntryKind::Directory)) == Some(true))
    }

    /// Those of each `.sourceignore` from the top down to a folder.
    fn rules_at(&self, within: &str, budget: &Budget) -> Result<Vec<Arc<Rules>>> {
        self.ignore_files.once(within, || {
            budget.check_depth(within.matches('/').count())?;
            let mut all = if within == "." { Vec::new() } else { self.rules_at(&folder::parent(within), budget)? };
            let name = folder::join(within, ".sourceignore");
            let file = self.top.join(&name);
            if self.is_checked_out(&name, EntryKind::File) && file.kind(budget)? == Some(EntryKind::File) {
                let rules = Rules::parse(file.parent().path(), file.read(budget)?.text()?.lines());
                budget.nodes(rules.len())?;
                all.push(Arc::new(rules));
            }
            Ok(all)
        })
    }

    /// The repository's own file, unless it is left out.
    fn original(&self, path: &str, budget: &Budget) -> Result<SourcePath> {
        let original = self.top.with_path(path);
        match original.kind(budget)? {
            Some(kind) if !self.is_kept(path, kind, budget)? => Err(Error::not_found(format!(
                "Flux does not see {}, since a .sourceignore, or its source's `ignore` or `sparseCheckout`, leaves it out",
                original.label()
            ))),
            _ => Ok(original),
        }
    }
}

impl Folder for FilteredFiles {
    fn read(&self, path: &str, budget: &Budget) -> Result<Bytes> {
        self.blob(path, budget).map(|blob| blob.bytes)
    }

    fn list(&self, path: &str, budget: &Budget) -> Result<Vec<DirEntry>> {
        let mut kept = Vec::new();
        for entry in self.top.with_path(path).list(budget)? {
            let below = folder::join(path, &entry.name);
            if self.is_kept(&below, entry.kind, budget)? {
                kept.push(entry);
            } else {
                tracing::debug!("skipping {}, since Flux's source leaves it out", self.label(&below));
            }
        }
        Ok(kept)
    }

    fn kind(&self, path: &str, budget: &Budget) -> Result<Option<EntryKind>> {
        let Some(kind) = self.top.with_path(path).kind(budget)? else { return Ok(None) };
        Ok(self.is_kept(path, kind, budget)?.then_some(kind))
    }
}

impl FileSet for FilteredFiles {
    fn label(&self, path: &str) -> String {
        self.top.with_path(path).label()
    }

    fn blob(&self, path: &str, budget: &Budget) -> Result<Blob> {
        Ok(self.original(path, budget)?.read(budget)?.blob)
    }

    fn location(&self) -> Option<&Location> {
        self.top.location()
    }

    fn revision(&self) -> Option<&str> {
        self.top.revision()
    }

    fn is_upload(&self, path: &str) -> bool {
        self.top.with_path(path).is_upload()
    }

    fn real_path(&self, path: &str) -> Option<PathBuf> {
        self.top.with_path(path).real_path()
    }

    fn originals(&self, path: &str, budget: &Budget) -> Option<Result<Vec<SourcePath>>> {
        Some(self.original(path, budget).and_then(|original| original.originals(budget)))
    }
}
