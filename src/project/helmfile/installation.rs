//! Where and how helmfile installs a release.

use super::arguments;
use super::deployment::Deployment;
use super::reader::Reader;
use crate::project::{Destination, Installation};
use crate::template::ReleaseField;
use crate::value::{Map, Node, Value};

pub(super) fn destination(deployment: &Deployment, reader: &Reader<'_>) -> Destination {
    let Deployment { helmfile, spec, deployed, .. } = deployment;
    let state = &helmfile.state;
    let contexts = [&state.kube_context, &spec.kube_context, &state.helm_defaults.kube_context];
    // helmfile gives a release the context of `helmDefaults` before it looks at the environment's.
    let of_environment = state.environments.get(reader.environment).and_then(|spec| spec.kube_context.as_ref());
    let cluster = match of_environment {
        Some(context) if deployed.kube_context.is_empty() => context.clone(),
        _ => rendered(deployment, &contexts, &deployed.kube_context, ReleaseField::Cluster),
    };
    Destination {
        helm_name: rendered(deployment, &[&spec.name], &deployed.name, ReleaseField::Name),
        namespace: rendered(
            deployment,
            &[&state.namespace, &spec.namespace],
            &deployed.namespace,
            ReleaseField::Namespace,
        ),
        cluster,
    }
}

/// A release's own, on top of those of `helmDefaults` and of the top level.
pub(super) fn settings(deployment: &Deployment) -> Map {
    let state = &deployment.helmfile.state;
    let mut settings = state.settings.clone();
    settings.replace(&state.helm_defaults.settings);
    settings.replace(&deployment.spec.settings);
    settings.into_map()
}

pub(super) fn installation(deployment: &Deployment) -> Installation {
    let Deployment { helmfile, spec, deployed, .. } = deployment;
    let state = &helmfile.state;
    let mut settings = settings(deployment);
    let arguments = arguments::without_values(helmfile);
    if let Some(first) = arguments.first() {
        settings.insert("args".into(), first.sibling(Value::list(arguments.clone())));
    }
    let chart = rendered(deployment, &[&state.chart, &spec.chart], &deployed.chart, ReleaseField::ChartName);
    let version = rendered(deployment, &[&spec.version], &deployed.version, ReleaseField::ChartVersion);
    let chart_choice = [("chart".into(), chart), ("version".into(), version)].into_iter().collect();
    Installation { settings, chart_choice }
}

/// A field's final text, at the first place that it is written.
fn rendered(deployment: &Deployment, written: &[&Option<Node>], text: &str, field: ReleaseField) -> Node {
    let origin = written.iter().copied().flatten().next().unwrap_or(&deployment.spec.origin);
    let node = origin.sibling(Value::text(text));
    if deployment.deployed.secret_fields.contains(&field) { node.into_secret() } else { node }
}
