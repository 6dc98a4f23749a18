//! Parses text, comments and the actions that open and close blocks.

use std::sync::{Arc, LazyLock, OnceLock};

use memchr::memmem::Finder;

use super::action::{Cursor, KEYWORDS, SPACE};
use super::{Branch, Definition, Definitions, MAIN, Node, NodeKind, Pipeline, Source, pipeline};
use crate::report::{Error, Result};
use crate::template::data::Str;
use crate::template::run::{Run, with_parser_stack};
use crate::value::Text;

const DEEPEST_BLOCKS: usize = 100;
static OPENING: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("{{"));

/// Everything that a text defines, with its top level under [`MAIN`].
pub(in crate::template) fn parse(run: &Run<'_>, source: Arc<Source>) -> Result<Definitions> {
    let cursor = Cursor { run, source: &source, offset: 0 };
    let definitions = Definitions::default();
    let mut parser = Parser { cursor, source: &source, definitions, scope: Vec::new(), depth: 0, is_in_range: false };
    match with_parser_stack(|| parser.list())? {
        (body, Closer::EndOfText) => parser.define(Str::from_static(MAIN), body, 0)?,
        (_, Closer::End(offset) | Closer::Else(offset)) => return Err(parser.fault(offset, "no block is open here")),
    }
    Ok(parser.definitions)
}

/// What ended a list of nodes, and where.
enum Closer {
    End(usize),
    /// The rest of its action is still to be read.
    Else(usize),
    EndOfText,
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    source: &'a Arc<Source>,
    definitions: Definitions,
    scope: Vec<Text>,
    depth: usize,
    is_in_range: bool,
}

