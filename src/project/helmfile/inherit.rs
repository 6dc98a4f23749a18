//! `inherit` and `defaultInherit`: a release on top of its templates.

use super::errors::listed;
use super::field::{fault, text_of};
use super::spec::{Inherit, Spec};
use super::state::State;
use crate::budget::Budget;
use crate::report::Result;
use crate::value::Node;

/// The release with all that it inherits. Call it in the order of the releases: see [`super::spec::SharedField`].
pub(super) fn resolve(mut release: Spec, state: &State, budget: &Budget) -> Result<Spec> {
    if !state.default_inherit.is_empty() {
        release.inherit = with_defaults(&release.inherit, &state.default_inherit);
    }
    let mut merged = Inheritance { state, budget, path: Vec::new() }.merge(release)?;
    merged.installed.detach();
    merged.installed_template.detach();
    merged.condition_template.detach();
    merged.missing_file_handler.detach();
    Ok(merged)
}

/// The default templates come first, but for those that the release names itself.
fn with_defaults(own: &[Inherit], defaults: &[Node]) -> Vec<Inherit> {
    let name = |inherit: &Inherit| text_of(inherit.template.as_ref()).trim().to_owned();
    let mut all: Vec<Inherit> = Vec::new();
    for default in defaults {
        let default = Inherit { template: Some(default.clone()), except: Vec::new() };
        if !all.iter().chain(own).any(|named| name(named) == name(&default)) {
            all.push(default);
        }
    }
    all.extend_from_slice(own);
    all.retain(|inherit| !name(inherit).is_empty());
    all
}

struct Inheritance<'a> {
    state: &'a State,
    budget: &'a Budget,
    /// The templates that are being merged, outermost first.
    path: Vec<String>,
}

impl Inheritance<'_> {
    fn merge(&mut self, spec: Spec) -> Result<Spec> {
        // helmfile gives up on all of a release's templates at one that has no name.
        if spec.inherit.is_empty() || spec.inherit.iter().any(|inherit| inherit.template.is_none()) {
            return Ok(spec);
        }
        let mut merged = Spec::default();
        for inherit in &spec.inherit {
            let Some(name) = &inherit.template else { continue };
            let mut template = self.template(name)?;
            for field in &inherit.except {
                leave_out(&mut template, field)?;
            }
            overlay(&mut merged, template);
        }
        overlay(&mut merged, spec);
        Ok(merged)
    }

    fn template(&mut self, named: &Node) -> Result<Spec> {
        let name = text_of(Some(named)).trim();
        let Some(template) = self.state.templates.get(name) else {
            let known = listed(self.state.templates.keys());
            return Err(fault(
                named,
                format!("there is no template `{}`; the templates are: {known}", named.quoted(name)),
            ));
        };
        if self.path.iter().any(|outer| outer == name) {
            return Err(fault(named, format!("templates inherit in a cycle: {} -> {name}", self.path.join(" -> "))));
        }
        self.budget.check_depth(self.path.len() + 1)?;
        self.budget.nodes(weight(template))?;
        self.path.push(name.to_owned());
        let merged = self.merge(template.clone());
        self.path.pop();
        merged
    }
}

/// About how many nodes a copy takes.
fn weight(spec: &Spec) -> usize {
    let sets = [&spec.set, &spec.set_template, &spec.set_string, &spec.env].into_iter().flatten();
    let entries = spec.values.len() + spec.values_template.len() + spec.secrets.len() + spec.patches.iter().count();
    let others = spec.labels.len() + spec.inherit.len() + spec.warnings.len();
    size_of::<Spec>() / size_of::<Node>() + entries + others + sets.map(|set| 2 + set.values.len()).sum::<usize>()
}

fn leave_out(spec: &mut Spec, field: &Node) -> Result<()> {
    match text_of(Some(field)) {
        "labels" => spec.labels.clear(),
        "values" => spec.values.clear(),
        "valuesTemplate" => spec.values_template.clear(),
        "secrets" => spec.secrets.clear(),
        "set" => spec.set.clear(),
        "setTemplate" => spec.set_template.clear(),
        "setString" => spec.set_string.clear(),
        _ => {
            let detail = "`except` takes labels, values, valuesTemplate, secrets, set, setTemplate and setString";
            return Err(fault(field, detail));
        }
    }
    Ok(())
}

/// Lists join, and any other field that is not empty wins. To Go, `false` is empty.
fn overlay(lower: &mut Spec, upper: Spec) {
    let is_filled = |node: &Node| !text_of(Some(node)).is_empty();
    lower.origin = upper.origin;
    lower.name = upper.name.or(lower.name.take());
    lower.namespace = upper.namespace.or(lower.namespace.take());
    lower.chart = upper.chart.or(lower.chart.take());
    lower.version = upper.version.or(lower.version.take());
    lower.kube_context = upper.kube_context.or(lower.kube_context.take());
    lower.condition = upper.condition.or(lower.condition.take());
    lower.path_prefix = upper.path_prefix.or(lower.path_prefix.take());
    lower.dependency = upper.dependency.or(lower.dependency.take());
    lower.force_namespace = upper.force_namespace.or(lower.force_namespace.take());
    lower.fault = upper.fault.or(lower.fault.take());
    lower.ignores_missing_branch = lower.ignores_missing_branch.max(upper.ignores_missing_branch);
    lower.devel = lower.devel.max(upper.devel);
    lower.skip_deps = lower.skip_deps.max(upper.skip_deps);
    lower.skips_schemas |= upper.skips_schemas;
    lower.installed.overlay(&upper.installed, |installed| *installed);
    lower.installed_template.overlay(&upper.installed_template, is_filled);
    lower.condition_template.overlay(&upper.condition_template, is_filled);
    lower.missing_file_handler.overlay(&upper.missing_file_handler, is_filled);
    lower.labels.extend(upper.labels);
    lower.values.extend(upper.values);
    lower.values_template.extend(upper.values_template);
    lower.secrets.extend(upper.secrets);
    lower.set.extend(upper.set);
    lower.set_template.extend(upper.set_template);
    lower.set_string.extend(upper.set_string);
    lower.env.extend(upper.env);
    lower.patches.json.extend(upper.patches.json);
    lower.patches.merge.extend(upper.patches.merge);
    lower.patches.transformers.extend(upper.patches.transformers);
    lower.settings.join(upper.settings);
    lower.warnings.extend(upper.warnings);
}
