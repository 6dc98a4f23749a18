//! What a chart's templates ask of a cluster. No text of a location leads here.

use serde::{Deserialize, Serialize};

use crate::template::ObjectQuery;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ClusterQuery {
    /// Answered with a [`ClusterApis`], in JSON.
    Apis,
    /// Answered with the object or the list in JSON, or with `{}` if there is none.
    Objects(ObjectQuery),
}

/// A cluster's version, and each `GROUP/VERSION` and `GROUP/VERSION/KIND` that it serves.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ClusterApis {
    pub git_version: String,
    pub major: String,
    pub minor: String,
    #[serde(default)]
    pub served: Vec<String>,
}

impl ClusterQuery {
    pub fn is_secret(&self) -> bool {
        matches!(self, Self::Objects(query) if query.kind == "Secret")
    }

    pub fn label(&self) -> String {
        let Self::Objects(ObjectQuery { kind, namespace, name, .. }) = self else { return "the cluster".to_owned() };
        let parts: Vec<&str> =
            [kind, namespace, name].into_iter().map(String::as_str).filter(|part| !part.is_empty()).collect();
        crate::report::excerpt(&format!("lookup {}", parts.join("/")))
    }
}
