//! What the manifests tell of the kustomize-controller that they install.

use super::inventory::Inventory;
use crate::project::objects::{Object, fields};
use crate::value::Node;

const GATE: &str = "StrictPostBuildSubstitutions=";

/// Whether kustomize-controller fails on a variable that nothing sets. It does from 1.9, which came with Flux 2.9.
pub(super) fn refuses_unset_variables(inventory: &Inventory) -> bool {
    let controller = inventory.named("kustomize-controller").filter(|object| object.is("apps", "Deployment"));
    let instance = inventory.named("flux").filter(|object| object.is("fluxcd.controlplane.io", "FluxInstance"));
    controller.chain(instance).any(|object| gate_in(&object.root).unwrap_or_else(|| is_strict_by_default(object)))
}

fn is_strict_by_default(object: &Object) -> bool {
    if let Some(version) = object.at(&["spec", "distribution", "version"]) {
        return is_at_least(&fields::written(version), (2, 9));
    }
    let containers = object.at(&["spec", "template", "spec", "containers"]);
    let images = containers
        .iter()
        .flat_map(|list| list.value.nodes())
        .filter_map(|container| container.get("image")?.value.as_str());
    match images.filter_map(|image| image.split_once("kustomize-controller:")).next() {
        Some((_, tag)) => is_at_least(tag, (1, 9)),
        None => is_at_least(object.text(&["metadata", "labels", "app.kubernetes.io/version"]), (2, 9)),
    }
}

/// A range such as `2.x` tells nothing of the version that runs.
fn is_at_least(version: &str, least: (u32, u32)) -> bool {
    let mut numbers =
        version.trim_start_matches(['v', '>', '=', '~', '^', ' ']).split('.').map(|part| part.parse().ok());
    numbers.next().flatten().zip(numbers.next().flatten()).is_some_and(|own| own >= least)
}

/// The last setting of the feature gate, in an argument or in a FluxInstance's patch.
fn gate_in(node: &Node) -> Option<bool> {
    match node.value.as_str() {
        Some(text) => text.rsplit_once(GATE).map(|(_, setting)| setting.starts_with(['t', 'T', '1'])),
        None => node.value.nodes().filter_map(gate_in).last(),
    }
}
