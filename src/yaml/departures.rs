//! Files that valuesd reads as they are written, and that Helm refuses or changes.

use crate::dialect::{Dialect, Documents};
use crate::report::{Mark, Warning, WarningCode};

/// The size of the buffer through which Helm 4 reads lines.
const LINE_BUFFER: usize = 4096;

/// Helm 4 cuts a file into lines before it decodes it. Only big-endian text that ends in a line feed survives that,
/// and then only as one document.
pub(super) fn encoding_warning(bytes: &[u8], dialect: Dialect) -> Option<Warning> {
    let is_utf16 = bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff");
    if !is_utf16 || dialect.rules().documents != Documents::Merged {
        return None;
    }
    let detail = if !bytes.ends_with(b"\n") {
        "this file is UTF-16, which Helm 4 refuses; save it as UTF-8"
    } else if memchr::memmem::find(bytes, b"\0\n\0-\0-\0-").is_some() {
        "this file is UTF-16, of which Helm 4 reads only the first document; save it as UTF-8"
    } else {
        return None;
    };
    Some(Warning::new(WarningCode::DiffersFromTool, detail).at(Mark::new(1, 1)))
}

pub(super) fn last_line_warning(text: &str, first_line: u32) -> Option<Warning> {
    let line = text.rsplit('\n').next().filter(|line| !line.is_empty() && line.len().is_multiple_of(LINE_BUFFER))?;
    let detail =
        "Helm 4.2 loses this line, which ends the file at a multiple of 4,096 bytes; add a line break after it";
    Some(
        Warning::new(WarningCode::DiffersFromTool, detail)
            .at(Mark::after(&text[..text.len() - line.len()]).lower_by(first_line)),
    )
}
