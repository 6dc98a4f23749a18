//! Go's three ways to compare: `eq`, `lt` and `reflect.DeepEqual`.

use std::rc::Rc;

use super::Value;
use crate::report::{Error, Result};
use crate::template::failed;
use crate::template::run::Run;

impl Value {
    pub fn equals(&self, other: &Self) -> Result<bool> {
        if let (Some(a), Some(b)) = (self.integer(), other.integer()) {
            return Ok(a == b);
        }
        Ok(match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a == b,
            (Self::Str(a), Self::Str(b)) => a == b,
            (Self::Nil, _) | (_, Self::Nil) => self.is_any_nil() && other.is_any_nil(),
            _ if self.kind() != other.kind() => return Err(self.incomparable(other)),
            _ if self.is_any_nil() || other.is_any_nil() => self.is_any_nil() && other.is_any_nil(),
            (Self::Struct(fields), _) if fields.is_pointer() => self.is_same_object(other),
            (Self::List(_) | Self::Bytes(_) | Self::Dict(_) | Self::Struct(_), _) => {
                return Err(failed(format!("cannot compare values of type {}; use deepEqual", self.type_name())));
            }
            (Self::Version { version: a, is_pointer: true }, Self::Version { version: b, .. }) => Rc::ptr_eq(a, b),
            _ => self.is_same_object(other),
        })
    }

    pub fn is_less(&self, other: &Self) -> Result<bool> {
        match (self, other) {
            (Self::Float(a), Self::Float(b)) => Ok(a < b),
            (Self::Str(a), Self::Str(b)) => Ok(a < b),
            _ => self.integer().zip(other.integer()).map(|(a, b)| a < b).ok_or_else(|| self.incomparable(other)),
        }
    }

    /// Equal in type and in content, so the `int` 1 is not the `int64` 1.
    pub fn deep_equals(&self, other: &Self, run: &Run<'_>) -> Result<bool> {
        run.descend(|| match (self, other) {
            _ if self.type_name() != other.type_name() || self.len() != other.len() => Ok(false),
            _ if self.is_any_nil() != other.is_any_nil() => Ok(false),
            (Self::List(a), Self::List(b)) => {
                for (a, b) in a.items().iter().zip(b.items().iter()) {
                    if !a.value.deep_equals(&b.value, run)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            (Self::Dict(a), Self::Dict(b)) if a.address() == b.address() => Ok(true),
            (Self::Dict(a), Self::Dict(b)) => {
                for ((a_key, a), (b_key, b)) in a.entries(run)?.iter().zip(b.entries(run)?.iter()) {
                    run.scan(a_key.len())?;
                    if a_key != b_key || !a.value.deep_equals(&b.value, run)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            (Self::Struct(a), Self::Struct(b)) => {
                Self::Dict(a.fields.clone()).deep_equals(&Self::Dict(b.fields.clone()), run)
            }
            (Self::Bytes(a), Self::Bytes(b)) => run.scan(a.len()).map(|()| a == b),
            (Self::Version { .. }, _) => Ok(self.is_same_object(other)),
            _ => {
                run.scan(self.len().unwrap_or(0))?;
                self.equals(other)
            }
        })
    }

    fn is_same_object(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Struct(a), Self::Struct(b)) => a.fields.address() == b.fields.address(),
            (Self::Time(a), Self::Time(b)) => a == b,
            (Self::Version { version: a, .. }, Self::Version { version: b, .. }) => a.original == b.original,
            (Self::DirEntry(a), Self::DirEntry(b)) => a == b,
            _ => false,
        }
    }

    /// Nil itself, or a nil list or dict.
    pub fn is_any_nil(&self) -> bool {
        match self {
            Self::List(list) => list.is_nil(),
            Self::Dict(dict) => dict.is_nil(),
            other => other.is_nil(),
        }
    }

    fn incomparable(&self, other: &Self) -> Error {
        let a = self.type_name();
        let b = other.type_name();
        failed(format!("cannot compare {a} with {b}; convert both with int, float64 or toString"))
    }
}
