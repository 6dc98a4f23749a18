//! A release as plain data.

use std::collections::BTreeMap;

use crate::fold::Assignment;
use crate::report::Warning;
use crate::source::SourcePath;
use crate::value::Node;

#[derive(Clone, Debug)]
pub(crate) struct Release {
    pub name: String,
    /// Empty if there is none.
    pub namespace: String,
    pub kind: &'static str,
    pub labels: BTreeMap<String, String>,
    /// The file and line that declare it.
    pub source: String,
    pub line: Option<u32>,
    pub chart: ChartName,
}

/// A chart as a release names it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct ChartName {
    pub name: String,
    pub version: Option<String>,
    /// Without credentials.
    pub repo: Option<String>,
}

/// What a release gives Helm. A request without a project supplies nothing, and has only its own sources.
#[derive(Clone, Default)]
pub(crate) struct Supply {
    /// Stamped trees, which merge in order as values files do.
    pub layers: Vec<Node>,
    /// They apply in Helm's order of the kinds, and within a kind in this order.
    pub overrides: Vec<Assignment>,
    pub warnings: Vec<Warning>,
}

pub(crate) enum ChartLocation {
    /// A folder or a `.tgz`.
    Path(SourcePath),
    Remote {
        /// An `oci://` reference, the URL of a `.tgz`, or with `repo` the chart's name.
        location: String,
        repo: Option<String>,
        version: Option<String>,
        headers: BTreeMap<String, String>,
    },
}
