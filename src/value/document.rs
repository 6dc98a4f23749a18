use super::{MergeStyle, Merger, Node, Stamp, Value};
use crate::budget::Budget;
use crate::report::{Result, Warning};

/// A source as read. Until it is stamped it holds no label, so that any request can use it.
#[derive(Clone, Debug)]
pub(crate) struct Document {
    pub root: Node,
    /// Its size with aliases expanded.
    pub nodes: usize,
    /// The text that its aliases repeat, in bytes.
    pub aliased_bytes: usize,
    /// The documents that merged into `root`, if there were several. Origins need them apart.
    pub pieces: Vec<Node>,
    pub warnings: Vec<Warning>,
}

impl Document {
    pub fn new(root: Node) -> Self {
        Self::counted(root.value.size(), root, Vec::new())
    }

    pub fn counted(nodes: usize, root: Node, warnings: Vec<Warning>) -> Self {
        Self { root, nodes, aliased_bytes: 0, pieces: Vec::new(), warnings }
    }

    /// A copy whose nodes know their writer, and what they override in the file's earlier documents.
    pub fn stamped(&self, stamp: &Stamp, budget: &Budget) -> Result<Self> {
        budget.charge_stamping(self.nodes)?;
        let mut root = match self.pieces.is_empty() {
            true => stamp.apply(self.root.clone()),
            false => Node::from(Value::empty_map()),
        };
        for piece in &self.pieces {
            Merger::new(MergeStyle::LAYER).merge(&mut root, &stamp.apply(piece.clone()))?;
        }
        Ok(Self { root, pieces: Vec::new(), warnings: self.warnings.clone(), ..*self })
    }
}
