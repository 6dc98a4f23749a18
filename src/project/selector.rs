//! helmfile's label selectors, which pick the releases of any kind of project.

use std::collections::BTreeMap;

use crate::report::{Error, Result, excerpt};

/// Alternatives, each a list of tests that must all hold. With none, everything matches.
#[derive(Clone, Default)]
pub(crate) struct Selectors(Vec<Vec<Test>>);

#[derive(Clone)]
struct Test {
    key: String,
    value: String,
    /// `key!=value`, which also holds where the label is absent.
    is_negated: bool,
}

/// A release's name, its namespace and the last part of its chart's name count as labels.
pub(crate) fn add_built_in_labels(labels: &mut BTreeMap<String, String>, name: &str, namespace: &str, chart: &str) {
    for (key, text) in [("name", name), ("namespace", namespace), ("chart", crate::folder::base_name(chart))] {
        labels.insert(key.to_owned(), text.to_owned());
    }
}

impl Selectors {
    pub fn parse(texts: &[String]) -> Result<Self> {
        let selector = |text: &String| text.split(',').map(Test::parse).collect();
        texts.iter().map(selector).collect::<Result<_>>().map(Self)
    }

    pub fn matches(&self, labels: &BTreeMap<String, String>) -> bool {
        let holds = |test: &Test| (labels.get(&test.key) == Some(&test.value)) != test.is_negated;
        self.0.is_empty() || self.0.iter().any(|tests| tests.iter().all(holds))
    }

    /// Whether every pair of their alternatives wants two values for one label.
    pub fn contradicts(&self, other: &Self) -> bool {
        let clash = |own: &[Test], other: &[Test]| own.iter().any(|test| other.iter().any(|that| test.excludes(that)));
        let all_clash = self.0.iter().all(|own| other.0.iter().all(|other| clash(own, other)));
        all_clash && !self.0.is_empty() && !other.0.is_empty()
    }
}

impl Test {
    fn parse(text: &str) -> Result<Self> {
        let (left, value) = text.split_once('=').unwrap_or_default();
        let key = left.strip_suffix('!').unwrap_or(left);
        let is_word = |word: &str| {
            !word.is_empty() && word.chars().all(|letter| letter.is_ascii_alphanumeric() || "_./+-".contains(letter))
        };
        if !is_word(key) || !is_word(value) {
            let detail = format!("the selector `{}` is malformed; write key=value or key!=value", excerpt(text));
            return Err(Error::invalid_request(detail));
        }
        Ok(Self { key: key.to_owned(), value: value.to_owned(), is_negated: key != left })
    }

    fn excludes(&self, other: &Self) -> bool {
        !self.is_negated && !other.is_negated && self.key == other.key && self.value != other.value
    }
}
