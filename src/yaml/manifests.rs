//! Kubernetes manifests: streams whose nodes are stamped as they are read, and remember their spelling.

use super::documents::read;
use super::events::{Scalar, Style};
use super::reader::Input;
use super::scalar::{self, Meaning};
use super::surprise;
use crate::budget::Budget;
use crate::dialect::Typing;
use crate::json;
use crate::report::{Error, Mark, Result};
use crate::value::{Node, Quoting, Spelling, Stamp, Value};

/// Where a text stands in the file that holds it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Placement {
    /// Line for line, below and to the right of this offset.
    Shifted(Mark),
    /// Its lines are not the file's, so all of it is at this mark.
    Fixed(Mark),
}

/// The file that a text is read from.
pub(crate) struct Holder {
    pub stamp: Stamp,
    pub placement: Placement,
}

impl Holder {
    pub fn whole_file(stamp: Stamp) -> Self {
        Self { stamp, placement: Placement::Shifted(Mark::NONE) }
    }

    /// The reader counts the file's lines, so that its messages can name them.
    fn input<'a>(&'a self, text: &'a str, typing: Typing) -> Input<'a> {
        let first_line = match self.placement {
            Placement::Shifted(offset) => offset.line,
            Placement::Fixed(_) => 0,
        };
        Input { first_line, holder: Some(self), ..Input::new(text, typing) }
    }

    fn place(&self, mark: Mark) -> Mark {
        match self.placement {
            Placement::Shifted(offset) => Mark { column: mark.column.saturating_add(offset.column), ..mark },
            Placement::Fixed(fixed) => fixed,
        }
    }

    pub(super) fn node(&self, value: Value, mark: Mark, spelling: Option<Box<Spelling>>) -> Node {
        let mut node = Node::from(value).with_writer(&self.stamp, self.place(mark));
        if let Some(mut spelling) = spelling {
            let keeps_lines = matches!(self.placement, Placement::Shifted(_));
            spelling.offset = spelling.offset.filter(|_| keeps_lines).map(|offset| self.place(offset));
            node.respell(|own| *own = *spelling);
        }
        node
    }

    fn read(&self, input: Input<'_>, budget: &Budget) -> Result<Node> {
        let place_error = |error: Error| {
            let line = error.place().line.unwrap_or(input.first_line.saturating_add(1));
            let column = error.place().column.unwrap_or(1);
            error.at(self.place(Mark { line, column }))
        };
        Ok(read(input, budget).map_err(place_error)?.root)
    }

    fn read_stream(&self, input: Input<'_>, budget: &Budget) -> Result<Vec<Node>> {
        crate::text::refuse_html(input.text)?;
        Ok(self.read(Input { is_stream: true, ..input }, budget)?.value.nodes().cloned().collect())
    }
}

/// Reads every document. kubectl types them as [`Typing::Helm`] does, and kustomize as [`Typing::Helmfile`].
pub(crate) fn read_manifests(text: &str, typing: Typing, holder: &Holder, budget: &Budget) -> Result<Vec<Node>> {
    holder.read_stream(holder.input(text, typing), budget)
}

/// Reads every document as kustomize reads a merge patch.
pub(crate) fn read_patches(text: &str, holder: &Holder, budget: &Budget) -> Result<Vec<Node>> {
    holder.read_stream(Input { is_patch: true, ..holder.input(text, Typing::Helmfile) }, budget)
}

/// Reads the first document as Helm types it, whatever its top level is.
pub(crate) fn read_held(text: &str, holder: &Holder, budget: &Budget) -> Result<Node> {
    holder.read(holder.input(text, Typing::Helm), budget)
}

/// What a text without quotes stands for.
pub(crate) fn plain_value(text: &str, typing: Typing) -> Value {
    scalar::plain(text, typing).into_value(text)
}

/// The warning that a manifest's scalar deserves as the value of `key`, if it changed on reading.
pub(crate) fn surprise_in(key: &str, node: &Node) -> Option<String> {
    let written = node.spelling().text.as_deref()?;
    let meaning = match &node.value {
        Value::Text(moment) if !written.is_empty() => Meaning::Timestamp(moment.to_string()),
        typed => Meaning::Typed(typed.clone()),
    };
    surprise::of_value(key, written, &meaning)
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
