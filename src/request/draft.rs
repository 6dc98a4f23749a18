//! A request as a tree, which every spelling becomes before one decoder reads it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;

use super::Request;
use super::fields::{Field, unknown_field};
use crate::budget::Budget;
use crate::dialect::{Dialect, Typing};
use crate::report::{Error, ErrorCode, Result, Warning, WarningCode, excerpt};
use crate::value::{Document, Map, Node, Step, Value, pointer};
use crate::{json, text, yaml};

/// How a form or a query spells a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Text,
    Flag,
    /// A location, a JSON object or an uploaded file.
    Source,
    Texts,
    Sources,
    /// JSON objects.
    Objects,
    /// `NAME=VALUE`, or a JSON object.
    Variables,
    /// Uploaded files, or a JSON object.
    Files,
}

/// One part of a form, parameter of a query, or flag of a command.
#[derive(Clone, Debug)]
pub(crate) enum FormValue {
    Text(String),
    File { name: String, bytes: Bytes },
}

#[derive(Debug, Default)]
pub(crate) struct Draft {
    fields: Map,
    /// What reading the inline `values` found, by pointer into the request.
    warnings: Vec<Warning>,
}

impl Draft {
    /// Decodes a JSON body, and then the fields of a query.
    pub fn decode_json<R: Request>(body: &[u8], form: &[(String, FormValue)], budget: &Budget) -> Result<R> {
        let document = text::decode(body).and_then(|text| json::read(&text, budget)).map_err(as_bad_request)?;
        Self::from_document(document)?.decode(form, budget)
    }

    /// Decodes a body as YAML. One that is sound JSON is read as that, since go-yaml lacks some of JSON's escapes.
    pub fn decode_unlabelled<R: Request>(body: &[u8], form: &[(String, FormValue)], budget: &Budget) -> Result<R> {
        let text = text::decode(body).map_err(as_bad_request)?;
        let as_json = text.trim_start().starts_with('{').then(|| Self::decode_json(body, form, budget));
        let as_json = match as_json {
            Some(Err(error)) if error.code() == ErrorCode::InvalidRequest => Some(error),
            Some(outcome) => return outcome,
            None => None,
        };
        budget.recount();
        // A pointer shows that the JSON was sound and a field was at fault, which says more than YAML's complaint.
        let about_a_field = as_json.filter(|error| error.place().pointer.is_some());
        Self::from_yaml::<R>(&text, form, budget).map_err(|error| about_a_field.unwrap_or(error))?.decode(form, budget)
    }

    /// Adds a form's fields, and decodes the whole. Lists grow; any other field may be given once.
    pub fn decode<R: Request>(mut self, form: &[(String, FormValue)], budget: &Budget) -> Result<R> {
        for (name, value) in form {
            budget.nodes(1)?;
            self.add::<R>(if name == "f" { R::SOURCES } else { name }, value, budget)?;
        }
        budget.check_source_count(
            self.fields.get(R::SOURCES).and_then(|list| list.value.as_list()).map_or(0, <[_]>::len),
        )?;
        let dialect = self.dialect();
        let is_refused = |warning: &&Warning| match warning.code {
            WarningCode::DuplicateKey => dialect == Dialect::Helmfile || !is_in_values(warning),
            code => code == WarningCode::IgnoredDocument,
        };
        if let Some(warning) = self.warnings.iter().find(is_refused) {
            let detail = match warning.place.pointer.as_deref() {
                Some(pointer) => format!("the field {} is given twice; remove one", excerpt(pointer)),
                None => "a request is one YAML document; put values files in `sources`".to_owned(),
            };
            return Err(Error::invalid_request(detail).with_place(warning.place.clone()));
        }
        let node = Node::from(Value::Map(self.fields));
        let root = Field { node: &node, path: Vec::new(), warnings: &self.warnings };
        R::decode(&root.object(R::FIELDS.iter().map(|(name, _)| *name))?)
    }

