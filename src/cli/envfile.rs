//! `valuesd envfile`.

use clap::Args;

use super::Failure;
use super::common::{Backend, CommonFlags, Form};
use super::merge::DataFormat;
use super::output::{Answer, OutFlags};
use crate::envfile::ManifestKind;
use crate::request::EnvFileRequest;

#[derive(Args)]
pub(super) struct EnvFile {
    /// Env-files: paths, globs, URLs or other locations, or `-`
    #[arg(value_name = "FILE", required_unless_present_any = ["file", "request"])]
    env_files: Vec<String>,
    /// Store one file whole, under its base name, in place of reading env-files
    #[arg(long, value_name = "SOURCE", conflicts_with = "env_files")]
    file: Option<String>,
    /// Make this manifest in place of a flat map
    #[arg(long, value_parser = ["ConfigMap", "Secret"], ignore_case = true)]
    kind: Option<String>,
    /// The manifest's name
    #[arg(long)]
    name: Option<String>,
    /// The manifest's namespace
    #[arg(short, long, value_name = "NAME")]
    namespace: Option<String>,
    /// How to read the files [default: kubectl]
    #[arg(long, value_parser = ["kubectl", "kudo", "dotenv"], ignore_case = true)]
    dialect: Option<String>,
    /// How to write the result
    #[arg(short, long, value_name = "FORMAT", default_value = "json")]
    output: DataFormat,
    #[command(flatten)]
    common: CommonFlags,
    #[command(flatten)]
    out: OutFlags,
}

impl EnvFile {
    pub async fn run(self) -> Result<(), Failure> {
        let backend = self.common.backend(self.out.watch)?;
        let resolve = async || match (&backend, self.request()?) {
            (Backend::InProcess(resolver), request) => {
                Ok(Answer::of(&resolver.envfile(request).await?, self.output.into())?)
            }
            (Backend::Server(server), request) => {
                let (client, uploads) = &**server;
                let (request, reads_secret) = uploads.for_envfile(request)?;
                let has_secrets = reads_secret || request.kind == Some(ManifestKind::Secret);
                Ok(Answer { has_secrets, ..client.envfile(&request, self.output.into()).await? })
            }
        };
        self.out.deliver(resolve).await
    }

    fn request(&self) -> Result<EnvFileRequest, Failure> {
        let mut form = Form::default();
        form.add("envFile", &self.env_files)
            .add("file", &self.file)
            .add("kind", &self.kind)
            .add("name", &self.name)
            .add("namespace", &self.namespace)
            .add("dialect", &self.dialect);
        let mut request: EnvFileRequest = self.common.decode(form)?;
        self.common.add_variables(&mut request.env);
        let sources = request.env_file.iter().flatten().chain(&request.file);
        self.out.refuse_as_source(sources.clone(), &self.common.budget())?;
        self.common.add_stdin(sources.filter_map(|source| source.path.as_deref()), &mut request.files)?;
        Ok(request)
    }
}
