//! Which parts of a schema apply to which parts of a value.
//!
//! The validator cannot be stopped once it runs, and references can make it loop, recurse without bound or do
//! exponential work. So the same route is first walked here, where it can be counted and refused.

use std::collections::HashMap;
use std::ptr;

use jsonschema::{Draft, Registry};
use serde_json::Value as Json;

use super::{BASE, bad_reference};
use crate::budget::{Budget, over_count};
use crate::report::{Error, ErrorCode, Result};
use crate::value::{Step, Value, pointer};

/// Subschemas under way at once. It keeps the validator's stack safe.
const DEEPEST: usize = 500;
const CLOCK_INTERVAL: usize = 4096;

/// The subschemas that can be reached, the root first.
pub(super) struct Outline(Vec<Part>);

#[derive(Default)]
struct Part {
    /// Those that apply to the same value: `$ref`, `allOf` and the like.
    alongside: Vec<usize>,
    properties: HashMap<String, usize>,
    other_properties: Vec<usize>,
    /// Those that may apply to any entry of a map, or item of a list.
    any_property: Vec<usize>,
    any_item: Vec<usize>,
}

impl Outline {
    pub fn of(registry: &Registry<'_>, draft: Draft, budget: &Budget) -> Result<Self> {
        let refuse = |error| bad_reference(&error);
        let base = jsonschema::uri::from_str(BASE).map_err(refuse)?;
        let (root, resolver, _) = registry.resolver(base).lookup("").map_err(refuse)?.into_inner();
        let resolver = resolver.in_subresource(draft.create_resource_ref(root)).map_err(refuse)?;
        let mut found = vec![(root, resolver, draft)];
        let mut indexes = HashMap::from([(ptr::from_ref(root), 0)]);
        let mut parts = Vec::new();
        while let Some((schema, resolver, draft)) = found.get(parts.len()).cloned() {
            budget.check_time()?;
            let mut part = Part::default();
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
                    ("$ref", Some(reference)) => Some(resolver.lookup(reference)),
                    _ if only_reference || !draft.is_known_keyword(keyword) => continue,
                    ("$dynamicRef", Some(reference)) => Some(resolver.lookup_dynamic_ref(reference)),
                    ("$recursiveRef", Some(_)) => Some(resolver.lookup_recursive_ref()),
                    _ => None,
                };
                if let Some(target) = target {
                    part.alongside.push(index_of(target.map_err(refuse)?.into_inner()));
                }
                for (name, child) in subschemas(keyword, value) {
                    let inner = resolver.in_subresource(draft.create_resource_ref(child)).map_err(refuse)?;
                    part.add(keyword, name, index_of((child, inner, draft)));
                }
            }
            parts.push(part);
        }
        Ok(Self(parts))
    }

    /// At most how many times a subschema is applied to a part of `values`.
    pub fn measure(&self, values: &Value, path: &[Step], budget: &Budget) -> Result<usize> {
        let mut walk = Walk { parts: &self.0, budget, steps: 0, under_way: Vec::new(), path: path.to_vec() };
        walk.apply(0, values, 0)?;
        Ok(walk.steps)
    }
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

impl Part {
    fn add(&mut self, keyword: &str, name: &str, child: usize) {
        match keyword {
            "properties" => drop(self.properties.insert(name.to_owned(), child)),
            "additionalProperties" | "unevaluatedProperties" => self.other_properties.push(child),
            "patternProperties" | "propertyNames" => self.any_property.push(child),
            "items" | "prefixItems" | "additionalItems" | "unevaluatedItems" | "contains" => self.any_item.push(child),
            _ => self.alongside.push(child),
        }
    }
}

struct Walk<'a> {
    parts: &'a [Part],
    budget: &'a Budget,
    steps: usize,
    under_way: Vec<usize>,
    path: Vec<Step>,
}

impl Walk<'_> {
    /// The subschemas under way from `since` on are being applied to this same value.
    fn apply(&mut self, index: usize, value: &Value, since: usize) -> Result<()> {
        self.count_step()?;
        if self.under_way[since..].contains(&index) {
            let detail = "a `$ref` in the schema leads back to itself for this value, without end; break the loop";
            return Err(Error::invalid_source(detail).at_pointer(pointer(&self.path)));
        }
        let part = &self.parts[index];
        self.under_way.push(index);
        part.alongside.iter().try_for_each(|&other| self.apply(other, value, since))?;
        for (step, child) in value.children() {
            let (named, any) = match &step {
                Step::Key(key) => (part.properties.get(key.as_str()).map(std::slice::from_ref), &part.any_property),
                Step::Index(_) if part.any_item.is_empty() => break,
                Step::Index(_) => (Some(&[][..]), &part.any_item),
            };
            self.path.push(step);
            for &inner in named.unwrap_or(&part.other_properties).iter().chain(any) {
                self.apply(inner, &child.value, self.under_way.len())?;
            }
            self.path.pop();
        }
        self.under_way.pop();
        Ok(())
    }

    fn count_step(&mut self) -> Result<()> {
        self.steps += 1;
        let limit = self.budget.limits.max_nodes;
        if self.steps > limit {
            return Err(over_count("the number of schema checks, with each `$ref` expanded,", limit, "max-nodes"));
        }
        if self.under_way.len() >= DEEPEST {
            let detail = format!("the schema nests more than {DEEPEST} subschemas and references; flatten it");
            return Err(Error::new(ErrorCode::LimitExceeded, detail));
        }
        if self.steps.is_multiple_of(CLOCK_INTERVAL) { self.budget.check_time() } else { Ok(()) }
    }
}
