//! From the objects at hand to every release: through ApplicationSets, and Applications that deploy Applications.

use std::collections::HashMap;

use super::application::{Source, Tool};
use super::{Context, GROUP, children, repositories, set, tool};
use crate::project::objects::fields;
use crate::project::objects::{Object, stop_if_fatal};
use crate::project::{ChartName, Release};
use crate::report::{Error, Result};

#[derive(Default)]
pub(super) struct Found {
    pub releases: Vec<(Release, Result<Source>)>,
    pub failures: Vec<Error>,
    /// By name.
    seen: HashMap<String, Vec<Object>>,
    /// What the latest step came upon.
    next: Vec<Object>,
}

/// An Application may deploy the clusters or the settings that an earlier step needed, and then all starts again.
pub(super) fn find_all(objects: &[Object], context: &mut Context<'_>) -> Result<Found> {
    let mut found = Found { next: objects.to_vec(), ..Found::default() };
    let mut steps = 0;
    while !found.next.is_empty() {
        steps += 1;
        context.budget().check_depth(steps)?;
        let mut is_news = false;
        for object in &found.next {
            context.budget().take_turn()?;
            is_news |= context.installation.learn(object);
        }
        if is_news && !found.seen.is_empty() {
            found = Found { next: objects.to_vec(), ..Found::default() };
        }
        found.step(context)?;
    }
    found.failures.extend(context.kustomizer.take_gaps());
    Ok(found)
}

impl Found {
    fn step(&mut self, context: &Context<'_>) -> Result<()> {
        let mut applications = Vec::new();
        for object in std::mem::take(&mut self.next) {
            context.budget().take_turn()?;
            if object.is(GROUP, "Application") && self.is_new(&object) {
                applications.push(object);
            } else if object.is(GROUP, "ApplicationSet") && self.is_new(&object) {
                self.generate(&object, &mut applications, context)?;
            } else if has_misspelt_kind(&object) {
                let error = Error::invalid_source("Argo CD has no such kind; write Application or ApplicationSet");
                self.fail(error, &object, context)?;
            }
        }
        let sources: Vec<_> = applications.iter().map(Source::all_in).collect();
        let needs_files =
            |source: &&Source| matches!(source.declared_tool(), Ok(None | Some(Tool::Kustomize | Tool::Directory)));
        repositories::prefetch(sources.iter().flatten().flatten().filter(needs_files), context);
        for (application, sources) in applications.iter().zip(sources) {
            match sources {
                Ok(sources) => self.add(application, sources, context)?,
                Err(error) => self.add_broken(application, error),
            }
        }
        Ok(())
    }

    /// The entry and an Application may both lead to one object, and a root Application often deploys itself.
    fn is_new(&mut self, object: &Object) -> bool {
        let namesakes = self.seen.entry(object.name().to_owned()).or_default();
        let is_same = |known: &Object| {
            let namespaces = [known.namespace(), object.namespace()];
            known.kind() == object.kind()
                && known.at(&["spec"]) == object.at(&["spec"])
                && (namespaces[0] == namespaces[1] || namespaces.contains(&""))
        };
        let is_new = !namesakes.iter().any(is_same);
        if is_new {
            namesakes.push(object.clone());
        }
        is_new
    }

    fn generate(&mut self, set: &Object, applications: &mut Vec<Object>, context: &Context<'_>) -> Result<()> {
        for outcome in set::generate(set, context)? {
            match outcome {
                set::Outcome::Application(application) => applications.push(application),
                set::Outcome::Broken(application, error) => self.add_broken(&application, error),
                set::Outcome::Failure(error) => self.fail(error, set, context)?,
            }
        }
        Ok(())
    }

    fn add(&mut self, application: &Object, sources: Vec<Source>, context: &Context<'_>) -> Result<()> {
        context.budget().take_turn()?;
        let mut charts = Vec::new();
        for source in sources {
            let children = match tool::of(&source, context) {
                Ok(Tool::Helm | Tool::Plugin) => {
                    charts.push(source);
                    continue;
                }
                Ok(tool) => deployed_by(&source, tool, context),
                Err(error) => vec![Err(error)],
            };
            for objects in children {
                match objects {
                    Ok(objects) => {
                        self.next.extend(objects.into_iter().map(|child| in_destination(child, application)))
                    }
                    Err(error) => self.fail(error, application, context)?,
                }
            }
        }
        for (source, name) in charts.iter().zip(release_names(application, &charts)) {
            let release = Release { name, chart: source.chart_name(), ..release_of(application) };
            self.releases.push((release, Ok(source.clone())));
        }
        Ok(())
    }

    fn add_broken(&mut self, application: &Object, error: Error) {
        self.releases.push((release_of(application), Err(error)));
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

fn release_of(application: &Object) -> Release {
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
        cluster: ["server", "name"].map(|key| application.text(&["spec", "destination", key])).concat(),
        secret_fields: Default::default(),
    }
}
