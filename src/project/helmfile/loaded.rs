//! One helmfile, once all its parts and bases are loaded.

use super::environment::Environment;
use super::reader::Reader;
use super::state::State;
use crate::report::Warning;
use crate::source::SourcePath;
use crate::value::Node;

pub(super) struct Helmfile {
    pub path: SourcePath,
    pub directory: SourcePath,
    /// Where helmfile's process is while it reads this file, and so where secret references and Helm's flags start.
    pub working_folder: SourcePath,
    /// The items of `helmfiles` that led here.
    pub chain: Vec<Node>,
    pub state: State,
    pub environment: Environment,
    /// `.Values`.
    pub values: Node,
    pub warnings: Vec<Warning>,
}

impl Helmfile {
    /// The namespace that overrides those of its releases, or nothing.
    pub fn namespace<'a>(&'a self, reader: &Reader<'a>) -> &'a str {
        self.state.namespace.as_ref().and_then(|node| node.value.as_str()).unwrap_or(reader.namespace)
    }

    pub fn kube_context<'a>(&'a self, reader: &Reader<'a>) -> &'a str {
        let own = self.state.kube_context.as_ref().and_then(|node| node.value.as_str());
        own.unwrap_or_else(|| reader.variable("HELMFILE_KUBE_CONTEXT"))
    }
}
