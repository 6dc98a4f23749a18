//! The lists that a merge patch merges item by item. Kustomize knows them from the API of Kubernetes 1.21.

use super::resources::is_built_in;
use crate::project::objects::Object;

/// What kustomize knows of a part of an object.
pub(super) enum Shape {
    /// Every list in it is replaced whole.
    Plain,
    /// A map, with those of its fields that are not plain.
    Map(&'static [(&'static str, &'static Shape)]),
    /// A list whose items are told apart by one field, or by two.
    Keyed(&'static [&'static str], &'static Shape),
    /// Kustomize may merge its lists in a way that is not implemented.
    Unknown,
}

const BY_NAME: &Shape = &Shape::Keyed(&["name"], &Shape::Plain);
const METADATA: (&str, &Shape) =
    ("metadata", &Shape::Map(&[("finalizers", &Shape::Unknown), ("ownerReferences", &Shape::Unknown)]));

const CONTAINERS: &Shape = &Shape::Keyed(
    &["name"],
    &Shape::Map(&[
        ("env", BY_NAME),
        ("ports", &Shape::Keyed(&["containerPort", "protocol"], &Shape::Plain)),
        ("volumeDevices", &Shape::Keyed(&["devicePath"], &Shape::Plain)),
        ("volumeMounts", &Shape::Keyed(&["mountPath"], &Shape::Plain)),
    ]),
);
const POD_SPEC: &Shape = &Shape::Map(&[
    ("containers", CONTAINERS),
    ("ephemeralContainers", &Shape::Unknown),
    ("hostAliases", &Shape::Keyed(&["ip"], &Shape::Plain)),
    ("imagePullSecrets", BY_NAME),
    ("initContainers", CONTAINERS),
    ("topologySpreadConstraints", &Shape::Keyed(&["topologyKey", "whenUnsatisfiable"], &Shape::Plain)),
    ("volumes", BY_NAME),
]);
const POD: &Shape = &Shape::Map(&[METADATA, ("spec", POD_SPEC)]);
const WORKLOAD: &Shape = &Shape::Map(&[METADATA, ("spec", &Shape::Map(&[("template", POD)]))]);
const CRON_JOB: &Shape = &Shape::Map(&[METADATA, ("spec", &Shape::Map(&[("jobTemplate", WORKLOAD)]))]);
const SERVICE: &Shape =
    &Shape::Map(&[METADATA, ("spec", &Shape::Map(&[("ports", &Shape::Keyed(&["port", "protocol"], &Shape::Plain))]))]);

impl Shape {
    pub fn of(object: &Object) -> &'static Self {
        match (object.text(&["apiVersion"]), object.kind()) {
            ("apps/v1", "DaemonSet" | "Deployment" | "ReplicaSet" | "StatefulSet")
            | ("batch/v1", "Job")
            | ("v1", "ReplicationController") => WORKLOAD,
            ("batch/v1" | "batch/v1beta1", "CronJob") => CRON_JOB,
            ("v1", "Pod") => POD,
            ("v1", "PodTemplate") => &Self::Map(&[METADATA, ("template", POD)]),
            ("v1", "Service") => SERVICE,
            ("v1", "ServiceAccount") => &Self::Map(&[METADATA, ("secrets", BY_NAME)]),
            (
                "admissionregistration.k8s.io/v1" | "admissionregistration.k8s.io/v1beta1",
                "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration",
            ) => &Self::Map(&[METADATA, ("webhooks", BY_NAME)]),
            (_, "ComponentStatus" | "CSINode" | "Node") if is_built_in(object) => &Self::Unknown,
            _ if is_built_in(object) => &Self::Map(&[METADATA]),
            _ => &Self::Plain,
        }
    }

    pub fn field(&self, key: &str) -> &'static Self {
        match self {
            Self::Map(fields) => fields.iter().find(|(name, _)| *name == key).map_or(&Self::Plain, |(_, shape)| shape),
            Self::Unknown => &Self::Unknown,
            Self::Plain | Self::Keyed(..) => &Self::Plain,
        }
    }
}
