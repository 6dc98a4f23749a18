//! The functions that Argo CD adds for ApplicationSets.

use super::signature::Rest;
use super::{Table, dicts, helm_formats};
use crate::report::Result;
use crate::template::data::{self, Dict, Element, IntType, List, Str, Traced, Value};
use crate::template::run::Run;
use crate::template::{failed, unicode};

const LONGEST_NAME: usize = 253;
const LONGEST_SLUG: usize = 50;

pub(super) fn register(table: &mut Table) {
    table.add("get", dicts::get);
    table.add("normalize", |name: Str| normalize(&name));
    table.add("slugify", slugify);
    table.add("toYaml", |run: &Run<'_>, item: Traced| helm_formats::to_yaml(run, &item));
    table.add("fromYaml", |run: &Run<'_>, text: Str| match from_yaml(run, text)? {
        Value::Nil => Dict::new::<Value>(run, Element::Any, []),
        Value::Dict(dict) => Ok(dict),
        other => Err(failed(format!("the YAML must be a map, and it is {}", other.type_name()))),
    });
    table.add("fromYamlArray", |run: &Run<'_>, text: Str| match from_yaml(run, text)? {
        Value::Nil => List::new(run, Element::Any, Vec::<Value>::new()),
        Value::List(list) => Ok(list),
        other => Err(failed(format!("the YAML must be a list, and it is {}", other.type_name()))),
    });
}

fn from_yaml(run: &Run<'_>, value: Str) -> Result<Value> {
    data::from_yaml_as_json(run, &Traced { value, trace: Default::default() }).map(|item| item.value)
}

/// A name that Kubernetes takes.
fn normalize(name: &[u8]) -> String {
    let lower = unicode::chars(name).map(|letter| letter.to_lowercase().next().unwrap_or(letter));
    let allowed = lower.map(|letter| if matches!(letter, 'a'..='z' | '0'..='9' | '.') { letter } else { '-' });
    allowed.take(LONGEST_NAME).collect::<String>().trim_matches(['-', '.']).to_owned()
}

fn slugify(Rest(arguments): Rest<Value>) -> Result<String> {
    let (longest, keeps_words, name) = match arguments.as_slice() {
        [] => return Ok(String::new()),
        [Value::Str(name)] => (LONGEST_SLUG, true, name),
        [Value::Int(longest @ 0.., IntType::Int), Value::Str(name)] => (*longest as usize, true, name),
        [Value::Int(longest @ 0.., IntType::Int), Value::Bool(flag), .., Value::Str(name)] => {
            (*longest as usize, *flag, name)
        }
        _ => return Err(failed("the arguments are an optional length, an optional bool, and a string")),
    };
    let mut name = normalize(name);
    if !keeps_words {
        name.truncate(longest);
    }
    let mut slug = name.split(['-', '.']).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    if longest > 0 && slug.len() > longest {
        slug.truncate(slug[..=longest].rfind('-').unwrap_or(longest));
    }
    Ok(slug)
}
