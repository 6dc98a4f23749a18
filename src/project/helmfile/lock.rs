//! `helmfile.lock`, which pins the versions of charts from repositories.

use super::field::text_of;
use super::heading::Heading;
use super::loaded::Helmfile;
use super::state::State;
use crate::budget::Budget;
use crate::dialect::Typing;
use crate::report::{Error, Result, excerpt};
use crate::template::ReleaseField;
use crate::value::{MASK, Node};
use crate::version::{Range, Version};

pub(super) struct Lock {
    label: String,
    dependencies: Vec<Node>,
}

impl Lock {
    pub fn read(helmfile: &Helmfile, budget: &Budget) -> Result<Option<Self>> {
        if helmfile.state.repositories.is_empty() {
            return Ok(None);
        }
        let mut stem = helmfile.path.name();
        for ending in [".gotmpl", ".yaml", ".yml"] {
            stem = stem.strip_suffix(ending).unwrap_or(stem);
        }
        let path = match &helmfile.state.lock_file {
            Some(named) => helmfile.directory.join(text_of(Some(named))),
            None => helmfile.directory.join(&format!("{stem}.lock")),
        };
        if path.kind(budget)?.is_none() {
            return Ok(None);
        }
        tracing::debug!("taking chart versions from {}", path.label());
        let file = path.read(budget)?;
        let document = crate::yaml::read_first(&file.text()?, Typing::Verbatim, budget);
        let root = document.map_err(|error| error.in_source(&file.label))?.root;
        let dependencies = root.get("dependencies").and_then(|list| list.value.as_list()).unwrap_or_default().to_vec();
        Ok(Some(Self { label: path.label(), dependencies }))
    }

    /// The first locked version of the release's chart that its range allows.
    pub fn version(&self, heading: &Heading, state: &State) -> Result<String> {
        let from_repository = heading.chart.split_once('/').filter(|(repository, chart)| {
            chart.matches('/').count() < 2 && state.repositories.iter().any(|known| known.name == *repository)
        });
        let Some((_, chart)) = from_repository else { return Ok(heading.version.clone()) };
        let range = Range::parse(if heading.version.is_empty() { "*" } else { &heading.version });
        let allows = |text: &&str| match (&range, Version::parse(text)) {
            (Some(range), Some(version)) => range.contains(&version),
            _ => false,
        };
        let locked = self.dependencies.iter().filter(|dependency| text_of(dependency.get("name")) == chart);
        let version = locked.map(|dependency| text_of(dependency.get("version"))).find(allows);
        version.map(str::to_owned).ok_or_else(|| {
            let chart =
                if heading.secret_fields.contains(&ReleaseField::ChartName) { MASK.to_owned() } else { excerpt(chart) };
            let detail = format!("no locked version of `{chart}` fits the release; run `helmfile deps`");
            Error::invalid_source(detail).in_source(&self.label)
        })
    }
}
