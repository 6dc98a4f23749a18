//! Typed access to a request's tree, with errors that name the field and never quote its value.

use std::collections::BTreeMap;

use crate::report::{Error, Result, Warning, WarningCode, excerpt, nearest};
use crate::value::{Map, Node, Step, Value, pointer};

/// One value in a request.
#[derive(Clone)]
pub(crate) struct Field<'a> {
    pub node: &'a Node,
    pub path: Vec<Step>,
    /// What reading the request's inline `values` found, by pointer into the request.
    pub warnings: &'a [Warning],
}

/// An object in a request whose keys are all known.
pub(crate) struct Fields<'a> {
    pub object: Field<'a>,
    map: &'a Map,
}

impl<'a> Field<'a> {
    /// The field as a caller would write it, such as `sources[2].headers`.
    pub fn name(&self) -> String {
        let mut name = String::new();
        for step in &self.path {
            name += &match step {
                Step::Key(key) if name.is_empty() => excerpt(key),
                Step::Key(key) => format!(".{}", excerpt(key)),
                Step::Index(index) => format!("[{index}]"),
            };
        }
        if name.is_empty() { "the request".to_owned() } else { name }
    }

    pub fn fault(&self, problem: impl std::fmt::Display) -> Error {
        Error::invalid_request(format!("{} {problem}", self.name())).at(self.node.mark).at_pointer(pointer(&self.path))
    }

    pub fn wrong_type(&self, wanted: &str) -> Error {
        self.fault(format_args!("must be {wanted}, and is {}", self.node.value.kind()))
    }

    pub fn str(&self) -> Result<&'a str> {
        self.node.value.as_str().ok_or_else(|| self.wrong_type("a string"))
    }

    pub fn string(&self) -> Result<String> {
        self.str().map(str::to_owned)
    }

    pub fn flag(&self) -> Result<bool> {
        if let Value::Bool(flag) = self.node.value { Ok(flag) } else { Err(self.wrong_type("true or false")) }
    }

    /// One of `choices`, in any letter case.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        let given = self.str()?;
        choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(given)).map(|(_, value)| *value).ok_or_else(|| {
            let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
            self.fault(format_args!(
                "is `{}`, which this valuesd does not know; use {}",
                excerpt(given),
                names.join(", ")
            ))
        })
    }

    pub fn warning_code(&self) -> Result<WarningCode> {
        let names = WarningCode::STRICT.map(|code| code.to_string());
        let choices: Vec<_> = names.iter().map(String::as_str).zip(WarningCode::STRICT).collect();
        self.choice(&choices)
    }

    pub fn list<T>(&self, item: impl Fn(&Self) -> Result<T>) -> Result<Vec<T>> {
        self.node.value.as_list().ok_or_else(|| self.wrong_type("a list"))?;
        self.node.value.children().map(|(step, node)| item(&self.child(step, node))).collect()
    }

    pub fn map<T>(&self, value: impl Fn(&Self) -> Result<T>) -> Result<BTreeMap<String, T>> {
        let map = self.node.value.as_map().ok_or_else(|| self.wrong_type("a map"))?;
        map.iter().map(|(key, node)| Ok((key.to_string(), value(&self.child(Step::Key(key.clone()), node))?))).collect()
    }

    /// Refuses an unknown key by name: a caller who is newer than the server must learn exactly that.
    pub fn object<'k>(&self, known: impl Iterator<Item = &'k str> + Clone) -> Result<Fields<'a>> {
        let map = self.node.value.as_map().ok_or_else(|| self.wrong_type("an object"))?;
        match map.iter().find(|(key, _)| !known.clone().any(|name| name == key.as_str())) {
            None => Ok(Fields { object: self.clone(), map }),
            Some((key, node)) => {
                let field = self.child(Step::Key(key.clone()), node);
                Err(unknown_field(&field.name(), key, known).at(node.mark).at_pointer(pointer(&field.path)))
            }
        }
    }

    fn child(&self, step: Step, node: &'a Node) -> Self {
        Self { node, path: [self.path.as_slice(), &[step]].concat(), warnings: self.warnings }
    }
}

impl<'a> Fields<'a> {
    /// The decoded field. A null is the same as no field.
    pub fn optional<T>(&self, name: &str, decode: impl FnOnce(&Field<'a>) -> Result<T>) -> Result<Option<T>> {
        let node = self.map.get(name).filter(|node| !node.value.is_null());
        node.map(|node| decode(&self.object.child(Step::Key(name.into()), node))).transpose()
    }

    pub fn or_default<T: Default>(&self, name: &str, decode: impl FnOnce(&Field<'a>) -> Result<T>) -> Result<T> {
        self.optional(name, decode).map(Option::unwrap_or_default)
    }

    pub fn required<T>(&self, name: &str, decode: impl FnOnce(&Field<'a>) -> Result<T>) -> Result<T> {
        self.optional(name, decode)?.ok_or_else(|| self.object.fault(format_args!("needs `{name}`")))
    }

    pub fn strings(&self, name: &str) -> Result<Vec<String>> {
        self.or_default(name, |field| field.list(Field::string))
    }
}

pub(super) fn unknown_field<'k>(name: &str, key: &str, known: impl IntoIterator<Item = &'k str>) -> Error {
    let nearest = nearest(key, known).unwrap_or_default();
    let version = env!("CARGO_PKG_VERSION");
    Error::invalid_request(format!("unknown field `{name}`; the nearest that valuesd {version} knows is `{nearest}`"))
}
