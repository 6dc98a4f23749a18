use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{KeyMasks, Masking};
use crate::budget::{Budget, NODE_BYTES};
use crate::report::{Mark, Result};
use crate::text::one_line;
use crate::value::{Node, Tier, Value, Writer};

/// Templates can hand a value on without end, and a reply's depth is bounded.
const LONGEST_VIA: usize = 16;

/// A value, and the place that set it. It prints as `source:line`.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Origin {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    column: Option<u32>,
    /// For an override, the flag as it was typed, cut to 80 characters. A secret has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    flag: Option<Arc<str>>,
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
    /// Where a template or a substitution copied the value from.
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

    /// Where a template or a substitution copied the value from.
    pub fn via(&self) -> Option<&Self> {
        self.via.as_deref()
    }

    pub(super) fn at(writer: &Writer, mark: Mark, value: Value) -> Self {
        let source = Arc::clone(writer.name());
        Self {
            column: mark.column(),
            flag: None,
            line: mark.line(),
            pointer: None,
            rendered_line: None,
            source,
            value,
            via: None,
            is_chart_default: writer.tier() == Tier::ChartDefaults,
        }
    }

    /// The origin of a stamped node, which is shown with `value`.
    pub(super) fn with_value(node: &Node, value: Value, masking: Masking, budget: &Budget) -> Result<Self> {
        // What a secret was made from is as secret, even if the same value is plain elsewhere.
        let shown = |original: &Node| match node.is_secret() {
            true => masking.shown(&original.clone().into_secret()),
            false => masking.shown(original),
        };
        let originals: Vec<&Node> =
            std::iter::successors(node.via(), |original| original.via()).take(LONGEST_VIA).collect();
        let mut via = None;
        for original in originals.into_iter().rev() {
            budget.charge_memory(original.value.size() * NODE_BYTES)?;
            via = Some(Box::new(Self { via, ..Self::of(original, shown(original)) }));
        }
        Ok(Self { via, ..Self::of(node, value) })
    }

    fn of(node: &Node, value: Value) -> Self {
        Self {
            column: node.mark.column(),
            flag: node.writer().and_then(Writer::flag).filter(|_| !node.is_secret()).cloned(),
            line: node.mark.line(),
            pointer: None,
            rendered_line: node.rendered_line(),
            source: node.writer().map(|writer| Arc::clone(writer.name())).unwrap_or_default(),
            value,
            via: None,
            is_chart_default: node.writer().is_some_and(|writer| writer.tier() == Tier::ChartDefaults),
        }
    }

    /// As it prints, with an override's flag.
    pub(super) fn with_flag(&self) -> String {
        self.flag.as_ref().map_or_else(|| self.to_string(), |flag| format!("{self} ({})", one_line(flag)))
    }

    pub(super) fn mask_keys(&mut self, masks: &KeyMasks) {
        self.flag = self.flag.as_deref().map(|flag| masks.sentence(flag).into());
        self.value = masks.value(&self.value);
        self.pointer = self.pointer.as_deref().map(|pointer| masks.pointer(pointer));
        if let Some(via) = &mut self.via {
            via.mask_keys(masks);
        }
    }

    pub(super) fn is_same_write(&self, other: &Self) -> bool {
        self.line == other.line && self.column == other.column && self.value == other.value
    }

    /// The origins that `via` leads to, nearest first.
    pub(super) fn originals(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(self.via(), |origin| origin.via())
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
