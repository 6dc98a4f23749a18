//! From a location to its bytes: uploads, the disk and remote hosts, within what the caller may reach.

mod blob;
mod cache;
pub(crate) mod chart;
mod credentials;
mod disk;
pub(crate) mod egress;
mod fetched;
mod flights;
mod git;
pub(crate) mod glob;
pub(crate) mod http;
mod kube;
mod loader;
mod local;
mod location;
mod path;
mod record;
mod remote;
mod revision;
mod s3;
pub(crate) mod secrets;
mod template_host;
mod tree;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use blob::{Blob, Digest};
pub(crate) use cache::Cache;
pub(crate) use credentials::{SshSettings, login_headers};
pub(crate) use disk::Disk;
pub(crate) use fetched::Fetched;
#[cfg(feature = "kubernetes")]
pub(crate) use kube::KubeContext;
pub(crate) use kube::ReleaseLocation;
pub(crate) use loader::{Loader, Sources};
pub(crate) use local::LocalFolder;
pub(crate) use location::Location;
pub(crate) use path::{File, SourcePath};
pub(crate) use record::Reading;
pub(crate) use remote::{Fetch, Remote};
pub(crate) use revision::Revision;
pub(crate) use template_host::TemplateHost;

/// What sources may reach, and with whose credentials.
#[derive(Clone, Debug, Default)]
pub(crate) struct Access {
    pub disk: Disk,
    pub egress: egress::Policy,
    /// PEM files of certificate authorities to trust beside the system's.
    pub ca_files: Vec<PathBuf>,
    pub credentials: Vec<credentials::Credential>,
    pub ssh: credentials::SshSettings,
    /// How long a remote source is used without asking its host again.
    pub cache_ttl: Duration,
    /// The buckets for which a server uses its own cloud credentials.
    pub s3_buckets: Vec<String>,
    pub kube_namespaces: Vec<String>,
    /// Whether templates may run programs. Only a command's own user can grant that.
    pub allow_exec: bool,
    pub sops_keys: Vec<secrets::KeyBinding>,
    pub vaults: Vec<secrets::VaultBinding>,
    pub helm: Arc<chart::HelmSetup>,
    pub chart_store: chart::Store,
}

impl Access {
    /// Any path and any host, as a command that the user runs has.
    pub fn user() -> Self {
        let helm = Arc::new(chart::HelmSetup::from_environment());
        Self { disk: Disk::Host { pipes: true }, helm, egress: egress::Policy::open(), ..Self::default() }
    }

    /// Whether the caller is the process's own user, and may use all that the process can.
    pub fn is_user(&self) -> bool {
        matches!(self.disk, Disk::Host { .. })
    }
}
