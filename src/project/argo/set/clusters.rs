//! The cluster generator, over the cluster Secrets that the manifests define.

use std::collections::BTreeMap;

use super::parameters::of_strings;
use super::state::Set;
use crate::project::objects::fields::{self, fault};
use crate::project::objects::{Data, LabelSelector, Object};
use crate::report::{Result, Warning, WarningCode};
use crate::value::{Node, Stamp, Value};

const OWN_NAME: &str = "in-cluster";
const OWN_SERVER: &str = "https://kubernetes.default.svc";

impl Set<'_, '_> {
    pub(super) fn clusters(&self, settings: &Node) -> Result<Vec<Node>> {
        let selector =
            fields::at(settings, &["selector"]).map(LabelSelector::from_fields).transpose()?.unwrap_or_default();
        let is_registered = |secret: &&Object| self.context.is_own_namespace(secret.namespace()) != Some(false);
        let secrets: Vec<&Object> = self.context.control_plane.clusters.iter().filter(is_registered).collect();
        if secrets.is_empty() && !selector.is_empty() {
            let detail = "the `clusters` generator selects among cluster Secrets, and the manifests define none; \
                add them, with no more than a name, a server and labels";
            return Err(fault(settings, detail));
        }
        if secrets.is_empty() {
            let detail = "the manifests define no cluster Secret, so the `clusters` generator gives only in-cluster; \
                add them, with no more than a name, a server and labels";
            self.warn(Warning::new(WarningCode::NeedsCluster, detail).with_place(settings.place()));
        }
        let mut by_name = BTreeMap::new();
        for secret in secrets {
            let labels = secret.known(&["metadata", "labels"])?;
            if selector.matches(labels) {
                let cluster = self.cluster(secret)?;
                let name = fields::text(&cluster, "name")?.unwrap_or_default().to_owned();
                if by_name.insert(name, cluster.clone()).is_some_and(|namesake| namesake != cluster) {
                    return Err(fault(
                        &secret.root,
                        "another Secret gives a cluster this name, and Argo CD takes either",
                    ));
                }
            }
        }
        let mut clusters: Vec<Node> = by_name.into_values().collect();
        let is_own =
            |cluster: &Node| cluster.get("server").is_some_and(|server| server.value.as_str() == Some(OWN_SERVER));
        if selector.is_empty() && !clusters.iter().any(is_own) {
            let own = [("name", OWN_NAME), ("nameNormalized", OWN_NAME), ("server", OWN_SERVER), ("project", "")];
            clusters
                .push(fields::map_like(settings, own.map(|(key, text)| (key, settings.sibling(Value::text(text))))));
        }
        for cluster in &mut clusters {
            *cluster = self.in_style(cluster.clone())?;
            self.add_values(cluster, settings)?;
        }
        if fields::flag(settings, "flatList")? {
            return Ok(vec![fields::map_like(settings, [("clusters", settings.sibling(Value::list(clusters)))])]);
        }
        Ok(clusters)
    }

    fn cluster(&self, secret: &Object) -> Result<Node> {
        let data = Data::of(secret)?;
        // Argo CD shows these three keys to all. The credentials are in `config`, which is never read.
        let public = |key| -> Result<Node> {
            let node = data.text(key)?.unwrap_or_else(|| secret.root.sibling(Value::text("")));
            if crate::sops::is_ciphertext(&node.value) {
                return Err(fault(&node, "this is encrypted with SOPS, and nothing would decrypt it here"));
            }
            let stamp = Stamp::new(node.writer().map_or("", |writer| writer.name()));
            Ok(stamp.apply(Node::new(Value::text(fields::as_text(&node)?), node.mark)))
        };
        let name = public("name")?;
        let mut metadata = secret.root.sibling(Value::empty_map());
        for key in ["labels", "annotations"] {
            if let Some(map) = secret.known(&["metadata", key])?.filter(|map| !map.value.is_leaf()) {
                fields::set(&mut metadata, &[key], of_strings(map.clone()));
            }
        }
        let entries = [
            ("nameNormalized", self.normalized(&name)?),
            ("name", name),
            ("server", public("server")?),
            ("project", public("project")?),
            ("metadata", metadata),
        ];
        Ok(fields::map_like(&secret.root, entries))
    }
}
