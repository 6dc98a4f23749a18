//! HCL's native syntax, as far as a values file can use it.

mod cursor;
mod expression;
mod template;

use std::collections::BTreeMap;

use self::cursor::Parser;
use super::data::Item;
use crate::budget::Budget;
use crate::report::{Mark, Result};

#[derive(Default)]
pub(super) struct File {
    pub locals: BTreeMap<String, Attribute>,
    /// One map for each block.
    pub values: Vec<BTreeMap<String, Attribute>>,
}

pub(super) struct Attribute {
    pub mark: Mark,
    pub value: Expression,
}

pub(super) struct Expression {
    pub mark: Mark,
    pub form: Box<Form>,
}

pub(super) enum Form {
    Literal(Item),
    Variable(String),
    Template(Vec<Piece>),
    List(Vec<Expression>),
    Object(Vec<(Expression, Expression)>),
    Traversal(Expression, Vec<Access>),
    Call {
        name: String,
        arguments: Vec<Expression>,
        spreads_last: bool,
    },
    Not(Expression),
    /// Operands of one precedence, which apply from the left.
    Chain(Expression, Vec<(Operator, Expression)>),
    Conditional {
        test: Expression,
        then: Expression,
        otherwise: Expression,
    },
    For {
        head: Loop,
        key: Option<Expression>,
        value: Expression,
        groups: bool,
        filter: Option<Expression>,
    },
}

pub(super) enum Access {
    Key(String),
    Index(Expression),
    /// `[*]` or `.*`, with what applies to each item.
    Splat(Vec<Access>),
}

/// `for key, value in collection`.
pub(super) struct Loop {
    pub key: Option<String>,
    pub value: String,
    pub collection: Expression,
}

pub(super) enum Piece {
    Text(String),
    Value(Expression),
    If { test: Expression, then: Vec<Piece>, otherwise: Vec<Piece> },
    For(Loop, Vec<Piece>),
}

#[derive(Clone, Copy)]
pub(super) enum Operator {
    Or,
    And,
    Equal,
    Unequal,
    AtMost,
    AtLeast,
    Below,
    Above,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

pub(super) fn parse(text: &str, budget: &Budget) -> Result<File> {
    let mut parser = Parser::new(text, budget);
    let mut file = File::default();
    let mut has_locals = false;
    loop {
        parser.skip_lines();
        if parser.rest().is_empty() {
            return Ok(file);
        }
        if parser.take_word("values") {
            file.values.push(parser.block()?);
        } else if !has_locals && parser.take_word("locals") {
            file.locals = parser.block()?;
            has_locals = true;
        } else {
            return Err(parser.fault("a values file has only `values` blocks, and one `locals` block at most"));
        }
    }
}

impl Parser<'_> {
    fn block(&mut self) -> Result<BTreeMap<String, Attribute>> {
        self.expect("{")?;
        let mut attributes = BTreeMap::new();
        loop {
            self.skip_lines();
            if self.take("}") {
                return Ok(attributes);
            }
            let mark = self.mark();
            let name = self.name()?;
            self.expect("=")?;
            let value = self.expression()?;
            if attributes.insert(name, Attribute { mark, value }).is_some() {
                return Err(self.fault("this name is set twice in one block; remove one").at(mark));
            }
            if !self.sees("\n") && !self.sees("}") {
                return Err(self.fault("a definition ends its line, and there is more here"));
            }
        }
    }
}
