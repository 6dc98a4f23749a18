//! Finds a chart's files, and those of its subcharts, in a folder or an archive.

use std::sync::Arc;

use super::contents::{ChartFile, Contents, Extent, Role};
use super::ignore::Ignore;
use super::layout::{CHART_FILES, is_skipped};
use super::metadata::Metadata;
use super::{Chart, File, archive, invalid};
use crate::budget::Budget;
use crate::folder::{DirEntry, EntryKind, Folder, join};
use crate::report::{ErrorCode, Result};
use crate::text;

/// What loading a chart counts as, however small it is. Archives within archives can hold very many.
const CHART_NODES: usize = 500;
/// Helm loads no chart with a larger file.
const LARGEST_FILE: usize = 5 << 20;

impl Chart {
    /// Loads the chart in the directory `path`. The labels of its files start with `label`.
    pub fn from_folder(folder: &dyn Folder, path: &str, label: &str, extent: Extent, budget: &Budget) -> Result<Self> {
        ChartFolder::open(folder, path, label, extent, budget)?.chart("", 1)
    }

    /// Loads the chart in a `.tgz`.
    pub fn from_archive(packed: &[u8], label: &str, extent: Extent, budget: &Budget) -> Result<Self> {
        unpacked(packed, label, 1, extent, budget)
    }
}

fn unpacked(packed: &[u8], label: &str, depth: usize, extent: Extent, budget: &Budget) -> Result<Chart> {
    let folder = archive::unpack(packed, extent, budget)
        .map_err(|error| error.invalid_as(ErrorCode::InvalidChart).in_source(label))?;
    let files =
        ChartFolder { folder: &folder, root: "", label, ignore: Ignore::default(), extent, is_packed: true, budget };
    Ok(Chart { is_archive: true, ..files.chart("", depth)? })
}

/// A chart's files as Helm sees them, without those that `.helmignore` hides. Paths are relative to `root`.
pub(super) struct ChartFolder<'a> {
    folder: &'a dyn Folder,
    root: &'a str,
    label: &'a str,
    /// Only the top chart's rules count, and they reach into its subcharts' folders.
    ignore: Ignore,
    extent: Extent,
    is_packed: bool,
    pub budget: &'a Budget,
}

impl<'a> ChartFolder<'a> {
    pub fn open(
        folder: &'a dyn Folder,
        root: &'a str,
        label: &'a str,
        extent: Extent,
        budget: &'a Budget,
    ) -> Result<Self> {
        let mut files = Self { folder, root, label, ignore: Ignore::default(), extent, is_packed: false, budget };
        if let Some(file) = files.file(".helmignore")? {
            let rules = text::decode(&file.bytes).and_then(|text| Ignore::parse(&text, budget));
            files.ignore = rules.map_err(|error| error.in_source(&file.label))?;
        }
        Ok(files)
    }

    /// Whether `.helmignore` hides `charts/`, or this entry of it.
    pub fn hides_subchart(&self, path: &str, kind: EntryKind) -> Result<bool> {
        Ok(self.hides("charts", EntryKind::Directory)? || self.hides(path, kind)?)
    }

