//! From one file to the tree that it adds.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::budget::Budget;
use crate::dialect::Dialect;
use crate::envfile::{Entries, EnvDialect};
use crate::report::{Error, ErrorCode, Mark, Result};
use crate::request::Format;
use crate::source::{Blob, File, Loader};
use crate::template::{self, Template};
use crate::value::{Document, Node, Value};
use crate::{text, yaml};

pub(super) const TEMPLATE_ENDING: &str = ".gotmpl";

/// What a template sees.
pub(super) struct Context<'a> {
    pub values: &'a Node,
    pub state_values: Option<&'a Node>,
    pub environment: Option<&'a str>,
    pub namespace: Option<&'a str>,
    pub env: &'a BTreeMap<String, String>,
    /// Whether errors may quote secrets.
    pub reveal: bool,
}

pub(super) fn is_template(file: &File) -> bool {
    file.has_ending(TEMPLATE_ENDING)
}

/// A template's output, as a file in the template's place.
pub(super) fn render(file: &File, context: &Context<'_>, budget: &Budget) -> Result<File> {
    // A template can copy any value that it sees into its own.
    let is_secret = file.is_secret || context.values.holds_secret();
    let directory = file.path.parent();
    let template = Template {
        name: &file.label,
        text: &file.text()?,
        folder: directory.folder(),
        directory: directory.path(),
        values: &context.values.value,
        state_values: context.state_values.map(|tree| &tree.value),
        environment: context.environment.unwrap_or("default"),
        namespace: context.namespace.unwrap_or_default(),
        env: context.env,
    };
    let text =
        template::render(&template, budget).map_err(|error| withhold_cause(error, is_secret && !context.reveal))?;
    Ok(File { blob: Blob::from(bytes::Bytes::from(text)), is_secret, ..file.clone() })
}

/// Reads the file, after rendering it if it is a template. A secret comes back stamped.
pub(super) fn read(
    file: &File,
    format: Format,
    dialect: Dialect,
    context: &Context<'_>,
    loader: &Loader,
) -> Result<Arc<Document>> {
    let budget = loader.budget();
    if format != Format::Text && file.has_ending(".hcl") {
        return Err(Error::invalid_source("this is an HCL file, which valuesd does not read; convert it to YAML"));
    }
    let rendered = is_template(file).then(|| render(&loader.plain_text(file)?, context, budget)).transpose()?;
    let file = rendered.as_ref().unwrap_or(file);
    let bytes = &file.blob.bytes;
    let env_file = |dialect| {
        let mut entries = Entries::new(dialect, context.env, budget);
        let plain = loader.decrypt_env(file)?;
        entries.add_env_file(&file.label, plain.as_ref().map_or(bytes, |plain| plain.bytes()))?;
        let warnings = entries.take_warnings();
        let mut document = Document { warnings, ..Document::new(entries.into_map()?) };
        if let Some(plain) = plain {
            document = document.stamped(&file.stamp(), budget)?;
            plain.mark_secrets(&mut document.root);
        }
        Ok(Arc::new(document))
    };
    let document = match format {
        // Rendered text is seldom the same twice, and may hold a caller's secrets.
        Format::Yaml if rendered.is_some() || loader.secrets().is_concealed(&file.label) => {
            text::decode(bytes).and_then(|text| yaml::read_values(&text, dialect, budget)).map(Arc::new)
        }
        Format::Yaml => loader.parse(&file.blob, dialect),
        Format::Env => env_file(EnvDialect::Kubectl),
        Format::Dotenv => env_file(EnvDialect::Dotenv),
        Format::Text => whole_text(bytes, budget).map(Arc::new),
    };
    let document = document.map_err(|error| if rendered.is_some() { in_rendered_text(error) } else { error })?;
    if let Some(decrypted) = loader.decrypt_values(file, &document, dialect)? {
        return Ok(Arc::new(decrypted));
    }
    if file.is_secret && document.root.writer().is_none() {
        document.stamped(&file.stamp(), budget).map(Arc::new)
    } else {
        Ok(document)
    }
}

fn whole_text(bytes: &[u8], budget: &Budget) -> Result<Document> {
    budget.charge_memory(bytes.len())?;
    Ok(Document::new(Node::new(Value::text(text::decode(bytes)?), Mark::new(1, 1))))
}

/// A template's error can quote its text, or any value that it was given.
fn withhold_cause(error: Error, is_secret: bool) -> Error {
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
