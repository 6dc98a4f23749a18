//! `manifests`: Kubernetes objects in a file, a glob or a folder, and the releases that they lead to.

use std::sync::Arc;

use super::flux::{Flux, Start};
use super::kustomize::{self, Kustomizer};
use super::objects::{Reader, stop_if_fatal};
use super::selector::{Selectors, add_built_in_labels};
use super::{ChartLocation, ChartObjects, HelmFlags, Installation, Options, OwnChart, Project, Release, Supply, argo};
use crate::folder::EntryKind;
use crate::inputs::Inputs;
use crate::report::{Error, ErrorCode, Result, Warning};
use crate::source::SourcePath;
use crate::value::Node;
use crate::work::Record;

/// The releases of every tool, as one project.
struct Manifests<'a> {
    kustomizer: Arc<Kustomizer<'a>>,
    tools: Vec<Box<dyn Project + 'a>>,
    releases: Vec<Release>,
    /// For each release, its tool and its index there.
    positions: Vec<(usize, usize)>,
    failures: Vec<Error>,
}

pub(crate) fn read<'a>(options: &'a Options<'a>, inputs: &'a Inputs) -> Result<impl Project + 'a> {
    let selectors = Selectors::parse(options.selectors)?;
    let kustomizer = Arc::new(Kustomizer::new(Reader::new(options, inputs)?));
    let entry = kustomizer.reader.repositories.entry();
    let (flux, mut failures) = read_entry(&entry, &kustomizer)?;
    failures.extend(kustomizer.findings.take_gaps());
    let mut objects = flux.objects_of(argo::GROUP)?;
    if !objects.is_empty() {
        objects.extend(flux.objects_of("")?);
    }
    let is_folder = matches!(entry.kind(inputs.budget()), Ok(Some(EntryKind::Directory)));
    let for_argo = argo::Start {
        applied_by_flux: objects.iter().filter(|found| found.is_applied).map(|found| found.object.clone()).collect(),
        objects: objects.into_iter().map(|found| found.object).collect(),
        folder: (is_folder && !flux.has_own_objects()).then(|| entry.join(".")),
    };
    let argo = argo::read(for_argo, Arc::clone(&kustomizer))?;
    let tools: Vec<Box<dyn Project + 'a>> = vec![Box::new(flux), Box::new(argo)];

    let mut project = Manifests { kustomizer, tools, releases: Vec::new(), positions: Vec::new(), failures };
    for (tool_index, tool) in project.tools.iter().enumerate() {
        project.failures.extend_from_slice(tool.failures());
        for (index, release) in
            tool.releases().iter().enumerate().filter(|(_, release)| is_selected(release, &selectors))
        {
            project.releases.push(release.clone());
            project.positions.push((tool_index, index));
        }
    }
    Ok(project)
}

/// The objects that the entry leads to, and the parts of it that could not be read.
fn read_entry<'a>(entry: &SourcePath, kustomizer: &Arc<Kustomizer<'a>>) -> Result<(Flux<'a>, Vec<Error>)> {
    let start = start(entry, &kustomizer.reader)?;
    let built = Flux::read(start, Arc::clone(kustomizer));
    // Argo CD reads a folder's files as kubectl does, and passes over what is no manifest.
    let may_be_argos = match &built {
        Ok(flux) => !flux.has_own_objects(),
        Err(error) => {
            stop_if_fatal(error, kustomizer.reader.budget())?;
            true
        }
    };
    if may_be_argos && let Some(finds) = argo::search(&entry.join("."), kustomizer)? {
        tracing::debug!("reading {} as a folder of Argo CD's", entry.label());
        return Ok((Flux::read(Start::Objects(finds.objects), Arc::clone(kustomizer))?, finds.failures));
    }
    match built {
        Err(error) if error.code() == ErrorCode::InvalidSource && is_plain_folder(entry, &kustomizer.reader) => {
            Err(error.map_detail(|detail| {
                format!(
                    "{detail} (the folder has no kustomization and no Application, so all its files are read as Flux's)"
                )
            }))
        }
        built => Ok((built?, Vec::new())),
    }
}

