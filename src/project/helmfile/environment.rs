//! The state values of a helmfile, in helmfile's three layers.

use super::field::text_of;
use super::merges::{Identity, Merges, Rule};
use crate::report::Result;
use crate::template;
use crate::value::{Node, Value};

#[derive(Clone)]
pub(super) struct Environment {
    pub kube_context: Option<Node>,
    /// The top-level `values`.
    pub defaults: Node,
    pub values: Node,
    /// `--state-values-set` and `--state-values-set-string`.
    pub overrides: Node,
}

/// Tells one environment from another without comparing their values.
pub(super) type EnvironmentKey = (String, [Identity; 3]);

impl Default for Environment {
    fn default() -> Self {
        let empty = Node::from(Value::empty_map());
        Self { kube_context: None, defaults: empty.clone(), values: empty.clone(), overrides: empty }
    }
}

impl Environment {
    pub fn key(&self) -> EnvironmentKey {
        (
            text_of(self.kube_context.as_ref()).to_owned(),
            [&self.defaults, &self.values, &self.overrides].map(Identity::of),
        )
    }

    /// `.Values`.
    pub fn merged(&self, merges: &mut Merges<'_>) -> Result<Node> {
        let values = merges.merge(&self.defaults, &self.values, Rule::Sparse)?;
        merges.merge(&values, &self.overrides, Rule::ByIndex)
    }

    /// What the next part starts from.
    pub fn copied(&self, merges: &mut Merges<'_>) -> Self {
        Self { defaults: merges.copy(&self.defaults), values: merges.copy(&self.values), ..self.clone() }
    }

    /// `.Environment`, with `values` as its `.Values`.
    pub fn shown<'a>(&'a self, name: &'a str, values: &'a Node) -> template::Environment<'a> {
        let Self { kube_context, defaults, overrides, .. } = self;
        template::Environment { name, kube_context: kube_context.as_ref(), values, defaults, overrides }
    }
}
