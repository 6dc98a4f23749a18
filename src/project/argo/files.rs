//! The files that a source's paths are looked up in: a git repository, or a packaged chart.

use std::sync::Arc;

use super::Context;
use super::application::Source;
use crate::budget::Budget;
use crate::chart;
use crate::folder::{self, DirEntry, EntryKind, Folder, MemoryFolder};
use crate::project::objects::fields::{self, fault};
use crate::project::objects::git_location;
use crate::report::{Error, ErrorCode, Result};
use crate::source::chart::{Address, Query, Reference};
use crate::source::{Blob, Fetch, File, Location, SourcePath};
use crate::value::Node;

/// Its methods take paths from the top of the repository or the chart.
#[derive(Clone)]
pub(super) struct Files {
    pub top: SourcePath,
    /// Where relative paths start.
    pub directory: String,
    /// The contents of `top`, if that is an archive.
    package: Option<Arc<MemoryFolder>>,
}

impl Files {
    pub fn of(source: &Source, context: &Context<'_>) -> Result<Self> {
        if source.is_packaged()? {
            return Self::of_package(source, context).map_err(|error| laid_on(error, &source.node));
        }
        let mut files = Self::of_repository(&source.node, "targetRevision", context)?;
        let path = fields::at(&source.node, &["path"]).unwrap_or(&source.node);
        files.directory = folder::clean(source.path()?.unwrap_or("."));
        if folder::escapes(&files.directory) {
            return Err(fault(path, "`path` must be relative, and stay within the repository"));
        }
        if files.kind(&files.directory, context.budget())? != Some(EntryKind::Directory) {
            let detail = format!("there is no folder {}", files.label(&files.directory));
            return Err(Error::not_found(detail).with_place(path.place()));
        }
        Ok(files)
    }

    /// The repository that a source or a generator names.
    pub fn of_repository(holder: &Node, revision_key: &str, context: &Context<'_>) -> Result<Self> {
        let url = fields::required(holder, "repoURL")?;
        let top = match context.local_repository(url) {
            Some(top) => top,
            None if fields::text(holder, "tagPrefix")?.is_some() => {
                return Err(fault(holder, "valuesd does not choose a tag by `tagPrefix`; name the tag"));
            }
            None => {
                let hint =
                    |detail: &str| format!("{detail}; to read a checkout instead, give --local-sources URL=PATH");
                let fetched = context.reader().repository(url, branch(holder, revision_key)?);
                fetched.map_err(|error| laid_on(error, holder).map_detail(hint))?
            }
        };
        Ok(Self { top, directory: ".".to_owned(), package: None })
    }

    fn of_package(source: &Source, context: &Context<'_>) -> Result<Self> {
        let version = source.revision()?;
        let (address, location) = match Package::of(source)? {
            Package::Registry(url) => (Address::Registry(Reference::parse(&url, version)?), url),
            Package::Repository { url, name } => {
                (Address::Repository(Query::new(url, name, version)?), format!("{}/{name}", url.trim_end_matches('/')))
            }
        };
        let label = Location::label(&location);
        let fetch = Fetch { location: Location::Chart(address), label, headers: Default::default(), pinned: None };
        let top = context.reader().loader.fetch(&fetch).map_err(|error| error.in_source(&fetch.label))?;
        let package = chart::unpack_whole(&top.read(context.budget())?.blob.bytes, context.budget())?;
        Ok(Self { top, directory: ".".to_owned(), package: Some(Arc::new(package)) })
    }

    /// Where a path leads that an Application gives. An absolute one starts at the top.
    pub fn resolve(&self, path: &str, origin: &Node) -> Result<String> {
        let resolved = match path.starts_with('/') {
            true => folder::clean(path.trim_start_matches('/')),
            false => folder::join(&self.directory, path),
        };
        if folder::escapes(&resolved) || resolved == "." {
            return Err(fault(origin, "Argo CD reads only files within the repository, and this path leads out of it"));
        }
        Ok(resolved)
    }

    pub fn label(&self, path: &str) -> String {
        match &self.package {
            Some(_) => format!("{}/{path}", self.top.label()),
            None => self.top.join(path).label(),
        }
    }