impl Parser<'_> {
    fn fault(&self, offset: usize, detail: impl Into<String>) -> Error {
        self.cursor.fault_at(offset, detail)
    }

    fn list(&mut self) -> Result<(Vec<Node>, Closer)> {
        let mut nodes = Vec::new();
        while let Some(offset) = self.text(&mut nodes)? {
            if self.cursor.take("/*") {
                self.cursor.comment()?;
                continue;
            }
            match self.cursor.keyword(&KEYWORDS) {
                Some("end") => {
                    self.cursor.close()?;
                    return Ok((nodes, Closer::End(offset)));
                }
                Some("else") => return Ok((nodes, Closer::Else(offset))),
                keyword => nodes.extend(self.action(keyword, offset)?.map(|kind| Node { offset, kind })),
            }
        }
        Ok((nodes, Closer::EndOfText))
    }

    /// Takes text and the `{{` after it, whose place it returns.
    fn text(&mut self, nodes: &mut Vec<Node>) -> Result<Option<usize>> {
        self.cursor.run.allocate(2 * size_of::<Node>())?;
        let start = self.cursor.offset;
        let rest = self.cursor.rest();
        let (text, action) = rest.split_at(OPENING.find(rest.as_bytes()).unwrap_or(rest.len()));
        let trims = action.strip_prefix("{{-").is_some_and(|after| after.starts_with(SPACE));
        let kept = if trims { text.trim_end_matches(SPACE) } else { text };
        if !kept.is_empty() {
            nodes.push(Node { offset: start, kind: NodeKind::Text(start..start + kept.len()) });
        }
        self.cursor.offset += text.len() + if trims { "{{- ".len() } else { "{{".len() };
        Ok((!action.is_empty()).then_some(start + text.len()))
    }

    fn action(&mut self, keyword: Option<&'static str>, offset: usize) -> Result<Option<NodeKind>> {
        Ok(Some(match keyword {
            None => NodeKind::Action(self.pipeline(1)?),
            Some(keyword @ ("if" | "with")) => self.choice(keyword, offset)?,
            Some("range") => self.range(offset)?,
            Some("define") if self.depth > 0 => return Err(self.fault(offset, "define cannot be inside a block")),
            Some("define") => {
                let name = self.cursor.template_name()?;
                self.cursor.close()?;
                self.definition(name, offset)?;
                return Ok(None);
            }
            Some("block") => {
                let name = self.cursor.template_name()?;
                let argument = Some(self.pipeline(1)?);
                self.definition(name.clone(), offset)?;
                NodeKind::Template { name, argument }
            }
            Some("template") => match (self.cursor.template_name()?, self.cursor.is_at_close()) {
                (name, true) => {
                    self.cursor.close()?;
                    NodeKind::Template { name, argument: None }
                }
                (name, false) => NodeKind::Template { name, argument: Some(self.pipeline(1)?) },
            },
            Some(jump) if !self.is_in_range => return Err(self.fault(offset, format!("{jump} must be inside a range"))),
            Some("break") => {
                self.cursor.close()?;
                NodeKind::Break
            }
            Some(_) => {
                self.cursor.close()?;
                NodeKind::Continue
            }
        }))
    }

    fn pipeline(&mut self, most_variables: usize) -> Result<Pipeline> {
        pipeline::read(&mut self.cursor, &mut self.scope, most_variables)
    }

    /// The nodes of the block that opens at `offset`, and the place of the `else` that ends them, if one does.
    fn body(&mut self, offset: usize) -> Result<(Vec<Node>, Option<usize>)> {
        if self.depth == DEEPEST_BLOCKS {
            return Err(self.fault(offset, format!("blocks nest more than {DEEPEST_BLOCKS} deep")));
        }
        self.depth += 1;
        let (nodes, closer) = self.list()?;
        self.depth -= 1;
        match closer {
            Closer::End(_) => Ok((nodes, None)),
            Closer::Else(offset) => Ok((nodes, Some(offset))),
            Closer::EndOfText => Err(self.fault(offset, "this block has no {{ end }}")),
        }
    }

    fn last_body(&mut self, offset: usize) -> Result<Vec<Node>> {
        match self.body(offset)? {
            (nodes, None) => Ok(nodes),
            (_, Some(offset)) => Err(self.fault(offset, "expected end in place of this else")),
        }
    }

    fn otherwise(&mut self, has_else: bool, offset: usize) -> Result<Vec<Node>> {
        if !has_else {
            return Ok(Vec::new());
        }
        self.cursor.close()?;
        self.last_body(offset)
    }

    fn choice(&mut self, keyword: &'static str, offset: usize) -> Result<NodeKind> {
        let outer = self.scope.len();
        let mut branches = Vec::new();
        let has_else = loop {
            let pipeline = self.pipeline(1)?;
            let (body, next) = self.body(offset)?;
            branches.push(Branch { pipeline, body });
            if next.is_none() || self.cursor.keyword(&[keyword]).is_none() {
                break next.is_some();
            }
        };
        let otherwise = self.otherwise(has_else, offset)?;
        self.scope.truncate(outer);
        Ok(NodeKind::Choice { moves_dot: keyword == "with", branches, otherwise, effects: OnceLock::new() })
    }

    fn range(&mut self, offset: usize) -> Result<NodeKind> {
        let outer = self.scope.len();
        let pipeline = self.pipeline(2)?;
        let was_in_range = std::mem::replace(&mut self.is_in_range, true);
        let (body, next) = self.body(offset)?;
        self.is_in_range = was_in_range;
        let otherwise = self.otherwise(next.is_some(), offset)?;
        self.scope.truncate(outer);
        Ok(NodeKind::Range { branch: Branch { pipeline, body }, otherwise, effects: OnceLock::new() })
    }

    fn definition(&mut self, name: Str, offset: usize) -> Result<()> {
        let outer_scope = std::mem::take(&mut self.scope);
        let was_in_range = std::mem::take(&mut self.is_in_range);
        let body = self.last_body(offset)?;
        self.scope = outer_scope;
        self.is_in_range = was_in_range;
        self.define(name, body, offset)
    }

    fn define(&mut self, name: Str, body: Vec<Node>, offset: usize) -> Result<()> {
        let is_space = |node: &Node| matches!(&node.kind, NodeKind::Text(span) if self.source.text[span.clone()].trim().is_empty());
        let is_blank = body.iter().all(is_space);
        if self.definitions.0.get(&name).is_none_or(|earlier| earlier.is_blank) {
            self.definitions.0.insert(name, Arc::new(Definition { source: Arc::clone(self.source), body, is_blank }));
        } else if !is_blank {
            let name = self.source.quoted(&String::from_utf8_lossy(&name));
            return Err(self.fault(offset, format!("the template {name} is defined twice in this file")));
        }
        Ok(())
    }
}
