//! Keys that a template or a substitution made of a secret.
//!
//! The node under such a key says so, and takes that through every merge. Whoever shows a path or a map asks the tree.

use std::collections::BTreeMap;

use super::Text;
use super::node::Node;
use super::path::{Step, parse_pointer, pointer};
use super::secret_text::MASK;
use crate::report::{Error, Place, Warning};

/// The secret keys of one map, each with its mask. The masks differ, so that the map keeps all its entries.
#[derive(Default)]
pub(crate) struct KeyMasks(BTreeMap<Text, Text>);

impl KeyMasks {
    /// For several versions of one map. A key that is secret in any is masked, and those of the first come first.
    pub fn of<'a>(versions: impl IntoIterator<Item = &'a Node>) -> Self {
        let mut masks = BTreeMap::new();
        for (key, _) in versions.into_iter().flat_map(entries).filter(|(_, node)| node.has_secret_key()) {
            let number = masks.len() + 1;
            masks
                .entry(key.clone())
                .or_insert_with(|| if number == 1 { MASK.into() } else { format!("{MASK}{number}").into() });
        }
        Self(masks)
    }

    pub fn key(&self, key: &Text) -> Text {
        self.0.get(key).unwrap_or(key).clone()
    }

    pub fn step(&self, step: &Step) -> Step {
        match step {
            Step::Key(key) => Step::Key(self.key(key)),
            Step::Index(_) => step.clone(),
        }
    }
}

/// With the keys that a null removed.
fn entries(map: &Node) -> impl Iterator<Item = (&Text, &Node)> {
    let removed = map.removed().iter().map(|(key, null)| (key, null));
    map.value.as_map().into_iter().flat_map(|map| map.iter()).chain(removed)
}

/// `path` with a mask for each key that is secret in one of these trees, or in what they overrode.
pub(crate) fn masked_path<'a>(trees: impl IntoIterator<Item = &'a Node>, path: &[Step]) -> Vec<Step> {
    let mut versions: Vec<&Node> = trees.into_iter().collect();
    let mut masked = Vec::new();
    for step in path {
        let children =
            versions.iter().filter_map(|version| version.value.child(step).or_else(|| removed_at(version, step)));
        let below: Vec<&Node> =
            children.flat_map(|child| [child].into_iter().chain(child.overrode().iter().rev())).collect();
        let is_secret = below.iter().any(|node| node.has_secret_key());
        masked.push(if is_secret { KeyMasks::of(versions).step(step) } else { step.clone() });
        versions = below;
    }
    masked
}

fn removed_at<'a>(map: &'a Node, step: &Step) -> Option<&'a Node> {
    let Step::Key(wanted) = step else { return None };
    map.removed().iter().find(|(key, _)| key == wanted).map(|(_, null)| null)
}

impl Node {
    /// Notes that a secret went into the key under which this stamped node stands.
    #[must_use]
    pub fn with_secret_key(self) -> Self {
        self.with_origin(|origin| origin.has_secret_key = true)
    }

    /// A copy of a stamped tree that was read out of a secret, in which every key is secret.
    #[must_use]
    pub fn with_secret_keys_within(&self) -> Self {
        let mut copy = self.clone();
        copy.value = self.value.map_children(|child| child.with_secret_keys_within().with_secret_key());
        copy
    }

    /// Masks the secret keys in a warning about this tree. Its words go too if they could name one.
    pub fn mask_keys_in_warning(&self, warning: &mut Warning) {
        let path = warning.place.pointer.as_deref().and_then(parse_pointer);
        let holds_one =
            path.and_then(|path| self.find(&path)).is_some_and(|node| node.value.nodes().any(Self::has_secret_key));
        if self.mask_keys_in_place(&mut warning.place) || holds_one {
            warning.code.summary().clone_into(&mut warning.detail);
        }
    }

    /// Masks the secret keys in an error about this tree, whose words name no key.
    pub fn mask_keys_in_error(&self, error: Error) -> Error {
        let mut place = error.place().clone();
        let mut violations = error.violations().to_vec();
        for place in violations.iter_mut().map(|violation| &mut violation.place).chain([&mut place]) {
            self.mask_keys_in_place(place);
        }
        error.with_place(place).with_violations(violations)
    }

    /// Whether there were any.
    fn mask_keys_in_place(&self, place: &mut Place) -> bool {
        let Some(path) = place.pointer.as_deref().and_then(parse_pointer) else { return false };
        let masked = masked_path([self], &path);
        if masked == path {
            return false;
        }
        place.pointer = Some(pointer(&masked));
        true
    }
}
