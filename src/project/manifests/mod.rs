//! `manifests`: Kubernetes objects in a file, a glob or a folder, and the releases that they lead to.

use std::sync::Arc;

use super::flux::{Flux, Start};
use super::kustomize::{self, Kustomizer};
use super::objects::{Reader, stop_if_fatal};
use super::selector::{Selectors, add_built_in_labels};
use super::{ChartLocation, Options, Project, Release, Supply, argo};
use crate::folder::EntryKind;
use crate::inputs::Inputs;
use crate::report::{Error, Result};
use crate::source::SourcePath;
use crate::work::Record;

/// The releases of every tool, as one project.
struct Manifests<'a> {
    tools: Vec<Box<dyn Project + 'a>>,
    releases: Vec<Release>,
    /// For each release, its tool and its index there.
    positions: Vec<(usize, usize)>,
    failures: Vec<Error>,
}

pub(crate) fn read<'a>(options: &'a Options<'a>, inputs: &'a Inputs) -> Result<impl Project + 'a> {
    let selectors = Selectors::parse(options.selectors)?;
    let kustomizer = Arc::new(Kustomizer::new(Reader::new(options, inputs)?));
    let (flux, mut failures) = read_entry(&kustomizer.reader.repositories.entry(), &kustomizer)?;
    failures.extend(kustomizer.take_gaps());
    let mut for_argo = flux.objects_of(argo::GROUP)?;
    if !for_argo.is_empty() {
        // Argo CD's settings and clusters are ConfigMaps and Secrets.
        for_argo.extend(flux.objects_of("")?);
    }
    let tools: Vec<Box<dyn Project + 'a>> = vec![Box::new(flux), Box::new(argo::read(&for_argo, kustomizer)?)];

    let mut project = Manifests { tools, releases: Vec::new(), positions: Vec::new(), failures };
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
    let error = match Flux::read(start, Arc::clone(kustomizer)) {
        Ok(flux) => return Ok((flux, Vec::new())),
        Err(error) => error,
    };
    stop_if_fatal(&error, kustomizer.reader.budget())?;
    // A folder that cannot be applied as a whole may still be one of an Argo CD repository.
    let finds = argo::search(&entry.join("."), kustomizer)?.ok_or(error)?;
    Ok((Flux::read(Start::Objects(finds.objects), Arc::clone(kustomizer))?, finds.failures))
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
}
