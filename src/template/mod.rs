//! Go's text/template, with the functions and the data that helmfile gives an environment values file.

mod buffer;
mod data;
mod eval;
mod format;
mod functions;
mod run;
mod syntax;
#[cfg(test)]
mod tests;
mod time;
mod unicode;

use std::collections::BTreeMap;

use self::data::{Context, Value};
use self::run::Run;
use self::syntax::Source;
use crate::budget::Budget;
use crate::folder::Folder;
use crate::report::{Error, ErrorCode, Result};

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
    let rendered = Run::new(template, budget).and_then(|run| {
        let source = Source::new(&run, Some(template.name), template.text)?;
        eval::render(&run, source, &Value::Context(Context::root(&run)?))
    });
    let text = rendered.and_then(|bytes| {
        String::from_utf8(bytes.into()).map_err(|_| {
            failed("the rendered text is not UTF-8; pass binary data through b64enc, and cut text between characters")
        })
    });
    text.map_err(|error| error.in_source(template.name))
}

fn failed(detail: impl Into<String>) -> Error {
    Error::new(ErrorCode::TemplateFailed, detail)
}
