//! The one place that starts `git`.

use std::ffi::OsStr;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::report::{Error, Result, excerpt};

/// A git hook has these set, and they would lead into the hook's repository.
const REPOSITORY_VARIABLES: [&str; 9] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// Only a shell can set limits between fork and exec without `unsafe`. A file's size counts blocks of 512 bytes.
const WITHIN_LIMITS: &str =
    r#"trap '' XFSZ; ulimit -c 0; ulimit -f "$1"; [ -z "$2" ] || ulimit -d "$2"; shift 2; exec git "$@""#;

/// What git may take when it works on what others have sent.
pub(super) struct Bounds {
    pub file_bytes: usize,
    pub memory_bytes: Option<usize>,
}

pub(super) fn command(bounds: Option<Bounds>) -> Command {
    let mut command = Command::new(if bounds.is_some() { "/bin/sh" } else { "git" });
    if let Some(Bounds { file_bytes, memory_bytes }) = bounds {
        let memory_kib = memory_bytes.map(|bytes| (bytes >> 10).to_string()).unwrap_or_default();
        command.args(["-c", WITHIN_LIMITS, "git", &file_bytes.div_ceil(512).to_string(), &memory_kib]);
    }
    for name in REPOSITORY_VARIABLES {
        command.env_remove(name);
    }
    command
}

pub(super) fn broken(error: std::io::Error) -> Error {
    Error::if_exhausted(&error).unwrap_or_else(|| Error::upstream(format!("git cannot be run: {}", error.kind())))
}

/// The user's own git, in the user's own repository. It blocks until git ends.
pub(crate) struct LocalGit(Command);

impl LocalGit {
    pub fn new(directory: impl AsRef<Path>, arguments: &[&str]) -> Self {
        let mut command = command(None);
        command.current_dir(directory).args(["-c", "core.fsmonitor=false"]).args(arguments).stdin(Stdio::null());
        Self(command)
    }

    #[must_use]
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.0.env(name, value);
        self
    }

    /// For a command that answers by its exit status.
    pub fn succeeds(mut self) -> Result<bool> {
        Ok(self.0.stdout(Stdio::null()).stderr(Stdio::null()).status().map_err(broken)?.success())
    }

    pub fn output(self) -> Result<Vec<u8>> {
        self.output_up_to(u64::MAX)
    }

    /// What git prints, or the first `most_bytes` of that.
    pub fn output_up_to(mut self, most_bytes: u64) -> Result<Vec<u8>> {
        // A file takes any amount of complaints, where a pipe would fill and stop git.
        let mut complaints = tempfile::tempfile().map_err(broken)?;
        let mut child =
            self.0.stdout(Stdio::piped()).stderr(complaints.try_clone().map_err(broken)?).spawn().map_err(broken)?;
        let mut printed = Vec::new();
        let read = child.stdout.take().ok_or_else(Error::internal)?.take(most_bytes).read_to_end(&mut printed);
        let status = child.wait().map_err(broken)?;
        if read.map_err(broken)? as u64 == most_bytes || status.success() {
            return Ok(printed);
        }
        std::io::Seek::rewind(&mut complaints).map_err(broken)?;
        let complaint = std::io::read_to_string(complaints).unwrap_or_default();
        Err(Error::upstream(excerpt(complaint.lines().next().unwrap_or("git failed"))))
    }
}
