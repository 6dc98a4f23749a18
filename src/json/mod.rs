//! JSON to and from the tree.

mod output;
mod reader;
mod typed;
mod writer;

pub(crate) use output::Output;
pub(crate) use reader::{read, read_prefix};
pub(crate) use typed::serialize;
pub(crate) use writer::{is_unsafe_in_yaml, remember, scalar_to_string, write, write_document, write_string};
