//! helmfile's HCL values files: `values` blocks that all the files share, and a `locals` block for each.

mod data;
mod eval;
mod functions;
mod operators;
mod scope;
mod syntax;
mod unify;

use crate::budget::Budget;
use crate::report::{Error, ErrorCode, Result};
use crate::value::{Node, Stamp};

/// Each level of a recursion has this much stack, or takes a new segment.
const STACK_MARGIN: usize = 256 << 10;
const STACK_SEGMENT: usize = 2 << 20;

pub(crate) struct Source<'a> {
    pub label: &'a str,
    pub text: &'a str,
    pub is_secret: bool,
}

/// The values of all the files together, stamped. A name that several define is merged in their order.
pub(crate) fn evaluate(sources: &[Source<'_>], budget: &Budget) -> Result<Node> {
    let mut files = Vec::new();
    for source in sources {
        let text = source.text.replace("\r\n", "\n");
        files.push(syntax::parse(&text, budget).map_err(|error| error.in_source(source.label))?);
    }
    let values = scope::Scope::new(sources, &files, budget).all_values()?;
    let stamps: Vec<Stamp> = sources.iter().map(|source| Stamp::new(source.label)).collect();
    budget.nodes(values.weight() / data::ITEM_BYTES)?;
    Ok(values.to_node(&stamps, false))
}

/// A failure that `try` and `can` catch.
fn invalid(detail: impl Into<String>) -> Error {
    Error::invalid_source(detail)
}

/// A failure that nothing catches, since helmfile would not have caught one here.
fn fatal(detail: impl Into<String>) -> Error {
    Error::new(ErrorCode::TemplateFailed, detail)
}

/// `None` for a failure that HCL can catch.
fn caught<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.code() == ErrorCode::InvalidSource => Ok(None),
        outcome => outcome.map(Some),
    }
}
