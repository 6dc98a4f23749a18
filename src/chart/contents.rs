//! The files of a chart that only rendering needs.

use bytes::Bytes;

use super::layout::is_skipped;
use super::metadata::Metadata;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// How much of a chart is loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Extent {
    /// The files that bear on its values.
    Values,
    Whole,
}

/// One chart's own files, without those of its subcharts. Each list is in the order in which Helm walks a folder.
#[derive(Debug, Default)]
pub(crate) struct Contents {
    pub templates: Vec<ChartFile>,
    /// What `.Files` holds.
    pub files: Vec<ChartFile>,
}

#[derive(Debug)]
pub(crate) struct ChartFile {
    /// From the chart's folder, such as `templates/service.yaml`.
    pub path: String,
    pub label: String,
    pub bytes: Bytes,
}

/// What Helm takes a file for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Template,
    File,
}

impl Role {
    /// `None` for a file that no template can see.
    pub fn of(path: &str, metadata: &Metadata) -> Option<Self> {
        match (path, path.strip_prefix("charts/")) {
            ("Chart.yaml" | "Chart.lock" | "values.yaml" | "values.schema.json", _) => None,
            ("requirements.yaml" | "requirements.lock", _) => metadata.is_first_version().then_some(Self::File),
            (_, Some(name)) => (name.ends_with(".prov") && !is_skipped(name)).then_some(Self::File),
            _ if path.starts_with("templates/") => (!metadata.is_library || is_partial(path)).then_some(Self::Template),
            _ => Some(Self::File),
        }
    }
}

/// Whether a template is only there to be included.
pub(crate) fn is_partial(path: &str) -> bool {
    crate::folder::base_name(path).starts_with('_')
}

impl Contents {
    pub(super) fn add(&mut self, role: Role, mut file: ChartFile) {
        if file.bytes.starts_with(BYTE_ORDER_MARK) {
            file.bytes = file.bytes.slice(BYTE_ORDER_MARK.len()..);
        }
        match role {
            Role::Template => self.templates.push(file),
            Role::File => self.files.push(file),
        }
    }

    /// The manifests in `crds/`, which are no templates.
    pub fn crds(&self) -> impl Iterator<Item = &ChartFile> {
        self.files.iter().filter(|file| {
            let ending = file.path.rsplit_once('.').map(|(_, ending)| ending.to_ascii_lowercase());
            file.path.starts_with("crds/") && matches!(ending.as_deref(), Some("yaml" | "yml" | "json"))
        })
    }

    /// In bytes.
    pub fn weight(&self) -> usize {
        let weight = |file: &ChartFile| size_of::<ChartFile>() + file.path.len() + file.label.len() + file.bytes.len();
        self.templates.iter().chain(&self.files).map(weight).sum()
    }
}
