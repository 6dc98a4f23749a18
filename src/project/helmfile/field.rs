//! The fields of a helmfile, read as Go reads them into its structs.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::budget::Budget;
pub(super) use crate::project::objects::fields::fault;
use crate::report::{Error, Result, Warning};
use crate::value::{Node, Step, Value};

/// One part of a helmfile, read twice: `version: 1.10` is the text `1.10`, and in `values` it is the number 1.1.
pub(super) struct Part {
    /// The list of its documents, stamped.
    pub typed: Node,
    /// The same list with every scalar as written.
    pub written: Node,
    /// In the order of their lines.
    warnings: Arc<[Warning]>,
}

impl Part {
    pub fn new(typed: Node, written: Node, mut warnings: Vec<Warning>) -> Self {
        warnings.sort_by_key(|warning| warning.place.line);
        Self { typed, written, warnings: warnings.into() }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub node: &'a Node,
    written: &'a Node,
    part: &'a Part,
    budget: &'a Budget,
}

/// An item of a `values` or `secrets` list: a location, or the values themselves.
#[derive(Clone)]
pub(super) struct ValuesItem {
    pub node: Node,
    part_warnings: Arc<[Warning]>,
}

/// The text of a field that may be absent.
pub(super) fn text_of(node: Option<&Node>) -> &str {
    node.and_then(|node| node.value.as_str()).unwrap_or_default()
}

/// `FILE:LINE`, for the log. What the line says may have been rendered from a secret.
pub(super) fn line_of(node: &Node) -> String {
    let place = node.place();
    format!("{}:{}", place.source.unwrap_or_default(), place.line.unwrap_or_default())
}

impl<'a> Field<'a> {
    pub fn of(part: &'a Part, budget: &'a Budget) -> Self {
        Self { node: &part.typed, written: &part.written, part, budget }
    }

    pub fn is_map(self) -> bool {
        self.node.value.as_map().is_some()
    }

    pub fn is_list(self) -> bool {
        self.node.value.as_list().is_some()
    }

    pub fn is_null(self) -> bool {
        self.node.value.is_null()
    }

    /// A map's entries. Null is an empty map.
    pub fn fields(self) -> Result<Vec<(&'a str, Self)>> {
        let (Some(typed), Some(written)) = (self.node.value.as_map(), self.written.value.as_map()) else {
            return if self.is_null() { Ok(Vec::new()) } else { Err(self.expected("a map")) };
        };
        self.budget.shared_nodes(written.len())?;
        let mut fields = Vec::with_capacity(written.len());
        for (key, written) in written.iter() {
            let node = typed.get(key).ok_or_else(|| fault(self.node, "a key of this map is a number; quote it"))?;
            fields.push((key.as_str(), Self { node, written, ..self }));
        }
        Ok(fields)
    }

    /// A list's items. Null is an empty list, and null items are dropped.
    pub fn items(self) -> Result<Vec<Self>> {
        let (Some(typed), Some(written)) = (self.node.value.as_list(), self.written.value.as_list()) else {
            return if self.is_null() { Ok(Vec::new()) } else { Err(self.expected("a list")) };
        };
        self.budget.shared_nodes(typed.len())?;
        let items = typed.iter().zip(written).map(|(node, written)| Self { node, written, ..self });
        Ok(items.filter(|item| !item.is_null()).collect())
    }

    pub fn list<T>(self, read: impl Fn(Self) -> Result<T>) -> Result<Vec<T>> {
        let items = self.items()?;
        self.budget.charge_memory(items.len() * size_of::<T>())?;
        items.into_iter().map(read).collect()
    }

    pub fn map<T>(self, read: impl Fn(Self) -> Result<T>) -> Result<BTreeMap<String, T>> {
        let fields = self.fields()?;
        self.budget.charge_memory(fields.len() * size_of::<(String, T)>())?;
        fields.into_iter().map(|(key, field)| Ok((key.to_owned(), read(field)?))).collect()
    }

    /// A scalar as it is written, with its origin. Null is the empty string.
    pub fn text(self) -> Result<Node> {
        let mut node = self.node.clone();
        node.value = match &self.written.value {
            Value::Text(text) => Value::Text(text.clone()),
            Value::Null => Value::text(""),
            _ => return Err(self.expected("a string")),
        };
        Ok(node)
    }

    /// As [`Self::text`]. An empty string counts as absent.
    pub fn filled(self) -> Result<Option<Node>> {
        let node = self.text()?;
        Ok(Some(node).filter(|node| node.value.as_str() != Some("")))
    }

    pub fn flag(self) -> Result<Option<bool>> {
        if self.is_null() {
            return Ok(None);
        }
        flag(&self.node.value).map(Some).ok_or_else(|| self.expected("true or false"))
    }

    /// A `values` or `secrets` list. Its faults wait until it is used.
    pub fn entries(self) -> Result<Vec<ValuesItem>> {
        let items = self.node.value.as_list();
        if items.is_none() && !self.is_null() {
            return Err(self.expected("a list"));
        }
        let items = items.unwrap_or_default();
        self.budget.nodes(items.len())?;
        let entry = |node: &Node| ValuesItem { node: node.clone(), part_warnings: Arc::clone(&self.part.warnings) };
        Ok(items.iter().map(entry).collect())
    }

    fn expected(self, kind: &str) -> Error {
        fault(self.node, format!("helmfile wants {kind} here, and this is {}", self.node.value.kind()))
    }
}

/// Where go-yaml needs a boolean, it still takes YAML 1.1's words.
pub(super) fn flag(value: &Value) -> Option<bool> {
    match value {
        Value::Bool(flag) => Some(*flag),
        Value::Text(text) => match text.as_str() {
            "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Some(true),
            "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => Some(false),
            _ => None,
        },
        _ => None,
    }
}

impl ValuesItem {
    pub fn neither_path_nor_map(&self) -> Error {
        fault(&self.node, format!("an item of this list is a path or a map, and this is {}", self.node.value.kind()))
    }

    /// The part's warnings that are about these inline values, with pointers into them.
    pub fn warnings(&self) -> Vec<Warning> {
        let mut found = Vec::new();
        if !self.part_warnings.is_empty() {
            self.gather_warnings(&self.node, &mut Vec::new(), &mut found);
        }
        found
    }

    fn gather_warnings(&self, node: &Node, path: &mut Vec<Step>, found: &mut Vec<Warning>) {
        for (step, child) in node.value.children() {
            path.push(step);
            let line = child.mark.line();
            let first = self.part_warnings.partition_point(|warning| warning.place.line < line);
            for warning in self.part_warnings[first..].iter().take_while(|warning| warning.place.line == line) {
                let pointer = crate::value::pointer(path);
                if warning.place.pointer.as_ref().is_some_and(|whole| whole.ends_with(&pointer)) {
                    found.push(warning.clone().at_pointer(pointer));
                }
            }
            self.gather_warnings(child, path, found);
            path.pop();
        }
    }
}
