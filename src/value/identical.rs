//! Tells whether one tree can stand in for another, with all that it knows of itself.

use std::sync::Arc;

use super::Value;
use super::node::{Node, Origin, Trace};

impl Node {
    /// Whether the values, places, writers, secrecy and history are all the same. Annotations and inputs cannot be
    /// compared, so they must be the very same ones.
    pub fn is_identical_to(&self, other: &Self) -> bool {
        self.mark == other.mark
            && pairwise(&self.trace, &other.trace, |own, other| Arc::ptr_eq(own, other) || own.is_identical_to(other))
            && match (&self.value, &other.value) {
                (Value::Map(own), Value::Map(other)) => {
                    pairwise(own.iter(), other.iter(), |own, other| own.0 == other.0 && own.1.is_identical_to(other.1))
                }
                (Value::List(own), Value::List(other)) => pairwise(own.iter(), other.iter(), Self::is_identical_to),
                (Value::Float(own), Value::Float(other)) => own.to_bits() == other.to_bits(),
                (own, other) => std::mem::discriminant(own) == std::mem::discriminant(other) && own == other,
            }
    }
}

impl Trace {
    fn is_identical_to(&self, other: &Self) -> bool {
        // Without `..`, so that a new field cannot be overlooked.
        let Self { origin, overrode, merged, removed, annotations } = self;
        origin.is_identical_to(&other.origin)
            && *merged == other.merged
            && pairwise(overrode, &other.overrode, Node::is_identical_to)
            && pairwise(removed, &other.removed, |own, other| own.0 == other.0 && own.1.is_identical_to(&other.1))
            && pairwise(annotations, &other.annotations, Arc::ptr_eq)
    }
}

impl Origin {
    fn is_identical_to(&self, other: &Self) -> bool {
        let Self { writer, secrecy, has_secret_key, varies, rendered_line, inputs } = self;
        (writer, secrecy, has_secret_key) == (&other.writer, &other.secrecy, &other.has_secret_key)
            && (varies, rendered_line) == (&other.varies, &other.rendered_line)
            && pairwise(inputs, &other.inputs, Arc::ptr_eq)
    }
}

fn pairwise<I: IntoIterator>(own: I, other: I, is_same: impl Fn(I::Item, I::Item) -> bool) -> bool {
    let mut other = other.into_iter();
    own.into_iter().all(|own| other.next().is_some_and(|other| is_same(own, other))) && other.next().is_none()
}

#[cfg(test)]
mod tests {
    use crate::testing::{merged, stamped};

    #[test]
    fn equal_values_are_not_identical_with_another_writer_secrecy_or_history() {
        let [lower, upper] = [stamped("lower", "a: [1]"), stamped("upper", "a: [1]")];
        let both = || merged([lower.clone(), upper.clone()]);
        assert!(both().is_identical_to(&both()));
        assert!(!both().get("a").unwrap().is_identical_to(upper.get("a").unwrap()));
        assert!(!upper.is_identical_to(&stamped("upper", "a: [1]")));
        assert!(!upper.is_identical_to(&upper.clone().into_secret()));
    }
}
