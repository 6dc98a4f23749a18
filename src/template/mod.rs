//! Go's text/template, with the functions and the data of helmfile and of Argo CD.

mod buffer;
mod data;
mod eval;
mod format;
mod functions;
mod host;
mod input;
mod rendered;
mod renderer;
mod run;
mod syntax;
#[cfg(test)]
mod tests;
mod time;
mod trace;
mod unicode;

use std::collections::BTreeMap;

pub(crate) use self::host::{Host, Program, Sealed};
pub(crate) use self::input::{Data, Environment, Input, MissingKey, Release, Text};
pub(crate) use self::rendered::{Changes, Rendered};
pub(crate) use self::renderer::Renderer;
use crate::budget::Budget;
use crate::folder::Folder;
use crate::report::{Error, ErrorCode, Result};
use crate::value::{Node, Value};

/// A template, and all that it can see.
pub(crate) struct Template<'a> {
    /// The label for errors.
    pub name: &'a str,
    pub text: &'a str,
    pub folder: &'a dyn Folder,
    /// The template's directory in `folder`. File functions and `_*.tpl` helpers are relative to it.
    pub directory: &'a str,
    pub values: &'a crate::value::Value,
    /// `.Environment.Values`, where that is not the same as `values`.
    pub state_values: Option<&'a crate::value::Value>,
    pub environment: &'a str,
    pub namespace: &'a str,
    pub env: &'a BTreeMap<String, String>,
}

pub(crate) fn render(template: &Template<'_>, budget: &Budget) -> Result<String> {
    let values = &Node::from(template.values.clone());
    let state_values = &Node::from(template.state_values.unwrap_or(template.values).clone());
    let defaults = &Node::from(Value::empty_map());
    let environment = Environment {
        name: template.environment,
        kube_context: "",
        values: state_values,
        defaults,
        overrides: state_values,
    };
    let text = Text::File { label: template.name, text: template.text, first_line: 1, is_secret: false };
    let input = Input::new(text, Data::Environment { environment, namespace: template.namespace, values });
    let input =
        Input { folder: template.folder, directory: template.directory, env: template.env, reveal: true, ..input };
    Ok(Renderer::default().render(&input, budget)?.text)
}

fn failed(detail: impl Into<String>) -> Error {
    Error::new(ErrorCode::TemplateFailed, detail)
}
