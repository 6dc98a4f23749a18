//! The types that a field can have: an [`Item`] with a default, an optional one, a list or a map.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::{Value as Json, json};

use super::fields::{Field, Fields};
use super::item::{Components, Item, Spelling};
use crate::report::Result;

/// How a form or a query spells a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    One(Spelling),
    /// The field is repeated.
    List(Spelling),
    /// The field is repeated, as `NAME=VALUE` or as uploads with file names, or it is a JSON object.
    Map(Spelling),
    /// Fields of the request itself, as `from.dialect=helm3` or as a JSON object.
    Side,
}

/// The type of a field. Its default stands for "not given".
pub(crate) trait Slot: Default {
    const SHAPE: Shape;
    /// What a builder puts in.
    type Input;

    fn put(&mut self, input: Self::Input);

    fn read(fields: &Fields<'_>, name: &str) -> Result<Self>;

    fn is_unset(&self) -> bool;

    fn describe(components: &mut Components) -> Json;

    fn show(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result;

    fn choices() -> Vec<&'static str> {
        Vec::new()
    }
}

/// An item whose default is a value like any other, so that a field needs no `Option` round it.
pub(crate) trait Defaulted: Item + Default + PartialEq {}

impl Defaulted for bool {}

impl<T: Defaulted> Slot for T {
    const SHAPE: Shape = Shape::One(T::SPELLING);
    type Input = T;

    fn put(&mut self, input: T) {
        *self = input;
    }

    fn read(fields: &Fields<'_>, name: &str) -> Result<Self> {
        fields.optional(name, T::decode).map(Option::unwrap_or_default)
    }

    fn is_unset(&self) -> bool {
        *self == T::default()
    }

    fn describe(components: &mut Components) -> Json {
        let mut schema = <T as Item>::describe(components);
        schema["default"] = json!(T::default());
        schema
    }

    fn show(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        Item::show(self, out)
    }

    fn choices() -> Vec<&'static str> {
        <T as Item>::choices()
    }
}

impl<T: Item> Slot for Option<T> {
    const SHAPE: Shape = Shape::One(T::SPELLING);
    type Input = T;

    fn put(&mut self, input: T) {
        *self = Some(input);
    }

    fn read(fields: &Fields<'_>, name: &str) -> Result<Self> {
        fields.optional(name, T::decode)
    }

    fn is_unset(&self) -> bool {
        self.is_none()
    }

    fn describe(components: &mut Components) -> Json {
        let mut schema = T::describe(components);
        let Some(own_type) = schema.get("type").cloned() else { return json!({"oneOf": [schema, {"type": "null"}]}) };
        schema["type"] = json!([own_type, "null"]);
        schema
    }

    fn show(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_ref().map_or(Ok(()), |item| item.show(out))
    }

    fn choices() -> Vec<&'static str> {
        T::choices()
    }
}

impl<T: Item> Slot for Vec<T> {
    const SHAPE: Shape = Shape::List(T::SPELLING);
    type Input = T;

    fn put(&mut self, input: T) {
        self.push(input);
    }

    fn read(fields: &Fields<'_>, name: &str) -> Result<Self> {
        fields.joined(name, |field| field.list(T::decode)).map(Option::unwrap_or_default)
    }

    fn is_unset(&self) -> bool {
        self.is_empty()
    }

    fn describe(components: &mut Components) -> Json {
        json!({"type": "array", "items": T::describe(components), "default": []})
    }

    fn show(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(self.iter().map(|item| fmt::from_fn(move |out| item.show(out)))).finish()
    }
}

/// A list that may be written as its only item.
impl<T: Item> Slot for Option<Vec<T>> {
    const SHAPE: Shape = Shape::List(T::SPELLING);
    type Input = T;

    fn put(&mut self, input: T) {
        self.get_or_insert_default().push(input);
    }

    fn read(fields: &Fields<'_>, name: &str) -> Result<Self> {
        fields.joined(name, |field: &Field<'_>| match field.node.value.as_list() {
            Some(_) => field.list(T::decode),
            None => Ok(vec![T::decode(field)?]),
        })
    }

    fn is_unset(&self) -> bool {
        self.is_none()
    }

    fn describe(components: &mut Components) -> Json {
        let item = T::describe(components);
        json!({"oneOf": [item, {"type": "array", "items": item}, {"type": "null"}]})
    }

    fn show(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_ref().map_or(Ok(()), |items| Slot::show(items, out))
    }
}

/// An item that a map can hold.
pub(crate) trait MapValue: Item {
    /// What a builder takes for it.
    type Input: Into<Self>;
}

impl MapValue for String {
    type Input = Self;
}

impl<T: MapValue> Slot for BTreeMap<String, T> {
    const SHAPE: Shape = Shape::Map(T::SPELLING);
    type Input = (String, T::Input);

    fn put(&mut self, (name, value): Self::Input) {
        self.insert(name, value.into());
    }

    fn read(fields: &Fields<'_>, name: &str) -> Result<Self> {
        fields.optional(name, |field| field.map(T::decode)).map(Option::unwrap_or_default)
    }

    fn is_unset(&self) -> bool {
        self.is_empty()
    }

    fn describe(components: &mut Components) -> Json {
        json!({"type": "object", "additionalProperties": T::describe(components), "default": {}})
    }

    /// Maps hold headers, variables and files.
    fn show(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "<{} entries>", self.len())
    }
}
