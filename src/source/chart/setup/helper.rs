//! A Docker credential helper: a program that is told a registry, and prints its login.

use std::process::{Output, Stdio};

use serde::Deserialize;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use super::Login;
use crate::report::{Error, Result, excerpt};

/// The protocol's one way to say that there is no login.
const NOT_FOUND: &[u8] = b"credentials not found in native keychain";
/// The user name that marks a refresh token.
const TOKEN_USER: &str = "<token>";

#[derive(Deserialize)]
struct Printed {
    #[serde(default, rename = "Username", alias = "username")]
    user: String,
    #[serde(default, rename = "Secret", alias = "secret")]
    secret: String,
}

pub(super) async fn ask(name: &str, server: &str) -> Result<Option<Login>> {
    let program = format!("docker-credential-{name}");
    let failed = |how: &str| Error::upstream(format!("the credential helper {} {how}", excerpt(&program)));
    let output = run(&program, server).await.map_err(|error| failed(&format!("cannot be run: {error}")))?;
    if !output.status.success() {
        return if output.stdout.trim_ascii() == NOT_FOUND { Ok(None) } else { Err(failed("failed")) };
    }
    let Printed { user, secret } = serde_json::from_slice(&output.stdout).map_err(|_| failed("printed no login"))?;
    Ok(match user.as_str() {
        _ if secret.is_empty() => None,
        TOKEN_USER => Some(Login::RefreshToken(secret)),
        _ => Some(Login::Password { user, password: secret }),
    })
}

async fn run(program: &str, server: &str) -> std::io::Result<Output> {
    let mut command = Command::new(program);
    let mut child = command.arg("get").stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn()?;
    if let Some(mut input) = child.stdin.take() {
        // A helper with only one login need not read this.
        input.write_all(server.as_bytes()).await.ok();
    }
    child.wait_with_output().await
}
