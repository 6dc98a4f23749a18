//! What a value passes on to all that is computed from it.

use std::ops::{BitOr, BitOrAssign};

use super::sets::Set;
use crate::value::{Node, Secrecy};

/// What a value was computed from. It is a few bytes, however many nodes that is.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::template) struct Lineage {
    pub taint: Taint,
    /// The nodes whose values went into it.
    pub values: Set,
    /// The nodes that only decided it: the test of an `if`, what a `range` visits, the key of a look-up.
    pub conditions: Set,
}

impl Lineage {
    pub const NONE: Self = Self { taint: Taint::NONE, values: Set::EMPTY, conditions: Set::EMPTY };

    pub fn has_nodes(self) -> bool {
        self.values != Set::EMPTY || self.conditions != Set::EMPTY
    }

    /// For a use of a value that gives nothing of it away, such as a test of its type.
    pub fn without_taint(self) -> Self {
        Self { taint: Taint::NONE, ..self }
    }
}

impl From<Taint> for Lineage {
    fn from(taint: Taint) -> Self {
        Self { taint, ..Self::NONE }
    }
}

/// Whether a value must be masked, and whether a difference in it means anything.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::template) struct Taint {
    pub secrecy: Secrecy,
    /// It differs from run to run.
    pub varies: bool,
}

impl Taint {
    pub const NONE: Self = Self { secrecy: Secrecy::Plain, varies: false };
    pub const SECRET: Self = Self { secrecy: Secrecy::Secret, varies: false };
    pub const VARYING: Self = Self { secrecy: Secrecy::Plain, varies: true };

    pub fn of(node: &Node) -> Self {
        Self { secrecy: node.secrecy(), varies: node.varies() }
    }

    pub fn is_secret(self) -> bool {
        self.secrecy != Secrecy::Plain
    }

    /// The taint of what a value decides, without being part of it.
    pub fn as_condition(self) -> Self {
        Self { secrecy: self.secrecy.min(Secrecy::ChosenBySecret), ..self }
    }

    pub fn mark(self, mut node: Node) -> Node {
        if self.is_secret() {
            node = node.with_secrecy(self.secrecy);
        }
        if self.varies { node.into_varying() } else { node }
    }
}

impl BitOr for Taint {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { secrecy: self.secrecy.max(other.secrecy), varies: self.varies || other.varies }
    }
}

impl BitOrAssign for Taint {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
