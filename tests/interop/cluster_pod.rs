//! Stands in for the kubelet: runs a pod's `valuesd` container as a process, from what the API server holds.
//!
//! The container's paths move under a temporary folder, and its port to a free one on loopback.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use data_encoding::BASE64;
use serde_json::Value;
use tempfile::TempDir;

use crate::cluster::Namespace;
use crate::support::service::http_client;
use crate::support::{Process, eventually, folder, free_port, write};

/// `PATH`, with the program under test first, as in the image.
pub fn path_with_valuesd() -> OsString {
    let own = Path::new(env!("CARGO_BIN_EXE_valuesd")).parent().unwrap().to_owned();
    std::env::join_paths([own].into_iter().chain(std::env::split_paths(&std::env::var_os("PATH").unwrap()))).unwrap()
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub struct Container {
    pub spec: Value,
    pub port: u16,
    root: TempDir,
    variables: Vec<(String, String)>,
    kubeconfig: PathBuf,
}

impl Container {
    pub fn of(namespace: &Namespace, pod: &Value) -> Self {
        let mut containers = items(&pod["initContainers"]).chain(items(&pod["containers"]));
        let spec = containers.find(|container| container["name"] == "valuesd").unwrap().clone();
        let root = folder(&[]);
        let kubeconfig = match pod["automountServiceAccountToken"].as_bool() {
            Some(false) => root.path().join("absent"),
            _ => namespace.kubeconfig_of(pod["serviceAccountName"].as_str().unwrap()),
        };
        let variables = items(&spec["env"]).map(|variable| {
            let is_namespace = variable["valueFrom"]["fieldRef"]["fieldPath"] == "metadata.namespace";
            let value = if is_namespace { namespace.0 } else { variable["value"].as_str().unwrap() };
            (variable["name"].as_str().unwrap().to_owned(), value.to_owned())
        });
        let container = Self { variables: variables.collect(), spec, port: free_port(), root, kubeconfig };
        for mount in items(&container.spec["volumeMounts"]) {
            let volume = items(&pod["volumes"]).find(|volume| volume["name"] == mount["name"]).unwrap();
            fill(&container.path(mount["mountPath"].as_str().unwrap()), volume, namespace);
        }
        container
    }

    pub fn path(&self, inside: &str) -> PathBuf {
        self.root.path().join(inside.trim_start_matches('/'))
    }

    pub fn variable(&self, name: &str) -> &str {
        &self.variables.iter().find(|(own, _)| own == name).unwrap().1
    }

    /// Starts the container's command, and waits for its startup probe.
    pub async fn start(&self) -> Process {
        let mut command = self.command(items(&self.spec["command"]).chain(items(&self.spec["args"])));
        let process = Process::start(command.stderr(std::fs::File::create(self.path("log")).unwrap()));
        eventually("the startup probe passes", async || self.passes("startupProbe").await).await;
        process
    }

    pub async fn passes(&self, probe: &str) -> bool {
        let exec = &self.spec[probe]["exec"];
        let get = &self.spec[probe]["httpGet"];
        if exec.is_object() {
            return self.command(items(&exec["command"])).output().unwrap().status.success();
        }
        let port = items(&self.spec["ports"]).find(|port| port["name"] == get["port"]).unwrap();
        assert_eq!(self.variable("VALUESD_LISTEN"), format!("0.0.0.0:{}", port["containerPort"]));
        let url = format!("http://127.0.0.1:{}{}", self.port, get["path"].as_str().unwrap());
        http_client().get(url).send().await.is_ok_and(|reply| reply.status().is_success())
    }

    fn command<'a>(&self, words: impl Iterator<Item = &'a Value>) -> Command {
        let mut words = words.map(|word| self.expand(word.as_str().unwrap()));
        let mut command = Command::new(words.next().unwrap());
        command.args(words).env_clear().env("PATH", path_with_valuesd()).env("KUBECONFIG", &self.kubeconfig);
        for (name, value) in &self.variables {
            command
                .env(name, if name == "VALUESD_LISTEN" { format!("127.0.0.1:{}", self.port) } else { value.clone() });
        }
        command.env("TMPDIR", self.path("/tmp"));
        command
    }

    fn expand(&self, word: &str) -> String {
        let word = match word.split_once("=/") {
            Some((flag, path)) => format!("{flag}={}", self.path(path).display()),
            None if word.starts_with('/') => self.path(word).display().to_string(),
            None => word.to_owned(),
        };
        self.variables.iter().fold(word, |word, (name, value)| word.replace(&format!("$({name})"), value))
    }
}

fn fill(folder: &Path, volume: &Value, namespace: &Namespace) {
    std::fs::create_dir_all(folder).unwrap();
    let (kind, name) = match (volume["configMap"]["name"].as_str(), volume["secret"]["secretName"].as_str()) {
        (Some(name), _) => ("configmap", name),
        (_, Some(name)) => ("secret", name),
        _ => return,
    };
    for (key, text) in namespace.get(&format!("{kind}/{name}"))["data"].as_object().unwrap() {
        let text = text.as_str().unwrap();
        write(&folder.join(key), if kind == "secret" { BASE64.decode(text.as_bytes()).unwrap() } else { text.into() });
    }
}
