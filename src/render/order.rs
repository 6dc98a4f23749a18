//! The order in which Helm installs objects.

use super::Manifest;
use super::head::Role;
use crate::dialect::Dialect;

const KINDS: &str = "PriorityClass Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy \
    PodDisruptionBudget ServiceAccount Secret SecretList ConfigMap StorageClass PersistentVolume PersistentVolumeClaim \
    CustomResourceDefinition ClusterRole ClusterRoleList ClusterRoleBinding ClusterRoleBindingList Role RoleList \
    RoleBinding RoleBindingList Service DaemonSet Pod ReplicationController ReplicaSet Deployment \
    HorizontalPodAutoscaler StatefulSet Job CronJob IngressClass Ingress APIService";
const FURTHER_KINDS_OF_HELM_4: [&str; 2] = ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];

/// CRDs come first, as they are, and hooks last. Kinds that Helm does not know follow the others, by name, and those
/// of one kind keep their order.
pub(super) fn sort(manifests: &mut [Manifest], helm: Dialect) {
    let further: &[&str] = if helm == Dialect::Helm3 { &[] } else { &FURTHER_KINDS_OF_HELM_4 };
    let known: Vec<&str> = KINDS.split(' ').chain(further.iter().copied()).collect();
    manifests.sort_by_cached_key(|manifest| {
        if manifest.role == Role::Crd {
            return None;
        }
        let position = known.iter().position(|kind| manifest.kind == *kind).unwrap_or(known.len());
        Some((manifest.is_hook(), position, manifest.kind.clone()))
    });
}
