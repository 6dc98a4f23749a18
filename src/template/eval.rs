//! Walks a template's tree.

use std::rc::Rc;

use super::buffer::Buffer;
use super::data::{Str, Value};
use super::functions::{self, Argument, Body, Function, Origin};
use super::run::Run;
use super::syntax::{self, Branch, Command, MAIN, Node, NodeKind, Operand, Pipeline, Source, Term};
use super::{failed, format};
use crate::report::{Result, excerpt};
use crate::value::Text;

/// The charge for a level of stack covers this many arguments and variables.
const UNCHARGED_SLOTS: usize = 8;

/// Parses and renders a text. It sees the helpers' definitions and its own.
pub(super) fn render(run: &Run<'_>, source: Rc<Source>, dot: &Value) -> Result<Str> {
    let outer = run.definitions.replace(Rc::new(syntax::parse(run, source)?));
    let rendered = run.build(|out| execute(MAIN, dot, out));
    run.definitions.replace(outer);
    rendered
}

/// Writes the template of that name.
pub(super) fn execute(name: &[u8], dot: &Value, out: &mut Buffer<'_>) -> Result<()> {
    let run = out.run;
    run.scan(name.len())?;
    let Some(definition) = run.definitions.borrow().find(name, &run.helpers) else {
        let name = excerpt(&String::from_utf8_lossy(name));
        return Err(failed(format!(
            "there is no template {name:?}; define it here, or in a _*.tpl file beside this one"
        )));
    };
    let mut frame = Frame { run, source: &definition.source, variables: vec![("$".into(), dot.clone())] };
    frame.block(&definition.body, dot, out).map(drop)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Onward,
    Break,
    Continue,
}

/// One call of a template.
struct Frame<'a> {
    run: &'a Run<'a>,
    source: &'a Source,
    variables: Vec<(Text, Value)>,
}

