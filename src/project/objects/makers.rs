//! Objects from which a controller that valuesd does not follow makes releases.

use super::Object;
use crate::report::{Warning, WarningCode};

/// Each API group and kind.
const MAKERS: [(&str, &str); 4] = [
    ("fluxcd.controlplane.io", "ResourceSet"),
    ("helm.cattle.io", "HelmChart"),
    ("helm.crossplane.io", "Release"),
    ("addons.cluster.x-k8s.io", "HelmChartProxy"),
];

/// Whether a file is worth parsing for one.
pub(crate) fn are_mentioned_in(text: &str) -> bool {
    MAKERS.iter().any(|(group, _)| text.contains(group))
}

pub(crate) fn warning_about(object: &Object) -> Option<Warning> {
    MAKERS.iter().find(|(group, kind)| object.is(group, kind))?;
    let detail = format!("{} may make releases, and valuesd does not read that kind", object.describe());
    Some(Warning::new(WarningCode::PassedOver, detail).with_place(object.place()))
}
