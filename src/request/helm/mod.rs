//! Helm's own command line, which both a command and the page take.

mod known;
mod words;

pub(crate) use words::Words;
