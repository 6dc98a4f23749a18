//! Room on the stack for deep expressions.

/// Each level of a recursion has this much stack, or takes a new segment.
const MARGIN: usize = 256 << 10;
const SEGMENT: usize = 2 << 20;

pub(super) fn with_room<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(MARGIN, SEGMENT, work)
}
