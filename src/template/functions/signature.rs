//! Lets a plain Rust function be called from a template.

use std::rc::Rc;

pub(super) use super::parameters::{AnyList, Name, Nanos, Rest};
use super::parameters::{Arguments, Parameter};
use crate::report::Result;
use crate::template::data::{Dict, IntType, List, Str, Traced, Value};
use crate::template::run::Run;
use crate::template::time::Time;

pub(super) trait Outcome {
    fn into_traced(self, run: &Run<'_>) -> Result<Traced>;
}

impl<T: Outcome> Outcome for Result<T> {
    fn into_traced(self, run: &Run<'_>) -> Result<Traced> {
        self?.into_traced(run)
    }
}

impl<T: Outcome> Outcome for Traced<T> {
    fn into_traced(self, run: &Run<'_>) -> Result<Traced> {
        Ok(Traced { value: self.value.into_traced(run)?.value, trace: self.trace })
    }
}

/// For short text only, since it is charged after it is made.
impl Outcome for String {
    fn into_traced(self, run: &Run<'_>) -> Result<Traced> {
        run.copy(self).into_traced(run)
    }
}

macro_rules! outcomes {
    ($($type:ty, $convert:expr;)*) => {$(
        impl Outcome for $type {
            fn into_traced(self, _: &Run<'_>) -> Result<Traced> {
                Ok($convert(self).into())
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
    fn call(&self, run: &Run<'_>, arguments: &mut Arguments<'_>) -> Result<Traced>;
}

macro_rules! signature {
    ($($name:ident: $type:ident),*) => {
        impl<Body, R: Outcome, $($type: Parameter),*> Signature<fn($($type),*) -> R> for Body
        where
            Body: Fn($($type),*) -> R + Copy + Send + Sync + 'static,
        {
            fn call(&self, run: &Run<'_>, arguments: &mut Arguments<'_>) -> Result<Traced> {
                $(let $name = $type::take(arguments)?;)*
                arguments.finish()?;
                self($($name),*).into_traced(run)
            }
        }

        impl<Body, R: Outcome, $($type: Parameter),*> Signature<(fn($($type),*) -> R,)> for Body
        where
            Body: Fn(&Run<'_>, $($type),*) -> R + Copy + Send + Sync + 'static,
        {
            fn call(&self, run: &Run<'_>, arguments: &mut Arguments<'_>) -> Result<Traced> {
                $(let $name = $type::take(arguments)?;)*
                arguments.finish()?;
                self(run, $($name),*).into_traced(run)
            }
        }
    };
}

signature!();
signature!(a: A);
signature!(a: A, b: B);
signature!(a: A, b: B, c: C);
signature!(a: A, b: B, c: C, d: D);
signature!(a: A, b: B, c: C, d: D, e: E);
signature!(a: A, b: B, c: C, d: D, e: E, f: F);
