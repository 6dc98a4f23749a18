//! From a template's text to its tree. A tree belongs to no rendering, so many can share it.

mod action;
mod blocks;
mod calls;
mod effects;
mod literal;
mod pipeline;
mod source;
mod texts;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

pub(super) use blocks::parse;
pub(super) use effects::{Change, Effects};
pub(super) use literal::Literal;
pub(super) use source::Source;
pub(super) use texts::ParsedTexts;

use super::data::Str;
use super::functions::Function;
use crate::value::Text;

/// The name under which helmfile keeps a file's top level.
pub(super) const MAIN: &[u8] = b"stringTemplate";

/// A named template, or a file's top level.
pub(super) struct Definition {
    pub source: Arc<Source>,
    pub body: Vec<Node>,
    /// It holds only white space, and so it never replaces another of its name.
    pub is_blank: bool,
}

#[derive(Clone, Default)]
pub(super) struct Definitions(HashMap<Str, Arc<Definition>>);

impl Definitions {
    /// Adds those of a later file.
    pub fn extend(&mut self, later: &Self) {
        self.extend_as(later, &Str::from_static(MAIN));
    }

    /// As [`Self::extend`], with another name for that file's top level.
    pub fn extend_as(&mut self, later: &Self, top_name: &Str) {
        for (name, definition) in &later.0 {
            let name = if name == MAIN { top_name } else { name };
            if !definition.is_blank || !self.0.contains_key(name) {
                self.0.insert(name.clone(), Arc::clone(definition));
            }
        }
    }

    /// The top level of the one text that these come from.
    pub fn top(&self) -> Option<&Arc<Definition>> {
        self.0.get(MAIN)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Looks a name up as if these had extended `earlier`.
    pub fn find(&self, name: &[u8], earlier: &Self) -> Option<Arc<Definition>> {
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
        effects: OnceLock<Arc<Effects>>,
    },
    Range {
        branch: Branch,
        otherwise: Vec<Node>,
        effects: OnceLock<Arc<Effects>>,
    },
    Template {
        name: Str,
        argument: Option<Pipeline>,
    },
    Break,
    Continue,
}

impl NodeKind {
    /// Those of a block, and the body of its `else`.
    fn branches(&self) -> (&[Branch], &[Node]) {
        match self {
            Self::Choice { branches, otherwise, .. } => (branches, otherwise),
            Self::Range { branch, otherwise, .. } => (std::slice::from_ref(branch), otherwise),
            _ => (&[], &[]),
        }
    }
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
    Literal(Literal),
    Variable(Text),
    Function(&'static Function),
    Pipeline(Box<Pipeline>),
}
