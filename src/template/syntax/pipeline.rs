//! Parses a pipeline, and binds its names.

use gotmpl::parse::{self as outlined, Expr};

use super::action::{Cursor, Outline};
use super::{Command, Declaration, Operand, Pipeline, Term};
use crate::report::{Error, Result, excerpt};
use crate::template::data::Value;
use crate::template::{failed, functions};
use crate::value::Text;

/// Reads up to the end of the action. Its variables, at most `most_variables`, join those in `scope`.
pub(super) fn read(cursor: &mut Cursor<'_>, scope: &mut Vec<Text>, most_variables: usize) -> Result<Pipeline> {
    let (start, declaration) = (cursor.offset, cursor.declaration(most_variables));
    let outline = cursor.outline()?;
    let parsed = outlined::Parser::new(&outline.text, "{{", "}}").and_then(outlined::Parser::parse);
    let mut binder = Binder { cursor, scope, outline, start };
    match parsed.as_ref().map(|(list, _)| list.nodes.as_slice()) {
        Ok([outlined::Node::Action(action)]) => binder.pipeline(&action.pipe, declaration),
        _ => Err(binder.malformed()),
    }
}

struct Binder<'a, 'b> {
    cursor: &'a Cursor<'b>,
    scope: &'a mut Vec<Text>,
    outline: Outline,
    start: usize,
}

impl Binder<'_, '_> {
    fn fault(&self, offset: usize, detail: impl Into<String>) -> Error {
        self.cursor.source.locate(offset, failed(detail))
    }

    fn malformed(&self) -> Error {
        self.fault(self.start, "a value is missing from this action, or a keyword stands in its place")
    }

    fn pipeline(&mut self, pipe: &outlined::PipeNode, declaration: Declaration) -> Result<Pipeline> {
        self.scope.extend_from_slice(&declaration.variables);
        let mut commands = Vec::with_capacity(pipe.commands.len());
        for command in &pipe.commands {
            let (head, arguments) = command.args.split_first().ok_or_else(|| self.malformed())?;
            let head = self.operand(head)?;
            if !commands.is_empty() && head.fields.is_empty() && matches!(head.term, Term::Dot | Term::Literal(_)) {
                return Err(self.fault(head.offset, "only a function can follow a |"));
            }
            let arguments = arguments.iter().map(|argument| self.operand(argument)).collect::<Result<_>>()?;
            commands.push(Command { head, arguments });
        }
        Ok(Pipeline { declaration, commands })
    }

    fn operand(&mut self, expression: &Expr) -> Result<Operand> {
        let (expression, fields) = match expression {
            Expr::Chain(_, inner, fields) => (&**inner, fields.clone()),
            Expr::Field(_, fields) | Expr::Variable(_, _, fields) => (expression, fields.clone()),
            _ => (expression, Vec::new()),
        };
        let written = self.outline.operands.remove(&expression.pos().offset).ok_or_else(|| self.malformed())?;
        let offset = written.offset;
        let term = match expression {
            Expr::Dot(_) | Expr::Field(..) => Term::Dot,
            Expr::Nil(_) | Expr::Number(..) => Term::Literal(written.literal),
            Expr::Bool(_, flag) => Term::Literal(Value::Bool(*flag)),
            Expr::Variable(_, name, _) => self.variable(name, offset)?,
            Expr::Identifier(_, name) => {
                Term::Function(functions::find(name).map_err(|error| self.cursor.source.locate(offset, error))?)
            }
            Expr::Pipe(_, pipe) => Term::Pipeline(Box::new(self.pipeline(pipe, written.declaration)?)),
            Expr::String(..) | Expr::Chain(..) => return Err(self.malformed()),
        };
        Ok(Operand { offset, term, fields })
    }

    fn variable(&self, name: &Text, offset: usize) -> Result<Term> {
        self.cursor.run.scan(self.scope.len() * name.len())?;
        if name != "$" && !self.scope.contains(name) {
            return Err(self.fault(offset, format!("the variable {} is not defined here", excerpt(name))));
        }
        Ok(Term::Variable(name.clone()))
    }
}
