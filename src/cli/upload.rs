//! Makes a request with local paths one that a server can answer, by putting the files into it.
//!
//! They go under a folder with a name that no server's root has, so that a path which is missing here,
//! or a file that a template or a chart looks for, never falls through to the server's own files.

use std::collections::BTreeMap;

use super::stdin::STDIN;
use crate::budget::{Budget, Limits, MemoryPool};
use crate::folder::{self, EntryKind, Folder, MemoryFolder};
use crate::report::{Error, ErrorCode, Result};
use crate::request::{Content, EnvFileRequest, MergeRequest, Missing, Source, SourceKind};
use crate::source::{Cache, Disk, LocalFolder, glob};

struct Uploader<'a> {
    local: LocalFolder,
    budget: &'a Budget,
    directory: String,
    prefix: String,
    files: BTreeMap<String, Content>,
}

/// How a command uploads.
pub(super) struct Uploads<'a> {
    /// The paths of `--upload`.
    pub extra: &'a [String],
    pub disk: Disk,
    pub limits: Limits,
}

impl Uploads<'_> {
    /// Also tells whether the request reads a Secret.
    pub fn for_merge(&self, mut request: MergeRequest) -> Result<(MergeRequest, bool)> {
        let budget = &Budget::new(self.limits, MemoryPool::default());
        let set_files = request.set_file_locations(budget);
        let urls = request.sources.iter().chain(&request.chart).filter_map(Source::as_url);
        let has_secrets = urls.chain(set_files.iter().map(String::as_str)).any(is_secret);
        request.files = self.with_uploader(std::mem::take(&mut request.files), budget, |uploader| {
            request.sources =
                uploader.sources(std::mem::take(&mut request.sources), "sources", request.missing_file_handler)?;
            request.chart = request.chart.take().map(|chart| uploader.whole(chart)).transpose()?;
            request.schema = request.schema.take().map(|schema| uploader.whole(schema)).transpose()?;
            // A `setFile` string names its files itself, so they keep their own paths.
            let set_files = set_files.iter().map(Source::location);
            let set_files: Vec<_> = set_files.map(|source| source.behind_secrets_scheme().unwrap_or(source)).collect();
            for path in set_files.iter().filter_map(Source::as_path) {
                uploader.store(folder::clean(path), path).map_err(|error| error.in_source(path))?;
            }
            Ok(())
        })?;
        Ok((request, has_secrets))
    }

    pub fn for_envfile(&self, mut request: EnvFileRequest) -> Result<(EnvFileRequest, bool)> {
        let budget = &Budget::new(self.limits, MemoryPool::default());
        let sources = request.env_file.iter().flatten().chain(&request.file);
        let has_secrets = sources.filter_map(Source::as_url).any(is_secret);
        request.files = self.with_uploader(std::mem::take(&mut request.files), budget, |uploader| {
            let env_files = request.env_file.take().map(|sources| uploader.sources(sources, "envFile", Missing::Error));
            request.env_file = env_files.transpose()?;
            request.file = request.file.take().map(|file| uploader.whole(file)).transpose()?;
            Ok(())
        })?;
        Ok((request, has_secrets))
    }

    fn with_uploader(
        &self,
        given: BTreeMap<String, Content>,
        budget: &Budget,
        upload: impl FnOnce(&mut Uploader<'_>) -> Result<()>,
    ) -> Result<BTreeMap<String, Content>> {
        let mut overlay = MemoryFolder::default();
        given.iter().for_each(|(path, Content(bytes))| drop(overlay.insert(path, bytes.clone())));
        let directory = std::env::current_dir().map_err(|_| Error::not_found("the working directory is gone"))?;
        let prefix = format!("upload-{:016x}", rand::random::<u64>());
        let directory = directory.to_string_lossy().into_owned();
        let mut uploader = Uploader {
            local: LocalFolder::new(overlay, self.disk.clone(), Cache::default()),
            budget,
            directory,
            prefix,
            files: BTreeMap::new(),
        };
        for pattern in given.keys().filter(|path| *path != STDIN).chain(self.extra) {
            let uploaded =
                uploader.expand(pattern).and_then(|paths| paths.iter().try_for_each(|path| uploader.tree(path, 0)));
            uploaded.map_err(|error| error.in_source(pattern))?;
        }
        upload(&mut uploader)?;
        Ok(uploader.files)
    }
}

fn is_secret(location: &str) -> bool {
    location.to_ascii_lowercase().starts_with("secret://")
}

