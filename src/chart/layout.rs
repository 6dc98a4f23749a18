//! Which names count in a chart, whether it is a folder or an archive.

/// The files of a chart that bear on its values.
pub(super) const CHART_FILES: [&str; 4] = ["Chart.yaml", "requirements.yaml", "values.yaml", "values.schema.json"];

/// Whether Helm passes over this name in `charts/`.
pub(super) fn is_skipped(name: &str) -> bool {
    name.starts_with(['_', '.'])
}
