//! The nodes that a template or a substitution made a value from.

use std::sync::Arc;

use super::node::{Inputs, Node};

impl Node {
    /// A node keeps no more `via`s than this, and no more conditions.
    pub const MOST_INPUTS: usize = 16;

    /// Notes that `original` went into the value of this stamped node.
    #[must_use]
    pub fn with_via(self, original: &Self) -> Self {
        self.with_vias([original])
    }

    #[must_use]
    pub fn with_vias<'a>(self, originals: impl IntoIterator<Item = &'a Self>) -> Self {
        let stamped = originals.into_iter().filter(|original| original.writer().is_some());
        self.with_inputs(stamped.take(Self::MOST_INPUTS).cloned().map(Arc::new).collect(), Vec::new())
    }

    /// Notes the nodes that went into the value of this stamped node, and those that only decided it. They come
    /// before those that it has already.
    #[must_use]
    pub fn with_inputs(self, vias: Vec<Arc<Self>>, conditions: Vec<Arc<Self>>) -> Self {
        if vias.is_empty() && conditions.is_empty() {
            return self;
        }
        self.with_origin(|origin| {
            let earlier = origin.inputs.take().unwrap_or_default();
            let vias = distinct(vias.iter().chain(&earlier.vias), &[]);
            let conditions = distinct(conditions.iter().chain(&earlier.conditions), &vias);
            origin.inputs = Some(Arc::new(Inputs { vias, conditions }));
        })
    }

    /// The nodes whose values went into this one's. One that it is a plain copy of comes first.
    pub fn vias(&self) -> &[Arc<Self>] {
        self.inputs().map_or(&[], |inputs| &inputs.vias)
    }

    /// The nodes that decided that it is there, or which value it has, and that are not among its `via`s.
    pub fn conditions(&self) -> &[Arc<Self>] {
        self.inputs().map_or(&[], |inputs| &inputs.conditions)
    }

    fn inputs(&self) -> Option<&Inputs> {
        self.origin()?.inputs.as_deref()
    }
}

/// The first of `nodes`, each once, less those in `except`. A template can reach one node by several paths.
fn distinct<'a>(nodes: impl Iterator<Item = &'a Arc<Node>>, except: &[Arc<Node>]) -> Vec<Arc<Node>> {
    let mut kept: Vec<Arc<Node>> = Vec::new();
    for node in nodes {
        let is_same = |known: &Arc<Node>| {
            (known.writer(), known.mark) == (node.writer(), node.mark) && (!node.value.is_leaf() || known == node)
        };
        if kept.len() < Node::MOST_INPUTS && !kept.iter().chain(except).any(is_same) {
            kept.push(Arc::clone(node));
        }
    }
    kept
}
