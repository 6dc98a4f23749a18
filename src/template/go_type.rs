//! The Go types that a template can tell apart, and that the tree of values holds alike.

/// An annotation of a node that a template will read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GoType {
    /// `map[string]string`, such as a cluster's labels.
    StringMap,
    /// `int64`: a number that Helm got by `--set`, where a values file gives a `float64`.
    Int64,
    /// `time.Time`: a timestamp among a helmfile's state values.
    Time,
}