impl Uploader<'_> {
    fn sources(&mut self, sources: Vec<Source>, field: &str, missing: Missing) -> Result<Vec<Source>> {
        let mut uploaded = Vec::new();
        for (index, mut source) in sources.into_iter().enumerate() {
            if let Some(inner) = source.behind_secrets_scheme()
                && let Some(pattern) = inner.as_path()
            {
                let sent = self.local_source(&inner, pattern, inner.missing.unwrap_or(missing))?;
                uploaded.extend(sent.into_iter().map(Source::with_secrets_scheme));
                continue;
            }
            match source.kind.clone() {
                SourceKind::Path(pattern) => {
                    uploaded.extend(self.local_source(&source, &pattern, source.missing.unwrap_or(missing))?)
                }
                SourceKind::Url(_) | SourceKind::Repo(_) => uploaded.push(source),
                // Globs shift the positions, so a default label is fixed first.
                kind @ (SourceKind::Content(_) | SourceKind::Values(_)) => {
                    let name = source.name.get_or_insert_with(|| format!("{field}[{index}]")).clone();
                    if let SourceKind::Content(content) = kind
                        && name.ends_with(".gotmpl")
                    {
                        // As a path, it finds its helpers and its files among the uploads.
                        let path = self.remote_path(&format!(
                            "{}/{index}-{}",
                            folder::parent(&name),
                            folder::base_name(&name)
                        ));
                        self.files.insert(path.clone(), content);
                        self.helpers(&name)?;
                        source.kind = SourceKind::Path(path);
                    }
                    uploaded.push(source);
                }
            }
        }
        Ok(uploaded)
    }

    fn local_source(&mut self, source: &Source, pattern: &str, missing: Missing) -> Result<Vec<Source>> {
        let label = source.name.as_deref().unwrap_or(pattern);
        let is_excused = |error: &Error| error.code() == ErrorCode::SourceNotFound && missing != Missing::Error;
        // The server then skips it, with the warning and under the strictness that it would have here.
        let skipped = |label: &str| Source { name: Some(label.to_owned()), ..source.clone() };
        let paths = match self.expand(pattern) {
            Err(error) if is_excused(&error) => return Ok(vec![self.absent(skipped(label))]),
            paths => paths.map_err(|error| error.in_source(label))?,
        };
        let mut uploaded = Vec::new();
        for path in paths {
            let label = match &source.name {
                Some(name) if path != pattern => format!("{name} ({path})"),
                Some(name) => name.clone(),
                None => path.clone(),
            };
            match self.file(&path) {
                Err(error) if is_excused(&error) => uploaded.push(self.absent(skipped(&label))),
                sent => {
                    let remote = sent.map_err(|error| error.in_source(&label))?;
                    if path.ends_with(".gotmpl") || label.ends_with(".gotmpl") {
                        self.helpers(&path)?;
                    }
                    uploaded.push(Source { kind: SourceKind::Path(remote), name: Some(label), ..source.clone() });
                }
            }
        }
        Ok(uploaded)
    }

    /// A source that the server will not find, even if it has no root: a glob in an uploaded folder.
    fn absent(&mut self, source: Source) -> Source {
        self.files.insert(format!("{}.absent/marker", self.prefix), Content(bytes::Bytes::new()));
        Source { kind: SourceKind::Path(format!("{}.absent/*.none", self.prefix)), ..source }
    }

    /// A chart, a schema or a stored file.
    fn whole(&mut self, mut source: Source) -> Result<Source> {
        if let Some(inner) = source.behind_secrets_scheme().filter(|inner| inner.as_path().is_some()) {
            return self.whole(inner).map(Source::with_secrets_scheme);
        }
        if let SourceKind::Path(path) = source.kind.clone() {
            self.chart_or_file(&path).map_err(|error| error.in_source(&path))?;
            source.kind = SourceKind::Path(self.remote_path(&path));
            source.name.get_or_insert(path);
        }
        Ok(source)
    }

    /// A chart's templates have no part in its values, and are most of its size.
    fn chart_or_file(&mut self, path: &str) -> Result<()> {
        if self.local.kind(path, self.budget)? != Some(EntryKind::Directory) {
            return self.file(path).map(drop);
        }
        let entries = self.local.list(path, self.budget)?;
        let wanted = entries.iter().filter(|entry| entry.kind == EntryKind::File || entry.name == "charts");
        wanted.into_iter().try_for_each(|entry| self.tree(&folder::join(path, &entry.name), 0))
    }

    fn helpers(&mut self, template: &str) -> Result<()> {
        let directory = folder::parent(template);
        let entries = self.local.list(&directory, self.budget).unwrap_or_default();
        let mut helpers = entries.iter().filter(|entry| entry.name.starts_with('_') && entry.name.ends_with(".tpl"));
        helpers.try_for_each(|helper| self.tree(&folder::join(&directory, &helper.name), 0))
    }

    fn tree(&mut self, path: &str, depth: usize) -> Result<()> {
        self.budget.check_depth(depth)?;
        if self.local.kind(path, self.budget)? != Some(EntryKind::Directory) {
            return self.file(path).map(drop).map_err(|error| error.in_source(path));
        }
        let entries = self.local.list(path, self.budget)?;
        let mut wanted = entries.iter().filter(|entry| entry.name != ".git");
        wanted.try_for_each(|entry| self.tree(&folder::join(path, &entry.name), depth + 1))
    }

    fn file(&mut self, path: &str) -> Result<String> {
        let remote = self.remote_path(path);
        self.store(remote.clone(), path)?;
        Ok(remote)
    }

    /// An upload has no links, so `link/../a` is `a` there, whatever it is here.
    fn store(&mut self, remote: String, path: &str) -> Result<()> {
        let content = Content(self.local.read(path, self.budget)?);
        if self.files.insert(remote, content.clone()).is_some_and(|other| other != content) {
            return Err(Error::invalid_source(
                "without links, this path is that of another file; write it without `..`",
            ));
        }
        Ok(())
    }

    fn expand(&self, pattern: &str) -> Result<Vec<String>> {
        Ok(glob::matches(pattern, &self.local, self.budget)?.unwrap_or_else(|| vec![pattern.to_owned()]))
    }

    fn remote_path(&self, path: &str) -> String {
        format!("{}{}", self.prefix, folder::join(&self.directory, path))
    }
}
