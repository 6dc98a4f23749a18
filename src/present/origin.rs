use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Masking;
use crate::budget::{Budget, NODE_BYTES};
use crate::report::{Mark, Place, Result};
use crate::text::one_line;
use crate::value::{Node, Value, Writer};

/// Templates can hand a value on without end, and a reply's depth is bounded.
const LONGEST_VIA: usize = 16;
/// Of all the further inputs behind one value, since each can have further ones of its own.
const MOST_FURTHER_VIAS: usize = 32;
/// Of the places that one line of text names.
const MOST_NAMED: usize = 3;

/// A value, and the place that set it. It prints as `source:line`.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Origin {
    /// The other values that went into this one, after `via`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(no_recursion)]
    also_via: Vec<Origin>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    column: Option<u32>,
    /// Where the values stand that only decided this one, such as the test of an `if` around it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    conditions: Vec<Place>,
    /// For an override, the flag as it was typed, cut to 80 characters. A secret has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub(super) flag: Option<Arc<str>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    /// The parent where this value stood, if it replaced that parent whole or was replaced by it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) pointer: Option<String>,
    /// For a template, the line in the text that it rendered.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rendered_line: Option<u32>,
    #[schema(value_type = String)]
    source: Arc<str>,
    #[schema(value_type = serde_json::Value)]
    pub(super) value: Value,
    /// Where a template or a substitution took the value from, or its first part.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(no_recursion)]
    via: Option<Box<Origin>>,
    #[serde(skip)]
    pub(super) is_chart_default: bool,
}

impl Origin {
    /// The label of the file or override.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// For an override, the flag as it was typed, cut to 80 characters. A secret has none.
    pub fn flag(&self) -> Option<&str> {
        self.flag.as_deref()
    }

    /// The line in that source, from 1. For a template it is the template's own.
    pub fn line(&self) -> Option<u32> {
        self.line
    }

    /// The column in that line, from 1.
    pub fn column(&self) -> Option<u32> {
        self.column
    }

    /// For a template, the line in the text that it rendered.
    pub fn rendered_line(&self) -> Option<u32> {
        self.rendered_line
    }

    /// The JSON Pointer of the parent where the value stood, if it replaced that whole or was replaced by it.
    pub fn parent(&self) -> Option<&str> {
        self.pointer.as_deref()
    }

    /// What this source gave. A secret is masked unless the request has `reveal`.
    pub fn value(&self) -> serde_json::Value {
        serde_json::to_value(&self.value).unwrap_or_default()
    }

    /// Where a template or a substitution took the value from, or its first part.
    pub fn via(&self) -> Option<&Self> {
        self.via.as_deref()
    }

    /// Every value that went into this one, starting with [`Self::via`].
    pub fn vias(&self) -> impl Iterator<Item = &Self> {
        self.via().into_iter().chain(&self.also_via)
    }

    /// Where the values stand that only decided this one, such as the test of an `if` around it.
    pub fn conditions(&self) -> &[Place] {
        &self.conditions
    }

    pub(super) fn at(writer: &Writer, mark: Mark, value: Value) -> Self {
        let source = Arc::clone(writer.name());
        Self {
            also_via: Vec::new(),
            column: mark.column(),
            conditions: Vec::new(),
            flag: None,
            line: mark.line(),
            pointer: None,
            rendered_line: None,
            source,
            value,
            via: None,
            is_chart_default: writer.is_chart_default(),
        }
    }

    /// The origin of a stamped node, which is shown with `value`.
    pub(super) fn with_value(node: &Node, value: Value, masking: Masking, budget: &Budget) -> Result<Self> {
        let mut reader = ViaReader { masking, budget, further_left: MOST_FURTHER_VIAS };
        reader.origin(node, value, node.is_secret(), 0)
    }

    fn of(node: &Node, value: Value) -> Self {
        Self {
            also_via: Vec::new(),
            column: node.mark.column(),
            conditions: node.conditions().iter().map(|condition| condition.place()).collect(),
            flag: node.writer().and_then(Writer::flag).filter(|_| !node.is_secret() && !node.has_secret_key()).cloned(),
            line: node.mark.line(),
            pointer: None,
            rendered_line: node.rendered_line(),
            source: node.writer().map(|writer| Arc::clone(writer.name())).unwrap_or_default(),
            value,
            via: None,
            is_chart_default: node.writer().is_some_and(Writer::is_chart_default),
        }
    }

    /// As it prints, with an override's flag.
    pub(super) fn with_flag(&self) -> String {
        self.flag.as_ref().map_or_else(|| self.to_string(), |flag| format!("{self} ({})", one_line(flag)))
    }

    pub(super) fn is_same_write(&self, other: &Self) -> bool {
        self.line == other.line && self.column == other.column && self.value == other.value
    }

    /// The places at which its `via`s end, as in `a.yaml:1 and b.yaml:2`, if it has any.
    pub(super) fn originals(&self) -> Option<String> {
        let mut places = Vec::new();
        self.vias().for_each(|via| via.add_originals(&mut places));
        if places.len() > MOST_NAMED + 1 {
            let more = places.len() - MOST_NAMED;
            places.truncate(MOST_NAMED);
            places.push(format!("{more} more"));
        }
        let last = places.pop()?;
        Some(if places.is_empty() { last } else { format!("{} and {last}", places.join(", ")) })
    }

    fn add_originals(&self, places: &mut Vec<String>) {
        let place = self.to_string();
        if self.via.is_none() && !places.contains(&place) {
            places.push(place);
        }
        self.vias().for_each(|via| via.add_originals(places));
    }
}

/// Follows the `via`s of one value.
struct ViaReader<'a> {
    masking: Masking,
    budget: &'a Budget,
    further_left: usize,
}

impl ViaReader<'_> {
    /// What a secret was made from is as secret, even if the same value is plain elsewhere.
    fn origin(&mut self, node: &Node, value: Value, is_behind_secret: bool, depth: usize) -> Result<Origin> {
        self.budget.charge_memory(node.conditions().len() * NODE_BYTES)?;
        let mut origin = Origin::of(node, value);
        if is_behind_secret {
            origin.flag = None;
        }
        let Some((first, further)) = node.vias().split_first().filter(|_| depth < LONGEST_VIA) else {
            return Ok(origin);
        };
        let further = &further[..further.len().min(self.further_left)];
        self.further_left -= further.len();
        origin.via = Some(Box::new(self.via(first, is_behind_secret, depth + 1)?));
        for via in further {
            origin.also_via.push(self.via(via, is_behind_secret, depth + 1)?);
        }
        Ok(origin)
    }

    fn via(&mut self, node: &Node, is_behind_secret: bool, depth: usize) -> Result<Origin> {
        self.budget.charge_memory(node.value.size() * NODE_BYTES)?;
        let value = match is_behind_secret {
            true => self.masking.shown(&node.clone().into_secret()),
            false => self.masking.shown(node),
        };
        self.origin(node, value, is_behind_secret || node.is_secret(), depth)
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let source = one_line(&self.source);
        match self.line {
            Some(line) => out.pad(&format!("{source}:{line}")),
            None => out.pad(&source),
        }
    }
}
