//! Finds the `ref+…` references in a tree, as helmfile's vals does, and puts their values in their place.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::backends::{Backends, Failure};
use super::files::{Sops, secret_in_place_of};
use super::state::Secrets;
use crate::dialect::Typing;
use crate::report::{Error, ErrorCode, Result};
use crate::source::{Loader, SourcePath};
use crate::value::{Map, Node, Stamp, Text, Value};
use crate::yaml;

/// A reference ends at a space, a line's end or a `+`, which it takes along. It never ends in a quote or a comma.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:secret)?ref\+(?<target>[^+:]*://[^+\n ]+[^+\n ",])\+?"#).expect("the pattern is valid")
});
static START: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?:secret)?ref\+").expect("the pattern is valid"));
const MOST_NESTED: usize = 9;

/// Looks up a request's secret references.
pub(crate) struct References {
    backends: Backends,
    secrets: Arc<Secrets>,
}

impl References {
    pub fn new(loader: Arc<Loader>, secrets: Arc<Secrets>, sops: Arc<Sops>) -> Self {
        Self { backends: Backends::new(loader, Arc::clone(&secrets), sops), secrets }
    }

    /// A copy of a tree, or of one text, with each reference replaced by its secret value. Paths start at `from`.
    pub fn expand(&self, node: &Node, from: &SourcePath) -> Result<Node> {
        let expansion = Expansion { backends: &self.backends, secrets: &self.secrets, from };
        Ok(expansion.node(node)?.unwrap_or_else(|| node.clone()))
    }
}

struct Expansion<'a> {
    backends: &'a Backends,
    secrets: &'a Secrets,
    from: &'a SourcePath,
}

impl Expansion<'_> {
    /// `None` if there is nothing to expand.
    fn node(&self, node: &Node) -> Result<Option<Node>> {
        let mut expanded = node.clone();
        let mut is_changed = false;
        match &node.value {
            Value::Text(text) => return self.scalar(node, text),
            Value::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    if let Some(item) = self.node(item)?
                        && let Some(items) = expanded.value.as_list_mut()
                    {
                        items[index] = item;
                        is_changed = true;
                    }
                }
            }
            Value::Map(map) => {
                if let Some(map) = self.map(map)? {
                    expanded.value = Value::Map(map);
                    is_changed = true;
                }
            }
            _ => {}
        }
        Ok(is_changed.then_some(expanded))
    }

    fn map(&self, map: &Map) -> Result<Option<Map>> {
        let mut expanded: Option<Map> = None;
        let mut included = Vec::new();
        for (key, node) in map.iter() {
            if let Some(entries) = self.included(key, node)? {
                expanded.get_or_insert_with(|| map.clone()).remove(key);
                included.push(entries);
            } else if let Some(node) = self.node(node)? {
                expanded.get_or_insert_with(|| map.clone()).insert(key.clone(), node);
            }
        }
        for (key, node) in included.iter().flat_map(Map::iter) {
            expanded.get_or_insert_default().set(key, node.clone());
        }
        Ok(expanded)
    }

    /// A reference that is the key of a map gives a YAML document, whose entries take that key's place.
    fn included(&self, key: &Text, node: &Node) -> Result<Option<Map>> {
        if node.value.as_map().is_none() {
            return Ok(None);
        }
        let Some(found) = self.scalar(&node.sibling(Value::Null), key)? else { return Ok(None) };
        let Some(text) = found.value.as_str().filter(|text| text != key) else { return Ok(None) };
        let not_a_map = |error: Error| match error.code() {
            ErrorCode::InvalidSource => {
                Error::invalid_source("a secret reference that is a key must give a YAML map").with_place(node.place())
            }
            _ => error,
        };
        let document = yaml::read_first(text, Typing::Helmfile, self.backends.budget()).map_err(not_a_map)?;
        Ok(document.stamped(&Stamp::like(&found), self.backends.budget())?.root.value.as_map().cloned())
    }

    fn scalar(&self, node: &Node, text: &str) -> Result<Option<Node>> {
        if !text.contains("ref+") || !REFERENCE.is_match(text) {
            return Ok(None);
        }
        let secrets = self.secrets;
        secrets.note_use();
        if let Some(writer) = node.writer().filter(|_| text.contains("ref+echo:")) {
            secrets.conceal(writer.name());
        }
        // Only a reference that stands in the open, with no secret put into it, may be spoken of.
        let is_public = !node.is_secret() && innermost(text).is_none();
        // The reference's own place is where to mend it, and no missing secret may pass for a missing file.
        let located = |error: Error| {
            let inner = error.place().source.as_ref().filter(|_| is_public).map(|_| error.to_string());
            let error = error.map_detail(|detail| inner.unwrap_or_else(|| detail.to_owned()));
            error.recode(ErrorCode::SourceNotFound, ErrorCode::InvalidSource).with_place(node.place())
        };
        match self.text(text, is_public) {
            Ok(found) => Ok(Some(secret_in_place_of(node, found.value.clone()).with_via(&found))),
            Err(Failure::Broken(error)) => Err(located(error)),
            Err(Failure::Unreadable(error)) => {
                self.backends.budget().take_turn()?;
                secrets.skip(located(error))?;
                Ok(Some(secret_in_place_of(node, Value::text(text))))
            }
        }
    }

    /// A reference that is the whole text keeps its value's type.
    fn text(&self, text: &str, is_public: bool) -> Result<Node, Failure> {
        let text = self.without_nested(text)?;
        let mut expanded = String::new();
        let mut end = 0;
        for reference in REFERENCE.captures_iter(&text) {
            let range = reference.get_match().range();
            let found = self.backends.look_up(&reference["target"], is_public, self.from)?;
            if range.len() == text.len() {
                return Ok(found);
            }
            let printed = printed(&found.value);
            self.backends.budget().charge_memory(2 * printed.len())?;
            expanded.push_str(&text[end..range.start]);
            expanded.push_str(&printed);
            end = range.end;
        }
        Ok(Value::text(expanded + &text[end..]).into())
    }

    /// Expands the references that stand within other ones, from the last to the first.
    fn without_nested(&self, text: &str) -> Result<String, Failure> {
        let mut text = text.to_owned();
        for _ in 0..=MOST_NESTED {
            let Some(reference) = innermost(&text) else { return Ok(text) };
            let found = self.backends.look_up(&reference["target"], false, self.from)?;
            if found.value.is_null() {
                return Err(Error::invalid_source("a secret reference within another one gives no scalar").into());
            }
            let range = reference.get_match().range();
            let printed = printed(&found.value);
            self.backends.budget().charge_memory(2 * printed.len())?;
            text.replace_range(range, &printed);
        }
        Err(Error::invalid_source(format!("this text has more than {MOST_NESTED} nested secret references")).into())
    }
}

/// The last reference that nothing sets apart from the one before it.
fn innermost(text: &str) -> Option<regex::Captures<'_>> {
    let starts: Vec<_> = START.find_iter(text).collect();
    let is_joined =
        |pair: &&[regex::Match<'_>]| !text[pair[0].end()..pair[1].start()].contains([' ', '\n', '\r', '\t', '"', ',']);
    let last = starts.windows(2).rev().filter(is_joined).take(MOST_NESTED + 1);
    last.map(|pair| pair[1].start()).find_map(|start| REFERENCE.captures_at(text, start))
}

/// As Go prints it.
fn printed(value: &Value) -> String {
    match value {
        Value::Text(text) => text.to_string(),
        Value::Null => "<nil>".to_owned(),
        other => crate::json::scalar_to_string(other),
    }
}
