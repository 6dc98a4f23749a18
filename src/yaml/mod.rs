//! YAML as go-yaml reads it, and as every such reader can read it back.

mod builder;
mod diagnosis;
mod documents;
mod events;
mod reader;
mod scalar;
mod surprise;
#[cfg(test)]
mod tests;
mod timestamp;
mod writer;

pub(crate) use documents::{read_any, read_first, read_values};
pub(crate) use writer::{Line, write, write_lines};
