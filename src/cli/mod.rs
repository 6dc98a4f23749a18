//! The command-line door.

mod client;
mod common;
mod envfile;
mod limits;
mod merge;
mod output;
mod serve;
mod upload;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::report::Error;
use crate::text::one_line;

/// Twice what the deepest tree that any setting allows needs in a debug build.
const STACK_BYTES: usize = 4 << 20;

/// Resolves configuration values as Helm, helmfile and kubectl do, with the origin of every value
#[derive(Parser)]
#[command(name = "valuesd", version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the HTTP service
    Serve(serve::Serve),
    /// Merge values files and overrides, and print the result
    Merge(merge::Merge),
    /// Merge, and show who set each value
    Explain(merge::Explain),
    /// Turn env-files into a map, a ConfigMap or a Secret
    Envfile(envfile::EnvFile),
    /// Ask a running service whether it is ready
    Health(client::Health),
    /// Print shell completions
    Completions { shell: clap_complete::Shell },
}

/// Why a command ends without an answer.
#[derive(Debug)]
enum Failure {
    /// Exit status 2.
    Usage(Vec<String>),
    /// Exit status 1.
    Failed(Error),
    /// The machine refused something, such as a port or a file. Exit status 1.
    System(String),
}

impl Failure {
    fn usage(message: impl Into<String>) -> Self {
        Self::Usage(vec![message.into()])
    }

    fn is_usage(&self) -> bool {
        match self {
            Self::Usage(_) => true,
            Self::System(_) => false,
            Self::Failed(error) => error.code() == crate::ErrorCode::InvalidRequest,
        }
    }

    fn lines(&self) -> Vec<String> {
        match self {
            Self::System(message) => vec![format!("error: {}", one_line(message))],
            Self::Usage(messages) => messages.iter().map(|message| format!("error: {}", one_line(message))).collect(),
            Self::Failed(error) => {
                let violations =
                    error.violations().iter().map(|violation| format!("  {}", one_line(&violation.to_string())));
                [format!("error: {} [{}]", one_line(&error.to_string()), error.code())]
                    .into_iter()
                    .chain(violations)
                    .collect()
            }
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// Runs the `valuesd` program on the process's arguments.
pub fn run_cli() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Serve(serve) => serve.run(),
        Command::Merge(merge) => on_this_thread(merge.run()),
        Command::Explain(explain) => on_this_thread(explain.run()),
        Command::Envfile(envfile) => on_this_thread(envfile.run()),
        Command::Health(health) => on_this_thread(health.run()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "valuesd", &mut script);
            output::print(&script)
        }
    };
    let Err(failure) = outcome else { return ExitCode::SUCCESS };
    output::tell(&failure.lines());
    ExitCode::from(if failure.is_usage() { 2 } else { 1 })
}

fn on_this_thread(command: impl Future<Output = Result<(), Failure>>) -> Result<(), Failure> {
    let runtime = tokio::runtime::Builder::new_current_thread().thread_stack_size(STACK_BYTES).enable_all().build();
    let runtime = runtime.map_err(|error| system_failure("the runtime cannot start", &error))?;
    let outcome = runtime.block_on(command);
    // A worker may still be waiting on a pipe that nobody writes to.
    runtime.shutdown_background();
    outcome
}

fn system_failure(what: &str, error: &std::io::Error) -> Failure {
    Failure::System(format!("{what}: {error}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_are_consistent() {
        Cli::command().debug_assert();
    }
}
