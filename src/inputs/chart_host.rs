//! What a chart's templates can ask of the outside.

use std::sync::Arc;

use super::Inputs;
use crate::chart::Contents;
use crate::dialect::Dialect;
use crate::report::{Error, Result};
use crate::source::{ClusterApis, ClusterQuery, Digest, Fetch, File, Kept, Location};
use crate::template::{Capabilities, ChartTemplates, GoType, Host, KubeVersion, ObjectQuery};
use crate::value::{Node, Value};

pub(crate) struct ChartHost<'a> {
    pub inputs: &'a Inputs,
    pub reads_cluster: bool,
}

impl ChartHost<'_> {
    /// Those of the cluster, or else what `helm template` assumes.
    pub fn capabilities(&self, helm: Dialect) -> Result<Capabilities> {
        if !self.reads_cluster {
            return Ok(Capabilities::assumed_by(helm));
        }
        let reply = self.ask(ClusterQuery::Apis, false)?;
        let apis: ClusterApis = serde_json::from_slice(&reply.blob.bytes).map_err(|_| Error::internal())?;
        let ClusterApis { git_version, major, minor, served } = apis;
        let kube_version = KubeVersion { full: git_version.clone(), numbers: git_version, major, minor };
        Ok(Capabilities { kube_version, api_versions: served })
    }

    fn ask(&self, query: ClusterQuery, is_secret: bool) -> Result<File> {
        let label = query.label();
        let mut fetch = Fetch::of(Location::Cluster(query), label);
        if is_secret {
            fetch.hide_name("lookup");
        }
        let path = self.inputs.loader.fetch(&fetch).map_err(|error| error.in_source(&fetch.label))?;
        path.read_as(fetch.label, self.inputs.budget())
    }
}

impl Host for ChartHost<'_> {
    fn lookup(&self, query: ObjectQuery, is_secret: bool) -> Result<Option<Node>> {
        if !self.reads_cluster {
            return Ok(None);
        }
        let budget = self.inputs.budget();
        let reply = self.ask(ClusterQuery::Objects(query), is_secret)?;
        let document = crate::json::read(&reply.text()?, budget).map_err(|error| error.in_source(&reply.label))?;
        Ok(Some(with_integers(&document.stamped(&reply.stamp(), budget)?.root)))
    }

    fn templates_of(
        &self,
        contents: &Contents,
        helm: Dialect,
        parse: &dyn Fn() -> Result<Arc<ChartTemplates>>,
    ) -> Result<Arc<ChartTemplates>> {
        let digest = || {
            let files = contents.templates.iter().flat_map(|file| [file.label.as_bytes(), &file.bytes]);
            Digest::of_parts(files.chain([format!("{helm:?}").as_bytes()]))
        };
        self.inputs.loader.sources().cache.derived(digest, parse)
    }
}

/// Kubernetes' client keeps whole numbers as integers, unlike Helm's reader of values.
fn with_integers(node: &Node) -> Node {
    let mut typed = node.clone();
    match node.value {
        Value::Int(_) => typed.annotate(GoType::Int64),
        _ => typed.value = node.value.map_children(with_integers),
    }
    typed
}

impl Kept for ChartTemplates {
    fn weight(&self) -> usize {
        self.weight
    }
}
