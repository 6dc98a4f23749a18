use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use serde::{Serialize, Serializer};
use utoipa::ToSchema;

use super::fields::Field;
use super::is_default;
use crate::report::{Result, Warning};
use crate::value::{Document, Text, Value, pointer};

/// What to do when a source is not found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub(crate) enum Missing {
    #[default]
    Error,
    Warn,
    Info,
    Debug,
}

impl Missing {
    pub const NAMES: [(&str, Self); 4] =
        [("Error", Self::Error), ("Warn", Self::Warn), ("Info", Self::Info), ("Debug", Self::Debug)];
}

/// How a source's text is read. `yaml` covers JSON, `env` is kubectl's env-file, `dotenv` is Docker
/// Compose's, and `text` is one string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Format {
    #[default]
    Yaml,
    Env,
    Dotenv,
    Text,
}

impl Format {
    const NAMES: [(&str, Self); 4] =
        [("yaml", Self::Yaml), ("env", Self::Env), ("dotenv", Self::Dotenv), ("text", Self::Text)];
}

/// A file's bytes within a request.
#[derive(Clone, Debug, PartialEq, Eq, ToSchema)]
#[schema(value_type = WireContent)]
pub(crate) struct Content(pub Bytes);

/// A file's text, or its bytes in base64.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
#[schema(as = FileContent)]
enum WireContent<'a> {
    Text(&'a str),
    Binary { base64: String },
}

impl Serialize for Content {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let binary = |_| WireContent::Binary { base64: BASE64_STANDARD.encode(&self.0) };
        std::str::from_utf8(&self.0).map_or_else(binary, WireContent::Text).serialize(out)
    }
}

impl Content {
    pub(super) fn decode(field: &Field<'_>) -> Result<Self> {
        struct Shared(Text);
        impl AsRef<[u8]> for Shared {
            fn as_ref(&self) -> &[u8] {
                self.0.as_bytes()
            }
        }
        match &field.node.value {
            Value::Text(text) => Ok(Self(Bytes::from_owner(Shared(text.clone())))),
            Value::Map(_) => field.object(["base64"].into_iter())?.required("base64", |encoded| {
                // The `base64` program wraps its lines.
                let bytes = BASE64_STANDARD.decode(encoded.str()?.replace(['\r', '\n'], ""));
                Ok(Self(bytes.map_err(|_| encoded.fault("is not valid base64"))?.into()))
            }),
            _ => Err(field.wrong_type("a file's text, or {\"base64\": \"…\"}")),
        }
    }
}

/// One layer of values. It has exactly one of `path`, `url`, `content` and `values`, or, for a chart, `repo`.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[schema(as = SourceObject)]
#[non_exhaustive]
pub struct Source {
    /// A path or a glob, in `files` or under the root.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) path: Option<String>,
    /// Any other location: HTTP, git, S3, Kubernetes or OCI.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) url: Option<String>,
    /// A file's text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) content: Option<Content>,
    /// A map of values.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "serialize_values")]
    #[schema(value_type = Option<Object>)]
    pub(crate) values: Option<Document>,
    /// For a chart: the URL of a classic repository. `name` is then the chart's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) repo: Option<String>,
    /// For a chart in `repo`: a version or a range. The default is the newest stable one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) version: Option<String>,
    /// The label in errors and origins. For `content` it is also the file's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) name: Option<String>,
    /// `missingFileHandler` for this source alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) missing: Option<Missing>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) format: Format,
    /// A path in `set` syntax under which the source is placed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) at: Option<String>,
    /// Paths whose earlier value this source replaces instead of merging into.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) replace: Vec<String>,
    /// The SHA-256 that the source's bytes must have, in hexadecimal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) sha256: Option<String>,
    /// Headers for this source's HTTP requests. They are never sent on to another origin.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) headers: BTreeMap<String, String>,
}

/// A location, or an object with options.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
#[schema(as = Source)]
#[expect(dead_code, reason = "it describes the wire form for the OpenAPI file")]
pub(super) enum WireSource {
    Location(String),
    Object(Box<Source>),
}

fn serialize_values<S: Serializer>(values: &Option<Document>, out: S) -> Result<S::Ok, S::Error> {
    values.as_ref().map(|document| &document.root.value).serialize(out)
}

impl Source {
    pub(super) const FIELDS: [&str; 13] = [
        "path", "url", "content", "values", "repo", "version", "name", "missing", "format", "at", "replace", "sha256",
        "headers",
    ];

    /// A path, a glob, or a remote location such as a URL.
    pub fn location(location: impl Into<String>) -> Self {
        let location = location.into();
        match Self::is_remote(&location) {
            true => Self { url: Some(location), ..Self::default() },
            false => Self { path: Some(location), ..Self::default() },
        }
    }

    /// A file's bytes, with the name that errors and origins give it.
    pub fn content(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: Some(name.into()), content: Some(Content(bytes.into().into())), ..Self::default() }
    }

    /// Whether a location starts with `scheme://` or with a getter's name, as in `git::`.
    pub(crate) fn is_remote(location: &str) -> bool {
        location.split_once(':').is_some_and(|(scheme, rest)| {
            let is_scheme = |letter: char| letter.is_ascii_alphanumeric() || letter == '+';
            !scheme.is_empty() && scheme.chars().all(is_scheme) && (rest.starts_with("//") || rest.starts_with(':'))
        })
    }

    pub(super) fn decode(field: &Field<'_>) -> Result<Self> {
        let map = match &field.node.value {
            Value::Text(location) => return Ok(Self::location(location.as_str())),
            Value::Map(map) => map,
            _ => return Err(field.wrong_type("a location or an object")),
        };
        let kinds = Self::FIELDS[..5].iter().filter(|name| map.get(name).is_some_and(|node| !node.value.is_null()));
        let (kinds, hint) = (kinds.count(), "to give a map of values, wrap it: {\"values\": {…}}");
        let fields = field.object(Self::FIELDS.into_iter());
        let fields = fields.map_err(|error| match kinds {
            0 => error.map_detail(|detail| format!("{detail}; {hint}")),
            _ => error,
        })?;
        if kinds != 1 {
            return Err(field.fault(format_args!("needs exactly one of path, url, content and values; {hint}")));
        }
        Ok(Self {
            path: fields.optional("path", Field::string)?,
            url: fields.optional("url", Field::string)?,
            content: fields.optional("content", Content::decode)?,
            values: fields.optional("values", inline_values)?,
            repo: fields.optional("repo", Field::string)?,
            version: fields.optional("version", Field::string)?,
            name: fields.optional("name", Field::string)?,
            missing: fields.optional("missing", |field| field.choice(&Missing::NAMES))?,
            format: fields.or_default("format", |field| field.choice(&Format::NAMES))?,
            at: fields.optional("at", Field::string)?,
            replace: fields.strings("replace")?,
            sha256: fields.optional("sha256", Field::string)?,
            headers: fields.or_default("headers", |field| field.map(Field::string))?,
        })
    }
}

fn inline_values(field: &Field<'_>) -> Result<Document> {
    field.node.value.as_map().ok_or_else(|| field.wrong_type("a map"))?;
    let prefix = pointer(&field.path);
    let own = |warning: &Warning| {
        let within = warning.place.pointer.as_ref()?.strip_prefix(&prefix)?;
        within.starts_with('/').then(|| warning.clone().at_pointer(within.to_owned()))
    };
    Ok(Document { warnings: field.warnings.iter().filter_map(own).collect(), ..Document::new(field.node.clone()) })
}
