//! The list generator, and the two that combine others.

use std::collections::{BTreeMap, BTreeSet};

use super::Set;
use super::parameters::as_decoded;
use super::render::Style;
use crate::json::{self, Output};
use crate::project::objects::fields::{self, fault};
use crate::project::objects::{LabelSelector, embedded};
use crate::report::{ErrorCode, Result, excerpt};
use crate::template::MissingKey;
use crate::value::{MergeStyle, Merger, Node, Value};

/// A matrix or a merge may hold another, and that one no further.
const DEEPEST_COMBINATION: usize = 1;

/// The generators in one item of `generators`, which is nearly always one.
pub(super) fn kinds_in(item: &Node) -> Result<Vec<(&str, &Node)>> {
    let entries = item.value.as_map().ok_or_else(|| fields::wrong_type(item, "a map"))?.iter();
    let kinds = entries.filter(|(key, node)| *key != "selector" && !node.value.is_null());
    let kinds: Vec<_> = kinds.map(|(key, node)| (key.as_str(), node)).collect();
    if kinds.is_empty() { Err(fault(item, "this names no generator")) } else { Ok(kinds) }
}

impl Set<'_, '_> {
    /// What one generator gives, less what the `selector` of its item leaves out.
    pub(super) fn selected(&self, kind: &str, settings: &Node, item: &Node, depth: usize) -> Result<Vec<Node>> {
        let generated = match kind {
            "list" => self.list(settings)?,
            "git" => self.git(settings)?,
            "clusters" => self.clusters(settings)?,
            "matrix" | "merge" if depth > DEEPEST_COMBINATION => {
                return Err(fault(settings, "Argo CD nests matrix and merge generators only once"));
            }
            "matrix" => self.matrix(settings, depth + 1)?,
            "merge" => self.merge(settings, depth + 1)?,
            other => {
                let detail = format!(
                    "valuesd does not run the `{}` generator; it runs list, git, clusters, matrix and merge",
                    excerpt(other)
                );
                return Err(fault(settings, detail));
            }
        };
        let Some(selector) = fields::at(item, &["selector"]).map(LabelSelector::from_fields).transpose()? else {
            return Ok(generated);
        };
        let mut kept = Vec::new();
        for parameters in generated {
            if selector.matches(Some(&self.flattened(&parameters)?)) {
                kept.push(parameters);
            }
        }
        Ok(kept)
    }

    fn list(&self, settings: &Node) -> Result<Vec<Node>> {
        let mut all = Vec::new();
        for element in fields::list(settings, "elements")? {
            if self.style == Style::Plain {
                refuse_all_but_text(element)?;
            }
            all.push(self.in_style(as_decoded(as_map(element)?))?);
        }
        if let Some(text) = fields::at(settings, &["elementsYaml"]) {
            let elements = embedded::first(text, self.context.budget())?;
            if !matches!(elements.value, Value::List(_) | Value::Null) {
                return Err(fields::wrong_type(&elements, "a list"));
            }
            for element in elements.value.nodes() {
                all.push(as_decoded(as_map(element)?));
            }
        }
        Ok(all)
    }

    /// `outer` is what a matrix's first generator gave, which the second may use.
    fn nested(&self, item: &Node, outer: Option<&Node>, depth: usize) -> Result<Vec<Node>> {
        let [(kind, settings)] = kinds_in(item)?[..] else {
            return Err(fault(item, "each item of a matrix or a merge is one generator"));
        };
        let Some(outer) = outer.filter(|outer| !outer.value.is_leaf()) else {
            return self.selected(kind, settings, item, depth);
        };
        self.context.budget().nodes(settings.value.size())?;
        self.selected(kind, &self.render_generator(kind, settings, outer)?, item, depth)
    }

    fn render_generator(&self, kind: &str, settings: &Node, outer: &Node) -> Result<Node> {
        self.render_map_with(settings, outer, &|key, node| match (kind, key) {
            ("git" | "clusters", "values") => self.render_values_early(node, outer),
            ("matrix" | "merge", "generators") => {
                self.render_map_with(node, outer, &|kind, settings| self.render_generator(kind, settings, outer))
            }
            _ => self.render_entry(key, node, outer),
        })
    }

