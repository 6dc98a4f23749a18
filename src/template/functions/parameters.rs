//! Converts a call's arguments to a Rust function's parameters, with Go's rules for their types.

use std::rc::Rc;

use crate::folder::DirEntry;
use crate::report::{Result, excerpt};
use crate::template::data::{Dict, Element, IntType, List, Str, Traced, Value};
use crate::template::failed;
use crate::template::run::Run;
use crate::template::syntax::Source;
use crate::template::time::Time;
use crate::template::trace::{Lineage, Provenance};
use crate::value::Secrecy;
use crate::version::Version;

/// How an argument was written, which decides what it converts to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::template) enum Form {
    /// A number literal suits any numeric type that holds it.
    Literal,
    /// A null read straight from a field, or as the item of a `range`, suits no map, though any other nil does.
    Field,
    Computed,
}

pub(in crate::template) struct Argument {
    pub item: Traced,
    pub form: Form,
}

impl Argument {
    pub fn computed(item: Traced) -> Self {
        Self { item, form: Form::Computed }
    }
}

fn whole_number(value: &Value, form: Form, wanted: IntType) -> Option<i64> {
    match (value, form) {
        (Value::Int(number, found), _) if *found == wanted || form == Form::Literal => Some(*number),
        (Value::Float(number), Form::Literal) if *number == value.to_int() as f64 => Some(*number as i64),
        _ => None,
    }
}

/// A call's arguments, and what its result inherits from those that have been taken.
///
/// The type of a parameter says what that is. A [`Traced`] one passes on nothing, since the function moves it
/// with its trace. A [`List`] or a [`Dict`] passes on its own lineage, and its items are moved. Any other passes on the
/// lineage of all that it holds, and a [`Name`] does so as a condition.
pub(in crate::template) struct Arguments<'a> {
    run: &'a Run<'a>,
    count: usize,
    rest: std::vec::IntoIter<Argument>,
    lineage: Lineage,
    pub(super) containers: Vec<Value>,
}

impl<'a> Arguments<'a> {
    /// Charges for reading each string once.
    pub(super) fn new(run: &'a Run<'a>, arguments: Vec<Argument>) -> Result<Self> {
        let length = |argument: &Argument| if let Value::Str(text) = &argument.item.value { text.len() } else { 0 };
        run.scan(arguments.iter().map(length).sum())?;
        let count = arguments.len();
        Ok(Self { run, count, rest: arguments.into_iter(), lineage: Lineage::NONE, containers: Vec::new() })
    }

    fn convert<T>(&mut self, wanted: &str, convert: fn(Value, Form) -> Option<T>) -> Result<Traced<T>> {
        let Argument { item, form } = self.rest.next().ok_or_else(|| failed("too few arguments"))?;
        let position = self.count - self.rest.len();
        let found = item.value.type_name();
        let value = convert(item.value, form);
        let about = || self.run.about(&item.trace);
        let value = value
            .ok_or_else(|| failed(format!("argument {position} must be {wanted}, and it is {found}{}", about())))?;
        Ok(Traced { value, trace: item.trace })
    }

    fn read<T>(&mut self, argument: Traced<T>) -> T {
        self.lineage = self.run.join(self.lineage, self.run.full_lineage(&argument.trace));
        argument.value
    }

    pub(super) fn finish(&self) -> Result<()> {
        self.run.add_lineage(self.lineage);
        if self.rest.len() == 0 { Ok(()) } else { Err(failed("too many arguments")) }
    }
}

