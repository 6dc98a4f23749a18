//! Where the API server is and who calls it, found as kubectl finds them.

use std::path::PathBuf;

use kube::config::{AuthInfo, Cluster, Kubeconfig};
use url::Url;

use crate::report::{Error, Result};
use crate::source::http::proxy_for;

const SERVICE_ACCOUNT: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

#[derive(Clone)]
pub(super) struct Config {
    pub server: Url,
    pub proxy: Option<Url>,
    pub cluster: Cluster,
    pub user: AuthInfo,
}

/// The current context, in which Helm looks for a release unless it is told otherwise.
pub(crate) struct KubeContext {
    pub name: Option<String>,
    pub namespace: String,
}

impl KubeContext {
    /// A kubeconfig that is unusable is reported when the cluster is read.
    pub fn current() -> Self {
        let kubeconfig = read(listed_files().unwrap_or_else(usual_file)).unwrap_or_default();
        let name = kubeconfig.current_context;
        let namespace = match kubeconfig.contexts.into_iter().find(|named| Some(&named.name) == name.as_ref()) {
            Some(named) => named.context.and_then(|context| context.namespace),
            None => kube::Config::incluster().ok().map(|config| config.default_namespace),
        };
        Self { name, namespace: given(&namespace).unwrap_or("default").to_owned() }
    }
}

impl Config {
    /// A kubeconfig that is broken must not fall back on the pod's own cluster, whose values are others.
    pub fn find() -> Result<Self> {
        if let Some(files) = listed_files() {
            let config = read(files).and_then(Self::of_current_context);
            return config.ok_or_else(|| unusable("KUBECONFIG"));
        }
        let kubeconfig = read(usual_file()).ok_or_else(|| unusable("~/.kube/config"))?;
        if kubeconfig.current_context.is_some() {
            return Self::of_current_context(kubeconfig).ok_or_else(|| unusable("~/.kube/config"));
        }
        let detail = "there are no usable Kubernetes credentials; set KUBECONFIG, or mount a service account's token";
        Self::of_pod().ok_or_else(|| Error::upstream(detail))
    }

    fn of_current_context(kubeconfig: Kubeconfig) -> Option<Self> {
        let name = kubeconfig.current_context?;
        let context = kubeconfig.contexts.into_iter().find(|named| named.name == name)?.context?;
        let cluster = kubeconfig.clusters.into_iter().find(|named| named.name == context.cluster)?.cluster?;
        let user = kubeconfig.auth_infos.into_iter().find(|named| Some(&named.name) == context.user.as_ref());
        let user = user.and_then(|named| named.auth_info).unwrap_or_default();
        let server = Url::parse(cluster.server.as_deref()?).ok()?;
        let proxy = match given(&cluster.proxy_url) {
            Some(proxy) => Some(Url::parse(proxy).ok()?),
            None => proxy_for(&server),
        };
        Some(Self { server, proxy, cluster, user })
    }

    fn of_pod() -> Option<Self> {
        let server = kube::Config::incluster().ok()?.cluster_url.to_string().parse().ok()?;
        let cluster =
            Cluster { certificate_authority: Some(format!("{SERVICE_ACCOUNT}/ca.crt")), ..Cluster::default() };
        let user = AuthInfo { token_file: Some(format!("{SERVICE_ACCOUNT}/token")), ..AuthInfo::default() };
        Some(Self { server, proxy: None, cluster, user })
    }
}

/// To kubectl, an empty field is an absent one.
pub(super) fn given(field: &Option<String>) -> Option<&str> {
    field.as_deref().filter(|text| !text.is_empty())
}

fn listed_files() -> Option<Vec<PathBuf>> {
    let files = std::env::var_os("KUBECONFIG").filter(|files| !files.is_empty())?;
    Some(std::env::split_paths(&files).collect())
}

fn usual_file() -> Vec<PathBuf> {
    std::env::home_dir().map(|home| home.join(".kube/config")).into_iter().collect()
}

/// The first file that has a setting wins, and a file that does not exist is passed over.
fn read(files: impl IntoIterator<Item = PathBuf>) -> Option<Kubeconfig> {
    let mut merged = Kubeconfig::default();
    for file in files.into_iter().filter(|file| file.exists()) {
        let mut next = Kubeconfig::read_from(file).ok()?;
        next.current_context.take_if(|name| name.is_empty());
        merged = merged.merge(next).ok()?;
    }
    Some(merged)
}

fn unusable(files: &str) -> Error {
    Error::upstream(format!("{files} gives no usable context; check it with `kubectl config view`"))
}