    pub fn kind(&self, path: &str, budget: &Budget) -> Result<Option<EntryKind>> {
        match &self.package {
            Some(package) => package.kind(path, budget),
            None => self.top.join(path).kind(budget),
        }
    }

    /// A folder's entries, without git's own. What is no folder has none.
    pub fn list(&self, path: &str, budget: &Budget) -> Result<Vec<DirEntry>> {
        if self.kind(path, budget)? != Some(EntryKind::Directory) {
            return Ok(Vec::new());
        }
        let mut entries = match &self.package {
            Some(package) => package.list(path, budget)?,
            None => self.top.join(path).list(budget)?,
        };
        entries.retain(|entry| entry.name != ".git");
        budget.shared_nodes(entries.len())?;
        Ok(entries)
    }

    /// All that lies below a folder, each folder before its contents.
    pub fn walk(&self, path: &str, budget: &Budget) -> Result<Vec<(String, EntryKind)>> {
        budget.take_turn()?;
        budget.check_depth(path.split('/').count())?;
        let mut found = Vec::new();
        for entry in self.list(path, budget)? {
            let below = folder::join(path, &entry.name);
            budget.charge_memory(below.len() + size_of::<(String, EntryKind)>())?;
            found.push((below.clone(), entry.kind));
            if entry.kind == EntryKind::Directory {
                found.extend(self.walk(&below, budget)?);
            }
        }
        Ok(found)
    }

    pub fn read(&self, path: &str, budget: &Budget) -> Result<File> {
        let Some(package) = &self.package else { return self.top.join(path).read(budget) };
        let label = self.label(path);
        let bytes = package.read(path, budget).map_err(|error| error.in_source(&label))?;
        Ok(File { label, path: self.top.join(path), blob: Blob::from(bytes), is_secret: false })
    }
}

/// Where a packaged chart is.
pub(super) enum Package<'s> {
    Registry(String),
    Repository { url: &'s str, name: &'s str },
}

impl<'s> Package<'s> {
    pub fn of(source: &'s Source) -> Result<Self> {
        let url = source.url()?;
        if url.starts_with("oci://") {
            if source.path()?.is_some_and(|path| folder::clean(path) != ".") {
                return Err(fault(&source.node, "valuesd reads an OCI source only if it is a chart, with `path: .`"));
            }
            return Ok(Self::Registry(url.to_owned()));
        }
        let name = fields::required(&source.node, "chart")?;
        Ok(match url.contains("://") {
            true => Self::Repository { url, name },
            false => Self::Registry(format!("oci://{}/{name}", url.trim_end_matches('/'))),
        })
    }
}

impl Context<'_> {
    pub(super) fn local_repository(&self, url: &str) -> Option<SourcePath> {
        self.reader().local_repository(url).or_else(|| {
            let is_own = self.own_repository.as_ref() == Some(&crate::project::objects::repository_identity(url));
            is_own.then(|| self.reader().root().clone())
        })
    }

    /// Fetches at the same time the git repositories of these sources.
    pub(super) fn prefetch<'s>(&self, sources: impl Iterator<Item = &'s Source>) {
        let location = |source: &Source| {
            let url = source.url().ok().filter(|url| self.local_repository(url).is_none())?;
            let revision = branch(&source.node, "targetRevision").ok()?;
            (!source.is_packaged().ok()?).then(|| git_location(url, revision))
        };
        let locations: Vec<String> = sources.filter_map(location).collect();
        self.reader().loader.prefetch(locations.iter().map(String::as_str));
    }
}

/// A revision, unless it is the repository's default one.
fn branch<'n>(holder: &'n Node, key: &str) -> Result<Option<&'n str>> {
    Ok(fields::text(holder, key)?.filter(|revision| *revision != "HEAD"))
}

/// Moves an error about a location to the line that names it, since that is what the user can mend.
pub(super) fn laid_on(error: Error, origin: &Node) -> Error {
    let error = error.recode(ErrorCode::InvalidRequest, ErrorCode::InvalidSource);
    match error.place().clone() {
        place if place.line.is_some() => error,
        place => {
            let location = place.source.filter(|_| !origin.is_secret()).map(|source| format!("{source}: "));
            error.map_detail(|detail| format!("{}{detail}", location.unwrap_or_default())).with_place(origin.place())
        }
    }
}
