//! The user's own `sops`, for the keys that only it knows. A server never runs it: a file can name the host that
//! would get the credentials.

use std::io::Write;
use std::process::Stdio;

use bytes::Bytes;
use tokio::process::Command;

use crate::report::{Error, Result};
use crate::sops::Format;
use crate::source::{File, Loader};

/// sops' exit codes.
const NO_DATA_KEY: i32 = 128;
const MAC_MISMATCH: i32 = 51;

/// What came of a try to open a file.
pub(super) enum Outcome<T> {
    Open(T),
    /// Why the file's key could not be had.
    Locked(String),
}

pub(super) struct Printed {
    pub text: Bytes,
    /// If the MAC does not match.
    pub mac_error: Option<Error>,
}

/// It takes the file in one form and prints it in another, which is mostly the same. Its complaints can quote the file and its keys, so they are not passed on.
pub(super) fn run(file: &File, [from, to]: [Format; 2], loader: &Loader) -> Result<Outcome<Printed>> {
    if !loader.is_user() {
        return Ok(Outcome::Locked("a server never runs sops".to_owned()));
    }
    let broken = |error: std::io::Error| Error::upstream(format!("sops cannot be run: {}", error.kind()));
    // The bytes that were read, still encrypted: the file may be remote, or a pipe.
    let mut input = tempfile::NamedTempFile::new().map_err(broken)?;
    input.write_all(file.text()?.as_bytes()).map_err(broken)?;
    let decrypt = |flags: &[&str]| {
        let mut command = Command::new("sops");
        command
            .args(["--decrypt", "--input-type", from.name(), "--output-type", to.name()])
            .args(flags)
            .arg(input.path());
        command.stdin(Stdio::null()).kill_on_drop(true);
        loader.wait(async { command.output().await })
    };
    let mut output = match decrypt(&[])? {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            return Ok(Outcome::Locked("sops, which is needed for this, is not installed".to_owned()));
        }
        output => output.map_err(broken)?,
    };
    let mac_error = (output.status.code() == Some(MAC_MISMATCH)).then(|| Error::invalid_source(crate::sops::TAMPERED));
    if mac_error.is_some() {
        output = decrypt(&["--ignore-mac"])?.map_err(broken)?;
    }
    loader.budget().charge_memory(2 * output.stdout.len())?;
    match output.status.code() {
        Some(0) => Ok(Outcome::Open(Printed { text: output.stdout.into(), mac_error })),
        Some(NO_DATA_KEY) => Ok(Outcome::Locked("sops cannot get its key, and `sops -d` on it says why".to_owned())),
        _ if let Some(error) = mac_error => Err(error),
        _ => Err(Error::invalid_source("sops cannot decrypt this file; `sops -d` on it says why")),
    }
}
