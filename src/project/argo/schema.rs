//! The fields of Argo CD 3.5's Application and ApplicationSet. The API server drops any other from a client-side apply.

use crate::project::objects::{KnownFields, UnknownField};
use crate::report::{Warning, WarningCode};

pub(crate) const GROUP: &str = "argoproj.io";

const TOP: &str = "apiVersion kind metadata operation sops status";

pub(super) static APPLICATION: KnownFields = KnownFields { plain: TOP, nested: &[("spec", &SPEC)] };

static SPEC: KnownFields = KnownFields {
    plain: "ignoreDifferences info project revisionHistoryLimit syncPolicy",
    nested: &[
        ("source", &SOURCE),
        ("sources", &SOURCE),
        ("sourceHydrator", &KnownFields { plain: "hydrateTo syncSource", nested: &[("drySource", &SOURCE)] }),
        ("destination", &KnownFields::plain("name namespace server")),
    ],
};

pub(super) static SOURCE: KnownFields = KnownFields {
    plain: "chart name path plugin ref repoURL tagPrefix targetRevision",
    nested: &[
        ("helm", &HELM),
        ("kustomize", &KUSTOMIZE),
        ("directory", &KnownFields::plain("exclude include jsonnet recurse")),
    ],
};

static HELM: KnownFields = KnownFields {
    plain: "apiVersions ignoreMissingValueFiles kubeVersion namespace passCredentials releaseName skipCrds \
        skipSchemaValidation skipTests valueFiles values valuesObject version",
    nested: &[
        ("parameters", &KnownFields::plain("forceString name value")),
        ("fileParameters", &KnownFields::plain("name path")),
    ],
};

static KUSTOMIZE: KnownFields = KnownFields {
    plain: "apiVersions commonAnnotations commonAnnotationsEnvsubst commonLabels components forceCommonAnnotations \
        forceCommonLabels ignoreMissingComponents images kubeVersion labelIncludeTemplates labelWithoutSelector \
        namePrefix nameSuffix namespace replicas version",
    nested: &[("patches", &KnownFields { plain: "options patch path", nested: &[("target", &TARGET)] })],
};

static TARGET: KnownFields = KnownFields::plain("annotationSelector group kind labelSelector name namespace version");

pub(super) static APPLICATION_SET: KnownFields = KnownFields { plain: TOP, nested: &[("spec", &SET_SPEC)] };

static SET_SPEC: KnownFields = KnownFields {
    plain: "applyNestedSelectors goTemplate goTemplateOptions ignoreApplicationDifferences preservedFields strategy \
        syncPolicy templatePatch",
    nested: &[("template", &TEMPLATE), ("generators", &GENERATOR)],
};

static TEMPLATE: KnownFields = KnownFields { plain: "metadata", nested: &[("spec", &SPEC)] };

static GENERATOR: KnownFields = KnownFields {
    plain: "clusterDecisionResource plugin pullRequest scmProvider",
    nested: &[
        ("list", &KnownFields { plain: "elements elementsYaml", nested: &[("template", &TEMPLATE)] }),
        ("git", &GIT),
        ("clusters", &CLUSTERS),
        ("matrix", &MATRIX),
        ("merge", &MERGE),
        ("selector", &SELECTOR),
    ],
};

static GIT: KnownFields = KnownFields {
    plain: "pathParamPrefix repoURL requeueAfterSeconds revision values",
    nested: &[("directories", &PATHS), ("files", &PATHS), ("template", &TEMPLATE)],
};

static PATHS: KnownFields = KnownFields::plain("exclude path");

static CLUSTERS: KnownFields =
    KnownFields { plain: "flatList values", nested: &[("selector", &SELECTOR), ("template", &TEMPLATE)] };

static MATRIX: KnownFields = KnownFields { plain: "", nested: &[("generators", &GENERATOR), ("template", &TEMPLATE)] };

static MERGE: KnownFields =
    KnownFields { plain: "mergeKeys", nested: &[("generators", &GENERATOR), ("template", &TEMPLATE)] };

static SELECTOR: KnownFields = KnownFields::plain("matchExpressions matchLabels");

pub(super) fn warning(field: &UnknownField<'_>) -> Warning {
    let detail = field.describe("Argo CD", "so it has no effect");
    Warning::new(WarningCode::UnknownField, detail).with_place(field.node.place())
}
