use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use super::draft::Shape;
use super::fields::{Field, Fields};
use super::source::WireSource;
use super::{Content, Draft, Request, Source, is_default};
use crate::budget::Budget;
use crate::envfile::{EnvDialect, ManifestKind};
use crate::report::{Result, WarningCode};

/// Env-files, or one whole file, to turn into a map, a ConfigMap or a Secret.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct EnvFileRequest {
    /// The env-files. Exactly one of `envFile` and `file` is required.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<WireSources>)]
    pub(crate) env_file: Option<Vec<Source>>,
    /// One source, stored whole under its base name.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<WireSource>)]
    pub(crate) file: Option<Source>,
    /// The manifest to make. Without it, the reply is a flat map of strings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) kind: Option<ManifestKind>,
    /// The manifest's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) name: Option<String>,
    /// The manifest's namespace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) namespace: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) dialect: EnvDialect,
    /// The only variables that a bare `KEY` line or a `${VAR}` sees.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) env: BTreeMap<String, String>,
    /// A folder that travels with the request.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) files: BTreeMap<String, Content>,
    /// Turns any warning into a 422.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) strict: bool,
    /// Warning codes to drop.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) ignore_warnings: Vec<WarningCode>,
}

/// One source, or a list of them.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
#[schema(as = Sources)]
#[expect(dead_code, reason = "it describes the wire form for the OpenAPI file")]
enum WireSources {
    One(WireSource),
    Several(Vec<WireSource>),
}

impl EnvFileRequest {
    /// A request for env-files as one flat map.
    pub fn new(dialect: EnvDialect, env_files: impl IntoIterator<Item = Source>) -> Self {
        Self { dialect, env_file: Some(env_files.into_iter().collect()), ..Self::default() }
    }

    /// Reads a request in JSON or YAML, with any of the fields that `POST /envfile` takes.
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Self> {
        Draft::decode_unlabelled(text.as_ref(), &[], &Budget::default())
    }

    /// Asks for a manifest in place of the flat map.
    #[must_use]
    pub fn manifest(self, kind: ManifestKind, name: impl Into<String>) -> Self {
        Self { kind: Some(kind), name: Some(name.into()), ..self }
    }
}

impl Request for EnvFileRequest {
    const SOURCES: &str = "envFile";
    const FIELDS: &[(&str, Shape)] = &[
        ("envFile", Shape::Sources),
        ("file", Shape::Source),
        ("kind", Shape::Text),
        ("name", Shape::Text),
        ("namespace", Shape::Text),
        ("dialect", Shape::Text),
        ("env", Shape::Variables),
        ("files", Shape::Files),
        ("strict", Shape::Flag),
        ("ignoreWarnings", Shape::Texts),
    ];

    fn decode(fields: &Fields<'_>) -> Result<Self> {
        Ok(Self {
            env_file: fields.optional("envFile", |field| match field.node.value.as_list() {
                Some(_) => field.list(Source::decode),
                None => Source::decode(field).map(|source| vec![source]),
            })?,
            file: fields.optional("file", Source::decode)?,
            kind: fields.optional("kind", |field| field.choice(&ManifestKind::NAMES))?,
            name: fields.optional("name", Field::string)?,
            namespace: fields.optional("namespace", Field::string)?,
            dialect: fields.or_default("dialect", |field| field.choice(&EnvDialect::NAMES))?,
            env: fields.or_default("env", |field| field.map(Field::string))?,
            files: fields.or_default("files", |field| field.map(Content::decode))?,
            strict: fields.or_default("strict", Field::flag)?,
            ignore_warnings: fields.or_default("ignoreWarnings", |field| field.list(Field::warning_code))?,
        })
    }
}
