use std::sync::Arc;

use super::blob::Blob;
use crate::folder::Folder;

/// What a remote location gives.
#[derive(Clone)]
pub(crate) enum Fetched {
    File {
        blob: Blob,
        revision: Option<String>,
    },
    /// A tree of files, in which a source's path or glob is then looked up.
    Tree {
        folder: Arc<dyn Folder>,
        revision: String,
    },
}
