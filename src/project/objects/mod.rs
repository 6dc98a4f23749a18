//! Kubernetes objects as files hold them, for kustomize, Flux and Argo CD to work on.

mod data;
pub(crate) mod embedded;
pub(crate) mod fields;
mod label_selector;
mod object;
mod reader;
mod repositories;

pub(crate) use data::{Data, DataValue};
pub(crate) use label_selector::LabelSelector;
pub(crate) use object::Object;
pub(crate) use reader::Reader;
pub(crate) use repositories::{git_location, identity as repository_identity};

use crate::budget::Budget;
use crate::report::{Error, Result, excerpt};
use crate::value::Node;

/// Fails if an error is of the whole request. Any other concerns one object or source, and the work goes on.
pub(crate) fn stop_if_fatal(error: &Error, budget: &Budget) -> Result<()> {
    budget.take_turn()?;
    if error.ends_request() { Err(error.clone()) } else { Ok(()) }
}

/// A warning's text. It names the revision, so that a diff shows it anew when that changes.
pub(crate) fn unread_revision(tool: &str, revision: &Node) -> String {
    let name = if revision.is_secret() { "this revision".to_owned() } else { excerpt(&fields::written(revision)) };
    format!("{tool} reads {name}, and valuesd read the files at hand; check it out to be sure")
}
