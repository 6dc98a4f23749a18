//! Evaluates pipelines: their terms, fields and calls.

use super::{Frame, Variable};
use crate::report::{Error, Result};
use crate::template::data::{Traced, Value};
use crate::template::functions::{Argument, Body, Form, Function};
use crate::template::syntax::{Command, Literal, Operand, Pipeline, Term};
use crate::template::trace::{Lineage, Provenance, Trace};
use crate::template::{MissingKey, failed};

/// The charge for a level of stack covers this many arguments and variables.
const UNCHARGED_SLOTS: usize = 8;

/// The arguments that an operand is called with.
#[derive(Default)]
struct CallArguments<'a> {
    operands: &'a [Operand],
    piped: Option<Traced>,
}

impl CallArguments<'_> {
    fn is_empty(&self) -> bool {
        self.operands.is_empty() && self.piped.is_none()
    }
}

impl Frame<'_> {
    pub(super) fn pipeline(&mut self, pipeline: &Pipeline, dot: &Traced) -> Result<Traced> {
        let mut piped = None;
        for Command { head, arguments } in &pipeline.commands {
            if matches!(head.term, Term::Literal(Literal::Nil)) {
                return Err(self.source.locate(self.run, head.offset, failed("nil can only be an argument")));
            }
            piped = Some(self.operand(head, CallArguments { operands: arguments, piped }, dot)?.item);
        }
        let result = piped.unwrap_or_default();
        for name in &pipeline.declaration.variables {
            if pipeline.declaration.assigns {
                // The variable outlives the condition under which it is assigned.
                let item = result.clone().inheriting(self.run, self.run.lineage());
                *self.variable(name)? = Variable { name: name.clone(), item, form: Form::Computed };
                continue;
            }
            if self.variables.len() == self.variables.capacity() && self.variables.len() > UNCHARGED_SLOTS {
                self.run.allocate(size_of_val(self.variables.as_slice()))?;
            }
            self.variables.push(Variable { name: name.clone(), item: result.clone(), form: Form::Computed });
        }
        Ok(result)
    }

    /// The arguments go to the last field, or to the term if there is no field.
    fn operand(&mut self, operand: &Operand, passed: CallArguments<'_>, dot: &Traced) -> Result<Argument> {
        let result = self.run.descend(|| {
            let Some((last, path)) = operand.fields.split_last() else {
                return self.term(&operand.term, passed, dot);
            };
            let mut receiver = self.term(&operand.term, CallArguments::default(), dot)?;
            for name in path {
                receiver = self.field(receiver, name, CallArguments::default(), dot)?;
            }
            self.field(receiver, last, passed, dot)
        });
        result.map_err(|error| self.source.locate(self.run, operand.offset, error))
    }

    fn term(&mut self, term: &Term, passed: CallArguments<'_>, dot: &Traced) -> Result<Argument> {
        let item = match term {
            Term::Function(function) => self.call(function, None, passed, dot)?,
            _ if !passed.is_empty() => return Err(failed("this is not a function, so it takes no arguments")),
            Term::Dot => return Ok(Argument { item: dot.clone(), form: self.dot_form }),
            Term::Literal(literal) => {
                let provenance = if self.source.is_quotable { Provenance::Literal } else { Provenance::Computed };
                let item = Traced { value: literal.to_value()?, trace: Trace::of(provenance, self.source.taint) };
                return Ok(Argument { item, form: Form::Literal });
            }
            Term::Variable(name) => {
                return self
                    .variable(name)
                    .map(|variable| Argument { item: variable.item.clone(), form: variable.form });
            }
            Term::Pipeline(pipeline) => self.pipeline(pipeline, dot)?,
        };
        Ok(Argument::computed(item))
    }

    fn field(&mut self, receiver: Argument, name: &str, passed: CallArguments<'_>, dot: &Traced) -> Result<Argument> {
        self.run.steps(1)?;
        self.run.scan(name.len())?;
        let Argument { item: receiver, form } = receiver;
        let missing_key = self.run.input.data.missing_key();
        if let Some(method) = self.run.functions.method(&receiver.value, name) {
            return self.call(method, Some(receiver), passed, dot).map(Argument::computed);
        }
        let found = match &receiver.value {
            Value::Dict(dict) => match (dict.get(self.run, name.as_bytes())?, missing_key) {
                (None, MissingKey::Invalid) if passed.is_empty() => return Ok(Argument::computed(Traced::default())),
                (None, MissingKey::Zero) => Some(dict.zero_for(self.run, name.as_bytes())),
                (found, _) => found,
            },
            Value::Struct(fields) => fields.field(self.run, name)?,
            Value::Nil if form != Form::Field && missing_key != MissingKey::Error => {
                return Ok(Argument::computed(Traced::default().inheriting(self.run, receiver.trace.lineage)));
            }
            _ => None,
        };
        match found {
            Some(item) if passed.is_empty() => {
                Ok(Argument { item: item.inheriting(self.run, receiver.trace.lineage), form: Form::Field })
            }
            Some(_) => Err(failed(format!(".{} is not a function, so it takes no arguments", self.source.shown(name)))),
            None => Err(self.no_field(&receiver, name)),
        }
    }

    fn no_field(&self, receiver: &Traced, name: &str) -> Error {
        let shown = self.source.shown(name);
        failed(match &receiver.value {
            Value::Dict(_) => {
                let key = self.source.quoted(name);
                format!("the map has no key {key}; for a key that may be absent, use get with a default")
            }
            Value::Struct(fields) => {
                format!(
                    "there is no .{shown} here, only .{}",
                    fields.kind.public_names().collect::<Vec<_>>().join(", .")
                )
            }
            other => format!("cannot read .{shown} of {}{}", other.type_name(), self.run.about(&receiver.trace)),
        })
    }

    fn call(
        &mut self,
        function: &Function,
        receiver: Option<Traced>,
        passed: CallArguments<'_>,
        dot: &Traced,
    ) -> Result<Traced> {
        if passed.operands.len() > UNCHARGED_SLOTS {
            self.run.allocate(passed.operands.len() * size_of::<Argument>())?;
        }
        let mut arguments = Vec::with_capacity(passed.operands.len() + 2);
        arguments.extend(receiver.map(Argument::computed));
        // Of the arguments that `and` or `or` passed over.
        let mut tested = Lineage::NONE;
        for operand in passed.operands {
            let argument = self.operand(operand, CallArguments::default(), dot)?;
            if let Body::ShortCircuit { stops_at } = function.body {
                if stops_at != argument.item.value.is_empty() {
                    return Ok(argument.item.inheriting(self.run, tested));
                }
                tested = self.run.join(tested, self.run.as_condition(argument.item.truth_lineage(self.run)));
            }
            arguments.push(argument);
        }
        arguments.extend(passed.piped.map(Argument::computed));
        Ok(function.call(self.run, arguments)?.inheriting(self.run, tested))
    }
}