    /// A value that needs its own generator's parameters waits for them.
    fn render_values_early(&self, values: &Node, outer: &Node) -> Result<Node> {
        let style = if self.style == Style::Plain { Style::Plain } else { Style::Go(MissingKey::Error) };
        let strict = Set { style, ..*self };
        let mut rendered = values.clone();
        for (key, node) in values.value.as_map().into_iter().flat_map(|map| map.iter()) {
            match strict.render_text(node, outer) {
                Ok(text) => {
                    if let Some(map) = rendered.value.as_map_mut() {
                        map.insert(key.clone(), text);
                    }
                }
                Err(error) if error.code() == ErrorCode::TemplateFailed => {}
                Err(error) => return Err(error),
            }
        }
        Ok(rendered)
    }

    fn matrix(&self, settings: &Node, depth: usize) -> Result<Vec<Node>> {
        let [first, second] = fields::list(settings, "generators")? else {
            return Err(fault(settings, "a matrix has exactly two generators"));
        };
        let mut pairs = Vec::new();
        for outer in self.nested(first, None, depth)? {
            for mut inner in self.nested(second, Some(&outer), depth)? {
                self.context.budget().nodes(outer.value.size() + inner.value.size())?;
                match self.style {
                    Style::Go(_) => Merger::new(MergeStyle::LAYER).merge(&mut inner, &outer)?,
                    Style::Plain => inner = self.union(&outer, &inner)?,
                }
                pairs.push(inner);
            }
        }
        Ok(pairs)
    }

    fn union(&self, outer: &Node, inner: &Node) -> Result<Node> {
        let mut all = BTreeMap::new();
        for (key, node) in [inner, outer].into_iter().filter_map(|side| side.value.as_map()).flat_map(|map| map.iter())
        {
            let text = self.printed(node)?;
            if all.insert(key.clone(), text.clone()).is_some_and(|other| other != text) {
                let detail = format!("both generators of the matrix give `{}`, with different values", excerpt(key));
                return Err(fault(node, detail));
            }
        }
        Ok(outer.sibling(Value::Map(all.into_iter().collect())))
    }

    fn merge(&self, settings: &Node, depth: usize) -> Result<Vec<Node>> {
        let keys: BTreeSet<&str> =
            fields::list(settings, "mergeKeys")?.iter().map(fields::as_text).collect::<Result<_>>()?;
        let Some((first, others)) = fields::list(settings, "generators")?
            .split_first()
            .filter(|(_, others)| !others.is_empty() && !keys.is_empty())
        else {
            return Err(fault(settings, "a merge needs `mergeKeys`, and at least two generators"));
        };
        let mut merged = self.by_keys(first, &keys, depth)?;
        for other in others {
            for (identity, parameters) in self.by_keys(other, &keys, depth)? {
                let Some(base) = merged.get_mut(&identity) else { continue };
                Merger::new(MergeStyle::LAYER).merge(base, &parameters)?;
            }
        }
        Ok(merged.into_values().collect())
    }

    /// A merge key is one parameter's name, even if it has dots. An absent one counts as null.
    fn by_keys(&self, item: &Node, keys: &BTreeSet<&str>, depth: usize) -> Result<BTreeMap<bytes::Bytes, Node>> {
        let mut sets = BTreeMap::new();
        for parameters in self.nested(item, None, depth)? {
            let identity =
                Value::list(keys.iter().map(|key| parameters.get(key).cloned().unwrap_or_default()).collect());
            let mut output = Output::new(self.context.budget());
            json::write(&identity, &mut output)?;
            if sets.insert(output.finish()?, parameters).is_some() {
                return Err(fault(item, "two of this generator's sets of parameters agree in all the `mergeKeys`"));
            }
        }
        Ok(sets)
    }
}

pub(super) fn as_map(element: &Node) -> Result<&Node> {
    element.value.as_map().map(|_| element).ok_or_else(|| fields::wrong_type(element, "a map"))
}

fn refuse_all_but_text(element: &Node) -> Result<()> {
    let own = element.value.as_map().into_iter().flat_map(|map| map.iter()).filter(|(key, _)| *key != "values");
    match own.chain(fields::entries(element, "values")?).find(|(_, node)| node.value.as_str().is_none()) {
        Some((_, node)) => Err(fault(node, "without goTemplate, a list element holds only strings; quote this")),
        None => Ok(()),
    }
}
