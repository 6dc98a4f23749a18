//! Kubernetes objects as files hold them, for kustomize, Flux and Argo CD to work on.

mod data;
pub(crate) mod embedded;
pub(crate) mod fields;
mod memo;
mod object;
mod path;
mod reader;
mod repositories;

pub(crate) use data::{Data, Entry};
pub(crate) use memo::Memo;
pub(crate) use object::Object;
pub(crate) use path::{Artifact, RepoPath};
pub(crate) use reader::Reader;
pub(crate) use repositories::{git_location, identity as repository_identity};

use crate::budget::Budget;
use crate::report::{Error, ErrorCode, Result};

/// Gives back a failure that may be laid on one object or source. One that ends the whole request is passed up.
pub(crate) fn confine(error: Error, budget: &Budget) -> Result<Error> {
    budget.check_time()?;
    match error.code() {
        ErrorCode::LimitExceeded | ErrorCode::Overloaded | ErrorCode::Internal => Err(error),
        _ => Ok(error),
    }
}