fn is_plain_folder(entry: &SourcePath, reader: &Reader<'_>) -> bool {
    matches!(entry.kind(reader.budget()), Ok(Some(EntryKind::Directory)))
        && matches!(kustomize::file_in(entry, reader.budget()), Ok(None))
}

fn is_selected(release: &Release, selectors: &Selectors) -> bool {
    let mut labels = release.labels.clone();
    add_built_in_labels(&mut labels, &release.name, &release.namespace, &release.chart.name);
    selectors.matches(&labels)
}

/// A folder, or its kustomization file, is built. Other files are taken as `kubectl apply -f` takes them.
fn start(entry: &SourcePath, reader: &Reader<'_>) -> Result<Start> {
    let budget = reader.budget();
    let paths = entry.glob(budget)?;
    match &paths[..] {
        [only] if only.kind(budget)? == Some(EntryKind::Directory) => return Ok(Start::Folder(only.join("."))),
        [only] if kustomize::is_file_name(only.name()) && !holds_objects(only, reader) => {
            return Ok(Start::Folder(only.parent()));
        }
        _ => {}
    }
    let mut objects = Vec::new();
    for path in &paths {
        let is_settings = kustomize::is_file_name(path.name()) && !holds_objects(path, reader);
        if is_settings || path.kind(budget)? == Some(EntryKind::Directory) {
            let detail = "a glob must match only files of objects; to build a kustomization, give its folder";
            return Err(Error::invalid_source(detail).in_source(&path.label()));
        }
        objects.extend(reader.file(path)?);
    }
    Ok(Start::Objects(objects))
}

/// A file of that name may also hold Flux's Kustomization.
fn holds_objects(path: &SourcePath, reader: &Reader<'_>) -> bool {
    reader.file(path).is_ok_and(|objects| {
        objects.iter().any(|object| object.group() != "kustomize.config.k8s.io" && !object.group().is_empty())
    })
}

impl Project for Manifests<'_> {
    fn releases(&self) -> &[Release] {
        &self.releases
    }

    fn supply(&self, index: usize) -> Result<Supply> {
        let (tool, index) = self.positions[index];
        self.tools[tool].supply(index)
    }

    fn chart(&self, index: usize) -> Result<ChartLocation> {
        let (tool, index) = self.positions[index];
        self.tools[tool].chart(index)
    }

    fn own_chart(&self, index: usize) -> Result<Option<OwnChart>> {
        let (tool, index) = self.positions[index];
        self.tools[tool].own_chart(index)
    }

    fn installation(&self, index: usize) -> Result<Installation> {
        let (tool, index) = self.positions[index];
        self.tools[tool].installation(index)
    }

    fn helm_flags(&self, index: usize) -> Result<HelmFlags> {
        let (tool, index) = self.positions[index];
        self.tools[tool].helm_flags(index)
    }

    fn post_render(&self, index: usize, documents: &[Node]) -> Result<ChartObjects> {
        let (tool, index) = self.positions[index];
        self.tools[tool].post_render(index, documents)
    }

    fn record_of(&self, index: usize) -> Option<&Record> {
        let (tool, index) = self.positions[index];
        self.tools[tool].record_of(index)
    }

    fn records_of_objects(&self, name: &str) -> &[Record] {
        self.tools
            .iter()
            .map(|tool| tool.records_of_objects(name))
            .find(|records| !records.is_empty())
            .unwrap_or_default()
    }

    fn failures(&self) -> &[Error] {
        &self.failures
    }

    fn warnings(&self) -> Result<Vec<Warning>> {
        let mut warnings = self.kustomizer.findings.unmatched_patches();
        for tool in &self.tools {
            warnings.extend(tool.warnings()?);
        }
        // Two tools may come upon one object.
        warnings.sort_by_cached_key(|warning| (warning.place.source.clone(), warning.place.line, warning.to_string()));
        warnings.dedup();
        Ok(warnings)
    }
}