    fn from_document(document: Document) -> Result<Self> {
        match document.root.value {
            Value::Map(fields) => Ok(Self { fields, warnings: document.warnings }),
            other => Err(Error::invalid_request(format!(
                "the body must be an object of fields, and is {}; send a form with curl -F, or as a query",
                other.kind()
            ))),
        }
    }

    /// Text fields stay as written, so the body is read once without types, and again for any inline values.
    fn from_yaml<R: Request>(text: &str, form: &[(String, FormValue)], budget: &Budget) -> Result<Self> {
        let mut verbatim = yaml::read_any(text, Typing::Verbatim, budget).map_err(as_bad_request)?;
        if text.trim_start().starts_with('#') && !text.trim().contains('\n') {
            let detail = "the whole body is one comment, as when `curl -d @file` strips line breaks; use --data-binary";
            return Err(Error::invalid_request(detail));
        }
        if verbatim.root.value.is_null() {
            verbatim.root.value = Value::empty_map();
        }
        let mut draft = Self::from_document(verbatim)?;
        for (name, _) in R::FIELDS.iter().filter(|(_, shape)| *shape == Shape::Flag) {
            if let Some(node) = draft.fields.get_mut(name)
                && let Some(word) = node.value.as_str()
            {
                node.value = flag(word);
            }
        }
        if !draft.inline_values().is_empty() {
            let in_form = form.iter().find_map(|(name, value)| match value {
                FormValue::Text(dialect) if name == "dialect" => dialect_named(dialect),
                _ => None,
            });
            budget.recount();
            let typing = in_form.unwrap_or(draft.dialect()).rules().typing;
            draft.take_inline_values(yaml::read_any(text, typing, budget).map_err(as_bad_request)?);
        }
        Ok(draft)
    }

    /// The path of each source that has `values`.
    fn inline_values(&self) -> Vec<Vec<Step>> {
        let listed = self.fields.get("sources").into_iter().flat_map(|sources| sources.value.children());
        let listed = listed.map(|(step, source)| (vec![Step::Key("sources".into()), step], source));
        let schema = self.fields.get("schema").map(|source| (vec![Step::Key("schema".into())], source));
        listed.chain(schema).filter(|(_, source)| source.get("values").is_some()).map(|(path, _)| path).collect()
    }

    fn take_inline_values(&mut self, typed: Document) {
        for path in self.inline_values() {
            let source = match path.as_slice() {
                [_, Step::Index(index)] => {
                    self.fields.get_mut("sources").and_then(|list| list.value.as_list_mut()?.get_mut(*index))
                }
                _ => self.fields.get_mut("schema"),
            };
            let values = typed.root.find(&path).and_then(|source| source.get("values"));
            if let (Some(source), Some(values)) = (source.and_then(|source| source.value.as_map_mut()), values) {
                source.insert("values".into(), values.clone());
            }
        }
        self.warnings.retain(|warning| !is_in_values(warning));
        self.warnings.extend(typed.warnings.into_iter().filter(is_in_values));
    }

    fn dialect(&self) -> Dialect {
        self.fields.get("dialect").and_then(|node| dialect_named(node.value.as_str()?)).unwrap_or_default()
    }

