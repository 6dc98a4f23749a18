use super::layer::{self, Context};
use super::loader::Loader;
use super::plan::{Inputs, Plan, PlannedSource};
use super::resolved::Resolved;
use super::warnings::Warnings;
use crate::budget::Budget;
use crate::envfile::{self, Entries, ManifestKind};
use crate::folder;
use crate::report::{Error, Result};
use crate::request::{EnvFileRequest, Missing, SourceKind};
use crate::value::Value;

pub(super) struct EnvFilePlan {
    /// The request, less its sources and files.
    request: EnvFileRequest,
    inputs: Inputs,
    sources: Vec<PlannedSource>,
    stores_whole_file: bool,
}

impl Plan for EnvFilePlan {
    fn inputs(&self) -> &Inputs {
        &self.inputs
    }
}

impl EnvFilePlan {
    pub fn new(mut request: EnvFileRequest, budget: &Budget) -> Result<Self> {
        let refuse = |detail: &str| Err(Error::invalid_request(detail));
        match (&request.kind, &request.name, &request.namespace) {
            (Some(_), Some(name), namespace) => envfile::check_names(name, namespace.as_deref())?,
            (Some(_), None, _) => return refuse("a `kind` needs a `name`"),
            (None, None, None) => {}
            (None, ..) => return refuse("`name` and `namespace` need a `kind`: ConfigMap or Secret"),
        }
        let (sources, stores_whole_file) = match (request.env_file.take(), request.file.take()) {
            (Some(env_files), None) if !env_files.is_empty() => (env_files, false),
            (None, Some(file)) if matches!(file.kind, SourceKind::Content(_)) && file.name.is_none() => {
                return refuse("a `file` is stored under its name, so its `content` needs a `name`");
            }
            (None, Some(file)) => (vec![file], true),
            _ => return refuse("give exactly one of `envFile`, with at least one source, and `file`"),
        };
        budget.check_source_count(sources.len())?;
        let mut inputs = Inputs::new(std::mem::take(&mut request.files))?;
        let is_alone = sources.len() == 1;
        let sources = sources.into_iter().enumerate().map(|(index, source)| {
            let position = || if is_alone { "envFile".to_owned() } else { format!("envFile[{index}]") };
            inputs.add(source, position)?.without_placement("/envfile; its `dialect` says how a file is read")
        });
        Ok(Self { sources: sources.collect::<Result<_>>()?, request, inputs, stores_whole_file })
    }

    pub fn resolve(&self, loader: &Loader<'_>) -> Result<Resolved> {
        let (request, budget) = (&self.request, loader.budget);
        let mut entries = Entries::new(request.dialect, &request.env, budget);
        let mut warnings = Warnings::new(&request.ignore_warnings, budget);
        let mut has_secrets = request.kind == Some(ManifestKind::Secret);
        for source in &self.sources {
            let skipped = loader.each_file(source, Missing::Error, |file| {
                has_secrets |= file.is_secret;
                let added = if self.stores_whole_file {
                    entries.add_whole_file(&file.label, folder::base_name(&file.path), &file.blob.bytes)
                } else if file.is_template() {
                    let (values, namespace) = (Value::empty_map(), request.namespace.as_deref());
                    let context = Context {
                        values: &values,
                        state_values: None,
                        environment: None,
                        namespace,
                        env: &request.env,
                    };
                    let rendered = file
                        .render(&context, budget)
                        .map_err(|error| layer::withhold_cause(error, file.is_secret).in_source(&file.label))?;
                    entries.add_env_file(&file.label, &rendered.bytes).map_err(layer::in_rendered_text)
                } else {
                    entries.add_env_file(&file.label, &file.blob.bytes)
                };
                added.map_err(|error| error.in_source(&file.label))
            })?;
            warnings.add(entries.take_warnings().into_iter().chain(skipped), &source.label, false)?;
        }
        let root = match (request.kind, &request.name) {
            (Some(kind), Some(name)) => entries.into_manifest(kind, name, request.namespace.as_deref())?,
            _ => entries.into_map()?,
        };
        Ok(Resolved::new(root.value, warnings.finish(request.strict)?, has_secrets, budget))
    }
}
