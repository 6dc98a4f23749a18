//! What a chart is told of the cluster and of Helm.

use crate::dialect::Dialect;

/// Those that both Helms take a cluster to have, in their order. A mark means that only one of them does.
const API_VERSIONS: &str = "v1 admissionregistration.k8s.io/v1 admissionregistration.k8s.io/v1alpha1 \
    admissionregistration.k8s.io/v1beta1 internal.apiserver.k8s.io/v1alpha1 apps/v1 apps/v1beta1 apps/v1beta2 \
    authentication.k8s.io/v1 authentication.k8s.io/v1alpha1 authentication.k8s.io/v1beta1 authorization.k8s.io/v1 \
    authorization.k8s.io/v1beta1 autoscaling/v1 autoscaling/v2 3:autoscaling/v2beta1 3:autoscaling/v2beta2 batch/v1 \
    batch/v1beta1 certificates.k8s.io/v1 certificates.k8s.io/v1beta1 certificates.k8s.io/v1alpha1 \
    coordination.k8s.io/v1alpha2 coordination.k8s.io/v1beta1 coordination.k8s.io/v1 discovery.k8s.io/v1 \
    discovery.k8s.io/v1beta1 events.k8s.io/v1 events.k8s.io/v1beta1 extensions/v1beta1 flowcontrol.apiserver.k8s.io/v1 \
    flowcontrol.apiserver.k8s.io/v1beta1 flowcontrol.apiserver.k8s.io/v1beta2 flowcontrol.apiserver.k8s.io/v1beta3 \
    networking.k8s.io/v1 networking.k8s.io/v1beta1 node.k8s.io/v1 node.k8s.io/v1alpha1 node.k8s.io/v1beta1 policy/v1 \
    policy/v1beta1 rbac.authorization.k8s.io/v1 rbac.authorization.k8s.io/v1beta1 rbac.authorization.k8s.io/v1alpha1 \
    resource.k8s.io/v1 resource.k8s.io/v1beta2 resource.k8s.io/v1beta1 resource.k8s.io/v1alpha3 \
    3:scheduling.k8s.io/v1alpha1 4:scheduling.k8s.io/v1alpha2 scheduling.k8s.io/v1beta1 scheduling.k8s.io/v1 \
    storage.k8s.io/v1beta1 storage.k8s.io/v1 storage.k8s.io/v1alpha1 3:storagemigration.k8s.io/v1alpha1 \
    4:storagemigration.k8s.io/v1beta1 apiextensions.k8s.io/v1beta1 apiextensions.k8s.io/v1";

#[derive(Clone, Debug)]
pub(crate) struct Capabilities {
    pub kube_version: KubeVersion,
    pub api_versions: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct KubeVersion {
    /// Such as `v1.33.4-gke.1`. Helm 3 drops what follows the numbers.
    pub full: String,
    /// Such as `v1.33.4`.
    pub numbers: String,
    pub major: String,
    pub minor: String,
}

impl Capabilities {
    /// What `helm template` assumes.
    pub fn assumed_by(helm: Dialect) -> Self {
        let (minor, mark) = if helm == Dialect::Helm3 { (34, "3") } else { (36, "4") };
        let version = format!("v1.{minor}.0");
        let own = |listed: &'static str| match listed.split_once(':') {
            Some((only, version)) => (only == mark).then_some(version),
            None => Some(listed),
        };
        Self {
            kube_version: KubeVersion {
                full: version.clone(),
                numbers: version,
                major: "1".into(),
                minor: minor.to_string(),
            },
            api_versions: API_VERSIONS.split(' ').filter_map(own).map(str::to_owned).collect(),
        }
    }
}

impl KubeVersion {
    /// As `--kube-version` takes it: two or more numbers, and then anything.
    pub fn parse(text: &str, helm: Dialect) -> Option<Self> {
        let bare = text.trim_start().strip_prefix('v').unwrap_or(text.trim_start());
        let digits = &bare[..bare.find(|letter: char| !letter.is_ascii_digit() && letter != '.').unwrap_or(bare.len())];
        let parts = digits.split('.').take_while(|part| !part.is_empty());
        let parts: Vec<u64> = parts.map(|part| part.parse().ok()).collect::<Option<_>>()?;
        let [major, minor, ..] = parts[..] else { return None };
        if major != 0 && digits.starts_with('0') {
            return None;
        }
        let numbers = format!("v{}", parts.iter().map(u64::to_string).collect::<Vec<_>>().join("."));
        let full = if helm == Dialect::Helm3 { numbers.clone() } else { format!("v{bare}") };
        Some(Self { full, numbers, major: major.to_string(), minor: minor.to_string() })
    }
}

/// The version, commit and state of the tree from which Helm was built, Go's version, and in Helm 4 that of its client.
pub(super) fn build_of(helm: Dialect) -> &'static [&'static str] {
    match helm {
        Dialect::Helm3 => &["v3.19.0", "3d8990f0836691f0229297773f3524598f46bda6", "clean", "go1.25.1"],
        _ => &["v4.2.0", "06468084e85c244c712834933d25ea232a4c2093", "clean", "go1.26.3", "v1.36"],
    }
}
