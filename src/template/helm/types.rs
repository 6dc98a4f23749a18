//! The Go structs among Helm's objects. Where Helm 3 has a chart's metadata as a struct, Helm 4 has a map.

use crate::template::data::{Field, StructType};

const CAPABILITIES: &[Field] = &[Field::plain("KubeVersion"), Field::plain("APIVersions"), Field::plain("HelmVersion")];
const BUILD: [Field; 5] = [
    Field::optional("Version", "version"),
    Field::optional("GitCommit", "git_commit"),
    Field::optional("GitTreeState", "git_tree_state"),
    Field::optional("GoVersion", "go_version"),
    Field::optional("KubeClientVersion", "kube_client_version"),
];

pub(super) static CAPABILITIES_3: StructType = StructType { name: "*chartutil.Capabilities", fields: CAPABILITIES };
pub(super) static CAPABILITIES_4: StructType = StructType { name: "*common.Capabilities", fields: CAPABILITIES };
pub(super) static BUILD_3: StructType = StructType { name: "version.BuildInfo", fields: BUILD.split_at(4).0 };
pub(super) static BUILD_4: StructType = StructType { name: "version.BuildInfo", fields: &BUILD };

pub(super) static KUBE_VERSION_3: StructType = StructType {
    name: "chartutil.KubeVersion",
    fields: &[Field::plain("Version"), Field::plain("Major"), Field::plain("Minor")],
};

pub(super) static KUBE_VERSION_4: StructType = StructType {
    name: "common.KubeVersion",
    fields: &[Field::plain("Version"), Field::plain("numbers"), Field::plain("Major"), Field::plain("Minor")],
};

pub(super) static CHART: StructType = StructType {
    name: "struct { chart.Metadata; IsRoot bool }",
    fields: &[
        Field::optional("Name", "name"),
        Field::optional("Home", "home"),
        Field::optional("Sources", "sources"),
        Field::optional("Version", "version"),
        Field::optional("Description", "description"),
        Field::optional("Keywords", "keywords"),
        Field::optional("Maintainers", "maintainers"),
        Field::optional("Icon", "icon"),
        Field::optional("APIVersion", "apiVersion"),
        Field::optional("Condition", "condition"),
        Field::optional("Tags", "tags"),
        Field::optional("AppVersion", "appVersion"),
        Field::optional("Deprecated", "deprecated"),
        Field::optional("Annotations", "annotations"),
        Field::optional("KubeVersion", "kubeVersion"),
        Field::optional("Dependencies", "dependencies"),
        Field::optional("Type", "type"),
        Field::plain("IsRoot"),
    ],
};

pub(super) static MAINTAINER: StructType = StructType {
    name: "*chart.Maintainer",
    fields: &[Field::optional("Name", "name"), Field::optional("Email", "email"), Field::optional("URL", "url")],
};

pub(super) static DEPENDENCY: StructType = StructType {
    name: "*chart.Dependency",
    fields: &[
        Field::tagged("Name", "name"),
        Field::optional("Version", "version"),
        Field::tagged("Repository", "repository"),
        Field::optional("Condition", "condition"),
        Field::optional("Tags", "tags"),
        Field::optional("Enabled", "enabled"),
        Field::optional("ImportValues", "import-values"),
        Field::optional("Alias", "alias"),
    ],
};
