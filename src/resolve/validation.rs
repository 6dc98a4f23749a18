//! Checks the result against the charts' schemas and the request's, and traces each violation to its source.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::loader::Loader;
use super::plan::{Origin, PlannedSource};
use crate::budget::Budget;
use crate::chart::File;
use crate::dialect::Typing;
use crate::explain::SourceTable;
use crate::report::{Error, ErrorCode, Place, Result, Violation};
use crate::schema::Schema;
use crate::value::{Node, Step, parse_pointer};
use crate::{json, text, yaml};

/// The request's `schema`.
pub(super) struct OwnSchema {
    label: String,
    schema: Schema,
}

impl OwnSchema {
    pub fn load(source: &PlannedSource, loader: &Loader<'_>) -> Result<Self> {
        let schema = Self::compile(source, loader).map_err(|error| error.in_source(&source.label))?;
        Ok(Self { label: source.label.clone(), schema })
    }

    fn compile(source: &PlannedSource, loader: &Loader<'_>) -> Result<Schema> {
        if let Origin::Values(document) = &source.origin {
            return Schema::compile(&document.root.value, loader.budget);
        }
        let file = loader.one_file(source)?;
        if file.has_ending(".json") {
            return from_json(&file.blob.bytes, loader.budget);
        }
        let text = text::decode(&file.blob.bytes)?;
        text::refuse_html(&text)?;
        Schema::compile(&yaml::read_any(&text, Typing::Helm, loader.budget)?.root.value, loader.budget)
    }
}

fn from_json(bytes: &[u8], budget: &Budget) -> Result<Schema> {
    let text = text::decode(bytes)?;
    text::refuse_html(&text)?;
    Schema::compile(&json::read(&text, budget)?.root.value, budget)
}

/// The violations of every schema. Until they are traced, the source of each is its schema.
pub(super) fn violations(
    values: &Node,
    charts: &[(Vec<Step>, &File)],
    own: Option<&OwnSchema>,
    budget: &Budget,
) -> Result<Vec<Violation>> {
    let mut found = Vec::new();
    let mut check = |schema: &Schema, label: &str, path: &[Step]| {
        let Some(section) = values.find(path) else { return Ok(()) };
        for mut violation in schema.violations(&section.value, path, budget).map_err(|error| error.in_source(label))? {
            budget.charge_memory(2 * label.len())?;
            violation.place.source = Some(label.to_owned());
            found.push(violation);
        }
        Ok(())
    };
    // The aliases of a subchart have one schema.
    let mut compiled = HashMap::new();
    for (path, file) in charts {
        let in_chart = |error: Error| match error.code() {
            ErrorCode::InvalidSource => error
                .invalid_as(ErrorCode::InvalidChart)
                .map_detail(|detail| format!("{detail}; skipSchemaValidation turns the charts' schemas off")),
            _ => error,
        };
        let schema = match compiled.entry(&file.label) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                slot.insert(from_json(&file.bytes, budget).map_err(|error| in_chart(error).in_source(&file.label))?)
            }
        };
        check(schema, &file.label, path).map_err(in_chart)?;
    }
    own.map_or(Ok(()), |own| check(&own.schema, &own.label, &[]))?;
    Ok(found)
}

/// `values` comes from a recorded fold.
pub(super) fn refusal(mut violations: Vec<Violation>, values: &Node, sources: &SourceTable) -> Error {
    for violation in &mut violations {
        let schema = violation.place.source.take();
        violation.detail += &format!(" ({})", schema.as_deref().unwrap_or_default());
        violation.place = place_of(&violation.place, values, sources);
        violation.place.source = violation.place.source.take().or(schema);
    }
    violations.sort_by(|a, b| (&a.place.pointer, &a.detail).cmp(&(&b.place.pointer, &b.detail)));
    violations.dedup();
    let first = violations.first().map(|first| (first.place.clone(), first.detail.as_str())).unwrap_or_default();
    let detail = format!("the values have {} schema violation(s), the first being: {}", violations.len(), first.1);
    Error::new(ErrorCode::SchemaViolation, detail).with_place(first.0).with_violations(violations)
}

/// Who set the value at a pointer. For an absent key, that is the null that removed it, or else its map.
pub(super) fn place_of(at: &Place, root: &Node, sources: &SourceTable) -> Place {
    let path = at.pointer.as_deref().and_then(parse_pointer).unwrap_or_default();
    let culprit = root.find(&path).or_else(|| {
        let [parent @ .., Step::Key(key)] = &path[..] else { return None };
        let map = root.find(parent)?;
        let null = map.removed().iter().find(|(removed, _)| removed == key).map(|(_, null)| null);
        null.or(Some(map).filter(|_| !parent.is_empty()))
    });
    Place { pointer: at.pointer.clone(), ..culprit.map(|node| sources.place_of(node)).unwrap_or_default() }
}
