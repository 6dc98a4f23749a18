//! The variables of a Kustomization's `postBuild`. Each is looked up when it is used, so one that cannot be read
//! is no error until then.

use std::sync::Arc;

use super::controller::refuses_unset_variables;
use super::data::Found;
use super::inventory::Owner;
use super::post_build::{PostBuild, Source, check_identifiers};
use super::state::Flux;
use crate::project::objects::fields::{self, fault};
use crate::project::objects::{DataValue, stop_if_fatal};
use crate::report::{Error, Result, Warning, WarningCode, excerpt};
use crate::secrets::Wanted;
use crate::value::{Node, Value};

pub(super) enum Variable {
    Set(Node),
    Unset,
    Unknown(Error),
}

/// A `postBuild` with its sources found.
pub(super) struct Variables<'v, 'a> {
    flux: &'v Flux<'a>,
    post_build: &'v PostBuild,
    found: Vec<Found>,
    /// The number of variables whose own values led here.
    depth: usize,
    pub warnings: Vec<Warning>,
}

impl<'v, 'a> Variables<'v, 'a> {
    pub fn of(owner: &'v Arc<Owner>, flux: &'v Flux<'a>, depth: usize) -> Result<Option<Self>> {
        let Some(post_build) = &owner.post_build else { return Ok(None) };
        let mut found = Vec::new();
        for source in &post_build.sources {
            found.push(match flux.find_data(&source.key, owner) {
                Ok(found) => found,
                Err(error) => {
                    stop_if_fatal(&error, flux.kustomizer.reader.budget())?;
                    Found::Unreadable(error)
                }
            });
        }
        let may_have_variables = |(source, found): (&Source, &Found)| match found {
            Found::Data(held) => !held.data.0.is_empty(),
            Found::Absent(_) => !source.is_optional,
            Found::Unreadable(_) => true,
        };
        let substitutes = post_build.is_always
            || !post_build.inline.is_empty()
            || post_build.sources.iter().zip(&found).any(may_have_variables);
        Ok(substitutes.then_some(Self { flux, post_build, found, depth, warnings: Vec::new() }))
    }

    /// One name that is not an identifier makes Flux refuse them all.
    pub fn check_names(&self) -> Result<()> {
        self.post_build.inline_names.clone()?;
        for found in &self.found {
            let Found::Data(held) = found else { continue };
            let check = || check_identifiers(held.data.0.iter().map(|(name, entry)| (name, &entry.node)));
            held.applied.as_ref().map_or_else(check, |applied| applied.variable_names.get_or_init(check).clone())?;
        }
        Ok(())
    }

    pub fn get(&mut self, name: &str) -> Result<Variable> {
        let value = match self.post_build.inline.get(name) {
            Some(node) => DataValue { node: node.clone(), is_base64: false }.text().map(Some),
            None => self.get_from_sources(name),
        };
        let known = value.and_then(|value| value.as_ref().map_or(Ok(()), fields::check_one).map(|()| value));
        Ok(match known {
            Ok(Some(node)) => Variable::Set(node),
            Ok(None) => Variable::Unset,
            Err(error) => {
                stop_if_fatal(&error, self.flux.kustomizer.reader.budget())?;
                Variable::Unknown(error)
            }
        })
    }

    /// Warns of a variable in `node` that is not set and has no default, or fails if Flux does.
    pub fn report_unset(&mut self, name: &str, node: &Node) -> Result<()> {
        let variable = if node.is_secret() { "a variable here".to_owned() } else { format!("${{{}}}", excerpt(name)) };
        let mend = "set it, give it a default with :=, or write $${ to keep it as text";
        let is_cluster_read = self.flux.kustomizer.reader.options.cluster;
        let is_certain = is_cluster_read || self.found.iter().all(|found| matches!(found, Found::Data(_)));
        if is_certain && refuses_unset_variables(&self.flux.inventory) {
            let detail = format!("nothing sets {variable}, which the Flux that the manifests install refuses; {mend}");
            return Err(fault(node, detail));
        }
        let detail = format!("nothing sets {variable}, so Flux makes it empty, and fails from 2.9 on; {mend}");
        let warning = Warning::new(WarningCode::UnsetVariable, detail).with_place(node.place());
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
        Ok(())
    }

    /// A source that cannot be read may set any variable. It is passed over, with a warning, if it is optional or
    /// if an earlier one sets the variable.
    fn get_from_sources(&mut self, name: &str) -> Result<Option<Node>> {
        let is_cluster_read = self.flux.kustomizer.reader.options.cluster;
        let mut passed = Vec::new();
        let mut needed = Vec::new();
        let mut value = None;
        for (source, found) in self.post_build.sources.iter().zip(&self.found).rev() {
            match found {
                Found::Data(held) => {
                    value = self.flux.entry(held, name, Wanted::Text, self.depth + 1, &mut self.warnings)?
                }
                Found::Absent(_) if source.is_optional && is_cluster_read => {}
                Found::Absent(cause) if source.is_optional => passed.push((source, cause)),
                Found::Absent(cause) | Found::Unreadable(cause) if is_cluster_read => {
                    return Err(fields::placed(cause.clone(), &source.origin));
                }
                Found::Absent(cause) | Found::Unreadable(cause) => {
                    passed.push((source, cause));
                    needed.push((source, cause));
                }
            }
            if value.is_some() {
                break;
            }
        }
        if let (None, [(last, _), ..]) = (&value, &needed[..]) {
            for (source, cause) in &needed {
                let cause = fields::placed(Error::clone(cause), &source.origin);
                self.warnings.push(self.flux.skip_secret(&source.key, cause, &source.origin)?);
            }
            return Ok(Some(last.origin.sibling(Value::text(format!("${{{name}}}"))).into_secret()));
        }
        for (source, cause) in passed {
            let detail = format!("this is taken not to set ${{{}}}: {}", excerpt(name), cause.detail());
            self.warnings.push(skipped(detail, &source.origin));
        }
        Ok(value)
    }
}

pub(super) fn skipped(detail: String, origin: &Node) -> Warning {
    Warning::new(WarningCode::SourceSkipped, detail).with_place(origin.place())
}
