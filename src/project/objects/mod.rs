//! Kubernetes objects as files hold them, for kustomize, Flux and Argo CD to work on.

mod data;
mod deferred;
pub(crate) mod embedded;
pub(crate) mod fields;
mod git_url;
mod label_selector;
mod object;
mod pin;
mod reader;
mod repositories;

pub(crate) use data::{Data, DataValue};
pub(crate) use deferred::DeferredError;
pub(crate) use git_url::{git_location, identity as repository_identity};
pub(crate) use label_selector::LabelSelector;
pub(crate) use object::Object;
pub(crate) use pin::Pin;
pub(crate) use reader::Reader;

use crate::budget::Budget;
use crate::report::{Error, Result};

/// Fails if an error is of the whole request. Any other concerns one object or source, and the work goes on.
pub(crate) fn stop_if_fatal(error: &Error, budget: &Budget) -> Result<()> {
    budget.take_turn()?;
    if error.ends_request() { Err(error.clone()) } else { Ok(()) }
}
