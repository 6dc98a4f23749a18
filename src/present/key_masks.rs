//! Hides the keys that were made of secrets, wherever a reply names them.

use std::collections::{BTreeMap, BTreeSet};

use super::masking::{MASK, Masking};
use crate::report::{Error, Place, Warning};
use crate::value::{SecretKeys, Step, Text, Value, parse_pointer, pointer};

/// Each secret key with its mask. The masks differ, so that a map keeps all its entries.
pub(crate) struct KeyMasks(BTreeMap<Text, Text>);

impl KeyMasks {
    pub fn new(keys: &SecretKeys, masking: Masking) -> Self {
        Self::of_several([(keys, masking)])
    }

    /// The sides of a diff must have the same mask for the same key.
    pub fn of_several<const N: usize>(requests: [(&SecretKeys, Masking); N]) -> Self {
        let masked = requests.into_iter().filter(|(_, masking)| *masking == Masking::Masked);
        let hidden = masked.flat_map(|(keys, _)| keys.all()).collect::<BTreeSet<Text>>().into_iter();
        let mask = |index: usize| if index == 0 { MASK.into() } else { format!("{MASK}{}", index + 1).into() };
        Self(hidden.enumerate().map(|(index, key)| (key, mask(index))).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn key(&self, key: &str) -> Text {
        self.0.get(key).cloned().unwrap_or_else(|| key.into())
    }

    pub fn value(&self, value: &Value) -> Value {
        match value {
            _ if self.is_empty() => value.clone(),
            Value::Map(map) => {
                Value::Map(map.iter().map(|(key, node)| (self.key(key), self.value(&node.value).into())).collect())
            }
            _ => value.map_children(|item| self.value(&item.value).into()),
        }
    }

    pub fn path(&self, path: &[Step]) -> Vec<Step> {
        let mask = |step: &Step| match step {
            Step::Key(key) => Step::Key(self.key(key)),
            Step::Index(_) => step.clone(),
        };
        path.iter().map(mask).collect()
    }

    pub fn pointer(&self, text: &str) -> String {
        parse_pointer(text).map_or_else(|| self.sentence(text), |path| pointer(&self.path(&path)))
    }

    pub fn warning(&self, warning: &mut Warning) {
        if !self.is_empty() {
            warning.place = self.place(&warning.place);
            warning.detail = self.sentence(&warning.detail);
        }
    }

    pub fn error(&self, error: Error) -> Error {
        if self.is_empty() {
            return error;
        }
        let mut violations = error.violations().to_vec();
        for violation in &mut violations {
            violation.place = self.place(&violation.place);
            violation.detail = self.sentence(&violation.detail);
        }
        let place = self.place(error.place());
        error.map_detail(|detail| self.sentence(detail)).with_place(place).with_violations(violations)
    }

    fn place(&self, place: &Place) -> Place {
        Place { pointer: place.pointer.as_deref().map(|text| self.pointer(text)), ..place.clone() }
    }

    /// A message may name a key by itself, or as a step of a pointer.
    pub fn sentence(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for (key, mask) in &self.0 {
            let as_step = pointer(&[Step::Key(key.clone())]);
            text = replace_word(&replace_word(&text, key, mask), &as_step[1..], mask);
        }
        text
    }
}

/// Leaves the longer words that only contain `word`.
fn replace_word(text: &str, word: &str, mask: &str) -> String {
    let mut replaced = String::new();
    let mut end = 0;
    for (start, _) in text.match_indices(word) {
        let after = start + word.len();
        if !text[..start].ends_with(char::is_alphanumeric) && !text[after..].starts_with(char::is_alphanumeric) {
            replaced.push_str(&text[end..start]);
            replaced.push_str(mask);
            end = after;
        }
    }
    replaced + &text[end..]
}
