//! Which objects a patch or a replacement is meant for.

use regex::{Regex, RegexBuilder};

use super::resources::{Id, Resource, Resources};
use crate::budget::Budget;
use crate::project::objects::fields::{self, fault};
use crate::project::objects::{LabelSelector, Object};
use crate::report::Result;
use crate::value::Node;

const LARGEST_REGEX: usize = 1 << 20;

pub(super) struct Selector {
    group: Pattern,
    version: Pattern,
    kind: Pattern,
    name: Pattern,
    namespace: Pattern,
    labels: LabelSelector,
    annotations: LabelSelector,
}

/// A regular expression that must match a whole name. Most are just names, which need no compiling.
enum Pattern {
    Any,
    Exact(String),
    /// A name with dots, each of which stands for any character.
    Dotted(String),
    Regex(Regex),
}

impl Pattern {
    fn read(node: &Node, key: &str, budget: &Budget) -> Result<Self> {
        let Some(text) = fields::text(node, key)? else { return Ok(Self::Any) };
        if text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_:.".contains(&byte)) {
            return Ok(if text.contains('.') { Self::Dotted(text.to_owned()) } else { Self::Exact(text.to_owned()) });
        }
        regex(&format!("^(?:{text})$"), node, budget).map(Self::Regex)
    }

    fn exact(&self) -> Option<&str> {
        if let Self::Exact(text) = self { Some(text) } else { None }
    }

    fn matches(&self, name: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Exact(text) => text == name,
            Self::Dotted(text) => {
                text.len() == name.len() && text.bytes().zip(name.bytes()).all(|(own, byte)| own == byte || own == b'.')
            }
            Self::Regex(regex) => regex.is_match(name),
        }
    }
}

/// `origin` is the setting that holds the pattern.
pub(super) fn regex(pattern: &str, origin: &Node, budget: &Budget) -> Result<Regex> {
    budget.take_turn()?;
    let built = RegexBuilder::new(pattern).size_limit(LARGEST_REGEX).build();
    built.map_err(|_| fault(origin, "kustomize takes this as a regular expression, and it is not a valid one"))
}

impl Selector {
    pub fn read(node: &Node, budget: &Budget) -> Result<Self> {
        Ok(Self {
            group: Pattern::read(node, "group", budget)?,
            version: Pattern::read(node, "version", budget)?,
            kind: Pattern::read(node, "kind", budget)?,
            name: Pattern::read(node, "name", budget)?,
            namespace: Pattern::read(node, "namespace", budget)?,
            labels: LabelSelector::from_text(node, "labelSelector")?,
            annotations: LabelSelector::from_text(node, "annotationSelector")?,
        })
    }

    /// A patch's targets. A name or a namespace may be the object's first or its latest.
    pub fn targets(&self, resources: &Resources) -> Vec<usize> {
        self.among(resources, |resource| {
            let object = &resource.object;
            if !self.kind.matches(object.kind()) || !self.matches_api(object) || !self.matches_metadata(object) {
                return false;
            }
            let ids = [resource.original_id(), resource.id()];
            ids.iter().any(|id| self.name.matches(&id.name))
                && ids.iter().any(|id| self.namespace.matches(&id.namespace))
        })
    }

    /// The positions of those that pass a test, which must ask for this name, namespace and labels.
    pub fn among(&self, resources: &Resources, test: impl Fn(&Resource) -> bool) -> Vec<usize> {
        match (self.name.exact(), self.labels.required_value()) {
            (None, Some(value)) => resources.find_labelled(value, test),
            (name, _) => resources.find(name, self.namespace.exact(), test),
        }
    }

    /// Whether it fits anything that the object was ever called, as a replacement asks.
    pub fn matches_any_id(&self, resource: &Resource) -> bool {
        let object = &resource.object;
        // Here the latest namespace counts as it is written, even if that is none.
        let latest = Id { namespace: object.namespace().into(), ..resource.id() };
        let fits = |id: &Id| {
            self.kind.matches(&id.kind) && self.name.matches(&id.name) && self.namespace.matches(&id.namespace)
        };
        self.matches_api(object) && (fits(&latest) || resource.former.iter().any(fits))
    }

    pub fn matches_metadata(&self, object: &Object) -> bool {
        self.labels.matches(object.at(&["metadata", "labels"]))
            && self.annotations.matches(object.at(&["metadata", "annotations"]))
    }

    pub fn names_an_id(&self) -> bool {
        let patterns = [&self.group, &self.version, &self.kind, &self.name, &self.namespace];
        patterns.iter().any(|pattern| !matches!(pattern, Pattern::Any))
    }

    pub fn names_metadata(&self) -> bool {
        !self.labels.is_empty() || !self.annotations.is_empty()
    }

    fn matches_api(&self, object: &Object) -> bool {
        self.group.matches(object.group()) && self.version.matches(object.version())
    }
}
