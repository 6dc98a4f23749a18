//! `valuesd serve`.

mod config_fields;
mod config_file;
mod config_secrets;
mod settings;

use clap::{ArgMatches, Args, Command, FromArgMatches};

use super::failure::{Failure, system_failure};
use super::system;
use crate::resolve::Resolver;
use settings::Settings;

/// The flags as text. They are parsed along with the config file, so that all errors are reported together.
pub(super) struct Serve(ArgMatches);

impl FromArgMatches for Serve {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(matches.clone()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0 = matches.clone();
        Ok(())
    }
}

impl Args for Serve {
    fn augment_args(command: Command) -> Command {
        command.args(settings::args()).after_help(
            "Each flag is also a variable, as in VALUESD_ALLOW_PRIVATE, and a key of the config file, as in \
            allow-private. A flag beats a variable, which beats the file. VALUESD_TOKEN gives one token.",
        )
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl Serve {
    pub fn run(self) -> Result<(), Failure> {
        let mut settings = Settings::gather(&self.0).map_err(Failure::Usage)?;
        let no_thread = |error| system_failure("a thread cannot start", &error);
        system::keep_memory_tight().map_err(no_thread)?;
        super::logging::start_for_service(settings.log_as_json, settings.log_level).map_err(no_thread)?;
        // Connections may take half the descriptors, which leaves their requests some for files and hosts.
        let most_connections = (raise_open_file_limit() / 2).max(1);
        settings.listening.max_connections = settings.listening.max_connections.min(most_connections);
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .thread_stack_size(crate::Limits::STACK_BYTES)
            // An idle thread keeps its stack, which no request has reserved.
            .thread_keep_alive(std::time::Duration::from_millis(500))
            .enable_all()
            .build();
        let runtime = runtime.map_err(|error| system_failure("the runtime cannot start", &error))?;
        let resolver = Resolver::new(settings.access, settings.limits);
        let outcome = runtime.block_on(crate::http::serve(settings.listening, resolver, settings.tokens));
        runtime.shutdown_timeout(std::time::Duration::from_secs(1));
        crate::log::flush();
        outcome.map_err(|error| system_failure(&format!("cannot listen on {}", settings.listening.address), &error))
    }
}

/// The usual soft limit of 1,024 is below what the connections and their fetches need. Returns the new limit.
fn raise_open_file_limit() -> usize {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let maximum = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum }).ok();
    getrlimit(Resource::Nofile).current.and_then(|limit| limit.try_into().ok()).unwrap_or(usize::MAX)
}
