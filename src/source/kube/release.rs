//! `helm://`: the location of a deployed release.

use super::check_object_name;
use crate::report::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ReleaseLocation {
    pub(super) namespace: String,
    pub(super) name: String,
    pub(super) revision: Revision,
    pub(super) part: Part,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Revision {
    /// Whatever its status, as in `helm get values`.
    Latest,
    /// The one that `helm upgrade` starts from.
    Upgradable,
    Number(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Part {
    /// What the user gave.
    Values,
    ChartDefaults,
}

impl ReleaseLocation {
    pub fn parse(text: &str) -> Result<Self> {
        let malformed = || Error::invalid_request("write helm://NAMESPACE/NAME, and ?revision=N for an earlier one");
        let (_, rest) = text.split_once("://").ok_or_else(malformed)?;
        let (path, revision) = match rest.split_once('?') {
            Some((path, query)) => {
                let number = query.strip_prefix("revision=").and_then(|number| number.parse().ok());
                (path, Revision::Number(number.filter(|number| *number > 0).ok_or_else(malformed)?))
            }
            None => (rest, Revision::Latest),
        };
        let (namespace, name) = path.split_once('/').filter(|(first, _)| !first.is_empty()).ok_or_else(malformed)?;
        check_object_name(namespace, name)?;
        Ok(Self { namespace: namespace.into(), name: name.into(), revision, part: Part::Values })
    }

    /// The revision that an upgrade starts from, unless one is named.
    pub fn for_upgrade(&self) -> Self {
        match self.revision {
            Revision::Latest => Self { revision: Revision::Upgradable, ..self.clone() },
            Revision::Upgradable | Revision::Number(_) => self.clone(),
        }
    }

    /// The defaults of the chart that a revision was deployed with.
    pub fn chart_defaults(&self, revision: u32) -> Self {
        Self { revision: Revision::Number(revision), part: Part::ChartDefaults, ..self.clone() }
    }

    pub fn label_at(&self, revision: u32) -> String {
        format!("helm://{}/{}?revision={revision}", self.namespace, self.name)
    }
}
