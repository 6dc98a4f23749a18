//! A Kustomization's `postBuild`, as it is written.

use std::collections::BTreeMap;

use super::key::Key;
use crate::project::objects::fields::{self, fault};
use crate::report::{Result, excerpt};
use crate::value::{Node, Text};

pub(super) struct PostBuild {
    pub inline: BTreeMap<Text, Node>,
    /// Whether Flux takes those names.
    pub inline_names: Result<()>,
    /// In the order of `substituteFrom`, where the later wins.
    pub sources: Vec<Source>,
    /// Without this, Flux leaves the text alone if there is not one variable.
    pub is_always: bool,
}

pub(super) struct Source {
    pub key: Key,
    pub is_optional: bool,
    pub origin: Node,
}

impl PostBuild {
    /// `key_of` is told the kind and the name of an object beside the Kustomization.
    pub fn read(node: &Node, key_of: impl Fn(&str, &str) -> Key) -> Result<Self> {
        let source = |origin: &Node| {
            let key = key_of(fields::required(origin, "kind")?, fields::required(origin, "name")?);
            Ok(Source { key, is_optional: fields::flag(origin, "optional")?, origin: origin.clone() })
        };
        Ok(Self {
            inline: fields::entries(node, "substitute")?.map(|(name, value)| (name.clone(), value.clone())).collect(),
            inline_names: check_identifiers(fields::entries(node, "substitute")?),
            sources: fields::list(node, "substituteFrom")?.iter().map(source).collect::<Result<_>>()?,
            is_always: fields::text(node, "substituteStrategy")? == Some("Always"),
        })
    }

    pub fn sources(&self) -> impl Iterator<Item = &Key> {
        self.sources.iter().map(|source| &source.key)
    }
}

pub(super) fn check_identifiers<'n>(mut variables: impl Iterator<Item = (&'n Text, &'n Node)>) -> Result<()> {
    let is_identifier = |name: &str| {
        name.starts_with(|first: char| !first.is_ascii_digit())
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
    };
    match variables.find(|(name, _)| !is_identifier(name)) {
        Some((name, node)) => Err(fault(node, format!("Flux takes no variable named `{}`", excerpt(name)))),
        None => Ok(()),
    }
}
