//! A template's output, and the way back from it to the template.

use std::sync::Arc;

use super::trace::{self, Cursor, Layout, Members, Sets, Site, Span, Stamps, Taint};
use crate::budget::{Budget, NODE_BYTES};
use crate::dialect::Dialect;
use crate::report::{Error, ErrorCode, Mark, Place, Result, Warning};
use crate::value::{Document, Map, MergeStyle, Merger, Node, Secrecy, Value, parse_pointer};

/// A stamped node, its trace, and its entry in the layout.
const STAMPED_BYTES: usize = 3 * NODE_BYTES;

pub(crate) struct Rendered {
    pub(super) text: String,
    /// They cover the text.
    pub(super) spans: Arc<[Span]>,
    pub(super) sets: Sets,
    /// The start of the template, which stands for text that nothing wrote.
    pub(super) start: Site,
    pub(super) is_secret_file: bool,
    pub changes: Changes,
}

/// The trees that a release's or an ApplicationSet's template left behind, if it changed one with `set`, `merge` or their like.
/// helmfile and Argo CD show them to the templates after it.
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
        self.taint().is_secret()
    }

    /// Whether chance or the clock went into it.
    pub fn varies(&self) -> bool {
        self.taint().varies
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
        let mut stamper =
            Stamper { rendered: self, layout: &layout, stamps: Stamps::default(), members: Members::default() };
        document.root = match document.pieces.is_empty() {
            true => stamper.node(&document.root),
            false => Value::empty_map().into(),
        };
        for piece in std::mem::take(&mut document.pieces) {
            Merger::new(MergeStyle::LAYER).merge(&mut document.root, &stamper.node(&piece))?;
        }
        self.move_warnings(&mut document.warnings, &layout, &document.root, budget)?;
        Ok(document)
    }

    /// The text as a string, in the place of the field that was its template.
    pub fn field(&self, field: &Node) -> Node {
        let parts = self.spans.iter().map(|span| span.lineage);
        let node =
            trace::with_inputs(field.sibling(Value::text(&self.text)), parts, &self.sets, &mut Members::default());
        self.mark(node, self.taint())
    }

    /// Moves an error from its line in the text to the line of the template that wrote it.
    pub fn locate(&self, error: Error) -> Error {
        let Some(line) = error.place().line else { return self.start.claim(error) };
        let mut cursor = Cursor::new(&self.text);
        let line_start = cursor.advance_to(Mark { line, column: 1 });
        let mut place = self.place(cursor.advance_to(mark_of(error.place())));
        let line_end = cursor.advance_to(Mark { line, column: u32::MAX });
        // A secret may have been read as a key, on this line or as a parent of it.
        let is_on_line =
            trace::overlapping(&self.spans, line_start..line_end).iter().any(|span| span.lineage.taint.is_secret());
        let is_above = trace::overlapping(&self.spans, 0..line_start)
            .iter()
            .any(|span| span.lineage.taint.secrecy == Secrecy::Secret);
        if !is_on_line && !is_above {
            place.pointer.clone_from(&error.place().pointer);
        }
        let error = error.with_place(place);
        match error.code() {
            ErrorCode::InvalidSource | ErrorCode::InvalidEnvFile => {
                error.map_detail(|detail| format!("{detail} (line {line} of the rendered text)"))
            }
            _ => error,
        }
    }

    /// As [`Self::locate`], for warnings about text that was not read as a tree.
    pub fn locate_warnings(&self, warnings: &mut [Warning], budget: &Budget) -> Result<()> {
        self.move_warnings(warnings, &Layout::new(&self.text, &self.spans, []), &Node::default(), budget)
    }

    fn move_warnings(&self, warnings: &mut [Warning], layout: &Layout<'_>, tree: &Node, budget: &Budget) -> Result<()> {
        let mut cursor = Cursor::new(&self.text);
        let mut in_order: Vec<&mut Warning> = warnings.iter_mut().collect();
        in_order.sort_by_key(|warning| mark_of(&warning.place));
        for warning in in_order {
            budget.template_steps(1)?;
            let offset = cursor.advance_to(mark_of(&warning.place));
            if layout.is_secret_at(offset) {
                warning.code.summary().clone_into(&mut warning.detail);
            }
            // A key that the tree has lost cannot say whether it is secret.
            let path = warning.place.pointer.as_deref().and_then(parse_pointer);
            if layout.spells_secret_at(offset) && path.is_some_and(|path| tree.find(&path).is_none()) {
                warning.place.pointer = None;
            }
            tree.mask_keys_in_warning(warning);
            warning.place = Place { pointer: warning.place.pointer.take(), ..self.place(offset) };
        }
        Ok(())
    }

    fn taint(&self) -> Taint {
        self.spans.iter().fold(Taint::NONE, |taint, span| taint | span.lineage.taint)
    }

    /// Of the template's text or action that wrote a byte.
    fn place(&self, offset: usize) -> Place {
        let site = trace::site_at(&self.spans, offset.min(self.text.len().saturating_sub(1)));
        site.as_ref().unwrap_or(&self.start).place()
    }

    /// What a secret file holds is itself secret, and not merely chosen by one.
    fn mark(&self, node: Node, taint: Taint) -> Node {
        if self.is_secret_file && taint.is_secret() { taint | Taint::SECRET } else { taint }.mark(node)
    }
}

/// Gives the nodes that were parsed from the text their origins.
struct Stamper<'a> {
    rendered: &'a Rendered,
    layout: &'a Layout<'a>,
    stamps: Stamps,
    members: Members,
}

impl Stamper<'_> {
    fn entry(&mut self, key: &str, parsed: &Node) -> Node {
        let node = self.node(parsed);
        if self.layout.key_taint(key, parsed).secrecy == Secrecy::Secret { node.with_secret_key() } else { node }
    }

    fn node(&mut self, parsed: &Node) -> Node {
        let Self { rendered, layout, .. } = *self;
        let value = match parsed.value.as_map() {
            Some(map) => Value::Map(Map::from_sorted(
                map.iter().map(|(key, child)| (key.clone(), self.entry(key, child))).collect(),
            )),
            None => parsed.value.map_children(|item| self.node(item)),
        };
        let site = layout.site(parsed);
        let mut node = self.stamps.node(site.as_ref().unwrap_or(&rendered.start), value);
        if let Some(line) = parsed.mark.line() {
            node = node.with_rendered_line(line);
        }
        if !parsed.value.is_leaf() {
            return node;
        }
        let leaf = trace::with_inputs(node, layout.parts(parsed), &rendered.sets, &mut self.members);
        rendered.mark(leaf, layout.taint(parsed))
    }
}

fn mark_of(place: &Place) -> Mark {
    Mark { line: place.line.unwrap_or(1), column: place.column.unwrap_or(1) }
}
