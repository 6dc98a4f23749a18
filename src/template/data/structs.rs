//! Go's structs, and the types of those that a template is shown.

use super::{Dict, Element, Str, Traced};
use crate::report::Result;
use crate::template::run::Run;

#[derive(Clone)]
pub(in crate::template) struct Struct {
    pub kind: &'static StructType,
    pub fields: Dict,
}

pub(in crate::template) struct StructType {
    /// As `%T` prints it. A pointer's starts with a star.
    pub name: &'static str,
    pub fields: &'static [Field],
}

#[derive(Clone, Copy)]
pub(in crate::template) struct Field {
    /// One in lower case is private: only `printf` and methods see it.
    pub name: &'static str,
    json_name: &'static str,
    is_omitted_if_empty: bool,
}

impl Field {
    pub const fn plain(name: &'static str) -> Self {
        Self::tagged(name, name)
    }

    pub const fn tagged(name: &'static str, json_name: &'static str) -> Self {
        Self { name, json_name, is_omitted_if_empty: false }
    }

    /// JSON leaves it out if it is empty.
    pub const fn optional(name: &'static str, json_name: &'static str) -> Self {
        Self { name, json_name, is_omitted_if_empty: true }
    }

    fn is_public(&self) -> bool {
        self.name.starts_with(char::is_uppercase)
    }
}

impl StructType {
    pub fn public_names(&self) -> impl Iterator<Item = &'static str> {
        self.fields.iter().filter(|field| field.is_public()).map(|field| field.name)
    }
}

impl Struct {
    /// `values` are in the order of the type's fields.
    pub fn new(
        run: &Run<'_>,
        kind: &'static StructType,
        values: impl IntoIterator<Item: Into<Traced>>,
    ) -> Result<Self> {
        let names = kind.fields.iter().map(|field| Str::from(field.name));
        Ok(Self { kind, fields: Dict::new(run, Element::Any, names.zip(values))? })
    }

    pub fn is(&self, kind: &'static StructType) -> bool {
        std::ptr::eq(self.kind, kind)
    }

    pub fn is_pointer(&self) -> bool {
        self.kind.name.starts_with('*')
    }

    pub fn field(&self, run: &Run<'_>, name: &str) -> Result<Option<Traced>> {
        if name.starts_with(char::is_uppercase) { self.fields.get(run, name.as_bytes()) } else { Ok(None) }
    }

    /// All the fields, the private ones too.
    pub fn in_order(&self, run: &Run<'_>) -> Result<Vec<(&'static str, Traced)>> {
        self.kind.fields.iter().map(|field| Ok((field.name, self.item(run, field)?))).collect()
    }

    pub fn public_fields(&self, run: &Run<'_>) -> Result<Vec<(&'static str, Traced)>> {
        let public = self.kind.fields.iter().filter(|field| field.is_public());
        public.map(|field| Ok((field.name, self.item(run, field)?))).collect()
    }

    /// The fields that JSON has, under their names there.
    pub fn json_fields(&self, run: &Run<'_>) -> Result<Vec<(&'static str, Traced)>> {
        let mut written = Vec::new();
        for field in self.kind.fields.iter().filter(|field| field.is_public()) {
            let item = self.item(run, field)?;
            if !(field.is_omitted_if_empty && item.value.is_empty()) {
                written.push((field.json_name, item));
            }
        }
        Ok(written)
    }

    fn item(&self, run: &Run<'_>, field: &Field) -> Result<Traced> {
        self.fields.get(run, field.name.as_bytes()).map(Option::unwrap_or_default)
    }
}
