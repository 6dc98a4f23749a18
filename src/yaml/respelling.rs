//! Where libyaml's scanner and go-yaml's differ, the text is respelled so that libyaml reads what go-yaml would.
//!
//! - go-yaml takes `\'` in double quotes.
//! - It lets a colon end a plain scalar inside brackets, as in `[fe80::]`.
//! - It reads a byte-order mark within the text as a letter. libyaml skips one at the start of a line and
//!   takes it for indentation, which would move the first key of a file that was joined on with `cat`.

use std::borrow::Cow;

use super::events::SyntaxError;
use crate::report::{Error, Mark, Result};

pub(super) const BYTE_ORDER_MARK: &str = "\u{feff}";
/// Unicode reserves these two for a program's internal use.
const FOR_COLON: &str = "\u{fdd0}";
const FOR_MARK: &str = "\u{fdd1}";

pub(super) struct Respelled<'a>(Cow<'a, str>);

impl<'a> Respelled<'a> {
    /// `first_line` is the number of the file's lines before `text`.
    pub fn new(text: &'a str, first_line: u32) -> Result<Self> {
        match memchr::memmem::find(text.as_bytes(), BYTE_ORDER_MARK.as_bytes()) {
            None => Ok(Self(text.into())),
            Some(at) if has_stand_in(text) => {
                Err(Error::invalid_source("there is a byte-order mark within the text; remove it")
                    .at(Mark::after(&text[..at]).lower_by(first_line)))
            }
            Some(_) => Ok(Self(text.replace(BYTE_ORDER_MARK, FOR_MARK).into())),
        }
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    /// Whether scalars need [`restore`].
    pub fn is_changed(&self) -> bool {
        matches!(self.0, Cow::Owned(_))
    }

    /// Respells what libyaml has refused, if go-yaml takes it.
    pub fn mend(&mut self, error: &SyntaxError) -> bool {
        let at = error.position.offset;
        let rest = self.0.get(at..).unwrap_or_default();
        let spelling = match error.problem.as_str() {
            "found unknown escape character" if rest.starts_with("\\'") => "",
            "found unexpected ':'" if rest.starts_with(':') => FOR_COLON,
            _ => return false,
        };
        if !self.is_changed() && has_stand_in(&self.0) {
            return false;
        }
        self.0.to_mut().replace_range(at..=at, spelling);
        true
    }
}

pub(super) fn restore(scalar: &str) -> String {
    scalar.replace(FOR_COLON, ":").replace(FOR_MARK, BYTE_ORDER_MARK)
}

/// As itself, or as an escape.
fn has_stand_in(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    [FOR_COLON, FOR_MARK, "\\ufdd", "\\u0000fdd"].iter().any(|spelling| text.contains(spelling))
}
