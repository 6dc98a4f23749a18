//! What the errors about a helmfile have in common.

use crate::report::{Error, ErrorCode, excerpt};
use crate::value::Node;

/// A message lists no more names than this.
const MOST_LISTED: usize = 50;

/// Adds the lines that led to an error. `chain` starts with the outermost, and the message with the innermost.
pub(super) fn reached_through<'a>(error: Error, chain: impl IntoIterator<Item = &'a Node>) -> Error {
    let places: Vec<_> = chain.into_iter().map(Node::place).collect();
    places.iter().rev().fold(error, |error, place| {
        let (Some(source), Some(line)) = (&place.source, place.line) else { return error };
        error.map_detail(|detail| format!("{detail} (from {source}:{line})"))
    })
}

/// helmfile needs all its remote parts, so one that takes too long ends the request too.
pub(super) fn ends_request(error: &Error) -> bool {
    error.ends_request() || error.code() == ErrorCode::Timeout
}

pub(super) fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<String> = names.by_ref().take(MOST_LISTED).map(|name| excerpt(name.as_ref()).to_string()).collect();
    match names.count() {
        0 if shown.is_empty() => "none".to_owned(),
        0 => shown.join(", "),
        more => format!("{}, and {more} more", shown.join(", ")),
    }
}
