//! The last step of a fold: the chart goes under the merged values, and the schemas check the result.

use super::fold::Fold;
use super::loader::Loader;
use super::plan::{MergePlan, Origin, PlannedSource};
use super::validation::{self, OwnSchema};
use crate::chart::{Chart, DefaultsReader, File, Layering};
use crate::explain::SourceInfo;
use crate::folder::{EntryKind, Folder};
use crate::report::{Error, ErrorCode, Result};
use crate::request::View;
use crate::source::{Digest, Fetched};
use crate::value::{Node, Step, Value};

/// Below every source, under `fallback` too.
const CHART_RANK: i64 = -(1 << 32);

struct Loaded {
    chart: Chart,
    /// The archive or folder as a whole.
    info: SourceInfo,
}

#[derive(PartialEq)]
enum Outcome {
    Done,
    /// There is something to report, and only a recorded fold can say which source it is in.
    NeedsOrigins,
}

impl<'a> Fold<'a> {
    pub(super) fn with_chart_and_schema(plan: &'a MergePlan, loader: &'a Loader<'a>, record: bool) -> Result<Self> {
        if plan.chart.is_none() && plan.schema.is_none() {
            return Self::layers(plan, loader, record);
        }
        loader.budget.refuse_trial()?;
        let mut fold = Self::layers(plan, loader, record)?;
        let chart = plan.chart.as_ref().map(|source| load(source, loader, record)).transpose()?;
        let schema = plan.schema.as_ref().map(|source| OwnSchema::load(source, loader)).transpose()?;
        if fold.finish_with(chart.as_ref(), schema.as_ref())? == Outcome::NeedsOrigins {
            loader.recount();
            fold = Self::layers(plan, loader, true)?;
            fold.finish_with(chart.as_ref(), schema.as_ref())?;
        }
        Ok(fold)
    }

    fn finish_with(&mut self, chart: Option<&Loaded>, schema: Option<&OwnSchema>) -> Result<Outcome> {
        let (plan, budget, is_recording) = (self.plan, self.loader.budget, self.sources.is_recording());
        let Some(Loaded { chart, info }) = chart else { return self.validate(&self.root, &[], schema) };
        self.has_secrets |= info.is_secret;
        self.sources.add(info.clone());
        let prepared = chart.prepare(plan.request.dialect, &mut Defaults { fold: self, info }, budget)?;
        let layering = Layering { lists: &plan.list_rules, replacements: &self.replacements };
        let computed = match prepared.compute(&self.root, layering) {
            Err(error) if error.place().source.is_none() && error.place().pointer.is_some() => {
                let place = validation::place_of(error.place(), &self.root, &self.sources);
                return if is_recording {
                    Err(error.with_place(place).in_source(&info.name))
                } else {
                    Ok(Outcome::NeedsOrigins)
                };
            }
            computed => computed.map_err(|error| error.in_source(&info.name))?,
        };

        let mut warnings = computed.review(&self.root, budget)?;
        warnings.retain(|warning| !plan.request.ignore_warnings.contains(&warning.code));
        let schemas = if plan.request.skip_schema_validation { Vec::new() } else { computed.schemas() };
        if (!warnings.is_empty() && !is_recording)
            || self.validate(&computed.values, &schemas, schema)? != Outcome::Done
        {
            return Ok(Outcome::NeedsOrigins);
        }
        warnings.iter_mut().for_each(|one| one.place = validation::place_of(&one.place, &self.root, &self.sources));
        self.warnings.add(warnings, &info.name, false)?;
        for (label, path) in &self.new_lists {
            self.warnings.add(computed.truncated_list(&self.root, path, layering), label, false)?;
        }
        self.root = match plan.request.view {
            Some(View::Overrides) => computed.overrides.map_err(|error| error.in_source(&info.name))?,
            Some(View::Computed) | None => computed.values,
        };
        Ok(Outcome::Done)
    }

    fn validate(&self, values: &Node, charts: &[(Vec<Step>, &File)], own: Option<&OwnSchema>) -> Result<Outcome> {
        match validation::violations(values, charts, own, self.loader.budget)? {
            violations if violations.is_empty() => Ok(Outcome::Done),
            _ if !self.sources.is_recording() => Ok(Outcome::NeedsOrigins),
            violations => Err(validation::refusal(violations, values, &self.sources)),
        }
    }
}

fn load(source: &PlannedSource, loader: &Loader<'_>, is_recording: bool) -> Result<Loaded> {
    let (label, budget) = (&source.label, loader.budget);
    let located = |error: Error| error.in_source(label);
    if let Some((folder, path, revision)) = tree_of(source, loader).map_err(located)?
        && folder.kind(&path, budget).map_err(located)? == Some(EntryKind::Directory)
    {
        if source.sha256.is_some() {
            return Err(located(Error::invalid_request("`sha256` applies to a packaged chart, and this is a folder")));
        }
        let chart = Chart::from_folder(folder, &path, label, budget).map_err(located)?;
        return Ok(Loaded { chart, info: SourceInfo { revision, ..SourceInfo::named(label) } });
    }
    let file = loader.one_file(source).map_err(|error| match (error.code(), &source.origin) {
        (ErrorCode::SourceNotFound, Origin::Local(_)) => error
            .map_detail(|_| "there is no such chart; name its folder or .tgz, or give `repo` and `name`".to_owned()),
        _ => error,
    })?;
    let (digest, revision) = (is_recording.then(|| Digest::of(&file.blob.bytes)), file.revision.map(str::to_owned));
    let info = SourceInfo { digest, revision, is_secret: file.is_secret, ..SourceInfo::named(label) };
    Ok(Loaded { chart: Chart::from_archive(&file.blob.bytes, label, budget).map_err(located)?, info })
}

/// A folder, a path in it, and its revision.
type InTree<'a> = (&'a dyn Folder, String, Option<String>);

/// Where a chart is, if it could be a directory.
fn tree_of<'a>(source: &PlannedSource, loader: &'a Loader<'_>) -> Result<Option<InTree<'a>>> {
    Ok(match &source.origin {
        Origin::Local(path) => Some((&loader.local, path.clone(), None)),
        Origin::Remote(index, location) => match loader.fetches.get(*index)? {
            Fetched::Tree { folder, revision } => {
                Some((folder.as_ref(), location.path_in_tree().to_owned(), Some(revision.clone())))
            }
            _ => None,
        },
        _ => None,
    })
}

/// Reads a chart's defaults as sources of the fold. What they would be warned of is not the user's to mend.
struct Defaults<'f, 'a> {
    fold: &'f mut Fold<'a>,
    info: &'f SourceInfo,
}

impl Defaults<'_, '_> {
    fn admit(&mut self, file: &File, root: Node, nodes: usize) -> Result<Node> {
        let sources = &self.fold.sources;
        let digest = sources.is_recording().then(|| Digest::of(&file.bytes));
        let (name, rank) = (file.label.as_str().into(), CHART_RANK + sources.len() as i64);
        Ok(self.fold.admit(SourceInfo { name, digest, rank, ..self.info.clone() }, nodes)?.apply(root))
    }
}

impl DefaultsReader for Defaults<'_, '_> {
    fn read(&mut self, values: &File) -> Result<Node> {
        let (loader, dialect) = (self.fold.loader, self.fold.plan.request.dialect.for_charts());
        let document = loader.cache.parse(&values.bytes.clone().into(), dialect, loader.budget)?;
        self.admit(values, document.root.clone(), document.nodes)
    }

    fn blank(&mut self, manifest: &File) -> Result<Node> {
        self.admit(manifest, Value::empty_map().into(), 1)
    }
}