    /// The path of a folder or an archive of this name that is in `charts/`, and hidden.
    pub fn hidden_subchart(&self, name: &str) -> Result<Option<String>> {
        for entry in self.folder.list(&join(self.root, "charts"), self.budget).unwrap_or_default() {
            let path = join("charts", &entry.name);
            let is_archive = entry.name.starts_with(&format!("{name}-")) && entry.name.ends_with(".tgz");
            if (entry.name == name || is_archive) && self.hides_subchart(&path, entry.kind)? {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    pub fn chart(&self, directory: &str, depth: usize) -> Result<Chart> {
        self.budget.check_depth(depth).map_err(|error| error.in_source(self.label))?;
        self.budget.shared_nodes(CHART_NODES).map_err(|error| error.in_source(self.label))?;
        let [manifest, requirements, values, schema] = CHART_FILES.map(|name| self.file(&join(directory, name)));
        let manifest = manifest?.ok_or_else(|| self.not_a_chart(directory))?;
        let metadata = Metadata::read(&manifest, requirements?.as_ref(), self.budget)?;
        let values = values?;
        let schema = schema?;
        let mut subcharts = Vec::new();
        for (path, entry) in self.entries(&join(directory, "charts"))? {
            if is_skipped(&entry.name) || !self.holds_a_file(&path, entry.kind, depth)? {
                continue;
            }
            match entry.kind {
                EntryKind::Directory => subcharts.push(self.chart(&path, depth + 1)?),
                EntryKind::File => {
                    let file = if path.ends_with(".tgz") { self.file(&path)? } else { None };
                    let file = file.ok_or_else(|| self.not_a_chart(&path))?;
                    subcharts.push(unpacked(&file.bytes, &file.label, depth + 1, self.extent, self.budget)?);
                }
            }
        }
        let contents = match self.extent {
            Extent::Values => None,
            Extent::Whole => Some(Arc::new(self.contents(directory, &metadata)?)),
        };
        Ok(Chart { metadata, manifest, values, schema, contents, subcharts, is_archive: false })
    }

    fn contents(&self, directory: &str, metadata: &Metadata) -> Result<Contents> {
        let mut paths = Vec::new();
        self.find_files(directory, "", &mut paths)?;
        let mut contents = Contents::default();
        for path in paths {
            let Some(role) = Role::of(&path, metadata) else { continue };
            let File { label, bytes } = self.read(&join(directory, &path))?;
            if bytes.len() > LARGEST_FILE {
                return Err(invalid("Helm takes no file of over 5 MiB; list it in .helmignore").in_source(&label));
            }
            contents.add(role, ChartFile { path, label, bytes });
        }
        Ok(contents)
    }

    /// Adds the paths of the files `below` the chart in `directory`, as that chart knows them.
    fn find_files(&self, directory: &str, below: &str, paths: &mut Vec<String>) -> Result<()> {
        self.budget.check_depth(below.matches('/').count()).map_err(|error| error.in_source(self.label))?;
        let entries = self.listed(&join(directory, below))?;
        self.budget.nodes(entries.len()).map_err(|error| error.in_source(self.label))?;
        // Helm has this rule for the top chart's folder, as if `.helmignore` did.
        let hides_dot_files = !self.is_packed && (directory, below) == ("", "templates");
        for (_, entry) in entries.into_iter().filter(|(_, entry)| !(hides_dot_files && entry.name.starts_with('.'))) {
            match entry.kind {
                EntryKind::File => paths.push(join(below, &entry.name)),
                EntryKind::Directory if below == "charts" => {}
                EntryKind::Directory => self.find_files(directory, &join(below, &entry.name), paths)?,
            }
        }
        Ok(())
    }

    fn not_a_chart(&self, path: &str) -> crate::Error {
        let detail = match path {
            "" => "there is no Chart.yaml here, or .helmignore hides it; name the folder that holds one",
            _ => "this is in charts/ and has no Chart.yaml; remove it, or start its name with _",
        };
        invalid(detail).in_source(&self.label_of(path))
    }

    /// Helm sees only files, and no signature among them, so a folder without any is not there.
    fn holds_a_file(&self, path: &str, kind: EntryKind, depth: usize) -> Result<bool> {
        if kind == EntryKind::File {
            return Ok(!path.ends_with(".prov"));
        }
        self.budget.check_depth(depth).map_err(|error| error.in_source(self.label))?;
        for (path, entry) in self.entries(path)? {
            if self.holds_a_file(&path, entry.kind, depth + 1)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn entries(&self, directory: &str) -> Result<Vec<(String, DirEntry)>> {
        if !self.has(directory, EntryKind::Directory)? {
            return Ok(Vec::new());
        }
        self.listed(directory)
    }

    fn listed(&self, directory: &str) -> Result<Vec<(String, DirEntry)>> {
        let listed = self.folder.list(&join(self.root, directory), self.budget);
        let listed = listed.map_err(|error| error.in_source(&self.label_of(directory)))?;
        let mut shown = Vec::new();
        for entry in listed {
            let path = join(directory, &entry.name);
            if !self.hides(&path, entry.kind)? {
                shown.push((path, entry));
            }
        }
        Ok(shown)
    }

    fn hides(&self, path: &str, kind: EntryKind) -> Result<bool> {
        self.ignore.hides(path, kind, self.budget).map_err(|error| error.in_source(self.label))
    }

    pub fn file(&self, path: &str) -> Result<Option<File>> {
        self.has(path, EntryKind::File)?.then(|| self.read(path)).transpose()
    }

    fn read(&self, path: &str) -> Result<File> {
        let label = self.label_of(path);
        let bytes = self.folder.read(&join(self.root, path), self.budget).map_err(|error| error.in_source(&label))?;
        Ok(File { label, bytes })
    }

    fn has(&self, path: &str, kind: EntryKind) -> Result<bool> {
        self.budget.take_turn()?;
        if self.hides(path, kind)? {
            return Ok(false);
        }
        let found = self.folder.kind(&join(self.root, path), self.budget);
        Ok(found.map_err(|error| error.in_source(&self.label_of(path)))? == Some(kind))
    }

    fn label_of(&self, path: &str) -> String {
        // A location's query, such as `?ref=v1`, stays at the end.
        let query = self.label.find('?').filter(|_| self.label.contains("://")).unwrap_or(self.label.len());
        let (location, query) = self.label.split_at(query);
        match (location.trim_end_matches('/'), path) {
            (_, "") => self.label.to_owned(),
            (".", _) => path.to_owned(),
            (location, _) => format!("{location}/{path}{query}"),
        }
    }
}
