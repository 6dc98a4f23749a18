//! From the objects at hand to every release: through ApplicationSets, and Applications that deploy Applications.

use std::collections::HashMap;

use super::application::{Source, Tool};
use super::apply::{self, NullKeepers, Stored};
use super::context::Context;
use super::installation::destination;
use super::schema::GROUP;
use super::{children, repositories, set, tool};
use crate::project::objects::{Object, stop_if_fatal};
use crate::project::objects::{fields, makers};
use crate::project::{ChartName, Release};
use crate::report::{Error, Result, Warning, WarningCode};
use crate::source::SourcePath;

/// Where the reading starts.
pub(crate) struct Start {
    /// Applications and ApplicationSets, with the ConfigMaps and Secrets that may be Argo CD's settings and clusters.
    pub objects: Vec<Object>,
    /// Those of them that a Flux Kustomization applies.
    pub applied_by_flux: Vec<Object>,
    /// The folder that the request names, unless it is Flux's.
    pub folder: Option<SourcePath>,
}

#[derive(Default)]
pub(super) struct Found {
    pub releases: Vec<(Release, Result<Source>)>,
    pub failures: Vec<Error>,
    pub warnings: Vec<Warning>,
    /// By name.
    seen: HashMap<String, Vec<Object>>,
    /// What the latest step came upon.
    next: Vec<Object>,
    /// Those of them that keep their nulls.
    next_with_nulls: Vec<Object>,
}

/// An Application may deploy the clusters or the settings that an earlier step needed, and then all starts again.
/// So it does if one keeps the nulls of an object that the entry has too.
pub(super) fn find_all(start: &Start, context: &mut Context<'_>) -> Result<Found> {
    let objects = &start.objects;
    let mut found =
        Found { next: objects.to_vec(), next_with_nulls: start.applied_by_flux.clone(), ..Found::default() };
    let mut null_keepers = NullKeepers::default();
    let mut steps = 0;
    while !found.next.is_empty() {
        steps += 1;
        context.budget().check_depth(steps)?;
        let mut is_news = false;
        for object in &found.next {
            context.budget().take_turn()?;
            is_news |= context.control_plane.learn(object);
        }
        for object in std::mem::take(&mut found.next_with_nulls) {
            context.budget().take_turn()?;
            is_news |= null_keepers.add(&object) && found.seen.contains_key(object.name());
        }
        if is_news && !found.seen.is_empty() {
            tracing::debug!("an Application deploys something that earlier ones depend on, so all are read again");
            found = Found { next: objects.to_vec(), ..Found::default() };
        }
        found.step(&null_keepers, context)?;
    }
    found.failures.extend(context.kustomizer.findings.take_gaps());
    Ok(found)
}

impl Found {
    fn step(&mut self, null_keepers: &NullKeepers, context: &Context<'_>) -> Result<()> {
        let mut applications = Vec::new();
        for object in std::mem::take(&mut self.next) {
            context.budget().take_turn()?;
            if object.is(GROUP, "Application") && self.is_new(&object) {
                let stored = null_keepers.store(&object);
                self.warnings.extend_from_slice(&stored.warnings);
                applications.push(stored);
            } else if object.is(GROUP, "ApplicationSet") && self.is_new(&object) {
                self.generate(null_keepers.store(&object), &mut applications, context)?;
            } else if has_misspelt_kind(&object) {
                let error = Error::invalid_source("Argo CD has no such kind; write Application or ApplicationSet");
                self.fail(error, &object, context)?;
            }
        }
        let sources: Vec<_> = applications.iter().map(|stored| Source::all_in(&stored.object)).collect();
        let needs_files =
            |source: &&Source| matches!(source.declared_tool(), Ok(None | Some(Tool::Kustomize | Tool::Directory)));
        repositories::prefetch(sources.iter().flatten().flatten().filter(needs_files), context);
        for (application, sources) in applications.iter().zip(sources) {
            match sources {
                Ok(sources) => self.add(application, sources, context)?,
                Err(error) => self.add_broken(&application.object, error, context),
            }
        }
        Ok(())
    }

    /// The files that the Applications and ApplicationSets are declared in.
    pub fn files(&self) -> impl Iterator<Item = String> {
        self.seen.values().flatten().filter_map(|object| object.place().source)
    }

    /// A root Application often deploys itself.
    fn is_new(&mut self, object: &Object) -> bool {
        let namesakes = self.seen.entry(object.name().to_owned()).or_default();
        let is_new = !namesakes.iter().any(|known| apply::is_same(known, object));
        if is_new {
            namesakes.push(object.clone());
        }
        is_new
    }

    fn generate(&mut self, stored: Stored, applications: &mut Vec<Stored>, context: &Context<'_>) -> Result<()> {
        let set = &stored.object;
        let generated = set::generate(set, context)?;
        let warnings = [stored.warnings, generated.warnings].concat();
        self.warnings.extend(warnings.iter().cloned().chain(generated.passed_over));
        for outcome in generated.outcomes {
            context.budget().charge_memory(warnings.iter().map(Warning::weight).sum())?;
            match outcome {
                set::Outcome::Application(object) => applications.push(Stored { object, warnings: warnings.clone() }),
                set::Outcome::Broken(application, error) => self.add_broken(&application, error, context),
                set::Outcome::Failure(error) => self.fail(error, set, context)?,
            }
        }
        Ok(())
    }

