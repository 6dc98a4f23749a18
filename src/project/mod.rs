//! Files in, releases out. Merging, origins, warnings, charts and schemas are the same for every kind of project.

mod argo;
mod flux;
pub(crate) mod helmfile;
mod kustomize;
pub(crate) mod manifests;
pub(crate) mod misplaced;
mod objects;
mod release;
mod selector;

use std::collections::BTreeMap;

pub use release::ChartName;
pub(crate) use release::{ChartDetail, ChartLocation, ChartRepository, Release, Supply, release_id};

use crate::dialect::Dialect;
use crate::report::{Error, Result};
use crate::source::SourcePath;

/// What a request says about how its project is read.
pub(crate) struct Options<'a> {
    pub environment: Option<&'a str>,
    pub namespace: Option<&'a str>,
    pub env: &'a BTreeMap<String, String>,
    pub selectors: &'a [String],
    /// The Helm that deploys the project.
    pub dialect: Dialect,
    pub state_values_files: &'a [SourcePath],
    pub state_values_set: &'a [String],
    pub state_values_set_string: &'a [String],
    pub repository_root: Option<SourcePath>,
    pub local_sources: &'a [String],
    pub cluster: bool,
    pub allow_exec: bool,
    pub skip_secrets: bool,
    /// Whether a template's error may quote a secret.
    pub reveal: bool,
}

pub(crate) trait Project: Sync {
    /// What would be deployed, after selectors. Listing renders no values.
    fn releases(&self) -> &[Release];

    /// Renders, decrypts and fetches for one release alone. It may run on several threads at once.
    fn supply(&self, index: usize) -> Result<Supply>;

    /// Where a release's chart is. It is asked only when the chart is to be loaded.
    fn chart(&self, index: usize) -> Result<ChartLocation>;

    /// The parts that could not be read, and that may hide releases.
    fn failures(&self) -> &[Error] {
        &[]
    }

    /// The names that a request's `environment` can take, sorted.
    fn environments(&self) -> &[String] {
        &[]
    }

    /// What stands in when no release is named, if this kind of project has such a thing.
    fn environment_values(&self) -> Option<Result<Supply>> {
        None
    }
}
