//! Which parts of a schema apply to which parts of a value.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ptr;

use jsonschema::{Draft, Registry};
use serde_json::Value as Json;

use super::errors::bad_reference;
use super::pattern;
use crate::budget::{Budget, NODE_BYTES};
use crate::report::{Error, ErrorCode, Result};

/// The address that a schema's own references are relative to.
pub(super) const BASE: &str = "file:///values.schema.json";
/// Building the validator cannot be stopped, and its time grows faster than the number of references' targets.
const MOST_SUBSCHEMAS: usize = 50_000;
const MOST_TARGETS: usize = 2048;

/// The subschemas that can be reached, the root first.
pub(super) struct Outline(pub Vec<Subschema>);

#[derive(Default)]
pub(super) struct Subschema {
    /// Those that apply to the same value: `$ref`, `allOf` and the like.
    pub alongside: Vec<usize>,
    pub properties: HashMap<String, usize>,
    pub other_properties: Vec<usize>,
    /// Those that may apply to any entry of a map, or item of a list.
    pub any_property: Vec<usize>,
    pub any_item: Vec<usize>,
    /// Those that apply to each key of a map.
    pub any_key: Vec<usize>,
    /// The size of its `pattern`, and of the keys of its `patternProperties` together.
    pub text_pattern: usize,
    pub key_patterns: usize,
    /// The size of its own keywords that are gone through for each value, such as `enum`.
    pub bytes: usize,
    /// It has `anyOf` or `oneOf`, whose errors hold a copy of each value that fails a branch.
    pub has_branches: bool,
    pub compares_items: bool,
    /// It has an `unevaluated` keyword, which applies the subschemas alongside it a second time.
    pub looks_again: bool,
}

impl Outline {
    /// It stops at the `unread` documents, and lists those that it has come to.
    pub fn of(
        registry: &Registry<'_>,
        draft: Draft,
        unread: &HashSet<String>,
        budget: &Budget,
    ) -> Result<(Self, BTreeSet<String>)> {
        let refuse = |error| bad_reference(&error);
        let base = jsonschema::uri::from_str(BASE).map_err(refuse)?;
        let (root, resolver, _) = registry.resolver(base).lookup("").map_err(refuse)?.into_inner();
        let resolver = resolver.in_subresource(draft.create_resource_ref(root)).map_err(refuse)?;
        let mut found = vec![(root, resolver, draft)];
        let mut indexes = HashMap::from([(ptr::from_ref(root), 0)]);
        let mut wanted = BTreeSet::new();
        let mut parts = Vec::new();
        let mut targets = HashSet::new();
        while let Some((schema, resolver, draft)) = found.get(parts.len()).cloned() {
            budget.take_turn()?;
            let mut part = Subschema::default();
            let mut index_of = |target: (_, _, _)| {
                *indexes.entry(ptr::from_ref::<Json>(target.0)).or_insert_with(|| {
                    found.push(target);
                    found.len() - 1
                })
            };
            // In the older drafts, `$ref` silences the keywords beside it.
            let only_reference = draft < Draft::Draft201909 && schema.get("$ref").is_some();
            for (keyword, value) in schema.as_object().into_iter().flatten() {
                let target = match (keyword.as_str(), value.as_str()) {
                    ("$ref", Some(reference)) => {
                        if let Some(document) = reference.split('#').next().filter(|document| !document.is_empty()) {
                            let address =
                                registry.resolve_uri(&resolver.base_uri().borrow(), document).map_err(refuse)?;
                            if unread.contains(address.as_str()) {
                                wanted.insert(address.to_string());
                                continue;
                            }
                        }
                        Some(resolver.lookup(reference))
                    }
                    ("then" | "else", _) if schema.get("if").is_none() => continue,
                    (pattern::KEYWORD, Some(source)) => {
                        part.text_pattern = pattern::size(&pattern::from_go(source));
                        continue;
                    }
                    _ if only_reference || !draft.is_known_keyword(keyword) => continue,
                    ("$dynamicRef", Some(reference)) => Some(resolver.lookup_dynamic_ref(reference)),
                    ("$recursiveRef", Some(_)) => Some(resolver.lookup_recursive_ref()),
                    _ => None,
                };
                if let Some(target) = target {
                    let index = index_of(target.map_err(refuse)?.into_inner());
                    part.alongside.push(index);
                    targets.insert(index);
                }
                part.weigh(keyword, value);
                for (name, child) in subschemas(keyword, value) {
                    budget.take_turn()?;
                    let inner = resolver.in_subresource(draft.create_resource_ref(child)).map_err(refuse)?;
                    part.add(keyword, name, index_of((child, inner, draft)));
                }
            }
            parts.push(part);
            refuse_above(MOST_SUBSCHEMAS, found.len(), "subschemas")?;
            refuse_above(MOST_TARGETS, targets.len(), "targets of references")?;
        }
        Ok((Self(parts), wanted))
    }
}

