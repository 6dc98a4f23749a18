//! Which of a release's revisions is meant.

use std::collections::BTreeMap;

use crate::report::{Error, Result};

/// One revision, as the labels of its Secret describe it.
pub(super) struct StoredRevision {
    pub number: u32,
    status: String,
}

impl StoredRevision {
    pub fn from_labels(mut labels: BTreeMap<String, String>) -> Option<Self> {
        Some(Self { number: labels.get("version")?.parse().ok()?, status: labels.remove("status")? })
    }
}

pub(super) fn latest(history: &[StoredRevision]) -> Result<&StoredRevision> {
    history.iter().max_by_key(|entry| entry.number).ok_or_else(|| {
        Error::not_found("the namespace's Secrets hold no such Helm release; see `helm list --namespace NAMESPACE`")
    })
}

/// The revision that is deployed or, if every attempt failed, the latest.
pub(super) fn upgradable(history: &[StoredRevision]) -> Result<&StoredRevision> {
    let last = latest(history)?;
    let deployed = history.iter().filter(|entry| entry.status == "deployed").max_by_key(|entry| entry.number);
    match (last.status.as_str(), deployed) {
        ("pending-install" | "pending-upgrade" | "pending-rollback", _) => {
            Err(Error::invalid_source("Helm would not upgrade this release, since another operation is in progress"))
        }
        ("uninstalled", _) => Err(Error::not_found("this release was uninstalled, so it has no values to reuse")),
        (_, Some(deployed)) => Ok(deployed),
        ("failed" | "superseded", None) => Ok(last),
        (_, None) => Err(Error::invalid_source("Helm would not upgrade this release, since no revision is deployed")),
    }
}
