use std::collections::BTreeMap;

use crate::dialect::Dialect;
use crate::source::SourcePath;

/// What a request says about how its project is read.
pub(crate) struct Options<'a> {
    /// The file or folder that it names.
    pub entry: SourcePath,
    pub environment: Option<&'a str>,
    pub namespace: Option<&'a str>,
    pub env: &'a BTreeMap<String, String>,
    pub selectors: &'a [String],
    /// The Helm that deploys the project.
    pub dialect: Dialect,
    pub state_values_files: Vec<SourcePath>,
    pub state_values_set: &'a [String],
    pub state_values_set_string: &'a [String],
    pub repository_root: Option<SourcePath>,
    pub repository_urls: &'a [String],
    pub repository_branches: &'a [String],
    pub local_sources: &'a [String],
    pub cluster: bool,
    pub allow_exec: bool,
    pub skip_secrets: bool,
    /// Whether a template's error may quote a secret.
    pub reveal: bool,
}

impl<'a> Options<'a> {
    pub fn variable(&self, name: &str) -> Option<&'a String> {
        crate::work::variable(self.env, name)
    }
}
