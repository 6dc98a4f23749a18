//! Lets a plain Rust function be called from a template, with Go's rules for the types of arguments.

use std::rc::Rc;

use crate::folder::DirEntry;
use crate::report::Result;
use crate::template::data::{Dict, Element, IntType, List, Str, Value};
use crate::template::failed;
use crate::template::run::Run;
use crate::template::time::Time;
use crate::version::Version;

/// How an argument was written, which decides what it converts to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::template) enum Origin {
    /// A number literal suits any numeric type that holds it.
    Literal,
    /// A null read straight from a field suits no map, though any other nil does.
    Field,
    Computed,
}

pub(in crate::template) struct Argument {
    pub value: Value,
    pub origin: Origin,
}

impl Argument {
    pub fn computed(value: Value) -> Self {
        Self { value, origin: Origin::Computed }
    }

    fn whole_number(&self, wanted: IntType) -> Option<i64> {
        match (&self.value, self.origin) {
            (Value::Int(number, found), origin) if *found == wanted || origin == Origin::Literal => Some(*number),
            (Value::Float(number), Origin::Literal) if *number == self.value.to_int() as f64 => Some(*number as i64),
            _ => None,
        }
    }
}

pub(in crate::template) struct Arguments {
    given: usize,
    rest: std::vec::IntoIter<Argument>,
}

impl Arguments {
    /// Charges for reading each string once.
    pub(super) fn new(run: &Run<'_>, arguments: Vec<Argument>) -> Result<Self> {
        let length = |argument: &Argument| if let Value::Str(text) = &argument.value { text.len() } else { 0 };
        run.scan(arguments.iter().map(length).sum())?;
        Ok(Self { given: arguments.len(), rest: arguments.into_iter() })
    }

    fn convert<T>(&mut self, wanted: &str, convert: fn(Argument) -> Option<T>) -> Result<T> {
        let argument = self.rest.next().ok_or_else(|| failed("too few arguments"))?;
        let (position, found) = (self.given - self.rest.len(), argument.value.type_name());
        convert(argument).ok_or_else(|| failed(format!("argument {position} must be {wanted}, and it is {found}")))
    }

    fn finish(&self) -> Result<()> {
        if self.rest.len() == 0 { Ok(()) } else { Err(failed("too many arguments")) }
    }
}

pub(super) trait Parameter: Sized {
    fn take(arguments: &mut Arguments) -> Result<Self>;
}

/// All remaining arguments.
pub(super) struct Rest<T>(pub Vec<T>);

/// A `time.Duration`.
pub(super) struct Nanos(pub i64);

impl<T: Parameter> Parameter for Rest<T> {
    fn take(arguments: &mut Arguments) -> Result<Self> {
        (0..arguments.rest.len()).map(|_| T::take(arguments)).collect::<Result<_>>().map(Self)
    }
}

macro_rules! parameters {
    ($($type:ty, $wanted:literal, $convert:expr;)*) => {$(
        impl Parameter for $type {
            fn take(arguments: &mut Arguments) -> Result<Self> {
                arguments.convert($wanted, $convert)
            }
        }
    )*};
}

parameters! {
    Value, "a value", |given| Some(given.value);
    bool, "a bool", |given| if let Value::Bool(flag) = given.value { Some(flag) } else { None };
    Str, "a string (see toString)", |given| if let Value::Str(text) = given.value { Some(text) } else { None };
    i64, "an int (see int)", |given| given.whole_number(IntType::Int);
    Nanos, "a duration", |given| given.whole_number(IntType::Duration).map(Nanos);
    f64, "a float64", |given| match (given.value, given.origin) {
        (number @ Value::Float(_), _) | (number @ Value::Int(..), Origin::Literal) => Some(number.to_float()),
        _ => None,
    };
    List, "a list", |given| if let Value::List(list) = given.value { Some(list) } else { None };
    Dict, "a dict", |given| match given.value {
        Value::Dict(dict) if dict.element() == Element::Any => Some(dict),
        Value::Nil if given.origin != Origin::Field => Some(Dict::nil()),
        _ => None,
    };
    Rc<Time>, "a time", |given| if let Value::Time(time) = given.value { Some(time) } else { None };
    Rc<Version>, "a version", |given| if let Value::Version { version, .. } = given.value { Some(version) } else { None };
    Rc<DirEntry>, "a directory entry", |given| if let Value::DirEntry(entry) = given.value { Some(entry) } else { None };
}

pub(super) trait Outcome {
    fn into_value(self, run: &Run<'_>) -> Result<Value>;
}

impl<T: Outcome> Outcome for Result<T> {
    fn into_value(self, run: &Run<'_>) -> Result<Value> {
        self?.into_value(run)
    }
}

/// For short text only, since it is charged after it is made.
impl Outcome for String {
    fn into_value(self, run: &Run<'_>) -> Result<Value> {
        run.copy(self).map(Value::Str)
    }
}

macro_rules! outcomes {
    ($($type:ty, $convert:expr;)*) => {$(
        impl Outcome for $type {
            fn into_value(self, _: &Run<'_>) -> Result<Value> {
                Ok($convert(self))
            }
        }
    )*};
}

outcomes! {
    Value, std::convert::identity;
    bool, Value::Bool;
    f64, Value::Float;
    Str, Value::Str;
    &'static str, |text| Value::Str(Str::from(text));
    List, Value::List;
    Dict, Value::Dict;
    Nanos, |Nanos(nanos)| Value::Int(nanos, IntType::Duration);
    Time, |time| Value::Time(Rc::new(time));
}

/// A function of [`Parameter`]s, after a [`Run`] if it needs one. `Shape` only tells the forms apart.
pub(super) trait Signature<Shape>: Copy + Send + Sync + 'static {
    fn call(&self, run: &Run<'_>, arguments: &mut Arguments) -> Result<Value>;
}

macro_rules! signature {
    ($($name:ident: $type:ident),*) => {
        impl<F, R: Outcome, $($type: Parameter),*> Signature<fn($($type),*) -> R> for F
        where
            F: Fn($($type),*) -> R + Copy + Send + Sync + 'static,
        {
            fn call(&self, run: &Run<'_>, arguments: &mut Arguments) -> Result<Value> {
                $(let $name = $type::take(arguments)?;)*
                arguments.finish()?;
                self($($name),*).into_value(run)
            }
        }

        impl<F, R: Outcome, $($type: Parameter),*> Signature<(fn($($type),*) -> R,)> for F
        where
            F: Fn(&Run<'_>, $($type),*) -> R + Copy + Send + Sync + 'static,
        {
            fn call(&self, run: &Run<'_>, arguments: &mut Arguments) -> Result<Value> {
                $(let $name = $type::take(arguments)?;)*
                arguments.finish()?;
                self(run, $($name),*).into_value(run)
            }
        }
    };
}

signature!();
signature!(a: A);
signature!(a: A, b: B);
signature!(a: A, b: B, c: C);
signature!(a: A, b: B, c: C, d: D);
