use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A line and a column, counted from 1. Zero means that there is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mark {
    pub line: u32,
    pub column: u32,
}

impl Mark {
    pub const NONE: Self = Self { line: 0, column: 0 };

    pub fn new(line: usize, column: usize) -> Self {
        let narrow = |number| u32::try_from(number).unwrap_or(u32::MAX);
        Self { line: narrow(line), column: narrow(column) }
    }

    /// The mark of the character that follows `text`.
    pub fn after(text: &str) -> Self {
        let last_line = text.rsplit('\n').next().unwrap_or_default();
        Self::new(text.matches('\n').count() + 1, last_line.chars().count() + 1)
    }

    /// The same column, this many lines further down.
    #[must_use]
    pub fn lower_by(self, lines: u32) -> Self {
        Self { line: self.line.saturating_add(lines), ..self }
    }

    pub fn line(self) -> Option<u32> {
        (self.line > 0).then_some(self.line)
    }

    pub fn column(self) -> Option<u32> {
        (self.column > 0).then_some(self.column)
    }
}

/// Where an error or a warning applies. Each part is present only when it is known.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Place {
    /// The label of the source or override.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub source: Option<String>,
    /// The line in that source, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub line: Option<u32>,
    /// The column in that line, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub column: Option<u32>,
    /// A JSON Pointer to the value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub pointer: Option<String>,
}

impl Place {
    pub(crate) fn set_mark(&mut self, mark: Mark) {
        self.line = mark.line();
        self.column = mark.column();
    }

    /// Writes `source:line:column: pointer: `, as compilers do before a message.
    pub(crate) fn write_prefix(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbers = [self.line, self.column].into_iter().flatten().map(|number| number.to_string());
        let parts: Vec<String> = self.source.iter().cloned().chain(numbers).collect();
        if !parts.is_empty() {
            write!(out, "{}: ", parts.join(":"))?;
        }
        match self.pointer.as_deref() {
            None | Some("") => Ok(()),
            Some(pointer) => write!(out, "{pointer}: "),
        }
    }
}
