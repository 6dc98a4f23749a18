//! What `valuesFrom` gave before a patch changed it, for the history of the values.

use super::inventory::Applied;
use super::key::Key;
use super::state::Flux;
use crate::project::objects::{DataValue, fields};
use crate::value::{Node, Value};

pub(super) const DEFAULT_KEY: &str = "values.yaml";

/// The text that a reference led to.
pub(super) struct Dropped {
    pub reference: Node,
    pub text: Node,
    /// The line of the patch that dropped it.
    pub cause: Node,
}

impl Flux<'_> {
    /// Each is as the manifests have it, since it is not worth a key, a variable or a look at the cluster.
    pub(super) fn dropped_texts(&self, release: &Applied) -> Vec<Dropped> {
        let Some(spec) = release.object.at(&["spec"]) else { return Vec::new() };
        let current: Vec<&Node> = spec.get("valuesFrom").into_iter().flat_map(|list| list.value.nodes()).collect();
        let identity = |reference: &Node| {
            let (key, _) = self.written_value(release, reference)?;
            Some((
                key,
                values_key(reference).to_owned(),
                reference.get("targetPath").map(|path| fields::written(path).into_owned()),
            ))
        };
        let mut found = Vec::new();
        let mut keep = |reference: &Node, value: DataValue, cause: &Node| {
            let text = value.text().ok().filter(|text| !fields::written(text).contains("ENC["));
            found.extend(text.map(|text| Dropped { reference: reference.clone(), text, cause: cause.clone() }));
        };
        let mut known: Vec<_> = current.iter().map(|reference| identity(reference)).collect();
        for (reference, cause) in former_references(spec) {
            let own = identity(&reference);
            if let Some((_, value)) = self.written_value(release, &reference).filter(|_| !known.contains(&own)) {
                keep(&reference, value, &cause);
                known.push(own);
            }
        }
        // A patch of the ConfigMap or the Secret replaces its whole text.
        for reference in current {
            let Some((_, value)) = self.written_value(release, reference) else { continue };
            for older in value.node.overrode() {
                keep(reference, DataValue { node: older.clone(), ..value }, &value.node);
            }
        }
        found
    }

    /// Kustomize adds a generator's hash only to the references that are left at its end.
    fn written_value(&self, release: &Applied, reference: &Node) -> Option<(Key, DataValue)> {
        let named = release.sibling(reference.get("kind")?.value.as_str()?, reference.get("name")?.value.as_str()?);
        let key = if self.inventory.knows(&named) { named } else { self.inventory.hashed.get(&named)?.clone() };
        let applied = self.inventory.find(&key, &release.owner).ok()??;
        let value = applied.data().ok()?.0.get(values_key(reference))?.clone();
        Some((key, value))
    }
}

fn values_key(reference: &Node) -> &str {
    reference.get("valuesKey").and_then(|key| key.value.as_str()).filter(|key| !key.is_empty()).unwrap_or(DEFAULT_KEY)
}

/// Each item that `valuesFrom` once had, with the node that took its place.
fn former_references(spec: &Node) -> Vec<(Node, Node)> {
    let nulls = spec.removed().iter().filter(|(key, _)| key == "valuesFrom").map(|(_, null)| null);
    let mut former = Vec::new();
    for latest in nulls.chain(spec.get("valuesFrom")) {
        for list in latest.overrode() {
            former.extend(list.value.nodes().map(|item| (item.clone(), latest.clone())));
        }
        for list in latest.overrode().iter().chain([latest]) {
            for item in list.value.nodes().chain(list.removed().iter().map(|(_, null)| null)) {
                former.extend(item.overrode().iter().map(|older| (older.clone(), item.clone())));
                former.extend(with_former_fields(item));
            }
        }
    }
    former
}

/// The item as it was before each patch of one of its fields.
fn with_former_fields(item: &Node) -> Vec<(Node, Node)> {
    let mut former = Vec::new();
    for (key, field) in item.value.as_map().into_iter().flat_map(|map| map.iter()) {
        for older in field.overrode() {
            let mut before = item.clone();
            fields::set(&mut before, &[key], older.clone());
            former.push((before, field.clone()));
        }
    }
    former
}

/// Puts dropped values into the history of `values`: below the value at the same place, or as removed by `cause`.
pub(super) fn remember(values: &mut Node, dropped: &Node, cause: &Node) {
    for (key, old) in dropped.value.as_map().into_iter().flat_map(|map| map.iter()) {
        match values.value.as_map_mut().and_then(|map| map.get_mut(key)) {
            Some(held) if held.value.as_map().is_some() && old.value.as_map().is_some() => remember(held, old, cause),
            Some(held) => held.shadow(old.clone()),
            None => {
                let mut null = cause.sibling(Value::Null);
                null.shadow(old.clone());
                values.record_removal(key.clone(), null);
            }
        }
    }
}
