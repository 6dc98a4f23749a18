//! `valuesd merge` and `valuesd explain`.

use clap::{Args, ValueEnum};

use super::Failure;
use super::common::{Backend, CommonFlags, Form};
use super::output::{self, Answer, OutFlags};
use crate::overrides::{Override, SetKind};
use crate::report::Error;
use crate::request::MergeRequest;
use crate::resolve::{self, Syntax};
use crate::value::{Stamp, parse_path, pointer};

#[derive(Args)]
struct MergeFlags {
    /// A file, glob, URL or other location, `-`, or a source as a JSON object; several may be joined by commas
    #[arg(short = 'f', long, value_name = "SOURCE", allow_hyphen_values = true)]
    values: Vec<String>,
    /// Set values, as in image.tag=1.4,hosts[0]=a
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    set: Vec<String>,
    /// Set strings
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    set_string: Vec<String>,
    /// Set JSON values
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    set_json: Vec<String>,
    /// Set strings from files or other locations, as in key=path
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    set_file: Vec<String>,
    /// Set one string exactly as written
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    set_literal: Vec<String>,
    /// helmfile's name for --set; it makes helmfile the default dialect
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with = "set")]
    state_values_set: Vec<String>,
    /// helmfile's name for --set-string; it makes helmfile the default dialect
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with = "set_string")]
    state_values_set_string: Vec<String>,
    /// The tool to answer as [default: helm4]
    #[arg(long, value_parser = ["helm4", "helm", "helm3", "helmfile"], ignore_case = true)]
    dialect: Option<String>,
    /// What a missing source does [default: Error]
    #[arg(long, value_name = "LEVEL", value_parser = ["Error", "Warn", "Info", "Debug"], ignore_case = true)]
    missing_file_handler: Option<String>,
    /// Whether the later source wins, or the earlier [default: override]
    #[arg(long, value_name = "STRATEGY", value_parser = ["override", "fallback"])]
    merge_strategy: Option<String>,
    /// .Environment.Name in templates
    #[arg(short, long, value_name = "NAME")]
    environment: Option<String>,
    /// .Namespace in templates
    #[arg(short, long, value_name = "NAME")]
    namespace: Option<String>,
    /// A chart whose defaults, subcharts and schemas apply; with --repo, its name
    #[arg(long, value_name = "LOCATION")]
    chart: Option<String>,
    /// The chart's repository
    #[arg(long, value_name = "URL", requires = "chart")]
    repo: Option<String>,
    /// The chart's version, or a range
    #[arg(long, value_name = "VERSION", requires = "chart")]
    version: Option<String>,
    /// With --chart: what its templates see, or the file to give Helm [default: computed]
    #[arg(long, value_parser = ["computed", "overrides"])]
    view: Option<String>,
    /// A JSON Schema for the result
    #[arg(long, value_name = "SOURCE")]
    schema: Option<String>,
    /// Turn the charts' own schemas off
    #[arg(long)]
    skip_schema_validation: bool,
    /// A list rule, as in {"path":"app.env","merge":"key","key":"name"}
    #[arg(long, value_name = "JSON", alias = "list")]
    lists: Vec<String>,
    #[command(flatten)]
    common: CommonFlags,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum DataFormat {
    Yaml,
    Json,
}

impl From<DataFormat> for Syntax {
    fn from(format: DataFormat) -> Self {
        match format {
            DataFormat::Yaml => Self::Yaml,
            DataFormat::Json => Self::Json,
        }
    }
}

#[derive(Args)]
pub(super) struct Merge {
    #[command(flatten)]
    flags: MergeFlags,
    /// How to write the values
    #[arg(short, long, value_name = "FORMAT", default_value = "yaml")]
    output: DataFormat,
    #[command(flatten)]
    out: OutFlags,
}

#[derive(Args)]
pub(super) struct Explain {
    /// Show the history of one key and all below it, as image.tag or /image/tag
    path: Option<String>,
    #[command(flatten)]
    flags: MergeFlags,
    /// Write the whole explanation as data, in place of annotated YAML
    #[arg(short, long, value_name = "FORMAT", value_parser = ["text", "yaml", "json"], default_value = "text")]
    output: String,
    /// Show values from secret:// sources
    #[arg(long)]
    reveal: bool,
    #[command(flatten)]
    out: OutFlags,
}

