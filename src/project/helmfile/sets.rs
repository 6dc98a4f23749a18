//! A release's `set`, `setTemplate`, `setString` and `env`, as the flags that helmfile makes of them.

use std::collections::BTreeMap;

use super::errors::reached_through;
use super::field::{fault, text_of};
use super::heading::Scope;
use super::spec::{SetEntry, Spec};
use crate::fold::Assignment;
use crate::overrides::SetKind;
use crate::report::Result;
use crate::value::{Node, Value};

/// Stands for the file in the text of a `setFile`, where a path would need escapes.
const FILE: &str = "file";

/// `setTemplate`, and then `set`.
pub(super) fn of_set(spec: &Spec, scope: &mut Scope<'_>) -> Result<Vec<Assignment>> {
    let mut all = Vec::new();
    for entry in &spec.set_template {
        let entry = rendered(entry, scope)?;
        all.extend(assignment(&entry, SetKind::Typed, scope)?);
    }
    for entry in &spec.set {
        all.extend(assignment(entry, SetKind::Typed, scope)?);
    }
    Ok(all)
}

pub(super) fn of_set_string(spec: &Spec, scope: &Scope<'_>) -> Result<Vec<Assignment>> {
    let mut all = Vec::new();
    for entry in &spec.set_string {
        all.extend(assignment(entry, SetKind::String, scope)?);
    }
    Ok(all)
}

pub(super) fn of_env(spec: &Spec, scope: &Scope<'_>) -> Result<Vec<Assignment>> {
    let mut all = Vec::new();
    for entry in &spec.env {
        let variable = text_of(entry.value.as_ref());
        let Some(value) = scope.reader.options.variable(variable) else {
            let name = entry.value.as_ref().unwrap_or(&entry.origin).quoted(variable);
            return Err(fault(&entry.origin, format!("the variable `{name}` is not set")));
        };
        let is_secret = scope.reader.inputs.secrets.is_secret_variable(variable);
        let origin = if is_secret { entry.origin.clone().into_secret() } else { entry.origin.clone() };
        all.push(flag(SetKind::Typed, entry, &escaped(value), origin));
    }
    Ok(all)
}

fn rendered(entry: &SetEntry, scope: &mut Scope<'_>) -> Result<SetEntry> {
    let mut entry = entry.clone();
    for field in [&mut entry.name, &mut entry.value, &mut entry.file] {
        let node = field.as_ref().map(|node| scope.field(node)).transpose()?;
        *field = node.filter(|node| !text_of(Some(node)).is_empty());
    }
    for item in &mut entry.values {
        *item = scope.field(item)?;
    }
    Ok(entry)
}

/// `None` for an entry with an empty value, which helmfile drops.
fn assignment(entry: &SetEntry, kind: SetKind, scope: &Scope<'_>) -> Result<Option<Assignment>> {
    let directory = &scope.helmfile.directory;
    let expand = |node| scope.reader.inputs.references.expand(node, &scope.helmfile.working_folder);
    if let Some(value) = &entry.value {
        let value = expand(value)?;
        return Ok(Some(flag(kind, entry, &printed(&value), value.clone())));
    }
    if let Some(named) = &entry.file
        && kind == SetKind::Typed
    {
        let path = scope.reader.locate(text_of(Some(named)), named, directory);
        let file = path.and_then(|path| path.read(scope.reader.budget()));
        let file = file.map_err(|error| reached_through(error, [named]))?;
        let files = BTreeMap::from([(FILE.to_owned(), file)]);
        return Ok(Some(Assignment { files, ..flag(SetKind::File, entry, FILE, named.clone()) }));
    }
    if entry.values.is_empty() {
        return Ok(None);
    }
    let items = entry.values.iter().map(expand).collect::<Result<Vec<_>>>()?;
    let list = format!("{{{}}}", items.iter().map(printed).collect::<Vec<_>>().join(","));
    let origin =
        if items.iter().any(Node::is_secret) { entry.origin.clone().into_secret() } else { entry.origin.clone() };
    Ok(Some(flag(kind, entry, &list, origin)))
}

fn flag(kind: SetKind, entry: &SetEntry, value: &str, origin: Node) -> Assignment {
    let text = format!("{}={value}", escaped(text_of(entry.name.as_ref())));
    let has_secret_name = entry.name.as_ref().is_some_and(Node::spells_secret);
    let origin = if has_secret_name { origin.into_secret().with_secret_key() } else { origin };
    Assignment { kind, text, origin, files: BTreeMap::new() }
}

/// A reference can give another type than text, which helmfile prints as Go does.
fn printed(node: &Node) -> String {
    match &node.value {
        Value::Text(text) => escaped(text),
        Value::Null => "<nil>".to_owned(),
        other => escaped(&serde_json::to_string(other).unwrap_or_default()),
    }
}

/// helmfile escapes braces and commas, and leaves backslashes for Helm to read.
fn escaped(text: &str) -> String {
    text.replace('{', "\\{").replace('}', "\\}").replace(',', "\\,")
}
