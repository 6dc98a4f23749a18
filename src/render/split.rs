//! How Helm cuts a text into documents: at each line that starts with `---`, without regard to YAML's syntax.

use std::ops::Range;

use crate::dialect::Dialect;

/// The white space that goes with a separator.
const SPACES: [char; 5] = [' ', '\t', '\n', '\x0c', '\r'];

/// Where each document stands, without the white space before it. Helm 4 keeps what follows the last one.
pub(super) fn documents(text: &str, helm: Dialect) -> Vec<Range<usize>> {
    let after_spaces = |offset: usize| text.len() - text[offset..].trim_start_matches(SPACES).len();
    let mut start = text.len() - text.trim_start().len();
    if text[start..].starts_with("---") {
        start = after_spaces(start + 3);
    }
    let mut parts = Vec::new();
    while let Some(length) = memchr::memmem::find(&text.as_bytes()[start..], b"\n---") {
        parts.push(start..start + text[start..start + length].trim_end_matches(SPACES).len());
        start = after_spaces(start + length + 4);
    }
    parts.push(start..text.len());

    let trimmed = |part: Range<usize>| {
        let own = text[part.clone()].trim_start();
        let start = part.end - own.len();
        start..start + if helm == Dialect::Helm3 { own.trim_end().len() } else { own.len() }
    };
    parts.into_iter().map(trimmed).filter(|part| !part.is_empty()).collect()
}
