//! What other modules remember about a stamped node. Each keeps its own type there, and the tree knows none of them.

use std::any::Any;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use super::node::Node;

impl Node {
    pub fn annotation<T: Any>(&self) -> Option<&T> {
        self.trace.as_ref()?.annotations.iter().find_map(|annotation| <dyn Any>::downcast_ref(&**annotation))
    }

    /// It replaces one of the same type. A node that is not stamped keeps none, and nor does a [sibling](Self::sibling).
    pub fn annotate<T: Any + Send + Sync + RefUnwindSafe>(&mut self, annotation: T) {
        self.remove_annotation::<T>();
        if let Some(trace) = &mut self.trace {
            let annotations = &mut Arc::make_mut(trace).annotations;
            annotations.reserve_exact(1);
            annotations.push(Arc::new(annotation));
        }
    }

    pub fn remove_annotation<T: Any>(&mut self) {
        if self.annotation::<T>().is_some()
            && let Some(trace) = &mut self.trace
        {
            Arc::make_mut(trace).annotations.retain(|annotation| !<dyn Any>::is::<T>(&**annotation));
        }
    }

    /// Gives this node the annotations of `other`, in place of its own.
    pub fn copy_annotations(&mut self, other: &Self) {
        if let Some(trace) = &mut self.trace {
            Arc::make_mut(trace).annotations =
                other.trace.iter().flat_map(|trace| &trace.annotations).cloned().collect();
        }
    }
}
