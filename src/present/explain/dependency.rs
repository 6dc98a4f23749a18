//! A chart's dependency, and why it is on or off.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::history::Reader;
use crate::chart::{Subchart, Switch};
use crate::present::Origin;
use crate::report::Result;
use crate::text::one_line;
use crate::value::pointer;

/// A subchart, at any depth. It prints as one line.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Dependency {
    /// The key that it goes by in place of its name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub alias: Option<String>,
    /// The path of the condition that decided, from the top of the values.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub condition: Option<String>,
    /// Who set that condition or tag.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decided_by: Option<Origin>,
    /// Whether it is part of the release.
    pub enabled: bool,
    /// The line of its declaration.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// The subchart's own name.
    pub name: String,
    /// The JSON Pointer of its values.
    pub pointer: String,
    /// The file that declares it. A chart in `charts/` is used even if none does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The tag that decided.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    /// The version of the chart that was found for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
}

impl Dependency {
    pub(super) fn new(subchart: &Subchart, reader: Reader<'_>) -> Result<Self> {
        let decider = subchart.decider.as_ref();
        let (condition, tag) = match decider.map(|decider| &decider.switch) {
            Some(Switch::Condition(path)) => (Some(path.clone()), None),
            Some(Switch::Tag(tag)) => (None, Some(tag.to_string())),
            None => (None, None),
        };
        let dependency = Self {
            alias: subchart.alias.as_ref().map(ToString::to_string),
            condition,
            decided_by: decider.map(|decider| reader.winner(&decider.flag)).transpose()?,
            enabled: subchart.is_enabled,
            line: subchart.declared_at.line,
            name: subchart.name.to_string(),
            pointer: pointer(&subchart.section),
            source: subchart.declared_at.source.clone(),
            tag,
            version: subchart.version.clone(),
        };
        let label_bytes = dependency.source.as_ref().map_or(0, String::len);
        reader.budget.charge_memory(size_of::<Self>() + dependency.pointer.len() + label_bytes)?;
        Ok(dependency)
    }

    /// What decided, and who set that.
    pub(super) fn reason(&self) -> Option<String> {
        let switch = self.condition.clone().or_else(|| Some(format!("tags.{}", self.tag.as_ref()?)))?;
        Some(format!("`{switch}` is {} at {}", self.enabled, self.decided_by.as_ref()?.with_flag()))
    }
}

impl fmt::Display for Dependency {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let version = self.version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
        let alias = self.alias.as_ref().map(|alias| format!(" as {alias}")).unwrap_or_default();
        let state = match (self.enabled, self.reason()) {
            (true, Some(reason)) => format!("is on: {reason}"),
            (false, Some(reason)) => format!("is off: {reason}"),
            (true, None) => "is on: no condition or tag decides".to_owned(),
            (false, None) => "is not loaded".to_owned(),
        };
        out.write_str(&one_line(&format!("subchart {}{version}{alias} at {} {state}", self.name, self.pointer)))
    }
}
