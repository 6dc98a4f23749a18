//! From one file to the tree that it adds.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::loader::{File, Loader};
use crate::budget::Budget;
use crate::dialect::Dialect;
use crate::envfile::{Entries, EnvDialect};
use crate::overrides::pad;
use crate::report::{Error, ErrorCode, Mark, Result};
use crate::request::Format;
use crate::source::Blob;
use crate::template::{self, Template};
use crate::value::{Document, Map, MergeStyle, Merger, Node, Stamp, Step, Value};
use crate::{folder, text, yaml};

/// What a template sees.
pub(super) struct Context<'a> {
    pub values: &'a Value,
    pub state_values: Option<&'a Value>,
    pub environment: Option<&'a str>,
    pub namespace: Option<&'a str>,
    pub env: &'a BTreeMap<String, String>,
}

impl File<'_> {
    pub fn is_template(&self) -> bool {
        self.has_ending(".gotmpl")
    }

    pub fn render(&self, context: &Context<'_>, budget: &Budget) -> Result<Blob> {
        budget.refuse_trial()?;
        let template = Template {
            name: &self.label,
            text: &text::decode(&self.blob.bytes)?,
            folder: self.folder,
            directory: &folder::parent(&self.path),
            values: context.values,
            state_values: context.state_values,
            environment: context.environment.unwrap_or("default"),
            namespace: context.namespace.unwrap_or_default(),
            env: context.env,
        };
        Ok(bytes::Bytes::from(template::render(&template, budget)?).into())
    }

    /// Reads the file, after rendering it if it is a template.
    pub fn read(
        &self,
        format: Format,
        dialect: Dialect,
        context: &Context<'_>,
        loader: &Loader<'_>,
    ) -> Result<Arc<Document>> {
        let budget = loader.budget;
        if format != Format::Text && self.has_ending(".hcl") {
            return Err(Error::invalid_source("this is an HCL file, which valuesd does not read; convert it to YAML"));
        }
        let rendered = self.is_template().then(|| self.render(context, budget)).transpose()?;
        let blob = rendered.as_ref().unwrap_or(&self.blob);
        let env_file = |dialect| {
            let mut entries = Entries::new(dialect, context.env, budget);
            entries.add_env_file(&self.label, &blob.bytes)?;
            let warnings = entries.take_warnings();
            Ok(Arc::new(Document { warnings, ..Document::new(entries.into_map()?) }))
        };
        let document = match format {
            // Rendered text is seldom the same twice, and may hold a caller's secrets.
            Format::Yaml if rendered.is_some() => {
                text::decode(&blob.bytes).and_then(|text| yaml::read_values(&text, dialect, budget)).map(Arc::new)
            }
            Format::Yaml => loader.cache.parse(blob, dialect, budget),
            Format::Env => env_file(EnvDialect::Kubectl),
            Format::Dotenv => env_file(EnvDialect::Dotenv),
            Format::Text => budget.charge_memory(blob.bytes.len()).and_then(|()| {
                Ok(Arc::new(Document::new(Node::new(Value::text(text::decode(&blob.bytes)?), Mark::new(1, 1)))))
            }),
        };
        let document = document.map_err(|error| if rendered.is_some() { in_rendered_text(error) } else { error })?;
        refuse_encrypted(&document.root)?;
        Ok(document)
    }
}

/// A template's error can quote its text, or any value that it was given.
pub(super) fn withhold_cause(error: Error, is_secret: bool) -> Error {
    if !is_secret || error.code() != ErrorCode::TemplateFailed {
        return error;
    }
    error.map_detail(|_| {
        "the template fails here; its message could quote a Secret, so only a merge with `reveal` shows it".into()
    })
}

pub(super) fn in_rendered_text(error: Error) -> Error {
    match error.code() {
        ErrorCode::InvalidSource | ErrorCode::InvalidEnvFile => {
            error.map_detail(|detail| format!("{detail} (the line is of the rendered text, not of the template)"))
        }
        _ => error,
    }
}

/// SOPS leaves the keys readable, so its ciphertext would otherwise merge as if it were the values.
pub(super) fn refuse_encrypted(root: &Node) -> Result<()> {
    let mac = root.get("sops").and_then(|sops| sops.get("mac"));
    match mac.filter(|mac| mac.value.as_str().is_some_and(|mac| mac.starts_with("ENC["))) {
        Some(mac) => Err(Error::invalid_source("this file is encrypted with SOPS; decrypt it first").at(mac.mark)),
        None => Ok(()),
    }
}

/// Wraps a tree so that it stands at `path`.
pub(super) fn place(mut node: Node, path: &[Step], budget: &Budget) -> Result<Node> {
    if !path.is_empty() {
        budget.check_depth(path.len() + node.value.height())?;
    }
    for step in path.iter().rev() {
        node = Node::from(match step {
            Step::Key(key) => Value::Map(Map::from_sorted(vec![(key.clone(), node)])),
            Step::Index(index) => {
                let mut items = Vec::new();
                pad(&mut items, *index, Stamp::default(), budget)?;
                items.push(node);
                Value::list(items)
            }
        });
    }
    Ok(node)
}

/// As [`place`], for a recorded fold of a file whose documents override one another.
pub(super) fn place_pieces(document: &Document, path: &[Step], stamp: Stamp, budget: &Budget) -> Result<Node> {
    let mut merged = Node::from(Value::empty_map());
    for piece in &document.pieces {
        let placed = stamp.apply(place(piece.clone(), path, budget)?);
        Merger { placed_at: path, ..Merger::new(MergeStyle::LAYER) }.merge(&mut merged, &placed)?;
    }
    Ok(merged)
}
