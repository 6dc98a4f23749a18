//! What a caller is shown, read off folded trees.

mod explain;
mod masking;
mod origin;
mod writing;

pub(crate) use explain::parse_focus;
pub use explain::{Explanation, SourceRead};
pub(crate) use masking::Masking;
pub use origin::Origin;
pub(crate) use writing::{Syntax, read_reply, write, write_reply};