pub(super) trait Parameter: Sized {
    fn take(arguments: &mut Arguments<'_>) -> Result<Self>;
}

/// All remaining arguments.
pub(super) struct Rest<T>(pub Vec<T>);

/// A `[]interface {}`, which a list of strings is not.
pub(super) struct AnyList(pub List);

/// A `time.Duration`.
pub(super) struct Nanos(pub i64);

impl<T: Parameter> Parameter for Rest<T> {
    fn take(arguments: &mut Arguments<'_>) -> Result<Self> {
        (0..arguments.rest.len()).map(|_| T::take(arguments)).collect::<Result<_>>().map(Self)
    }
}

impl Parameter for Traced {
    fn take(arguments: &mut Arguments<'_>) -> Result<Self> {
        arguments.convert("a value", |value, _| Some(value))
    }
}

impl Parameter for Value {
    fn take(arguments: &mut Arguments<'_>) -> Result<Self> {
        let argument = <Traced>::take(arguments)?;
        if argument.value.is_container() {
            arguments.containers.push(argument.value.clone());
        }
        Ok(arguments.read(argument))
    }
}

/// A key, a path or the name of a variable or a template.
pub(super) struct Name {
    pub text: Str,
    pub spells_secret: bool,
    is_quotable: bool,
}

impl Name {
    /// The name or a part of it, for a message. One that the template computed may be a value, which no error quotes.
    pub fn shown(&self, part: &[u8]) -> String {
        match self.is_quotable {
            true => format!("{:?}", excerpt(&String::from_utf8_lossy(part))),
            false => Source::WITHHELD.to_owned(),
        }
    }
}

impl Parameter for Name {
    fn take(arguments: &mut Arguments<'_>) -> Result<Self> {
        let name = Traced::<Str>::take(arguments)?;
        let run = arguments.run;
        let lineage = run.full_lineage(&name.trace);
        // A result can spell the name, as a folder's listing does, so it stays as secret as that.
        arguments.lineage = run.join(arguments.lineage, Lineage { taint: lineage.taint, ..run.as_condition(lineage) });
        Ok(Self {
            text: name.value,
            spells_secret: lineage.taint.secrecy == Secrecy::Secret,
            is_quotable: matches!(name.trace.provenance, Provenance::Literal),
        })
    }
}

macro_rules! parameters {
    ($($type:ty, $wanted:literal, $convert:expr;)*) => {$(
        impl Parameter for Traced<$type> {
            fn take(arguments: &mut Arguments<'_>) -> Result<Self> {
                arguments.convert($wanted, $convert)
            }
        }

        impl Parameter for $type {
            fn take(arguments: &mut Arguments<'_>) -> Result<Self> {
                Traced::<Self>::take(arguments).map(|argument| arguments.read(argument))
            }
        }
    )*};
}

parameters! {
    bool, "a bool", |value, _| if let Value::Bool(flag) = value { Some(flag) } else { None };
    Str, "a string (see toString)", |value, _| if let Value::Str(text) = value { Some(text) } else { None };
    i64, "an int (see int)", |value, form| whole_number(&value, form, IntType::Int);
    u32, "a number in the template's own text", |value, form| match form {
        Form::Literal => whole_number(&value, form, IntType::Int)?.try_into().ok(),
        _ => None,
    };
    Nanos, "a duration", |value, form| whole_number(&value, form, IntType::Duration).map(Nanos);
    f64, "a float64", |value, form| match (value, form) {
        (number @ Value::Float(_), _) | (number @ Value::Int(..), Form::Literal) => Some(number.to_float()),
        _ => None,
    };
    List, "a list", |value, _| if let Value::List(list) = value { Some(list) } else { None };
    AnyList, "a list made by list, or from values", |value, form| match value {
        Value::List(list) if list.element() == Element::Any => Some(AnyList(list)),
        Value::Nil if form != Form::Field => Some(AnyList(List::nil(Element::Any))),
        _ => None,
    };
    Dict, "a dict", |value, form| match value {
        Value::Dict(dict) if dict.element() == Element::Any => Some(dict.into_plain()),
        Value::Nil if form != Form::Field => Some(Dict::nil(Element::Any)),
        _ => None,
    };
    Rc<Time>, "a time", |value, _| if let Value::Time(time) = value { Some(time) } else { None };
    Rc<Version>, "a version", |value, _| if let Value::Version { version, .. } = value { Some(version) } else { None };
    Rc<DirEntry>, "a directory entry", |value, _| if let Value::DirEntry(entry) = value { Some(entry) } else { None };
}
