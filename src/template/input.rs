//! A template's text, and all that it can see.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use super::host::{Host, Sealed};
use crate::dialect::Dialect;
use crate::folder::{Folder, MemoryFolder};
use crate::value::Node;

#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub data: Data<'a>,
    pub folder: &'a dyn Folder,
    /// The template's directory in `folder`. File functions and `_*.tpl` helpers are relative to it.
    pub directory: &'a str,
    pub env: &'a BTreeMap<String, String>,
    pub host: &'a dyn Host,
    /// Whether an error may quote a secret.
    pub reveal: bool,
}

impl<'a> Input<'a> {
    /// A template with no files, no variables and no way out.
    pub fn new(data: Data<'a>) -> Self {
        static NO_FILES: LazyLock<MemoryFolder> = LazyLock::new(MemoryFolder::default);
        static NO_VARIABLES: BTreeMap<String, String> = BTreeMap::new();
        Self { data, folder: &*NO_FILES, directory: ".", env: &NO_VARIABLES, host: &Sealed, reveal: false }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Text<'a> {
    /// A file, or the part of one that starts at `first_line`.
    File { label: &'a str, text: &'a str, first_line: u32, is_secret: bool },
    /// A stamped string, such as a release's name.
    Field(&'a Node),
    /// A stamped tree, which is written as `toYaml` writes it and then rendered.
    Yaml(&'a Node),
}

/// What the dot is at the top of a template. Each tree is a stamped map.
#[derive(Clone, Copy)]
pub(crate) enum Data<'a> {
    /// For a helmfile's own parts, and for environment values files.
    Environment { environment: Environment<'a>, namespace: &'a str, values: &'a Node },
    /// For a release's values files and templated fields. The three strings are helmfile's overriding flags.
    Release {
        environment: Environment<'a>,
        release: Release<'a>,
        values: &'a Node,
        kube_context: &'a str,
        namespace: &'a str,
        chart: &'a str,
    },
    /// For an ApplicationSet, which also has Argo CD's functions in place of helmfile's.
    Argo { parameters: &'a Node, missing_key: MissingKey },
    /// For a chart, whose templates have this Helm's functions and objects.
    Chart { helm: Dialect },
}

/// helmfile's `.Environment`.
#[derive(Clone, Copy)]
pub(crate) struct Environment<'a> {
    pub name: &'a str,
    pub kube_context: Option<&'a Node>,
    pub values: &'a Node,
    pub defaults: &'a Node,
    /// `.CLIOverrides`.
    pub overrides: &'a Node,
}

/// helmfile's `.Release`.
#[derive(Clone, Copy)]
pub(crate) struct Release<'a> {
    pub name: &'a str,
    pub namespace: &'a str,
    pub labels: &'a BTreeMap<String, String>,
    pub chart: &'a str,
    pub chart_version: &'a str,
    pub kube_context: &'a str,
    /// Those that a secret went into. They hold for the helmfile's overriding fields too.
    pub secret_fields: &'a BTreeSet<ReleaseField>,
}

/// One of the texts that name a release and its chart.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum ReleaseField {
    Name,
    Namespace,
    Cluster,
    /// The value of this label.
    Label(String),
    LabelKey(String),
    ChartName,
    ChartVersion,
    ChartRepo,
}

/// Go's `missingkey` option: what `.key` gives for a map that lacks it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum MissingKey {
    /// No value, and so does any field of that.
    #[default]
    Invalid,
    /// Nil, which has no fields.
    Zero,
    Error,
}

impl Data<'_> {
    pub(super) fn missing_key(&self) -> MissingKey {
        match self {
            Self::Environment { .. } | Self::Release { .. } => MissingKey::Error,
            Self::Argo { missing_key, .. } => *missing_key,
            Self::Chart { .. } => MissingKey::Zero,
        }
    }
}
