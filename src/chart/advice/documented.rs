//! Whether a chart knows a key that its defaults lack. Charts name optional keys in comments, schemas and conditions.

use std::collections::HashMap;

use memchr::memmem;

use crate::budget::Budget;
use crate::chart::{Chart, File, GLOBAL, Instance};
use crate::value::{Node, Step};
use crate::{json, text};

/// Keywords behind which a schema may describe keys that its `properties` do not list.
const INDIRECT: [&str; 7] = ["$ref", "allOf", "anyOf", "oneOf", "then", "else", "patternProperties"];

pub(super) struct Documentation<'a> {
    top: &'a Instance<'a>,
    budget: &'a Budget,
    /// By label, each read when it is first needed. `None` is one that cannot be read.
    schemas: HashMap<&'a str, Option<Node>>,
}

impl<'a> Documentation<'a> {
    pub fn new(top: &'a Instance<'a>, budget: &'a Budget) -> Self {
        Self { top, budget, schemas: HashMap::new() }
    }

    /// Whether a chart on the way to `path` names its last key, at any place.
    pub fn names_anywhere(&self, path: &[Step], key: &str) -> bool {
        let is_global = path.contains(&Step::Key(GLOBAL.into()));
        let sharing_globals = self.top.subcharts.iter().filter(|_| is_global).map(|subchart| subchart.chart);
        let mut charts = self.on_the_way(path).into_iter().map(|(chart, _)| chart).chain(sharing_globals);
        charts.any(|chart| {
            chart.values.as_ref().is_some_and(|file| comments_on(&file.bytes, key).next().is_some())
                || chart.schema.as_ref().is_some_and(|file| has_string(file, key))
                || is_in_declarations(chart, key)
        })
    }

    /// Whether a chart on the way to `path` names its last key at just that place.
    pub fn names_here(&mut self, path: &[Step], key: &str) -> bool {
        self.on_the_way(path).into_iter().any(|(chart, within)| {
            chart.values.as_ref().is_some_and(|file| values_name(&file.bytes, within, key))
                || chart.schema.as_ref().is_some_and(|file| self.schema_names(file, within, key))
                || chart.declared().iter().any(|one| one.conditions().any(|flag| flag_path(flag).starts_with(within)))
        })
    }

    /// The charts whose sections hold `path`, each with the rest of the path.
    fn on_the_way<'p>(&self, mut path: &'p [Step]) -> Vec<(&'a Chart, &'p [Step])> {
        let mut chart = self.top;
        let mut found = vec![(chart.chart, path)];
        while let [Step::Key(name), rest @ ..] = path
            && let Some(subchart) = chart.subchart(name)
        {
            chart = subchart;
            path = rest;
            found.push((chart.chart, path));
        }
        found
    }

    fn schema_names(&mut self, file: &'a File, path: &[Step], key: &str) -> bool {
        if !has_string(file, key) {
            return false;
        }
        // Advice must not be what takes a request over its limits.
        let read = || json::read(&text::decode(&file.bytes).ok()?, &self.budget.detached()).ok();
        let schema = self.schemas.entry(&file.label).or_insert_with(|| read().map(|document| document.root));
        let Some(mut schema) = schema.as_ref() else { return true };
        for step in path {
            match schema.get("properties").and_then(|properties| properties.value.child(step)) {
                Some(inner) => schema = inner,
                None => return INDIRECT.iter().any(|keyword| schema.get(keyword).is_some()),
            }
        }
        true
    }
}

fn flag_path(condition: &str) -> Vec<Step> {
    crate::chart::steps(&[], condition)
}

fn is_in_declarations(chart: &Chart, key: &str) -> bool {
    chart.declared().iter().any(|one| one.key() == key || one.condition.split(['.', ',']).any(|name| name == key))
}

fn has_string(schema: &File, key: &str) -> bool {
    memmem::find(&schema.bytes, format!("\"{key}\"").as_bytes()).is_some()
}

/// Whether a values file has the key commented out under the right parent, or reads it in a template.
fn values_name(text: &[u8], path: &[Step], key: &str) -> bool {
    let parent = match path {
        [.., Step::Key(parent), _] => Some(parent.as_bytes()),
        _ => None,
    };
    let in_template = format!(".Values.{}", crate::value::dotted(path));
    comments_on(text, key).any(|start| comment_may_be_under(&text[..start], parent))
        || memmem::find(text, in_template.as_bytes()).is_some()
}

/// Where the key stands in comments such as `# key: value`.
fn comments_on<'t>(text: &'t [u8], key: &str) -> impl Iterator<Item = usize> + use<'t> {
    let starts: Vec<usize> = memmem::find_iter(text, format!("{key}:").as_bytes()).collect();
    starts.into_iter().filter(|start| {
        let mut before = text[..*start].iter().rev();
        before.find(|byte| !matches!(byte, b' ' | b'-')) == Some(&b'#')
    })
}

/// `before` ends where a commented-out key starts. Comments are indented loosely, so any enclosing key may be meant.
fn comment_may_be_under(before: &[u8], parent: Option<&[u8]>) -> bool {
    let mut lines = before.rsplit(|byte| *byte == b'\n');
    let prefix = lines.next().unwrap_or_default();
    let mut indent = prefix.iter().filter(|byte| **byte != b'#').count();
    let Some(parent) = parent else { return indent <= 1 };
    for line in lines {
        let content = line.trim_ascii_start();
        let own_indent = line.len() - content.len();
        if content.is_empty() || content.starts_with(b"#") || own_indent >= indent {
            continue;
        }
        if content.strip_prefix(parent).is_some_and(|rest| rest.starts_with(b":")) {
            return true;
        }
        if own_indent == 0 {
            break;
        }
        indent = own_indent;
    }
    false
}
