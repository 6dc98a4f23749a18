//! The paths of replacements: `spec.values.env.[name=PORT].value`, `hosts.0`, `hosts.*` and `annotations.[a.io/b]`.

use super::cost::WRITTEN_NODE_BYTES;
use super::field_specs::split_path;
use super::scalars::{self, is_null, is_scalar};
use super::selector;
use crate::budget::Budget;
use crate::project::objects::DeferredError;
use crate::project::objects::fields::{self, fault};
use crate::report::{Error, Result};
use crate::value::{Node, Value};
use crate::yaml::{Draft, Quoting};

pub(super) struct FieldPath<'a> {
    parts: Vec<Part>,
    /// The setting that holds the path.
    origin: &'a Node,
    budget: &'a Budget,
}

enum Part {
    Key(String),
    Index(usize),
    /// The items whose field has this value, or with no field those that are this value.
    Where {
        field: String,
        value: String,
    },
    Every,
}

/// Called with each field, and whether it was created for this.
type Set<'a> = dyn FnMut(&mut Node, bool) -> Result<()> + 'a;

impl<'a> FieldPath<'a> {
    pub fn parse(text: &str, origin: &'a Node, budget: &'a Budget) -> Result<Self> {
        let mut parts = Vec::new();
        let mut pieces = split_path(text, '.').into_iter();
        while let Some(mut piece) = pieces.next() {
            while piece.starts_with('[') && !piece.ends_with(']') {
                piece = format!("{piece}.{}", pieces.next().ok_or_else(|| fault(origin, "this path lacks a ]"))?);
            }
            let inside = piece.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
            parts.push(match (inside.map(|inside| (inside, inside.split_once('='))), piece.parse()) {
                (Some((_, Some((field, value)))), _) => {
                    Part::Where { field: field.to_owned(), value: value.to_owned() }
                }
                (Some((key, None)), _) => Part::Key(key.to_owned()),
                (None, Ok(index)) => Part::Index(index),
                (None, Err(_)) if piece == "*" => Part::Every,
                (None, Err(_)) => Part::Key(piece),
            });
        }
        Ok(Self { parts, origin, budget })
    }

    pub fn is_in_metadata(&self) -> bool {
        matches!(self.parts.first(), Some(Part::Key(key)) if key == "metadata")
    }

    /// A source's field. The error is one that was deferred on the way to it.
    pub fn get<'n>(&self, root: &'n Node) -> Result<Option<&'n Node>> {
        let mut node = root;
        for part in &self.parts {
            fields::check_one(node)?;
            let items = node.value.as_list().unwrap_or_default();
            let child = match part {
                Part::Key(key) if key == "-" => items.last(),
                Part::Key(key) => node.get(key),
                Part::Index(index) => items.get(*index),
                Part::Where { field, value } => {
                    items.iter().find(|item| compared(item, field).is_some_and(|node| fields::written(node) == *value))
                }
                Part::Every => None,
            };
            let Some(child) = child else { return Ok(None) };
            node = child;
        }
        Ok(Some(node))
    }

    /// Sets a target's fields, of which there must be one.
    pub fn edit(&self, root: &mut Node, creates: bool, set: &mut Set<'_>) -> Result<()> {
        let mut edited = root.clone();
        if self.descend(&mut edited, &self.parts, false, creates, set)? == 0 {
            return Err(self.absent());
        }
        *root = edited;
        Ok(())
    }

    /// Returns the number of fields that it has set.
    fn descend(
        &self,
        node: &mut Node,
        parts: &[Part],
        is_new: bool,
        creates: bool,
        set: &mut Set<'_>,
    ) -> Result<usize> {
        let Some((part, rest)) = parts.split_first() else { return set(node, is_new).map(|()| 1) };
        self.budget.charge_memory(if is_new { WRITTEN_NODE_BYTES } else { node.value.bytes_to_unshare() })?;
        if is_new {
            node.value = if matches!(part, Part::Index(_) | Part::Where { .. }) {
                Value::list(Vec::new())
            } else {
                Value::empty_map()
            };
        }
        if is_scalar(node) && !is_null(node) {
            node.defer_error(fault(
                self.origin,
                "a replacement within the YAML or JSON of a string is not implemented",
            ));
            node.remove_annotation::<Draft>();
            return Ok(1);
        }
        let blank = self.origin.sibling(Value::Null);
        if let Part::Key(key) = part {
            let map = node.value.as_map_mut().ok_or_else(|| self.absent())?;
            let is_new = creates && map.get(key).is_none();
            if is_new {
                map.insert(key.into(), blank);
            }
            return map.get_mut(key).map_or(Ok(0), |child| self.descend(child, rest, is_new, creates, set));
        }
        let items = node.value.as_list_mut().ok_or_else(|| self.absent())?;
        let mut positions = self.positions(items, part)?;
        let mut is_new = false;
        if positions.is_empty() && creates {
            match part {
                Part::Index(index) if *index == items.len() => {
                    is_new = true;
                    items.push(blank);
                }
                Part::Where { field, value } => {
                    let mut item = blank;
                    scalars::spell_untyped(&mut item, value, Quoting::Plain);
                    items.push(if field.is_empty() { item } else { fields::map_like(self.origin, [(field, item)]) });
                }
                _ => return Ok(0),
            }
            positions.push(items.len() - 1);
        }
        positions.into_iter().map(|position| self.descend(&mut items[position], rest, is_new, creates, set)).sum()
    }

    /// In a target, the value to match is a regular expression that may match anywhere.
    fn positions(&self, items: &[Node], part: &Part) -> Result<Vec<usize>> {
        let all = 0..items.len();
        Ok(match part {
            Part::Index(index) => all.filter(|position| position == index).collect(),
            Part::Where { field, value } => {
                let regex = selector::regex(value, self.origin, self.budget)?;
                let fits = |node| regex.is_match(&fields::written(node));
                all.filter(|position| compared(&items[*position], field).is_some_and(fits)).collect()
            }
            Part::Key(_) | Part::Every => all.collect(),
        })
    }

    fn absent(&self) -> Error {
        fault(self.origin, "a target of this replacement has no such field; `options.create` makes one")
    }
}

fn compared<'n>(item: &'n Node, field: &str) -> Option<&'n Node> {
    if field.is_empty() { Some(item) } else { item.get(field) }
}
