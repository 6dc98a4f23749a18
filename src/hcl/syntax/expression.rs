//! Expressions, from the conditional down to a literal.

use super::cursor::Parser;
use super::{Access, Expression, Form, Loop, Operator};
use crate::hcl::data::{Item, parse_number};
use crate::report::{Mark, Result};

/// From the loosest to the tightest. A longer sign stands before its prefix.
const PRECEDENCE: [&[(&str, Operator)]; 6] = [
    &[("||", Operator::Or)],
    &[("&&", Operator::And)],
    &[("==", Operator::Equal), ("!=", Operator::Unequal)],
    &[("<=", Operator::AtMost), (">=", Operator::AtLeast), ("<", Operator::Below), (">", Operator::Above)],
    &[("+", Operator::Add), ("-", Operator::Subtract)],
    &[("*", Operator::Multiply), ("/", Operator::Divide), ("%", Operator::Remainder)],
];

pub(super) fn at(mark: Mark, form: Form) -> Expression {
    Expression { mark, form: Box::new(form) }
}

impl Parser<'_> {
    pub fn expression(&mut self) -> Result<Expression> {
        self.descend(|parser| {
            let test = parser.chain(0)?;
            if !parser.take("?") {
                return Ok(test);
            }
            let then = parser.expression()?;
            parser.expect(":")?;
            let otherwise = parser.expression()?;
            Ok(at(test.mark, Form::Conditional { test, then, otherwise }))
        })
    }

    fn chain(&mut self, level: usize) -> Result<Expression> {
        let Some(operators) = PRECEDENCE.get(level) else { return self.descend(Self::unary) };
        let first = self.chain(level + 1)?;
        let mut rest = Vec::new();
        while let Some((_, operator)) = operators.iter().find(|(sign, _)| self.take(sign)) {
            rest.push((*operator, self.chain(level + 1)?));
        }
        Ok(if rest.is_empty() { first } else { at(first.mark, Form::Chain(first, rest)) })
    }

    fn unary(&mut self) -> Result<Expression> {
        self.skip();
        let mark = self.mark();
        if self.take("!") {
            return Ok(at(mark, Form::Not(self.descend(Self::unary)?)));
        }
        if self.take("-") {
            let zero = at(mark, Form::Literal(Item::number(0)?));
            return Ok(at(mark, Form::Chain(zero, vec![(Operator::Subtract, self.descend(Self::unary)?)])));
        }
        let term = at(mark, self.term()?);
        let accesses = self.accesses(true)?;
        Ok(if accesses.is_empty() { term } else { at(mark, Form::Traversal(term, accesses)) })
    }

    /// After `.*`, only what follows a dot applies to each item.
    fn accesses(&mut self, with_brackets: bool) -> Result<Vec<Access>> {
        let mut accesses = Vec::new();
        loop {
            self.budget.nodes(1)?;
            if self.sees("...") {
                return Ok(accesses);
            } else if self.take(".*") {
                accesses.push(Access::Splat(self.descend(|parser| parser.accesses(false))?));
            } else if self.take(".") {
                let digits = self.digits();
                accesses.push(Access::Key(if digits.is_empty() { self.name()? } else { digits.to_owned() }));
            } else if with_brackets && self.take("[") {
                let index = self.within(true, |parser| {
                    let index = if parser.take("*") { None } else { Some(parser.expression()?) };
                    parser.expect("]")?;
                    Ok(index)
                })?;
                accesses.push(match index {
                    Some(index) => Access::Index(index),
                    None => Access::Splat(self.descend(|parser| parser.accesses(true))?),
                });
            } else {
                return Ok(accesses);
            }
        }
    }

    fn term(&mut self) -> Result<Form> {
        if self.take("\"") {
            return self.quoted();
        }
        if self.take("<<") {
            return self.heredoc();
        }
        if self.take("(") {
            let inner = self.within(true, |parser| {
                let inner = parser.expression()?;
                parser.expect(")")?;
                Ok(inner)
            })?;
            // It stays a level of its own, so that `(name)` as a key is a variable.
            return Ok(Form::Traversal(inner, Vec::new()));
        }
        if self.take("[") {
            return self.within(true, Self::list);
        }
        if self.take("{") {
            return self.within(false, Self::object);
        }
        if self.rest().starts_with(|letter: char| letter.is_ascii_digit()) {
            return self.number();
        }
        let name = self.name()?;
        if self.take("(") {
            return self.within(true, |parser| parser.call(name));
        }
        Ok(Form::Variable(name))
    }

    fn number(&mut self) -> Result<Form> {
        let start = self.rest();
        let mark = self.mark();
        self.digits();
        self.digits_after(&["."]);
        self.digits_after(&["e", "e+", "e-", "E", "E+", "E-"]);
        let text = &start[..start.len() - self.rest().len()];
        parse_number(text).map(Form::Literal).map_err(|error| error.at(mark))
    }

    /// Passes one of the openings and its digits, if digits follow it.
    fn digits_after(&mut self, openings: &[&str]) {
        for opening in openings {
            let after = self.rest().strip_prefix(opening).unwrap_or_default();
            if after.starts_with(|letter: char| letter.is_ascii_digit()) {
                self.advance(opening.len());
                self.digits();
                return;
            }
        }
    }

    fn call(&mut self, name: String) -> Result<Form> {
        let mut arguments = Vec::new();
        let mut spreads_last = false;
        while !self.sees(")") {
            arguments.push(self.expression()?);
            spreads_last = self.take("...");
            if spreads_last || !self.take(",") {
                break;
            }
        }
        self.expect(")")?;
        Ok(Form::Call { name, arguments, spreads_last })
    }

    fn list(&mut self) -> Result<Form> {
        if self.take_word("for") {
            return self.comprehension(false);
        }
        let mut items = Vec::new();
        while !self.sees("]") {
            items.push(self.expression()?);
            if !self.take(",") {
                break;
            }
        }
        self.expect("]")?;
        Ok(Form::List(items))
    }

    fn object(&mut self) -> Result<Form> {
        self.skip_lines();
        if self.take_word("for") {
            return self.within(true, |parser| parser.comprehension(true));
        }
        let mut entries = Vec::new();
        while !self.take("}") {
            let mut key = self.expression()?;
            if let Form::Variable(name) = &*key.form {
                *key.form = Form::Literal(Item::text(name));
            }
            if !self.take(":") {
                self.expect("=")?;
            }
            entries.push((key, self.expression()?));
            if !self.take(",") && !self.sees("\n") && !self.sees("}") {
                return Err(self.fault("a comma or a new line is expected here"));
            }
            self.skip_lines();
        }
        Ok(Form::Object(entries))
    }

    fn comprehension(&mut self, is_object: bool) -> Result<Form> {
        let head = self.loop_head()?;
        self.expect(":")?;
        let mut key = None;
        if is_object {
            key = Some(self.expression()?);
            self.expect("=>")?;
        }
        let value = self.expression()?;
        let groups = is_object && self.take("...");
        let filter = if self.take_word("if") { Some(self.expression()?) } else { None };
        self.expect(if is_object { "}" } else { "]" })?;
        Ok(Form::For { head, key, value, groups, filter })
    }

    pub fn loop_head(&mut self) -> Result<Loop> {
        let first = self.name()?;
        let (key, value) = if self.take(",") { (Some(first), self.name()?) } else { (None, first) };
        if !self.take_word("in") {
            return Err(self.fault("`in` is expected here"));
        }
        Ok(Loop { key, value, collection: self.expression()? })
    }
}
