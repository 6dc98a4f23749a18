//! A template's output, and the way back from it to the template.

use std::sync::Arc;

use super::trace::{self, Layout, Site, Span, Stamps, Taint};
use crate::budget::{Budget, NODE_BYTES};
use crate::dialect::Dialect;
use crate::report::{Error, ErrorCode, Mark, Place, Result, Warning};
use crate::value::{Document, MergeStyle, Merger, Node, Value};

/// A stamped node, its trace, and its entry in the layout.
const STAMPED_BYTES: usize = 3 * NODE_BYTES;

pub(crate) struct Rendered {
    pub(super) text: String,
    /// They cover the text.
    pub(super) spans: Arc<[Span]>,
    /// The start of the template, which stands for text that nothing wrote.
    pub(super) start: Site,
    pub changes: Changes,
}

/// The trees that a release's template left behind, if it changed one with `set`, `merge` or their like.
/// helmfile shows them to the templates after it.
#[derive(Default)]
pub(crate) struct Changes {
    pub values: Option<Node>,
    pub environment_values: Option<Node>,
}

impl Rendered {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn holds_secret(&self) -> bool {
        self.taint().is_secret
    }

    /// Reads the text as a values file, with every node stamped.
    pub fn values(&self, dialect: Dialect, budget: &Budget) -> Result<Document> {
        self.read(budget, |text| crate::yaml::read_values(text, dialect, budget))
    }

    /// Reads the text with `parse`, and gives its nodes, warnings and errors their places in the template.
    pub fn read(&self, budget: &Budget, parse: impl FnOnce(&str) -> Result<Document>) -> Result<Document> {
        let mut document = parse(&self.text).map_err(|error| self.locate(error))?;
        budget.charge_memory(document.nodes * STAMPED_BYTES)?;
        let layout = Layout::new(&self.text, &self.spans, document.pieces.iter().chain([&document.root]));
        let mut stamps = Stamps::default();
        document.root = match document.pieces.is_empty() {
            true => self.stamp_node(&document.root, &layout, &mut stamps),
            false => Value::empty_map().into(),
        };
        for piece in std::mem::take(&mut document.pieces) {
            Merger::new(MergeStyle::LAYER).merge(&mut document.root, &self.stamp_node(&piece, &layout, &mut stamps))?;
        }
        for warning in &mut document.warnings {
            budget.template_steps(1 + self.text.len() / 4096)?;
            self.locate_warning(warning, &layout);
        }
        Ok(document)
    }

    /// Stamps a tree that was parsed from the text.
    pub fn stamp(&self, tree: &Node, budget: &Budget) -> Result<Node> {
        Ok(self.read(budget, |_| Ok(Document::new(tree.clone())))?.root)
    }

    /// The text as a string, in the place of the field that was its template.
    pub fn field(&self, field: &Node) -> Node {
        let node = field.sibling(Value::text(&self.text));
        let mut origins = self.spans.iter().filter_map(|span| span.via.as_ref());
        let node = match origins.find(|origin| trace::is_copy(&node.value, &origin.value)) {
            Some(origin) => node.with_via(origin),
            None => node,
        };
        self.taint().mark(node)
    }

    /// Moves an error from its line in the text to the line of the template that wrote it.
    pub fn locate(&self, error: Error) -> Error {
        let Some(line) = error.place().line else { return self.start.claim(error) };
        let mut place = self.place(error.place());
        // A secret that broke the syntax may have been read as keys.
        if self.is_secret_line(line) {
            place.pointer = None;
        }
        let error = error.with_place(place);
        match error.code() {
            ErrorCode::InvalidSource | ErrorCode::InvalidEnvFile => {
                error.map_detail(|detail| format!("{detail} (line {line} of the rendered text)"))
            }
            _ => error,
        }
    }

    fn locate_warning(&self, warning: &mut Warning, layout: &Layout<'_>) {
        if layout.is_secret_at(self.offset(&warning.place)) {
            warning.detail = warning.code.summary().to_owned();
        }
        warning.place = self.place(&warning.place);
    }

    fn taint(&self) -> Taint {
        self.spans.iter().fold(Taint::NONE, |taint, span| taint | span.taint)
    }

    fn offset(&self, place: &Place) -> usize {
        trace::offset_of(&self.text, Mark { line: place.line.unwrap_or(1), column: place.column.unwrap_or(1) })
    }

    fn is_secret_line(&self, line: u32) -> bool {
        let offset = |column| trace::offset_of(&self.text, Mark { line, column });
        trace::overlapping(&self.spans, offset(1)..offset(u32::MAX)).iter().any(|span| span.taint.is_secret)
    }

    fn place(&self, in_text: &Place) -> Place {
        let offset = self.offset(in_text).min(self.text.len().saturating_sub(1));
        let site = trace::site_at(&self.spans, offset);
        Place { pointer: in_text.pointer.clone(), ..site.as_ref().unwrap_or(&self.start).place() }
    }

    fn stamp_node(&self, parsed: &Node, layout: &Layout<'_>, stamps: &mut Stamps) -> Node {
        let value = parsed.value.map_children(|child| self.stamp_node(child, layout, stamps));
        let site = layout.site(parsed);
        let mut node = stamps.node(site.as_ref().unwrap_or(&self.start), value);
        if let Some(line) = parsed.mark.line() {
            node = node.with_rendered_line(line);
        }
        if !parsed.value.is_leaf() {
            return node;
        }
        if let Some(origin) = layout.via(parsed) {
            node = node.with_via(origin);
        }
        layout.taint(parsed).mark(node)
    }
}
