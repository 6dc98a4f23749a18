//! What a manifest's node remembers besides its value. Kustomize and Flux work on YAML text, so how a scalar
//! was written can decide what a later patch makes of it.

use std::sync::Arc;

use super::{Node, Text};
use crate::report::{Error, Mark};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Quoting {
    #[default]
    Plain,
    /// In quotes, or a `|` block.
    Quoted,
    /// A `>` block.
    Folded,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Spelling {
    pub quoting: Quoting,
    /// A scalar as written, where that is not how its value prints. It is empty for the null of `key:`.
    pub text: Option<Text>,
    /// Kustomize wrote the text without a type, which a later step may then choose.
    pub is_untyped: bool,
    /// For a string whose lines are those of its file: the number of lines above it, and of columns to its left.
    pub offset: Option<Mark>,
    /// For a string that was made from something else, so that YAML within it can be traced.
    pub draft: Option<Draft>,
    /// Why the value cannot be known. It is an error only for those who use it.
    pub doubt: Option<Error>,
    /// For a map that a template sees as Go's `map[string]string`.
    pub is_string_map: bool,
    /// For a timestamp among a helmfile's state values, which a template sees as Go's `time.Time`.
    pub is_time: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Draft {
    /// The string before variables were substituted, or the tree that it was written from.
    pub node: Node,
    pub variables: Vec<(Text, Node)>,
}

impl Node {
    pub fn spelling(&self) -> &Spelling {
        static PLAIN: Spelling = Spelling {
            quoting: Quoting::Plain,
            text: None,
            is_untyped: false,
            offset: None,
            draft: None,
            doubt: None,
            is_string_map: false,
            is_time: false,
        };
        self.trace.as_ref().and_then(|trace| trace.spelling.as_deref()).unwrap_or(&PLAIN)
    }

    /// Changes the spelling of a stamped node.
    pub fn respell(&mut self, change: impl FnOnce(&mut Spelling)) {
        if let Some(trace) = &mut self.trace {
            change(Arc::make_mut(Arc::make_mut(trace).spelling.get_or_insert_default()));
        }
    }

    /// Notes that this stamped node's value cannot be known. The first cause stays.
    pub fn doubt(&mut self, cause: Error) {
        self.respell(|spelling| {
            spelling.doubt.get_or_insert(cause);
        });
    }
}
