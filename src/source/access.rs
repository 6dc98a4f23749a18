//! What sources may reach.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::bindings::{KeyBinding, VaultBinding};
use super::chart::{HelmSetup, Store};
use super::disk::Disk;
use super::{credentials, egress};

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
    /// Whether a request also sees the process's variables, below those of its `env`.
    pub inherits_variables: bool,
    pub sops_keys: Vec<KeyBinding>,
    pub vaults: Vec<VaultBinding>,
    pub helm: Arc<HelmSetup>,
    pub chart_store: Store,
}

impl Access {
    /// Any path and any host, as a command that the user runs has.
    pub fn user() -> Self {
        let helm = Arc::new(HelmSetup::from_environment());
        Self { disk: Disk::Host { pipes: true }, helm, egress: egress::Policy::open(), ..Self::default() }
    }

    /// Whether the caller is the process's own user, and may use all that the process can.
    pub fn is_user(&self) -> bool {
        matches!(self.disk, Disk::Host { .. })
    }
}
