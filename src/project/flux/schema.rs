//! Flux's API groups, and the fields of Flux 2.9's HelmRelease and Kustomization. The API server refuses an object that has any other.

use crate::project::objects::fields::fault;
use crate::project::objects::{Case, KnownFields, Object};
use crate::report::{Result, Warning, WarningCode};

pub(super) const RELEASES: &str = "helm.toolkit.fluxcd.io";
pub(super) const KUSTOMIZATIONS: &str = "kustomize.toolkit.fluxcd.io";
pub(super) const SOURCES: &str = "source.toolkit.fluxcd.io";
pub(super) const GENERATORS: &str = "source.extensions.fluxcd.io";

static HELM_RELEASE: KnownFields = KnownFields {
    plain: "commonMetadata dependsOn driftDetection healthCheckExprs install interval kubeConfig maxHistory \
        persistentClient postRenderStrategy postRenderers releaseName rollback serviceAccountName storageNamespace \
        suspend targetNamespace test timeout uninstall values waitStrategy",
    nested: &[
        ("chart", &KnownFields { plain: "metadata", nested: &[("spec", &CHART)] }),
        ("chartRef", &REFERENCE),
        ("valuesFrom", &KnownFields::plain("kind literal name optional targetPath valuesKey")),
        ("upgrade", &UPGRADE),
    ],
};

static CHART: KnownFields = KnownFields {
    plain: "chart ignoreMissingValuesFiles interval reconcileStrategy valuesFiles verify version",
    nested: &[("sourceRef", &REFERENCE)],
};

static UPGRADE: KnownFields = KnownFields::plain(
    "chartNameChangeStrategy cleanupOnFail crds disableHooks disableOpenAPIValidation disableSchemaValidation \
    disableTakeOwnership disableWait disableWaitForJobs force preserveValues remediation serverSideApply strategy timeout",
);

static REFERENCE: KnownFields = KnownFields::plain("apiVersion kind name namespace");

static KUSTOMIZATION: KnownFields = KnownFields {
    plain: "buildMetadata commonMetadata components decryption deletionPolicy dependsOn force healthCheckExprs \
        healthChecks ignore ignoreMissingComponents images interval kubeConfig namePrefix nameSuffix path prune \
        retryInterval serviceAccountName suspend targetNamespace timeout wait",
    nested: &[
        ("sourceRef", &REFERENCE),
        ("postBuild", &POST_BUILD),
        ("patches", &KnownFields { plain: "patch", nested: &[("target", &TARGET)] }),
    ],
};

static POST_BUILD: KnownFields = KnownFields {
    plain: "substitute substituteStrategy",
    nested: &[("substituteFrom", &KnownFields::plain("kind name optional"))],
};

static TARGET: KnownFields = KnownFields::plain("annotationSelector group kind labelSelector name namespace version");

/// Only the beta versions have these.
const REMOVED: [&str; 2] = ["valuesFile", "validation"];

/// Each Flux adds to these, so a field here that is no slip may be a later one's.
static GROWING: [&KnownFields; 3] = [&HELM_RELEASE, &UPGRADE, &KUSTOMIZATION];

/// Refuses a HelmRelease or a Kustomization with a field that its schema lacks, or warns if a later Flux may have it.
pub(super) fn check(object: &Object) -> Result<Vec<Warning>> {
    let known = if object.kind() == "HelmRelease" { &HELM_RELEASE } else { &KUSTOMIZATION };
    let mut warnings = Vec::new();
    for field in object.at(&["spec"]).map(|spec| known.unknown_in(spec, Case::Exact)).unwrap_or_default() {
        let is_removed = REMOVED.contains(&field.key.as_str());
        if is_removed && object.version().contains("beta") {
            continue;
        }
        if is_removed || field.advice.is_some() || !GROWING.iter().any(|fields| std::ptr::eq(*fields, field.among)) {
            return Err(fault(field.node, field.describe("Flux", "so the cluster refuses this object")));
        }
        let detail = field.describe("Flux 2.9", "and refuses this object; if a later one has it, valuesd ignores it");
        warnings.push(Warning::new(WarningCode::UnknownField, detail).with_place(field.node.place()));
    }
    Ok(warnings)
}
