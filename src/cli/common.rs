//! What `merge`, `explain` and `envfile` share: building a request from flags, and choosing who answers it.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::PathBuf;
use std::sync::OnceLock;

use bytes::Bytes;
use clap::Args;

use super::client::{Client, ServerFlags};
use super::limits::LimitFlags;
use super::upload::Uploads;
use super::{Failure, system_failure};
use crate::budget::{Budget, MemoryPool};
use crate::request::{Content, Draft, FormValue, Request};
use crate::resolve::Resolver;
use crate::source::{Access, Disk};

/// The path that stands for standard input.
pub(super) const STDIN: &str = "-";

#[derive(Args)]
pub(super) struct CommonFlags {
    /// A request in JSON or YAML, which the other flags add to
    #[arg(long, value_name = "FILE")]
    request: Option<PathBuf>,
    /// A variable for templates and env-files; without =VALUE, it is this process's own
    #[arg(long, value_name = "NAME[=VALUE]")]
    env: Vec<String>,
    /// Fail on any warning
    #[arg(long)]
    strict: bool,
    /// A warning code to drop
    #[arg(long, value_name = "CODE", value_delimiter = ',', alias = "ignore-warnings")]
    ignore_warning: Vec<String>,
    /// Certificate authorities to trust beside the system's, in PEM
    #[arg(long, value_name = "FILE", env = "VALUESD_CA_FILE", hide_env = true, value_delimiter = ',')]
    ca_file: Vec<PathBuf>,
    #[command(flatten)]
    server: ServerFlags,
    /// With --server: a file, folder or glob to send along, such as what a template reads
    #[arg(long, value_name = "PATH", requires = "server")]
    upload: Vec<String>,
    #[command(flatten)]
    pub limits: LimitFlags,
}

/// Who answers a command's request.
pub(super) enum Backend<'a> {
    InProcess(Resolver),
    Server(Box<(Client, Uploads<'a>)>),
}

/// Flags as the fields of a form, so that the service's own decoder reads them.
#[derive(Default)]
pub(super) struct Form(Vec<(String, FormValue)>);

impl Form {
    pub fn add(&mut self, field: &str, values: impl IntoIterator<Item = impl Into<String>>) -> &mut Self {
        self.0.extend(values.into_iter().map(|value| (field.to_owned(), FormValue::Text(value.into()))));
        self
    }

    pub fn switch(&mut self, field: &str, is_on: bool) -> &mut Self {
        self.add(field, is_on.then_some("true"))
    }
}

impl CommonFlags {
    pub fn budget(&self) -> Budget {
        Budget::new(self.limits.0, MemoryPool::default())
    }

    pub fn has_request_file(&self) -> bool {
        self.request.is_some()
    }

    pub fn decode<R: Request>(&self, mut form: Form) -> Result<R, Failure> {
        form.switch("strict", self.strict).add("ignoreWarnings", &self.ignore_warning);
        let Some(path) = &self.request else { return Ok(Draft::default().decode(&form.0, &self.budget())?) };
        let body = if path.as_os_str() == STDIN {
            self.read_stdin()?
        } else {
            std::fs::read(path)
                .map_err(|error| Failure::usage(format!("--request {}: {error}", path.display())))?
                .into()
        };
        Ok(Draft::decode_unlabelled(&body, &form.0, &self.budget())
            .map_err(|error| error.in_source(&path.to_string_lossy()))?)
    }

    /// Adds the variables of `--env` and, in-process, the rest of the environment below them.
    pub fn add_variables(&self, variables: &mut BTreeMap<String, String>) {
        for entry in &self.env {
            let given = entry.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned()));
            variables.extend(given.or_else(|| Some((entry.clone(), std::env::var(entry).ok()?))));
        }
        for (name, value) in std::env::vars_os().filter(|_| self.server.url.is_none()) {
            if let (Ok(name), Ok(value)) = (name.into_string(), value.into_string()) {
                variables.entry(name).or_insert(value);
            }
        }
    }

    /// Makes standard input the file named `-`, if any of `paths` is that.
    pub fn add_stdin<'a>(
        &self,
        paths: impl Iterator<Item = &'a str>,
        files: &mut BTreeMap<String, Content>,
    ) -> Result<(), Failure> {
        let uses = paths.filter(|path| *path == STDIN).count();
        if uses + usize::from(self.request.as_ref().is_some_and(|path| path.as_os_str() == STDIN)) > 1 {
            return Err(Failure::usage("standard input can be named only once"));
        }
        if uses == 1 {
            files.insert(STDIN.to_owned(), Content(self.read_stdin()?));
        }
        Ok(())
    }

    /// A command that runs once has no use for a cache.
    pub fn backend(&self, is_repeated: bool) -> Result<Backend<'_>, Failure> {
        let (mut limits, disk) = (self.limits.0, Disk::Host { pipes: !is_repeated });
        if let Some(url) = &self.server.url {
            let client = Client::new(url, self.server.credentials()?, &self.ca_file, limits)?;
            return Ok(Backend::Server(Box::new((client, Uploads { extra: &self.upload, disk, limits }))));
        }
        limits.max_cache_bytes *= usize::from(is_repeated);
        Ok(Backend::InProcess(Resolver::new(Access { disk, ca_files: self.ca_file.clone(), ..Access::user() }, limits)))
    }

    /// Under `--watch`, every round gets what the first one read.
    fn read_stdin(&self) -> Result<Bytes, Failure> {
        static READ: OnceLock<Bytes> = OnceLock::new();
        if let Some(bytes) = READ.get() {
            return Ok(bytes.clone());
        }
        let (mut bytes, limit) = (Vec::new(), self.limits.0.max_source_bytes.max(self.limits.0.max_request_bytes));
        let read = std::io::stdin().take((limit as u64).saturating_add(1)).read_to_end(&mut bytes);
        if read.map_err(|error| system_failure("standard input cannot be read", &error))? > limit {
            return Err(crate::budget::over_size("the size of standard input", limit, "max-source-bytes").into());
        }
        Ok(READ.get_or_init(|| bytes.into()).clone())
    }
}
