//! Where a stamped node's value comes from.

use std::sync::Arc;

use super::{Node, Writer};

#[derive(Clone, Debug)]
pub(super) struct Origin {
    pub writer: Writer,
    pub secrecy: Secrecy,
    /// A template computed it from chance or the clock.
    pub varies: bool,
    /// In a template's output. The node's own mark is in the template.
    pub rendered_line: Option<u32>,
    inputs: Option<Arc<Inputs>>,
}

/// The nodes that a template or a substitution made a value from.
#[derive(Debug, Default)]
struct Inputs {
    vias: Vec<Arc<Node>>,
    conditions: Vec<Arc<Node>>,
}

/// How much a value tells of a secret, from the least to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Secrecy {
    #[default]
    Plain,
    /// A secret decided among plain texts. The value is masked, and a key or a name that it becomes is not.
    ChosenBySecret,
    /// It is a secret, or was computed from one.
    Secret,
}

impl Origin {
    pub fn of(writer: Writer) -> Self {
        Self { writer, secrecy: Secrecy::Plain, varies: false, rendered_line: None, inputs: None }
    }
}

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

    pub fn secrecy(&self) -> Secrecy {
        self.origin().map_or(Secrecy::Plain, |origin| origin.secrecy)
    }

    pub fn is_secret(&self) -> bool {
        self.secrecy() != Secrecy::Plain
    }

    /// Whether the value differs from run to run, so that a difference in it means nothing.
    pub fn varies(&self) -> bool {
        self.origin().is_some_and(|origin| origin.varies)
    }

    /// Notes where a template's output has this stamped node.
    #[must_use]
    pub fn with_rendered_line(self, line: u32) -> Self {
        self.with_origin(|origin| origin.rendered_line = Some(line))
    }

    pub fn rendered_line(&self) -> Option<u32> {
        self.origin()?.rendered_line
    }

    pub fn writer(&self) -> Option<&Writer> {
        self.origin().map(|origin| &origin.writer)
    }

    pub(super) fn with_origin(mut self, change: impl FnOnce(&mut Origin)) -> Self {
        if let Some(trace) = &mut self.trace {
            change(&mut Arc::make_mut(trace).origin);
        }
        self
    }

    fn origin(&self) -> Option<&Origin> {
        self.trace.as_ref().map(|trace| &trace.origin)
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
