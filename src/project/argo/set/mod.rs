//! ApplicationSets: generators give sets of parameters, and a template makes an Application of each.

mod clusters;
mod generators;
mod git;
mod parameters;
mod patch;
mod render;

use std::collections::HashMap;

pub(super) use self::patch::merge_patch;
use self::render::Style;
use super::application::is_blank;
use super::{Context, GROUP};
use crate::project::objects::fields::{self, fault};
use crate::project::objects::{Object, stop_if_fatal};
use crate::report::{Error, Place, Result};
use crate::value::{Node, Value};

const LONGEST_NAME: usize = 253;

pub(super) enum Outcome {
    Application(Object),
    /// Only its name is known.
    Broken(Object, Error),
    /// It may stand for any number of Applications.
    Failure(Error),
}

/// One ApplicationSet at work.
struct Set<'s, 'a> {
    context: &'s Context<'a>,
    object: &'s Object,
    spec: &'s Node,
    style: Style,
}

pub(super) fn generate(object: &Object, context: &Context<'_>) -> Result<Vec<Outcome>> {
    let set = match Set::new(object, context) {
        Ok(set) => set,
        Err(error) => return Ok(vec![Outcome::Failure(error)]),
    };
    let mut outcomes = Vec::new();
    for generator in fields::list(set.spec, "generators")? {
        match set.run(generator) {
            Ok(made) => outcomes.extend(made),
            Err(error) => {
                stop_if_fatal(&error, context.budget())?;
                outcomes.push(Outcome::Failure(error));
            }
        }
    }
    Ok(without_repeats(outcomes))
}

impl<'s, 'a> Set<'s, 'a> {
    fn new(object: &'s Object, context: &'s Context<'a>) -> Result<Self> {
        let spec = object.known(&["spec"])?.ok_or_else(|| fault(&object.root, "this needs `spec`"))?;
        if fields::list(spec, "generators")?.is_empty() {
            return Err(fault(spec, "this needs `generators`"));
        }
        Ok(Self { context, object, spec, style: Style::of(spec)? })
    }

    fn run(&self, generator: &Node) -> Result<Vec<Outcome>> {
        let mut outcomes = Vec::new();
        for (kind, settings) in generators::kinds_in(generator)? {
            let mut template = fields::at(settings, &["template"]).cloned().unwrap_or_default();
            fill_in(&mut template, self.spec.get("template").ok_or_else(|| fault(self.spec, "this needs `template`"))?);
            for parameters in self.selected(kind, settings, generator, 0)? {
                outcomes.push(match self.application(&template, &parameters) {
                    Ok(application) => Outcome::Application(application),
                    Err(error) => {
                        stop_if_fatal(&error, self.context.budget())?;
                        self.broken(&template, &parameters, error)
                    }
                });
            }
        }
        Ok(outcomes)
    }

    fn application(&self, template: &Node, parameters: &Node) -> Result<Object> {
        self.context.budget().nodes(template.value.size())?;
        let mut root =
            if parameters.value.is_leaf() { template.clone() } else { self.render_tree(template, parameters)? };
        if let Some(text) = fields::at(self.spec, &["templatePatch"]) {
            patch::apply(&mut root, &self.render_patch(text, parameters)?)?;
        }
        self.object_from(&root)
    }

    /// Others can still be asked for by name if this one's is known.
    fn broken(&self, template: &Node, parameters: &Node, error: Error) -> Outcome {
        let Place { source, line, .. } = parameters.place();
        let error = match source.zip(line) {
            Some((source, line)) => {
                error.map_detail(|detail| format!("{detail} (for the parameters at {source}:{line})"))
            }
            None => error,
        };
        let metadata = template.get("metadata").and_then(|metadata| self.render_tree(metadata, parameters).ok());
        let named =
            metadata.and_then(|metadata| self.object_from(&fields::map_like(template, [("metadata", metadata)])).ok());
        match named {
            Some(application) => Outcome::Broken(application, error),
            None => Outcome::Failure(error),
        }
    }

    /// An Application is declared where its ApplicationSet is, and always has that one's namespace.
    fn object_from(&self, rendered: &Node) -> Result<Object> {
        let own = &self.object.root;
        let name =
            fields::at(rendered, &["metadata", "name"]).ok_or_else(|| fault(rendered, "this needs `metadata.name`"))?;
        if !is_object_name(fields::as_text(name)?) {
            let detail =
                "this renders to a name that Kubernetes refuses; see that the generator gives each parameter in it";
            return Err(fault(name, detail));
        }
        let mut root = own.sibling(rendered.value.clone());
        fields::set(&mut root, &["apiVersion"], own.sibling(Value::text(format!("{GROUP}/v1alpha1"))));
        fields::set(&mut root, &["kind"], own.sibling(Value::text("Application")));
        fields::set(&mut root, &["metadata", "namespace"], own.sibling(Value::text(self.object.namespace())));
        Object::new(root)
    }
}

/// A generator's own template takes from the ApplicationSet's whatever it leaves blank.
fn fill_in(own: &mut Node, base: &Node) {
    match (own.value.as_map_mut(), base.value.as_map()) {
        (Some(map), Some(defaults)) => {
            for (key, default) in defaults.iter() {
                match map.get_mut(key) {
                    Some(held) if key == "valuesObject" && !held.value.is_null() => {}
                    Some(held) => fill_in(held, default),
                    None => {
                        map.insert(key.clone(), default.clone());
                    }
                }
            }
        }
        _ => {
            if is_blank(own) {
                *own = base.clone();
            }
        }
    }
}

fn is_object_name(name: &str) -> bool {
    let is_label = |label: &str| {
        !label.is_empty()
            && label.trim_matches('-') == label
            && label.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-')
    };
    name.len() <= LONGEST_NAME && name.split('.').all(is_label)
}

/// Argo CD makes no Application whose name comes twice.
fn without_repeats(outcomes: Vec<Outcome>) -> Vec<Outcome> {
    let mut kept = Vec::with_capacity(outcomes.len());
    let mut positions = HashMap::new();
    for outcome in outcomes {
        if let Outcome::Application(application) | Outcome::Broken(application, _) = &outcome {
            let position = *positions.entry(application.name().to_owned()).or_insert(kept.len());
            if position < kept.len() {
                let name = application.at(&["metadata", "name"]).unwrap_or(&application.root);
                let error = fault(
                    name,
                    "the generators give this name more than once, so Argo CD makes no such Application; \
                    in a git generator's `files`, a * also matches within subfolders",
                );
                kept[position] = Outcome::Broken(application.clone(), error);
                continue;
            }
        }
        kept.push(outcome);
    }
    kept
}