    fn add(&mut self, stored: &Stored, sources: Vec<Source>, context: &Context<'_>) -> Result<()> {
        let application = &stored.object;
        context.budget().take_turn()?;
        let mut charts = Vec::new();
        for source in sources {
            let tool = tool::of(&source, context);
            if let Ok(tool) = &tool {
                tracing::debug!("a source of {} goes to {tool:?}", application.describe());
            }
            let children = match tool {
                Ok(Tool::Helm | Tool::Plugin) => {
                    charts.push(Source { warnings: stored.warnings.clone(), ..source });
                    continue;
                }
                Ok(Tool::None) => {
                    let detail = "this `path` is a link, in which Argo CD finds nothing unless the source has `helm` or `kustomize`";
                    let path = source.node.get("path").unwrap_or(&source.node);
                    self.warnings.push(Warning::new(WarningCode::PassedOver, detail).with_place(path.place()));
                    continue;
                }
                Ok(tool) => deployed_by(&source, tool, context),
                Err(error) => vec![Err(error)],
            };
            for objects in children {
                match objects {
                    Ok(objects) => objects.into_iter().for_each(|child| self.add_child(child, application)),
                    Err(error) => self.fail(error, application, context)?,
                }
            }
        }
        for (source, name) in charts.iter().zip(release_names(application, &charts)) {
            let mut release =
                Release { name, chart: source.chart_name(), ..release_of(application, Some(source), context) };
            release.secret_fields.extend(source.secret_fields());
            self.releases.push((release, Ok(source.clone())));
        }
        Ok(())
    }

    fn add_child(&mut self, child: Object, parent: &Object) {
        let child = in_destination(child, parent);
        self.warnings.extend(makers::warning_about(&child));
        if child.is("helm.toolkit.fluxcd.io", "HelmRelease") || child.is("kustomize.toolkit.fluxcd.io", "Kustomization")
        {
            let detail = format!(
                "{} deploys {}, and valuesd does not follow Flux from there; name its folder with --manifests",
                parent.describe(),
                child.describe()
            );
            self.warnings.push(Warning::new(WarningCode::PassedOver, detail).with_place(child.place()));
        }
        if child.group() == GROUP && apply::keeps_nulls(&child, Some(parent)) {
            self.next_with_nulls.push(child.clone());
        }
        self.next.push(child);
    }

    fn add_broken(&mut self, application: &Object, error: Error, context: &Context<'_>) {
        self.releases.push((release_of(application, None, context), Err(error)));
    }

    fn fail(&mut self, error: Error, object: &Object, context: &Context<'_>) -> Result<()> {
        stop_if_fatal(&error, context.budget())?;
        let error = fields::placed(error, &object.root);
        self.failures.push(error.map_detail(|detail| format!("{}: {detail}", object.describe())));
        Ok(())
    }
}

/// No other kind of Argo's has these fields.
fn has_misspelt_kind(object: &Object) -> bool {
    object.group() == GROUP
        && !matches!(object.kind(), "Application" | "ApplicationSet")
        && ["destination", "generators"].iter().any(|key| object.at(&["spec", key]).is_some())
}

fn deployed_by(source: &Source, tool: Tool, context: &Context<'_>) -> Vec<Result<Vec<Object>>> {
    let parts = source.application.known(&["spec"]).and_then(|_| match tool {
        Tool::Kustomize => Ok(vec![children::of_kustomization(source, context)]),
        _ => children::of_directory(source, context),
    });
    parts.unwrap_or_else(|error| vec![Err(error)])
}

/// An object that names no namespace goes to that of its Application's destination.
fn in_destination(mut child: Object, parent: &Object) -> Object {
    if let Some(namespace) = parent.at(&["spec", "destination", "namespace"])
        && child.namespace().is_empty()
    {
        fields::set(&mut child.root, &["metadata", "namespace"], namespace.clone());
    }
    child
}

/// An Application with several charts is several releases.
fn release_names(application: &Object, charts: &[Source]) -> Vec<String> {
    let own_names: Vec<String> = charts.iter().map(Source::own_name).collect();
    let mut counts = HashMap::new();
    for own in &own_names {
        *counts.entry(own).or_insert(0) += 1;
    }
    let name = |(index, own): (usize, &String)| match counts[own] {
        _ if charts.len() == 1 => application.name().to_owned(),
        1 if own != "." => format!("{}.{own}", application.name()),
        _ => format!("{}.{}", application.name(), index + 1),
    };
    own_names.iter().enumerate().map(name).collect()
}

fn release_of(application: &Object, source: Option<&Source>, context: &Context<'_>) -> Release {
    let place = application.place();
    Release {
        name: application.name().to_owned(),
        namespace: application.namespace().to_owned(),
        kind: "Application",
        labels: application.labels(),
        source: place.source.unwrap_or_default(),
        line: place.line,
        chart: ChartName::default(),
        chart_details: Default::default(),
        destination: destination(application, source, context),
        secret_fields: application.secret_fields(),
    }
}