fn refuse_above(most: usize, count: usize, what: &str) -> Result<()> {
    if count > most {
        return Err(Error::new(
            ErrorCode::LimitExceeded,
            format!("the schema has more than {most} {what}; simplify it"),
        ));
    }
    Ok(())
}

/// With one anchor of each name, a dynamic reference has one target, whatever the route to it.
pub(super) fn refuse_rebinding<'a>(json: &'a Json, seen: &mut HashSet<&'a str>) -> Result<()> {
    let anchor = match (json.get("$dynamicAnchor"), json.get("$recursiveAnchor")) {
        (Some(Json::String(name)), _) => Some(name.as_str()),
        (_, Some(Json::Bool(true))) => Some(""),
        _ => None,
    };
    if anchor.is_some_and(|name| !seen.insert(name)) {
        let detail = "the schema declares one `$dynamicAnchor` or `$recursiveAnchor` twice; use plain `$ref`s";
        return Err(Error::invalid_source(detail));
    }
    let mut children =
        json.as_object().into_iter().flat_map(|map| map.values()).chain(json.as_array().into_iter().flatten());
    children.try_for_each(|child| refuse_rebinding(child, seen))
}

/// The subschemas under a keyword, each with its name if it has one.
fn subschemas<'a>(keyword: &str, value: &'a Json) -> Vec<(&'a str, &'a Json)> {
    match (keyword, value) {
        ("properties" | "patternProperties" | "dependentSchemas" | "dependencies", Json::Object(named)) => {
            named.iter().map(|(name, child)| (name.as_str(), child)).collect()
        }
        ("allOf" | "anyOf" | "oneOf" | "items" | "prefixItems", Json::Array(children)) => {
            children.iter().map(|child| ("", child)).collect()
        }
        ("not" | "if" | "then" | "else" | "items" | "additionalItems" | "unevaluatedItems" | "contains", _)
        | ("additionalProperties" | "unevaluatedProperties" | "propertyNames", _) => vec![("", value)],
        _ => Vec::new(),
    }
}

fn bytes_of(json: &Json) -> usize {
    NODE_BYTES
        + match json {
            Json::String(text) => text.len(),
            Json::Array(items) => items.iter().map(bytes_of).sum(),
            Json::Object(entries) => entries.iter().map(|(key, value)| key.len() + bytes_of(value)).sum(),
            _ => 0,
        }
}

impl Subschema {
    fn weigh(&mut self, keyword: &str, value: &Json) {
        match keyword {
            "enum" | "const" | "required" | "dependentRequired" | "dependencies" | "not" => {
                self.bytes += bytes_of(value)
            }
            "properties" | "patternProperties" => {
                self.bytes += NODE_BYTES * value.as_object().map_or(0, |named| named.len())
            }
            "anyOf" | "oneOf" => self.has_branches = true,
            "unevaluatedProperties" | "unevaluatedItems" => self.looks_again = true,
            "uniqueItems" => self.compares_items = true,
            _ => {}
        }
    }

    fn add(&mut self, keyword: &str, name: &str, child: usize) {
        match keyword {
            "properties" => {
                self.properties.insert(name.to_owned(), child);
            }
            "additionalProperties" | "unevaluatedProperties" => self.other_properties.push(child),
            "patternProperties" => {
                self.key_patterns = self.key_patterns.saturating_add(pattern::size(name));
                self.any_property.push(child);
            }
            "propertyNames" => self.any_key.push(child),
            "items" | "prefixItems" | "additionalItems" | "unevaluatedItems" | "contains" => self.any_item.push(child),
            _ => self.alongside.push(child),
        }
    }
}
