//! A kubeconfig's `exec` plugin, which prints credentials.

use std::io::IsTerminal;
use std::process::Stdio;

use k8s_openapi::jiff::Timestamp;
use kube::config::{Cluster, ExecAuthCluster, ExecConfig, ExecInteractiveMode};
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize)]
struct Printed {
    status: Issued,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Issued {
    pub token: Option<String>,
    pub client_certificate_data: Option<String>,
    pub client_key_data: Option<String>,
    pub expiration_timestamp: Option<Timestamp>,
}

/// Blocks until the plugin has ended, which may take a sign-in.
pub(super) fn run(plugin: &ExecConfig, cluster: &Cluster) -> Option<Issued> {
    let may_ask = plugin.interactive_mode != Some(ExecInteractiveMode::Never);
    let is_interactive = may_ask && std::io::stdin().is_terminal();
    let mut spec = json!({"interactive": is_interactive});
    if plugin.provide_cluster_info {
        spec["cluster"] = json!(ExecAuthCluster::try_from(cluster).ok()?);
    }
    let request = json!({"apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": spec});

    let mut command = std::process::Command::new(plugin.command.as_deref()?);
    command.args(plugin.args.iter().flatten());
    command.envs(plugin.env.iter().flatten().filter_map(|variable| variable.get("name").zip(variable.get("value"))));
    command.env("KUBERNETES_EXEC_INFO", request.to_string());
    // Otherwise standard input may be a source.
    command.stdin(if is_interactive { Stdio::inherit() } else { Stdio::null() });
    command.stderr(if may_ask { Stdio::inherit() } else { Stdio::null() });
    let output = command.output().ok().filter(|output| output.status.success())?;
    // Like a kubeconfig, the output may be YAML.
    let printed = serde_json::from_slice(&output.stdout).ok().or_else(|| serde_yaml::from_slice(&output.stdout).ok());
    printed.map(|printed: Printed| printed.status)
}
