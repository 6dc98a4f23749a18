use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use super::draft::Shape;
use super::fields::{Field, Fields};
use super::source::WireSource;
use super::{Content, Draft, Missing, Request, Source, is_default};
use crate::budget::Budget;
use crate::dialect::Dialect;
use crate::overrides::SetKind;
use crate::report::{Result, WarningCode};

/// Which of two sources wins: the later under `override`, and the earlier under `fallback`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum MergeStrategy {
    #[default]
    Override,
    Fallback,
}

/// With a chart: `computed` is what its templates see, and `overrides` is the file to give Helm to get that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum View {
    Computed,
    Overrides,
}

/// How the lists at a path merge.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ListRule {
    /// A path in `set` syntax, where `*` stands for any one key or index.
    pub path: String,
    pub merge: ListRuleKind,
    /// With `merge: key`, the key that tells items apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
}

/// `append` adds the later items; `key` merges items with the same key in place, and adds the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ListRuleKind {
    Append,
    Key,
}

/// Sources and overrides to merge.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct MergeRequest {
    /// The layers, in order. A later one wins.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(value_type = Vec<WireSource>)]
    pub(crate) sources: Vec<Source>,
    /// As Helm's `--set-json`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) set_json: Vec<String>,
    /// As Helm's `--set`, or helmfile's `--state-values-set`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) set: Vec<String>,
    /// As Helm's `--set-string`, or helmfile's `--state-values-set-string`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) set_string: Vec<String>,
    /// As Helm's `--set-file`. It reads any location.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) set_file: Vec<String>,
    /// As Helm's `--set-literal`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) set_literal: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) dialect: Dialect,
    /// A folder that travels with the request. Paths and globs see it on top of the root.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) files: BTreeMap<String, Content>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) missing_file_handler: Missing,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) merge_strategy: MergeStrategy,
    /// `.Environment.Name` in templates. The default is `default`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) environment: Option<String>,
    /// `.Namespace` in templates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) namespace: Option<String>,
    /// The only variables that templates and env-files see.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) env: BTreeMap<String, String>,
    /// A chart, whose defaults, subcharts and schemas then apply.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<WireSource>)]
    pub(crate) chart: Option<Source>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) view: Option<View>,
    /// A source that holds a JSON Schema for the result.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<WireSource>)]
    pub(crate) schema: Option<Source>,
    /// Turns the charts' own schemas off.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) skip_schema_validation: bool,
    /// Lists that merge instead of being replaced.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) lists: Vec<ListRule>,
    /// Turns any warning into a 422.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) strict: bool,
    /// Warning codes to drop.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) ignore_warnings: Vec<WarningCode>,
    /// Shows values from `secret://` sources in an explanation.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) reveal: bool,
}

impl MergeRequest {
    /// An empty request in a dialect.
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, ..Self::default() }
    }

    /// Reads a request in JSON or YAML, with any of the fields that `POST /merge` takes.
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Self> {
        Draft::decode_unlabelled(text.as_ref(), &[], &Budget::default())
    }

    /// Adds a source, which wins over those before it.
    #[must_use]
    pub fn source(mut self, source: Source) -> Self {
        self.sources.push(source);
        self
    }

    /// Adds a `--set` string.
    #[must_use]
    pub fn set(mut self, assignments: impl Into<String>) -> Self {
        self.set.push(assignments.into());
        self
    }

    pub(crate) fn overrides(&self, kind: SetKind) -> &[String] {
        match kind {
            SetKind::Json => &self.set_json,
            SetKind::Typed => &self.set,
            SetKind::String => &self.set_string,
            SetKind::File => &self.set_file,
            SetKind::Literal => &self.set_literal,
        }
    }
}

impl Request for MergeRequest {
    const SOURCES: &str = "sources";
    const FIELDS: &[(&str, Shape)] = &[
        ("sources", Shape::Sources),
        ("setJson", Shape::Texts),
        ("set", Shape::Texts),
        ("setString", Shape::Texts),
        ("setFile", Shape::Texts),
        ("setLiteral", Shape::Texts),
        ("dialect", Shape::Text),
        ("files", Shape::Files),
        ("missingFileHandler", Shape::Text),
        ("mergeStrategy", Shape::Text),
        ("environment", Shape::Text),
        ("namespace", Shape::Text),
        ("env", Shape::Variables),
        ("chart", Shape::Source),
        ("view", Shape::Text),
        ("schema", Shape::Source),
        ("skipSchemaValidation", Shape::Flag),
        ("lists", Shape::Objects),
        ("strict", Shape::Flag),
        ("ignoreWarnings", Shape::Texts),
        ("reveal", Shape::Flag),
    ];

    fn decode(fields: &Fields<'_>) -> Result<Self> {
        let strategies = [("override", MergeStrategy::Override), ("fallback", MergeStrategy::Fallback)];
        let views = [("computed", View::Computed), ("overrides", View::Overrides)];
        Ok(Self {
            sources: fields.or_default("sources", |field| field.list(Source::decode))?,
            set_json: fields.strings("setJson")?,
            set: fields.strings("set")?,
            set_string: fields.strings("setString")?,
            set_file: fields.strings("setFile")?,
            set_literal: fields.strings("setLiteral")?,
            dialect: fields.or_default("dialect", |field| field.choice(&Dialect::NAMES))?,
            files: fields.or_default("files", |field| field.map(Content::decode))?,
            missing_file_handler: fields.or_default("missingFileHandler", |field| field.choice(&Missing::NAMES))?,
            merge_strategy: fields.or_default("mergeStrategy", |field| field.choice(&strategies))?,
            environment: fields.optional("environment", Field::string)?,
            namespace: fields.optional("namespace", Field::string)?,
            env: fields.or_default("env", |field| field.map(Field::string))?,
            chart: fields.optional("chart", Source::decode)?,
            view: fields.optional("view", |field| field.choice(&views))?,
            schema: fields.optional("schema", Source::decode)?,
            skip_schema_validation: fields.or_default("skipSchemaValidation", Field::flag)?,
            lists: fields.or_default("lists", |field| field.list(ListRule::decode))?,
            strict: fields.or_default("strict", Field::flag)?,
            ignore_warnings: fields.or_default("ignoreWarnings", |field| field.list(Field::warning_code))?,
            reveal: fields.or_default("reveal", Field::flag)?,
        })
    }
}

impl ListRule {
    fn decode(field: &Field<'_>) -> Result<Self> {
        let fields = field.object(["path", "merge", "key"].into_iter())?;
        let kinds = [("append", ListRuleKind::Append), ("key", ListRuleKind::Key)];
        let (merge, key) =
            (fields.required("merge", |field| field.choice(&kinds))?, fields.optional("key", Field::string)?);
        if (merge == ListRuleKind::Key) != key.is_some() {
            return Err(field.fault("must have a `key` when, and only when, its `merge` is key"));
        }
        Ok(Self { path: fields.required("path", Field::string)?, merge, key })
    }
}
