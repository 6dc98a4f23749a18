//! Whether a person may see the text of a file that a request has read.

use super::state::Secrets;
use crate::report::{Error, ErrorCode, Result};
use crate::source::Loader;

/// Fails if the file under this label is a secret as a whole.
pub(crate) fn refuse_secret_file(label: &str, secrets: &Secrets, loader: &Loader) -> Result<()> {
    let is_from_secret = || loader.file_labelled(label).is_some_and(|file| file.is_secret);
    if secrets.is_withheld(label) || secrets.is_concealed(label) || is_from_secret() {
        let detail = "this source is a secret, so its text is not shown";
        return Err(Error::new(ErrorCode::SourceForbidden, detail).in_source(label));
    }
    Ok(())
}
