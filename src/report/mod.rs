//! What a caller is told besides the values.
//!
//! An [`Error`] ends a request or one release, and lists [`Violation`]s if it has several causes. A [`Warning`] marks
//! what the real tool accepts and looks like a mistake. Each has a stable code, and a [`Place`] that says where it
//! applies. A [`Mark`] is the line and column alone.

mod error;
mod place;
mod warning;

pub use error::{Error, ErrorCode, Result, Violation};
pub(crate) use place::Mark;
pub use place::Place;
pub use warning::{Warning, WarningCode};

/// The known name that `unknown` is most like, however distant.
pub(crate) fn nearest<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let unknown = excerpt(unknown).to_lowercase();
    let likeness = |name: &str| strsim::jaro_winkler(&unknown, &name.to_lowercase());
    known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

/// A name that a caller chose, cut to a length that suits a message.
pub(crate) fn excerpt(name: &str) -> String {
    const SHOWN: usize = 80;
    match name.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name.to_owned(),
    }
}