    fn add<R: Request>(&mut self, name: &str, value: &FormValue, budget: &Budget) -> Result<()> {
        let known = || R::FIELDS.iter().map(|(name, _)| *name).chain(["f", "output"]);
        let shape = R::FIELDS.iter().find(|(known, _)| *known == name).map(|(_, shape)| *shape);
        let shape = shape.ok_or_else(|| unknown_field(&excerpt(name), name, known()))?;
        let held = self.fields.remove(name).map(|node| node.value).filter(|held| !held.is_null());
        let mut path = vec![Step::Key(name.into())];
        let combined = match (shape, held) {
            (Shape::Text | Shape::Flag | Shape::Source, None) => self.item(shape, value, &path, budget)?,
            (Shape::Texts | Shape::Sources | Shape::Objects, held @ (None | Some(Value::List(_)))) => {
                let mut list = held.unwrap_or_else(|| Value::list(Vec::new()));
                if let Some(items) = list.as_list_mut() {
                    path.push(Step::Index(items.len()));
                    items.push(self.item(shape, value, &path, budget)?.into());
                }
                list
            }
            (Shape::Variables | Shape::Files, held @ (None | Some(Value::Map(_)))) => {
                let mut map = if let Some(Value::Map(map)) = held { map } else { Map::default() };
                for (key, node) in self.item(shape, value, &path, budget)?.as_map().into_iter().flat_map(Map::iter) {
                    if map.insert(key.clone(), node.clone()).is_some() {
                        return Err(Error::invalid_request(format!("{name} has `{}` twice", excerpt(key))));
                    }
                }
                Value::Map(map)
            }
            _ => return Err(Error::invalid_request(format!("the field {name} is given twice; remove one"))),
        };
        self.fields.insert(name.into(), combined.into());
        Ok(())
    }

    fn item(&mut self, shape: Shape, value: &FormValue, path: &[Step], budget: &Budget) -> Result<Value> {
        let fault = |problem: &str| Error::invalid_request(format!("the field {} {problem}", &pointer(path)[1..]));
        let text = match (value, shape) {
            (FormValue::Text(text), _) => text,
            (FormValue::File { name, bytes }, Shape::Files) => return Ok(object([(name.as_str(), content(bytes))])),
            (FormValue::File { name, bytes }, Shape::Source | Shape::Sources) => {
                let name = if name.is_empty() { Value::Null } else { Value::text(name) };
                return Ok(object([("content", content(bytes)), ("name", name)]));
            }
            (FormValue::File { .. }, _) => return Err(fault("takes text, not a file")),
        };
        match shape {
            Shape::Text | Shape::Texts => Ok(Value::text(text)),
            Shape::Flag => Ok(flag(text)),
            _ if text.starts_with('{') => {
                let placed = |error: Error| as_bad_request(error).at_pointer(pointer(path));
                let document = json::read(text, budget).map_err(placed)?;
                self.warnings.extend(document.warnings.into_iter().map(|warning| {
                    let within = warning.place.pointer.clone().unwrap_or_default();
                    warning.at_pointer(pointer(path) + &within)
                }));
                Ok(document.root.value)
            }
            Shape::Source | Shape::Sources => Ok(Value::text(text)),
            Shape::Variables => match text.split_once('=') {
                Some((name, value)) => Ok(object([(name, Value::text(value))])),
                None => Err(fault("must be NAME=VALUE")),
            },
            Shape::Files => Err(fault("must be an uploaded file with a file name, or a JSON object")),
            Shape::Objects => Err(fault("must be a JSON object")),
        }
    }
}

fn as_bad_request(error: Error) -> Error {
    error.invalid_as(ErrorCode::InvalidRequest)
}

fn dialect_named(name: &str) -> Option<Dialect> {
    Dialect::NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, dialect)| *dialect)
}

fn is_in_values(warning: &Warning) -> bool {
    let steps: Vec<&str> = warning.place.pointer.as_deref().unwrap_or_default().splitn(5, '/').skip(1).collect();
    matches!(steps[..], ["sources", _, "values", _] | ["schema", "values", _, ..])
}

/// A word that is no boolean stays text, which the decoder then refuses.
fn flag(word: &str) -> Value {
    match word.to_ascii_lowercase().as_str() {
        "" | "true" | "1" => Value::Bool(true),
        "false" | "0" => Value::Bool(false),
        _ => Value::text(word),
    }
}

fn content(bytes: &[u8]) -> Value {
    let binary = |_| object([("base64", Value::text(BASE64_STANDARD.encode(bytes)))]);
    std::str::from_utf8(bytes).map_or_else(binary, Value::text)
}

fn object<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Value::Map(entries.into_iter().map(|(key, value)| (key.into(), value.into())).collect())
}
