//! From a template's text to its tree.
//!
//! The `gotmpl` crate parses each pipeline. Delimiters, blocks and literals are read here, where that
//! crate departs from Go: it stops silently at a stray `end`, takes a block with none, trims after
//! `{{- /* */}}`, reads `"\xe9"` as a character, and recurses without limit on `else if`.

mod action;
mod blocks;
mod literal;
mod pipeline;

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

pub(super) use blocks::parse;

use super::data::{Str, Value};
use super::functions::Function;
use super::run::Run;
use crate::report::{Error, Mark, Result};
use crate::value::Text;

/// The name under which helmfile keeps a file's top level.
pub(super) const MAIN: &[u8] = b"stringTemplate";

pub(super) struct Source {
    /// The text given to `tpl` has none.
    label: Option<String>,
    pub text: Box<str>,
}

impl Source {
    pub fn new(run: &Run<'_>, label: Option<&str>, text: &str) -> Result<Rc<Self>> {
        run.allocate(text.len())?;
        Ok(Rc::new(Self { label: label.map(str::to_owned), text: text.into() }))
    }

    /// Places an error at a byte of this text, unless it has a more exact place.
    pub fn locate(&self, offset: usize, error: Error) -> Error {
        const IN_TPL: &str = "in the text given to tpl";
        if error.place().source.is_some() {
            return error;
        }
        let mark = || Mark::after(&self.text[..self.text.floor_char_boundary(offset)]);
        match &self.label {
            Some(label) => error.in_source(label).at(mark()),
            None if error.detail().starts_with(IN_TPL) => error,
            None => error.map_detail(|detail| format!("{IN_TPL}, line {}: {detail}", mark().line)),
        }
    }
}

/// A named template, or a file's top level.
pub(super) struct Definition {
    pub source: Rc<Source>,
    pub body: Vec<Node>,
    /// It holds only white space, and so it never replaces another of its name.
    pub is_blank: bool,
}

#[derive(Default)]
pub(super) struct Definitions(HashMap<Str, Rc<Definition>>);

impl Definitions {
    /// Adds those of a later file.
    pub fn extend(&mut self, later: Self) {
        for (name, definition) in later.0 {
            if !definition.is_blank || !self.0.contains_key(&name) {
                self.0.insert(name, definition);
            }
        }
    }

    /// Looks a name up as if these had extended `earlier`.
    pub fn find(&self, name: &[u8], earlier: &Self) -> Option<Rc<Definition>> {
        let own = self.0.get(name);
        own.filter(|definition| !definition.is_blank).or_else(|| earlier.0.get(name)).or(own).cloned()
    }
}

pub(super) struct Node {
    pub offset: usize,
    pub kind: NodeKind,
}

pub(super) enum NodeKind {
    Text(Range<usize>),
    Action(Pipeline),
    /// `if` or `with`, and each `else if` or `else with` after it.
    Choice {
        moves_dot: bool,
        branches: Vec<Branch>,
        otherwise: Vec<Node>,
    },
    Range {
        branch: Branch,
        otherwise: Vec<Node>,
    },
    Template {
        name: Str,
        argument: Option<Pipeline>,
    },
    Break,
    Continue,
}

pub(super) struct Branch {
    pub pipeline: Pipeline,
    pub body: Vec<Node>,
}

pub(super) struct Pipeline {
    pub declaration: Declaration,
    pub commands: Vec<Command>,
}

#[derive(Default)]
pub(super) struct Declaration {
    pub variables: Vec<Text>,
    /// `=` in place of `:=`.
    pub assigns: bool,
}

pub(super) struct Command {
    pub head: Operand,
    pub arguments: Vec<Operand>,
}

/// A term, and the chain of fields after it.
pub(super) struct Operand {
    pub offset: usize,
    pub term: Term,
    pub fields: Vec<Text>,
}

pub(super) enum Term {
    Dot,
    Literal(Value),
    Variable(Text),
    Function(&'static Function),
    Pipeline(Box<Pipeline>),
}
