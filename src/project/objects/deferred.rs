//! Errors that wait on a node. A build goes on past a step that it cannot carry out, and only the releases that use
//! the node's value fail.

use crate::report::Error;
use crate::value::Node;

/// Why a stamped node's value cannot be known.
struct Deferred(Error);

pub(crate) trait DeferredError {
    fn deferred_error(&self) -> Option<&Error>;

    /// The first cause stays.
    fn defer_error(&mut self, cause: Error);
}

impl DeferredError for Node {
    fn deferred_error(&self) -> Option<&Error> {
        self.annotation().map(|Deferred(error)| error)
    }

    fn defer_error(&mut self, cause: Error) {
        if self.deferred_error().is_none() {
            self.annotate(Deferred(cause));
        }
    }
}
