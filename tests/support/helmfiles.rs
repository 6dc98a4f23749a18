//! The small projects of tests/helmfiles, with what helmfile 1.5.2 gave Helm for each request.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Project {
    pub files: BTreeMap<String, String>,
    pub runs: Vec<Run>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Run {
    pub request: Map<String, Value>,
    /// Each one's `name`, `namespace` and `values`, sorted by namespace and name.
    pub releases: Option<Vec<Value>>,
    /// Where helmfile fails: what valuesd must answer.
    pub refused: Option<Refusal>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Refusal {
    pub code: String,
    /// A part of the error's detail.
    pub cause: String,
}

pub const NAMES: [&str; 11] = [
    "bases",
    "environments",
    "hcl",
    "inheritance",
    "nested",
    "parts",
    "patches",
    "releases",
    "sets",
    "templates",
    "values",
];

pub fn project(name: &str) -> Project {
    let path = format!("{}/tests/helmfiles/{name}.yaml", env!("CARGO_MANIFEST_DIR"));
    let project: Project = serde_yaml::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
    assert!(project.runs.iter().all(|run| run.refused.is_some() != run.releases.is_some()) && !project.runs.is_empty());
    project
}
