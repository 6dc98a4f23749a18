//! The last steps of a build: hashes join the names, and the fields that `nameReference` lists follow every renaming.

use super::field_specs::{Config, KindFilter};
use super::name_hash::name_hash;
use super::resources::{Resource, Resources};
use crate::budget::Budget;
use crate::project::objects::fields::{self, fault};
use crate::project::objects::{DeferredError, Object};
use crate::report::{Result, excerpt};
use crate::value::{Node, Text, Value};

pub(super) fn add_hashes(resources: &mut Resources, budget: &Budget) -> Result<()> {
    for position in resources.find(None, None, |resource| resource.needs_hash) {
        resources.edit(position, budget, |resource| {
            resource.remember_id();
            let name = Value::text(format!("{}-{}", resource.object.name(), name_hash(&resource.object)));
            let root = &mut resource.object.root;
            fields::set(root, &["metadata", "name"], root.sibling(name));
            Ok(())
        })?;
    }
    Ok(())
}

pub(super) fn follow_names(resources: &mut Resources, config: &mut Config, budget: &Budget) -> Result<()> {
    if config.references.is_empty() {
        return Ok(());
    }
    let candidates = resources.clone();
    // Kustomize takes the kinds in a fixed order, which matters where a ConfigMap and a Secret share a name.
    config.references.sort_by_key(|(referent, _)| (referent.kind != "ConfigMap", referent.kind != "Secret"));
    resources.edit_all(budget, |resource| {
        for (referent, spec) in &config.references {
            if spec.filter.matches(&resource.object) {
                let reference = Reference { referrer: &resource.clone(), referent, candidates: &candidates };
                spec.visit(&mut resource.object, None, budget, &mut |node| reference.follow(node))?;
            }
        }
        Ok(())
    })
}

/// `vars` are not implemented, so each field that one would change gets a deferred error.
pub(super) fn defer_errors_of_vars(resources: &mut Resources, config: &Config, budget: &Budget) -> Result<()> {
    let specs = config.section("varReference");
    for var in &config.vars {
        let name = fields::required(var, "name")?;
        let cause =
            fault(var, format!("kustomize's `vars` are not implemented; make `{}` a replacement", excerpt(name)));
        let use_of_it = format!("$({name})");
        let mut defer = |node: &mut Node| {
            if std::iter::once(&*node).chain(node.value.nodes()).any(|node| fields::written(node).contains(&use_of_it))
            {
                node.defer_error(cause.clone());
            }
            Ok(())
        };
        resources.edit_all(budget, |resource| {
            specs.iter().try_for_each(|spec| spec.visit(&mut resource.object, None, budget, &mut defer))
        })?;
    }
    Ok(())
}

struct Reference<'a> {
    referrer: &'a Resource,
    referent: &'a KindFilter,
    candidates: &'a Resources,
}

impl Reference<'_> {
    /// The field is a name, a map with a `name`, or a list of either.
    fn follow(&self, field: &mut Node) -> Result<()> {
        if let Some(items) = field.value.as_list_mut() {
            return items.iter_mut().try_for_each(|item| self.follow(item));
        }
        let is_map = field.value.as_map().is_some();
        let name = if is_map { fields::required(field, "name")? } else { field.value.as_str().unwrap_or_default() };
        let Some(found) = self.find(name, fields::text(field, "namespace")?, field)? else { return Ok(()) };
        if !is_map {
            field.value = Value::text(found.name());
            return Ok(());
        }
        for (key, text) in [("name", found.name()), ("namespace", found.namespace())] {
            if !text.is_empty() {
                fields::set(field, &[key], field.get(key).unwrap_or(field).sibling(Value::text(text)));
            }
        }
        Ok(())
    }

    fn find(&self, name: &str, namespace: Option<&str>, field: &Node) -> Result<Option<&Object>> {
        let own_namespace = self.referrer.id().namespace;
        let has_namespace = matches!(&*self.referent.kind, "ConfigMap" | "Secret");
        let positions = self.candidates.find(Some(name), has_namespace.then_some(&own_namespace), |candidate| {
            let current = candidate.id().namespace;
            let is_visible = current == own_namespace || current.is_empty() || own_namespace.is_empty();
            is_visible
                && namespace
                    .is_none_or(|namespace| namespace == current || namespace == candidate.original_id().namespace)
                && candidate.former.iter().any(|id| id.name == name)
                && candidate.former.iter().any(|id| self.referent.matches_as(&candidate.object, &id.kind))
        });
        let mut found: Vec<&Resource> = positions.into_iter().filter_map(|at| self.candidates.get(at)).collect();
        // Of several, it is the one that passed through the same prefixes and suffixes as the referrer.
        for none_fits_any in [true, false] {
            if found.len() > 1 {
                found.retain(|candidate| {
                    end_alike(&candidate.prefixes, &self.referrer.prefixes, none_fits_any)
                        && end_alike(&candidate.suffixes, &self.referrer.suffixes, none_fits_any)
                });
            }
        }
        if found.iter().any(|other| other.object.name() != found[0].object.name()) {
            return Err(fault(field, "more than one object had this name, and kustomize cannot choose"));
        }
        Ok(found.first().map(|resource| &resource.object))
    }
}

fn end_alike(first: &[Text], second: &[Text], none_fits_any: bool) -> bool {
    if first.is_empty() != second.is_empty() {
        return none_fits_any;
    }
    first.ends_with(second) || second.ends_with(first)
}