impl Frame<'_> {
    fn block(&mut self, nodes: &[Node], dot: &Value, out: &mut Buffer<'_>) -> Result<Flow> {
        self.scoped(|frame| {
            for node in nodes {
                let flow = frame.run.descend(|| frame.node(&node.kind, dot, out));
                match flow.map_err(|error| frame.source.locate(node.offset, error))? {
                    Flow::Onward => {}
                    jump => return Ok(jump),
                }
            }
            Ok(Flow::Onward)
        })
    }

    fn scoped(&mut self, work: impl FnOnce(&mut Self) -> Result<Flow>) -> Result<Flow> {
        let outer = self.variables.len();
        let flow = work(self);
        self.variables.truncate(outer);
        flow
    }

    fn node(&mut self, node: &NodeKind, dot: &Value, out: &mut Buffer<'_>) -> Result<Flow> {
        match node {
            NodeKind::Text(span) => out.push(&self.source.text[span.clone()])?,
            NodeKind::Action(pipeline) => match self.pipeline(pipeline, dot)? {
                _ if !pipeline.declaration.variables.is_empty() => {}
                Value::Nil => out.push(format::NO_VALUE)?,
                value => format::write(&value, out)?,
            },
            NodeKind::Choice { moves_dot, branches, otherwise } => {
                return self.scoped(|frame| {
                    for Branch { pipeline, body } in branches {
                        let value = frame.pipeline(pipeline, dot)?;
                        if !value.is_empty() {
                            return frame.block(body, if *moves_dot { &value } else { dot }, out);
                        }
                    }
                    frame.block(otherwise, dot, out)
                });
            }
            NodeKind::Range { branch, otherwise } => {
                return self.scoped(|frame| frame.range(branch, otherwise, dot, out));
            }
            NodeKind::Template { name, argument } => {
                let argument = argument.as_ref().map(|pipeline| self.pipeline(pipeline, dot)).transpose()?;
                execute(name, &argument.unwrap_or_default(), out)?;
            }
            NodeKind::Break => return Ok(Flow::Break),
            NodeKind::Continue => return Ok(Flow::Continue),
        }
        Ok(Flow::Onward)
    }

    fn range(&mut self, branch: &Branch, otherwise: &[Node], dot: &Value, out: &mut Buffer<'_>) -> Result<Flow> {
        let names = &branch.pipeline.declaration.variables;
        let collection = self.pipeline(&branch.pipeline, dot)?;
        let mut entries = entries(self.run, collection, names.len() == 2)?.peekable();
        if entries.peek().is_none() {
            // In Go, a range also catches a break from its own else.
            return self.block(otherwise, dot, out).map(|flow| if flow == Flow::Break { Flow::Onward } else { flow });
        }
        for (key, item) in entries {
            self.run.steps(1)?;
            for (name, value) in names.iter().rev().zip([&item, &key]) {
                *self.variable(name)? = value.clone();
            }
            if self.block(&branch.body, &item, out)? == Flow::Break {
                break;
            }
        }
        Ok(Flow::Onward)
    }

    fn variable(&mut self, name: &str) -> Result<&mut Value> {
        let found = self.variables.iter().rposition(|(held, _)| held == name);
        let found = found.ok_or_else(|| failed(format!("the variable {} is not defined here", excerpt(name))))?;
        self.run.scan((self.variables.len() - found) * name.len())?;
        Ok(&mut self.variables[found].1)
    }

    fn pipeline(&mut self, pipeline: &Pipeline, dot: &Value) -> Result<Value> {
        let mut piped = None;
        for Command { head, arguments } in &pipeline.commands {
            if matches!(head.term, Term::Literal(Value::Nil)) {
                return Err(self.source.locate(head.offset, failed("nil can only be an argument")));
            }
            piped = Some(self.operand(head, arguments, piped, dot)?);
        }
        let value = piped.unwrap_or_default();
        for name in &pipeline.declaration.variables {
            if pipeline.declaration.assigns {
                *self.variable(name)? = value.clone();
                continue;
            }
            if self.variables.len() == self.variables.capacity() && self.variables.len() > UNCHARGED_SLOTS {
                self.run.allocate(size_of_val(self.variables.as_slice()))?;
            }
            self.variables.push((name.clone(), value.clone()));
        }
        Ok(value)
    }

    /// The arguments go to the last field, or to the term if there is no field.
    fn operand(
        &mut self,
        operand: &Operand,
        arguments: &[Operand],
        piped: Option<Value>,
        dot: &Value,
    ) -> Result<Value> {
        let value = self.run.descend(|| {
            let Some((last, path)) = operand.fields.split_last() else {
                return self.term(&operand.term, arguments, piped, dot);
            };
            let mut receiver = self.term(&operand.term, &[], None, dot)?;
            for name in path {
                receiver = self.field(receiver, name, &[], None, dot)?;
            }
            self.field(receiver, last, arguments, piped, dot)
        });
        value.map_err(|error| self.source.locate(operand.offset, error))
    }

    fn term(&mut self, term: &Term, arguments: &[Operand], piped: Option<Value>, dot: &Value) -> Result<Value> {
        match term {
            Term::Function(function) => self.call(function, None, arguments, piped, dot),
            _ if !arguments.is_empty() || piped.is_some() => {
                Err(failed("this is not a function, so it takes no arguments"))
            }
            Term::Dot => Ok(dot.clone()),
            Term::Literal(Value::Uint(_)) => Err(failed("this number is too large for an int")),
            Term::Literal(value) => Ok(value.clone()),
            Term::Variable(name) => self.variable(name).cloned(),
            Term::Pipeline(pipeline) => self.pipeline(pipeline, dot),
        }
    }

    fn field(
        &mut self,
        receiver: Value,
        name: &str,
        arguments: &[Operand],
        piped: Option<Value>,
        dot: &Value,
    ) -> Result<Value> {
        self.run.steps(1)?;
        self.run.scan(name.len())?;
        let found = match &receiver {
            Value::Dict(dict) => dict.get(name.as_bytes()),
            Value::Context(context) => context.field(self.run, name)?,
            _ => match functions::method(&receiver, name) {
                Some(method) => return self.call(method, Some(receiver), arguments, piped, dot),
                None => None,
            },
        };
        match found {
            Some(value) if arguments.is_empty() && piped.is_none() => Ok(value),
            Some(_) => Err(failed(format!(".{} is not a function, so it takes no arguments", excerpt(name)))),
            None => Err(failed(no_field(&receiver, &excerpt(name)))),
        }
    }

    fn call(
        &mut self,
        function: &Function,
        receiver: Option<Value>,
        operands: &[Operand],
        piped: Option<Value>,
        dot: &Value,
    ) -> Result<Value> {
        if operands.len() > UNCHARGED_SLOTS {
            self.run.allocate(operands.len() * size_of::<Argument>())?;
        }
        let mut arguments = Vec::with_capacity(operands.len() + 2);
        arguments.extend(receiver.map(Argument::computed));
        for operand in operands {
            let value = self.operand(operand, &[], None, dot)?;
            if matches!(function.body, Body::ShortCircuit { stops_at } if stops_at != value.is_empty()) {
                return Ok(value);
            }
            let origin = match operand.term {
                _ if !operand.fields.is_empty() => Origin::Field,
                Term::Literal(_) => Origin::Literal,
                _ => Origin::Computed,
            };
            arguments.push(Argument { value, origin });
        }
        arguments.extend(piped.map(Argument::computed));
        function.call(self.run, arguments)
    }
}

fn no_field(receiver: &Value, name: &str) -> String {
    match receiver {
        Value::Dict(_) => format!("the map has no key {name:?}; for a key that may be absent, use get with a default"),
        Value::Context(context) => {
            format!("there is no .{name} here, only .{}", context.field_names().join(", ."))
        }
        _ => format!("cannot read .{name} of {}", receiver.type_name()),
    }
}

/// The keys and items that `range` visits.
fn entries(run: &Run<'_>, collection: Value, wants_keys: bool) -> Result<Box<dyn Iterator<Item = (Value, Value)>>> {
    Ok(match collection {
        Value::Nil => Box::new(std::iter::empty()),
        Value::List(list) => {
            let length = list.items().len();
            Box::new((0..length).map(move |index| (Value::count(index), list.items()[index].clone())))
        }
        Value::Dict(dict) => Box::new(dict.snapshot(run)?.into_iter().map(|(key, item)| (Value::Str(key), item))),
        Value::Int(..) | Value::Uint(_) if wants_keys => return Err(failed("a range over a number has one variable")),
        Value::Int(count, kind) => Box::new((0..count).map(move |index| (Value::Nil, Value::Int(index, kind)))),
        Value::Uint(count) => Box::new((0..count).map(|index| (Value::Nil, Value::Uint(index)))),
        other => return Err(failed(format!("range cannot iterate over {}", other.type_name()))),
    })
}
