//! A file's scalars in the order of its text, which the tree's sorted maps do not keep.

use std::collections::HashSet;

use super::format::{ENV_METADATA_PREFIX, METADATA_KEY};
use crate::budget::{Budget, NODE_BYTES};
use crate::dialect::Typing;
use crate::report::{Error, Mark, Result};
use crate::value::{Step, Text, Value};
use crate::yaml::{self, Kind, Parser};

pub(super) struct Leaf {
    /// Empty for a comment of an env-file.
    pub path: Vec<Step>,
    /// As sops reads it.
    pub value: Value,
    /// Helm would read its text as another value, which `sops -d` prevents by writing it anew.
    pub is_ambiguous: bool,
    /// That of its node: its key's place, or its own in a list.
    pub mark: Mark,
}

impl Leaf {
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        keys_of(&self.path)
    }
}

pub(super) fn keys_of(path: &[Step]) -> impl Iterator<Item = &str> {
    path.iter().filter_map(|step| match step {
        Step::Key(key) => Some(key.as_str()),
        Step::Index(_) => None,
    })
}

#[derive(Default)]
pub(super) struct Leaves {
    pub values: Vec<Leaf>,
    /// Their paths start below the `sops` key.
    pub metadata: Vec<Leaf>,
}

/// A map or a list that is being read.
enum Open {
    List { length: usize },
    Map { seen: HashSet<Text>, key: Option<(Text, Mark)> },
}

/// Reads every document of a YAML or JSON text. The metadata is the first one's.
pub(super) fn of_yaml(text: &str, budget: &Budget) -> Result<Leaves> {
    let mut parser = Parser::new(text);
    let mut leaves = Leaves::default();
    let mut open: Vec<Open> = Vec::new();
    let mut path: Vec<Step> = Vec::new();
    let mut is_first_document = true;
    loop {
        let event = parser.next().map_err(|error| Error::invalid_source(&error.problem).at(error.position.mark))?;
        let own_mark = event.start.mark;
        let fault = |detail: &str| Error::invalid_source(detail).at(own_mark);
        match (event.kind, open.last_mut()) {
            (Kind::StreamEnd, _) => return Ok(leaves),
            (Kind::StreamStart | Kind::DocumentStart { .. }, _) => {}
            (Kind::DocumentEnd, _) => is_first_document = false,
            (Kind::Alias(_), _) => return Err(fault("sops writes no aliases; edit this file with `sops edit`")),
            (Kind::End, _) => {
                open.pop();
                path.pop();
            }
            (Kind::Scalar(scalar), Some(Open::Map { seen, key: key @ None })) => {
                let read = |typing| yaml::scalar_value(&scalar, typing).map_err(|detail| fault(&detail));
                let name = match (read(Typing::Helmfile)?, read(Typing::Helm)?) {
                    (Value::Text(name), Value::Text(same)) if name == same => name,
                    _ => return Err(fault("in a SOPS file, this key needs quotes")),
                };
                budget.charge_memory(NODE_BYTES)?;
                if !seen.insert(name.clone()) {
                    return Err(fault("this key is given twice, which sops refuses"));
                }
                *key = Some((name, own_mark));
            }
            (_, Some(Open::Map { key: None, .. })) => return Err(fault("a map or a list cannot be a key")),
            (Kind::Scalar(_), None) => {}
            (Kind::Scalar(scalar), Some(parent)) => {
                let read = |typing| yaml::scalar_value(&scalar, typing).map_err(|detail| fault(&detail));
                let value = read(Typing::Helmfile)?;
                let is_ambiguous = value != read(Typing::Helm)?;
                let (step, mark) = parent.next_child(own_mark);
                let mut path = [path.as_slice(), &[step]].concat();
                budget.charge_memory(NODE_BYTES + size_of_val(path.as_slice()) + scalar.text.len())?;
                if !matches!(&path[0], Step::Key(key) if key == METADATA_KEY) {
                    leaves.values.push(Leaf { path, value, is_ambiguous, mark });
                } else if is_first_document {
                    path.remove(0);
                    leaves.metadata.push(Leaf { path, value, is_ambiguous, mark });
                }
            }
            (kind @ (Kind::ListStart { .. } | Kind::MapStart { .. }), parent) => {
                path.extend(parent.map(|parent| parent.next_child(own_mark).0));
                open.push(match kind {
                    Kind::ListStart { .. } => Open::List { length: 0 },
                    _ => Open::Map { seen: HashSet::new(), key: None },
                });
                budget.check_depth(open.len())?;
            }
        }
    }
}

impl Open {
    /// The step to the value that starts at `mark`, and the mark of its node.
    fn next_child(&mut self, mark: Mark) -> (Step, Mark) {
        match self {
            Self::List { length } => {
                let index = *length;
                *length += 1;
                (Step::Index(index), mark)
            }
            Self::Map { key, .. } => {
                let (name, mark) = key.take().unwrap_or_default();
                (Step::Key(name), mark)
            }
        }
    }
}

/// Reads an env-file as sops does: no quotes, and `\n` for a line break.
pub(super) fn of_env(text: &str, budget: &Budget) -> Result<Leaves> {
    // sops keeps a carriage return in a value, but never writes one after its metadata.
    let was_converted = text.split('\n').any(|line| line.starts_with("sops_mac=") && line.ends_with('\r'));
    let mut leaves = Leaves::default();
    let line_end = if text.contains('\n') { '\n' } else { '\r' };
    for (index, line) in text.split(line_end).enumerate() {
        let line = line.strip_suffix('\r').filter(|_| was_converted).unwrap_or(line);
        if line.trim().is_empty() {
            continue;
        }
        budget.charge_memory(NODE_BYTES + line.len())?;
        let mark = Mark::new(index + 1, 1);
        let leaf = |path, text: &str| Leaf { path, value: Value::text(text), is_ambiguous: false, mark };
        if let Some(comment) = line.strip_prefix('#') {
            leaves.values.push(leaf(Vec::new(), comment));
            continue;
        }
        let no_value = || Error::invalid_source("sops wants KEY=value, or a comment, on each line").at(mark);
        let (name, value) = line.split_once('=').ok_or_else(no_value)?;
        let value = value.replace("\\n", "\n");
        match name.strip_prefix(ENV_METADATA_PREFIX) {
            Some(flattened) => {
                budget.check_depth(flattened.matches("__").count())?;
                leaves.metadata.push(leaf(unflatten(flattened), &value));
            }
            None => leaves.values.push(leaf(vec![Step::Key(name.into())], &value)),
        }
    }
    Ok(leaves)
}

/// `age__list_0__map_enc` is `age[0].enc`.
fn unflatten(name: &str) -> Vec<Step> {
    let step = |part: &str| match part.strip_prefix("list_").and_then(|index| index.parse().ok()) {
        Some(index) => Step::Index(index),
        None => Step::Key(part.strip_prefix("map_").unwrap_or(part).into()),
    };
    name.split("__").map(step).collect()
}
