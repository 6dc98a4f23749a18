//! Respells the parts of a schema that Helm reads more freely than the validator does.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Map, Value as Json};

use super::pattern::{self, Patterns};
use crate::budget::Budget;
use crate::report::Result;

/// Generators write names such as `#/$defs/List[Port]` as they are.
const NOT_IN_A_FRAGMENT: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b']')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// Takes the patterns out of the validator's hands, and the formats that are not to be checked: it has one switch for
/// those of all documents.
pub(super) fn for_validator(
    schema: &mut Json,
    checks_formats: bool,
    patterns: &mut Patterns,
    budget: &Budget,
) -> Result<()> {
    visit(schema, &mut |keywords| {
        if !checks_formats && keywords.get("format").is_some_and(Json::is_string) {
            keywords.remove("format");
        }
        respell(keywords, patterns, budget)
    })
}

fn visit(schema: &mut Json, edit: &mut impl FnMut(&mut Map<String, Json>) -> Result<()>) -> Result<()> {
    let keywords = match schema {
        Json::Object(keywords) => keywords,
        Json::Array(schemas) => return schemas.iter_mut().try_for_each(|one| visit(one, edit)),
        _ => return Ok(()),
    };
    edit(keywords)?;
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("const" | "enum" | "default" | "examples", _) => {}
            (
                "properties" | "patternProperties" | "dependentSchemas" | "dependencies" | "$defs" | "definitions",
                Json::Object(named),
            ) => named.values_mut().try_for_each(|one| visit(one, edit))?,
            (_, other) => visit(other, edit)?,
        }
    }
    Ok(())
}

fn respell(keywords: &mut Map<String, Json>, patterns: &mut Patterns, budget: &Budget) -> Result<()> {
    for keyword in ["$ref", "$id"] {
        if let Some(Json::String(address)) = keywords.get_mut(keyword)
            && let Some((document, fragment)) = address.split_once('#')
        {
            *address = format!("{document}#{}", utf8_percent_encode(fragment, NOT_IN_A_FRAGMENT));
        }
    }
    if let Some(Json::String(source)) = keywords.get("pattern").cloned() {
        patterns.add(&source, budget)?;
        keywords.remove("pattern");
        keywords.insert(pattern::KEYWORD.to_owned(), source.into());
    }
    if let Some(Json::Object(named)) = keywords.get_mut("patternProperties") {
        for (source, schema) in std::mem::take(named) {
            patterns.add(&source, budget)?;
            let mut respelled = pattern::from_go(&source);
            // Two spellings of one pattern must both stay.
            while named.contains_key(&respelled) {
                respelled += "(?:)";
            }
            named.insert(respelled, schema);
        }
    }
    Ok(())
}
