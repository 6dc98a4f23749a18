//! What a string was made from, so that the YAML within it can be traced to the lines of that.

use crate::value::{Node, Text};

/// An annotation of a string that a substitution, a template or a decryption wrote.
#[derive(Clone, Debug)]
pub(crate) struct Draft {
    /// The string before variables were substituted, or the tree that it was written from.
    pub node: Node,
    pub variables: Vec<(Text, Node)>,
}

impl Draft {
    pub fn of_tree(node: Node) -> Self {
        Self { node, variables: Vec::new() }
    }
}