impl MergeFlags {
    fn request(&self, reveal: bool, out: &OutFlags) -> Result<MergeRequest, Failure> {
        let has_state_values = !self.state_values_set.is_empty() || !self.state_values_set_string.is_empty();
        let mut form = Form::default();
        for joined in &self.values {
            form.add("f", split_sources(joined)?);
        }
        form.add("set", self.set.iter().chain(&self.state_values_set))
            .add("setString", self.set_string.iter().chain(&self.state_values_set_string))
            .add("setJson", &self.set_json)
            .add("setFile", &self.set_file)
            .add("setLiteral", &self.set_literal)
            .add("dialect", &self.dialect)
            .add("missingFileHandler", &self.missing_file_handler)
            .add("mergeStrategy", &self.merge_strategy)
            .add("environment", &self.environment)
            .add("namespace", &self.namespace)
            .add("chart", self.chart())
            .add("view", &self.view)
            .add("schema", &self.schema)
            .add("lists", &self.lists)
            .switch("skipSchemaValidation", self.skip_schema_validation)
            .switch("reveal", reveal);
        if has_state_values && self.dialect.is_none() && !self.common.has_request_file() {
            form.add("dialect", ["helmfile"]);
        }
        let mut request: MergeRequest = self.common.decode(form)?;
        self.common.add_variables(&mut request.env);

        let (dialect, budget) = (request.dialect, &self.common.budget());
        out.refuse_as_source(request.sources.iter(), budget)?;
        let set_file =
            |text| Override { kind: SetKind::File, text, dialect, stamp: Stamp::default(), budget }.locations();
        let set_files: Vec<String> = request.set_file.iter().flat_map(|text| set_file(text)).collect();
        let paths = request.sources.iter().filter_map(|source| source.path.as_ref()).chain(&set_files);
        self.common.add_stdin(paths.map(String::as_str), &mut request.files)?;
        Ok(request)
    }

    fn chart(&self) -> Option<String> {
        let chart = self.chart.as_ref()?;
        Some(match (&self.repo, &self.version) {
            (Some(repo), version) => serde_json::json!({"repo": repo, "name": chart, "version": version}).to_string(),
            (None, Some(version)) => serde_json::json!({"url": chart, "version": version}).to_string(),
            (None, None) => chart.clone(),
        })
    }
}

/// Helm reads `-f` as one CSV record. A JSON object stays whole.
fn split_sources(joined: &str) -> Result<Vec<String>, Failure> {
    if joined.starts_with('{') {
        return Ok(vec![joined.to_owned()]);
    }
    if !joined.contains('"') {
        return Ok(joined.split(',').filter(|_| !joined.is_empty()).map(String::from).collect());
    }
    let mut records = csv::ReaderBuilder::new().has_headers(false).from_reader(joined.as_bytes()).into_records();
    match (records.next(), records.next()) {
        (Some(Ok(record)), None) => Ok(record.iter().map(String::from).collect()),
        _ => Err(Failure::usage("-f takes locations joined by commas, on one line")),
    }
}

impl Merge {
    pub async fn run(self) -> Result<(), Failure> {
        let backend = self.flags.common.backend(self.out.watch)?;
        let resolve = async || match (&backend, self.flags.request(false, &self.out)?) {
            (Backend::InProcess(resolver), request) => {
                Ok(Answer::of(&resolver.merge(request).await?, self.output.into())?)
            }
            (Backend::Server(server), request) => {
                let (client, uploads) = &**server;
                let (request, has_secrets) = uploads.for_merge(request)?;
                Ok(Answer { has_secrets, ..client.merge(&request, self.output.into()).await? })
            }
        };
        self.out.deliver(resolve).await
    }
}

impl Explain {
    pub async fn run(self) -> Result<(), Failure> {
        let (backend, focus) = (self.flags.common.backend(self.out.watch)?, self.focus()?);
        let coloured = self.out.is_stdout() && output::stdout_takes_colour();
        let resolve = async || {
            let request = self.flags.request(self.reveal, &self.out)?;
            let has_secrets = request.reveal;
            let explanation = match &backend {
                Backend::InProcess(resolver) => resolver.explain(request, &focus).await?,
                Backend::Server(server) => {
                    let (client, uploads) = &**server;
                    client.explain(&uploads.for_merge(request)?.0, &focus).await?
                }
            };
            let budget = explanation.own_budget();
            let text = match self.output.as_str() {
                "json" => resolve::write(&explanation.tree, Syntax::Json, &budget)?,
                "yaml" => resolve::write(&explanation.tree, Syntax::Yaml, &budget)?,
                _ if focus.is_empty() => explanation.annotated(coloured, &budget)?,
                _ => Some(explanation.histories(coloured, &budget)?).filter(|text| !text.is_empty()).ok_or_else(
                    || {
                        Error::not_found("the values have no such key, and no source's value of it was overridden")
                            .at_pointer(focus.clone())
                    },
                )?,
            };
            Ok(Answer { text, warnings: explanation.warnings().to_vec(), has_secrets })
        };
        self.out.deliver(resolve).await
    }

    fn focus(&self) -> Result<String, Failure> {
        let path = self.path.as_deref().unwrap_or_default();
        match path.strip_prefix(".Values.").or(path.strip_prefix('.')).unwrap_or(path) {
            path if path.is_empty() || path.starts_with('/') => Ok(path.to_owned()),
            path => parse_path(path)
                .map(|steps| pointer(&steps))
                .map_err(|cause| Failure::usage(format!("{path}: {cause}"))),
        }
    }
}
