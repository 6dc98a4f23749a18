//! What a template may ask of the outside: programs, with the user's consent, and secret references.

use std::io::ErrorKind;
use std::path::Path;
use std::process::Stdio;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

use super::request::Inputs;
use crate::budget::over_size;
use crate::report::{Error, ErrorCode, Result};
use crate::source::SourcePath;
use crate::template::{Host, Program, Sealed};
use crate::value::{MASK, Node};

pub(crate) struct TemplateHost<'a> {
    pub inputs: &'a Inputs,
    /// The template's folder, in which programs run.
    pub directory: &'a SourcePath,
    /// Where the paths of secret references start: the helmfile's folder.
    pub working_folder: &'a SourcePath,
    pub allow_exec: bool,
}

impl Host for TemplateHost<'_> {
    fn label(&self, path: &str) -> String {
        self.directory.top().join(path).label()
    }

    fn is_secret_variable(&self, name: &str) -> bool {
        self.inputs.secrets.is_secret_variable(name)
    }

    fn is_secret_path(&self, path: &str) -> bool {
        self.directory.top().join(path).is_secret()
    }

    fn hide_name(&self, path: &str) {
        self.directory.top().join(path).hide_name(MASK);
    }

    fn is_secret_output(&self) -> bool {
        self.inputs.secrets.hides_outside()
    }

    fn note_new_secret(&self) {
        self.inputs.secrets.note_use();
    }

    fn run(&self, program: &Program) -> Result<Vec<u8>> {
        let loader = &self.inputs.loader;
        if !self.allow_exec || !loader.is_user() {
            return Sealed.run(program);
        }
        if self.directory.location().is_some() {
            return Err(failed("a remote template has no folder for a program to run in; clone its repository"));
        }
        loader.note_outside_input();
        let longest = loader.budget().limits.max_template_bytes;
        loader.wait(output(program, Path::new(self.directory.path()), longest))?
    }

    fn expand_references(&self, tree: &Node) -> Result<Node> {
        self.inputs.references.expand(tree, self.working_folder)
    }
}

/// What the program prints. Its complaints can quote its arguments, so they are not passed on.
async fn output(program: &Program, directory: &Path, longest: usize) -> Result<Vec<u8>> {
    let broken = |error: std::io::Error| match error.kind() {
        ErrorKind::NotFound => failed("there is no such program on PATH, or at that path from the template's folder"),
        kind => failed(format!("the program cannot be run: {kind}")),
    };
    let directory = std::path::absolute(directory).map_err(broken)?;
    let mut command = match program.command.contains('/') {
        true => Command::new(directory.join(&program.command)),
        false => Command::new(&program.command),
    };
    command.args(&program.arguments).envs(program.env.iter().cloned()).current_dir(directory);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true);
    let mut child = command.spawn().map_err(broken)?;
    let (mut stdin, stdout) = child.stdin.take().zip(child.stdout.take()).ok_or_else(Error::internal)?;
    let write = async move {
        // A program need not read its input.
        stdin.write_all(&program.input).await.ok();
        Ok(())
    };
    let read = async {
        let mut printed = Vec::new();
        stdout.take((longest as u64).saturating_add(1)).read_to_end(&mut printed).await.map_err(broken)?;
        if printed.len() > longest {
            return Err(over_size("the size of a program's output", longest, "max-template-bytes"));
        }
        Ok(printed)
    };
    let ((), printed) = tokio::try_join!(write, read)?;
    let status = child.wait().await.map_err(broken)?;
    if !status.success() {
        return Err(failed(format!("the program failed ({status}); run it yourself to see why")));
    }
    Ok(printed)
}

fn failed(detail: impl Into<String>) -> Error {
    Error::new(ErrorCode::TemplateFailed, detail)
}
