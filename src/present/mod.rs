//! What a caller is shown, read off folded trees.

mod diff;
mod env;
mod explain;
mod key_masks;
pub(crate) mod lookup;
mod masking;
mod origin;
mod problem;
mod releases;
mod writing;

pub use diff::{Change, ChangeKind, Declaration, Diff, ReleaseChange};
pub(crate) use diff::{Comparison, Entry, Listing, Side};
pub(crate) use explain::parse_focus;
pub use explain::{Dependency, Explanation, SourceRead};
pub(crate) use key_masks::KeyMasks;
pub(crate) use masking::{MASK, Masking};
pub use origin::Origin;
pub(crate) use problem::{Problem, status_of};
pub use releases::{Release, Releases};
pub(crate) use writing::{Syntax, read_reply, read_values, write, write_reply};
