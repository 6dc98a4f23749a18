//! Running the real tools, with nothing of the user's own configuration.

use std::path::Path;
use std::process::Command;

use data_encoding::BASE64;
use serde_json::Value;

use crate::support::{stdout, write};

/// A chart template that prints the values which it sees.
pub const PROBE: &str = "computed: {{ mustToJson .Values | b64enc }}\n";

/// `helm` is Helm 4, and `helm3` is Helm 3. The folder is the tool's home too.
pub fn tool(name: &str, folder: &Path) -> Command {
    let mut command = Command::new(name);
    command.current_dir(folder).env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", folder);
    command
}

/// The values in the output of `helm template` for a chart that has the [`PROBE`].
pub fn probed(helm_template: &mut Command) -> Value {
    probed_in(&stdout(helm_template))
}

pub fn probed_in(printed: &str) -> Value {
    let encoded = printed.lines().find_map(|line| line.strip_prefix("computed: ")).unwrap();
    serde_json::from_slice(&BASE64.decode(encoded.as_bytes()).unwrap()).unwrap()
}

/// What Helm makes of these flags alone.
pub fn helm_values(helm: &str, folder: &Path, flags: &[&str]) -> Value {
    write(&folder.join("probe/Chart.yaml"), "apiVersion: v2\nname: probe\nversion: 1.0.0\n");
    write(&folder.join("probe/templates/probe.yaml"), PROBE);
    probed(tool(helm, folder).args(["template", "./probe"]).args(flags))
}

/// The values that `helmfile print-env` prints for the helmfile in a folder.
pub fn helmfile_values(folder: &Path, flags: &[&str], variables: &[(&str, &str)]) -> Value {
    let mut helmfile = tool("helmfile", folder);
    let printed = stdout(helmfile.envs(variables.iter().copied()).args(flags).args(["print-env", "--output=json"]));
    serde_json::from_str::<Value>(&printed).unwrap()[0]["values"].take()
}
