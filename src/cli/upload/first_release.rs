//! Uploads for a server of the first release, which has no `workingDirectory`.
//!
//! The files go under a folder with a name that no server's root has, so that a path which is missing here never
//! falls through to the server's own files. Each source then needs a `name` to keep its label.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::budget::Budget;
use crate::folder::{self, MemoryFolder};
use crate::report::Error;
use crate::request::{Content, EnvFileRequest, MergeRequest, Source, SourceKind};
use crate::source::glob;

/// Whether an error is such a server's refusal of an upload.
pub(in crate::cli) fn is_refusal(error: &Error) -> bool {
    error.code() == crate::ErrorCode::InvalidRequest && error.place().pointer.as_deref() == Some("/workingDirectory")
}

/// A request that has been given its uploads.
pub(in crate::cli) trait Upload: Clone + Serialize {
    fn for_first_release(self) -> Self;
}

impl Upload for MergeRequest {
    fn for_first_release(mut self) -> Self {
        let mut moved = Moved::new(self.working_directory.take(), &self.files);
        self.sources = moved.sources(std::mem::take(&mut self.sources), "sources");
        self.chart = self.chart.take().map(|chart| moved.whole(chart));
        self.schema = self.schema.take().map(|schema| moved.whole(schema));
        // A `setFile` string names its files itself, so they keep their own paths.
        for path in self.set_file_locations(&Budget::default()) {
            let content = moved.uploads.get(&path).cloned().map(Content);
            moved.files.extend(content.map(|content| (folder::clean(&path), content)));
        }
        self.files = moved.files;
        self
    }
}

impl Upload for EnvFileRequest {
    fn for_first_release(mut self) -> Self {
        let mut moved = Moved::new(self.working_directory.take(), &self.files);
        self.env_file = self.env_file.take().map(|sources| moved.sources(sources, "envFile"));
        self.file = self.file.take().map(|file| moved.whole(file));
        self.files = moved.files;
        self
    }
}

struct Moved {
    uploads: MemoryFolder,
    directory: String,
    prefix: String,
    files: BTreeMap<String, Content>,
}

impl Moved {
    fn new(directory: Option<String>, files: &BTreeMap<String, Content>) -> Self {
        let directory = directory.unwrap_or_default();
        let mut moved = Self {
            uploads: MemoryFolder::standing_alone(&directory),
            directory,
            prefix: format!("upload-{:016x}", rand::random::<u64>()),
            files: BTreeMap::new(),
        };
        for (path, content) in files {
            moved.uploads.insert(path, content.0.clone());
            moved.files.insert(moved.path(path), content.clone());
        }
        moved
    }

    fn path(&self, path: &str) -> String {
        format!("{}{}", self.prefix, folder::join(&self.directory, path))
    }

    fn whole(&self, mut source: Source) -> Source {
        if let SourceKind::Path(path) = source.kind.clone() {
            source.kind = SourceKind::Path(self.path(&path));
            source.name.get_or_insert(path);
        }
        source
    }

    fn sources(&mut self, sources: Vec<Source>, field: &str) -> Vec<Source> {
        let mut moved = Vec::new();
        for (index, mut source) in sources.into_iter().enumerate() {
            match source.kind.clone() {
                SourceKind::Path(pattern) => moved.extend(self.matches(&source, &pattern)),
                SourceKind::Url(_) | SourceKind::Repo(_) => moved.push(source),
                kind @ (SourceKind::Content(_) | SourceKind::Values(_)) => {
                    // Globs shift the positions, so a default label is fixed first.
                    let name = source.name.get_or_insert_with(|| format!("{field}[{index}]"));
                    if let (SourceKind::Content(content), true) = (kind, name.ends_with(".gotmpl")) {
                        // As a path, it finds its helpers and its files among the uploads.
                        let path = self.path(&format!("{}/{index}-{}", folder::parent(name), folder::base_name(name)));
                        self.files.insert(path.clone(), content);
                        source.kind = SourceKind::Path(path);
                    }
                    moved.push(source);
                }
            }
        }
        moved
    }

    fn matches(&mut self, source: &Source, pattern: &str) -> Vec<Source> {
        let labelled =
            |path: String, label: &str| Source { kind: SourceKind::Path(path), ..source.clone() }.name(label);
        let own_label = source.name.as_deref().unwrap_or(pattern);
        if self.uploads.get(pattern).is_some() {
            return vec![labelled(self.path(pattern), own_label)];
        }
        let Ok(Some(paths)) = glob::matches(pattern, &self.uploads, &Budget::default()) else {
            // A glob in an uploaded folder is not found even by a server that has no root.
            self.files.insert(format!("{}.absent/marker", self.prefix), Content(bytes::Bytes::new()));
            return vec![labelled(format!("{}.absent/*.none", self.prefix), own_label)];
        };
        let label =
            |path: &str| source.name.as_ref().map_or_else(|| path.to_owned(), |name| format!("{name} ({path})"));
        paths.iter().map(|path| labelled(self.path(path), &label(path))).collect()
    }
}
