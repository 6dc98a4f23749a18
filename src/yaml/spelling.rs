//! How a manifest's scalar was written. Kustomize and Flux work on YAML text, so that can decide what a later patch
//! makes of it.

use super::events::{Scalar, Style};
use crate::json;
use crate::report::Mark;
use crate::value::{Node, Text, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Quoting {
    #[default]
    Plain,
    /// In quotes, or a `|` block.
    Quoted,
    /// A `>` block.
    Folded,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Spelling {
    pub quoting: Quoting,
    /// A scalar as written, where that is not how its value prints. It is empty for the null of `key:`.
    pub text: Option<Text>,
    /// Kustomize wrote the text without a type, which a later step may then choose.
    pub is_untyped: bool,
    /// For a string whose lines are those of its file: the number of lines above it, and of columns to its left.
    pub offset: Option<Mark>,
}

/// A stamped node keeps its [`Spelling`].
pub(crate) trait Spelled {
    fn spelling(&self) -> &Spelling;

    fn respell(&mut self, change: impl FnOnce(&mut Spelling));
}

impl Spelled for Node {
    fn spelling(&self) -> &Spelling {
        static PLAIN: Spelling = Spelling { quoting: Quoting::Plain, text: None, is_untyped: false, offset: None };
        self.annotation().unwrap_or(&PLAIN)
    }

    fn respell(&mut self, change: impl FnOnce(&mut Spelling)) {
        let mut spelling = self.spelling().clone();
        change(&mut spelling);
        if spelling != *self.spelling() {
            self.annotate(spelling);
        }
    }
}

/// What must be remembered of a scalar. `source` is its text in the file, which starts on `line`.
pub(super) fn spelling_of(scalar: &Scalar<'_>, value: &Value, source: &str, line: u32) -> Option<Box<Spelling>> {
    let spelling = match (scalar.style, value) {
        (Style::Plain, Value::Text(text)) if text == scalar.text && !text.is_empty() => return None,
        (Style::Plain, Value::Bool(_) | Value::Int(_)) if json::scalar_to_string(value) == scalar.text => return None,
        (Style::Plain, _) => Spelling { text: Some(scalar.text.into()), ..Spelling::default() },
        (Style::Folded, _) => Spelling { quoting: Quoting::Folded, ..Spelling::default() },
        (Style::Literal, _) => {
            let content = source.split_once('\n').map_or("", |(_, content)| content);
            let indent = first_indent(content).saturating_sub(first_indent(scalar.text));
            let offset = Some(Mark::new(line as usize, indent));
            Spelling { quoting: Quoting::Quoted, offset, ..Spelling::default() }
        }
        (Style::DoubleQuoted | Style::SingleQuoted, _) => Spelling { quoting: Quoting::Quoted, ..Spelling::default() },
    };
    Some(Box::new(spelling))
}

fn first_indent(text: &str) -> usize {
    let first = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    first.len() - first.trim_start_matches(' ').len()
}

/// Kustomize writes an object out before it types it, and within brackets it then quotes these two kinds of scalar.
pub(super) fn is_text_in_flow(scalar: &Scalar<'_>) -> bool {
    scalar.tag.is_none() && (scalar.text.is_empty() || scalar.text.contains(':'))
}
