//! Where and how helm-controller installs a HelmRelease.

use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};

use super::inventory::Applied;
use super::state::Flux;
use crate::project::objects::fields;
use crate::project::{Destination, Installation};
use crate::report::Result;
use crate::value::{Map, Node, Value};

const LONGEST_HELM_NAME: usize = 53;
/// What is kept of a longer one, before its hash.
const KEPT_OF_NAME: usize = 40;

/// The fields of `spec` that are compared as values, as the chart or as the destination, or that change nothing.
const NO_SETTINGS: [&str; 8] =
    ["values", "valuesFrom", "chart", "chartRef", "releaseName", "targetNamespace", "kubeConfig", "interval"];
/// Likewise, of the chart's `spec`.
const NO_CHART_SETTINGS: [&str; 4] = ["chart", "version", "sourceRef", "interval"];

impl Flux<'_> {
    pub(super) fn destination(&self, release: &Applied) -> Result<Destination> {
        let object = &release.object;
        let of_metadata = |key| object.at(&["metadata", key]).cloned();
        let blank = object.root.sibling(Value::text(""));
        let name = of_metadata("name").unwrap_or_else(|| blank.clone());
        let target = self.spec_field(release, "targetNamespace")?;
        let mut helm_name = match (self.spec_field(release, "releaseName")?, &target) {
            (Some(given), _) => given,
            (None, Some(target)) => {
                // A release keeps its name, so a change comes from the namespace.
                let whole = joined(&[target, &name], "-");
                if whole.is_secret() { whole } else { target.sibling(whole.value) }
            }
            (None, None) => name,
        };
        helm_name.value = Value::text(shortened(&fields::written(&helm_name)));

        let outer = release.owner.cluster_name.clone().unwrap_or_else(|| blank.clone());
        let kube_config = self.spec_field(release, "kubeConfig")?.unwrap_or_default();
        let holder = ["secretRef", "configMapRef"].into_iter().find_map(|key| kube_config.get(key));
        let own = holder.into_iter().flat_map(|holder| [holder.get("name"), holder.get("key")]).flatten();
        let cluster = joined(&[&outer].into_iter().chain(own).collect::<Vec<_>>(), "/");
        Ok(Destination { helm_name, namespace: target.or_else(|| of_metadata("namespace")).unwrap_or(blank), cluster })
    }

    pub(super) fn installation_of(&self, release: &Applied) -> Result<Installation> {
        let release = &self.decrypted(release)?;
        let mut settings = Map::default();
        for (key, _) in fields::entries(&release.object.root, "spec")? {
            if !NO_SETTINGS.contains(&key.as_str())
                && let Some(node) = self.spec_field(release, key)?
            {
                fields::check(&node)?;
                settings.insert(key.clone(), node);
            }
        }
        if let Some(revision) = &release.owner.revision {
            settings.insert("sourceRevision".into(), revision.clone());
        }

        let mut chart_choice = Map::default();
        // A chart that cannot be found shows in the release's list, and fails only a view that loads it.
        let Ok(chart) = self.find_chart(release) else { return Ok(Installation { settings, chart_choice }) };
        for (key, node) in chart.spec.iter().filter_map(|spec| spec.value.as_map()).flat_map(Map::iter) {
            let map = if NO_CHART_SETTINGS.contains(&key.as_str()) { &mut chart_choice } else { &mut settings };
            map.insert(key.clone(), node.clone());
        }
        chart_choice.remove("interval");
        for path in [&["spec", "ref", "semverFilter"][..], &["spec", "layerSelector"]] {
            if let (Some(node), Some(key)) = (chart.of_source(path), path.last()) {
                settings.insert((*key).into(), node.clone());
            }
        }
        let of_source = ["url", "ref"].map(|key| (key, chart.of_source(&["spec", key])));
        for (key, node) in of_source.into_iter().chain([("chartRef", release.object.at(&["spec", "chartRef"]))]) {
            if let Some(node) = node {
                chart_choice.insert(key.into(), node.clone());
            }
        }
        Ok(Installation { settings, chart_choice })
    }

    /// With its variables put in. An empty text counts as absent.
    pub(super) fn spec_field(&self, release: &Applied, key: &str) -> Result<Option<Node>> {
        if release.object.at(&["spec", key]).is_none() {
            return Ok(None);
        }
        let object = self.substituted(release, &["spec", key])?.object;
        Ok(object.at(&["spec", key]).filter(|node| node.value.as_str() != Some("")).cloned())
    }
}

/// One text of those parts that are not empty. It stands where the last of them does.
pub(super) fn joined(parts: &[&Node], separator: &str) -> Node {
    let filled: Vec<&Node> = parts.iter().copied().filter(|part| !fields::written(part).is_empty()).collect();
    let text = filled.iter().map(|part| fields::written(part)).collect::<Vec<_>>().join(separator);
    let last = filled.last().or(parts.last());
    let node = last.map(|last| last.sibling(Value::text(text))).unwrap_or_default();
    if filled.iter().any(|part| part.is_secret()) { node.into_secret() } else { node }
}

fn shortened(name: &str) -> String {
    match name.get(..KEPT_OF_NAME).filter(|_| name.len() > LONGEST_HELM_NAME) {
        Some(start) => {
            let hash = HEXLOWER.encode(&Sha256::digest(name));
            format!("{start}-{}", &hash[..LONGEST_HELM_NAME - KEPT_OF_NAME - 1])
        }
        None => name.to_owned(),
    }
}
