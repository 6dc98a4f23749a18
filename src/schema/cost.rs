//! What checking a value against a schema can cost.
//!
//! The validator cannot be stopped once it runs, and references can make it loop, recurse without bound or do
//! exponential work. So the same route is first walked here, where it can be counted and refused.

use super::outline::{Outline, Subschema};
use crate::budget::{Budget, NODE_BYTES, over_count};
use crate::report::{Error, ErrorCode, Result};
use crate::value::{Step, Value, pointer};

/// Subschemas under way at once. It keeps the validator's stack safe.
const DEEPEST: usize = 500;
/// What one check weighs. Going through this many bytes of a value or a keyword counts as another.
const CHECK_BYTES: usize = 512;
/// Steps of matching a pattern that count as one check.
const CHECK_STEPS: usize = 128;
const CLOCK_INTERVAL: usize = 1024;

/// The most memory that the errors of this check can take.
pub(super) fn measure(outline: &Outline, values: &Value, path: &[Step], budget: &Budget) -> Result<usize> {
    let mut walk =
        Walk { parts: &outline.0, budget, checks: 0, bytes: 0, steps: 0, under_way: Vec::new(), path: path.to_vec() };
    walk.apply(0, values, 0, false)?;
    Ok(walk.bytes)
}

/// The bytes of a copy in which nothing is shared.
pub(super) fn weight(value: &Value) -> usize {
    NODE_BYTES
        + match value {
            Value::Text(text) => text.len(),
            Value::List(items) => items.iter().map(|item| weight(&item.value)).sum(),
            Value::Map(map) => map.iter().map(|(key, node)| key.len() + weight(&node.value)).sum(),
            _ => 0,
        }
}

/// As [`weight`], without going below the value's own entries.
fn surface(value: &Value) -> usize {
    match value {
        Value::Text(text) => text.len(),
        Value::List(items) => items.len() * size_of::<Value>(),
        Value::Map(map) => map.iter().map(|(key, _)| key.len() + size_of::<Value>()).sum(),
        _ => 0,
    }
}

fn matching_steps(part: &Subschema, value: &Value) -> usize {
    match value {
        Value::Text(text) => text.len().saturating_mul(part.text_pattern),
        Value::Map(map) => map.iter().map(|(key, _)| key.len()).sum::<usize>().saturating_mul(part.key_patterns),
        _ => 0,
    }
}

struct Walk<'a> {
    parts: &'a [Subschema],
    budget: &'a Budget,
    checks: usize,
    bytes: usize,
    steps: usize,
    under_way: Vec<usize>,
    path: Vec<Step>,
}

impl Walk<'_> {
    /// The subschemas under way from `since` on are being applied to this same value.
    fn apply(&mut self, index: usize, value: &Value, since: usize, in_branch: bool) -> Result<()> {
        if self.under_way[since..].contains(&index) {
            let detail = "a `$ref` in the schema leads back to itself for this value, without end; break the loop";
            return Err(Error::invalid_source(detail).at_pointer(pointer(&self.path)));
        }
        let part = &self.parts[index];
        self.steps = self.steps.saturating_add(matching_steps(part, value));
        self.count(part.bytes + if in_branch || part.compares_items { weight(value) } else { surface(value) })?;
        let in_branch = in_branch || part.has_branches;
        self.under_way.push(index);
        let rounds = if part.looks_again { 2 } else { 1 };
        for _ in 0..rounds {
            part.alongside.iter().try_for_each(|&other| self.apply(other, value, since, in_branch))?;
        }
        for (step, child) in value.children() {
            let (named, any) = match &step {
                Step::Key(key) => (part.properties.get(key.as_str()).map(std::slice::from_ref), &part.any_property),
                Step::Index(_) if part.any_item.is_empty() => break,
                Step::Index(_) => (Some(&[][..]), &part.any_item),
            };
            if let Step::Key(key) = &step {
                for &inner in &part.any_key {
                    self.apply(inner, &Value::Text(key.as_str().into()), self.under_way.len(), in_branch)?;
                }
            }
            self.path.push(step);
            for &inner in named.unwrap_or(&part.other_properties).iter().chain(any) {
                self.apply(inner, &child.value, self.under_way.len(), in_branch)?;
            }
            self.path.pop();
        }
        self.under_way.pop();
        Ok(())
    }

    fn count(&mut self, bytes: usize) -> Result<()> {
        self.checks += 1;
        self.bytes += CHECK_BYTES + bytes;
        let limit = self.budget.limits.max_nodes;
        if self.bytes / CHECK_BYTES + self.steps / CHECK_STEPS > limit {
            return Err(over_count("the work of the schema's checks, with each `$ref` expanded,", limit, "max-nodes"));
        }
        if self.under_way.len() >= DEEPEST {
            let detail = format!("the schema nests more than {DEEPEST} subschemas and references; flatten it");
            return Err(Error::new(ErrorCode::LimitExceeded, detail));
        }
        if self.checks.is_multiple_of(CLOCK_INTERVAL) { self.budget.take_turn() } else { Ok(()) }
    }
}
