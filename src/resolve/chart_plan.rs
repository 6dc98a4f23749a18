//! Checks a request's `chart` and `schema`, and plans their fetches.

use super::plan::{Inputs, PlannedSource};
use crate::report::{Error, Result};
use crate::request::{Source, SourceKind};
use crate::source::Location;
use crate::source::chart::{Address, Query, Reference};

impl Inputs {
    pub fn add_chart(&mut self, mut source: Source) -> Result<PlannedSource> {
        if matches!(source.kind, SourceKind::Values(_)) {
            return Err(Error::invalid_request("`chart` is a folder or a .tgz, and `values` is a map"));
        }
        let address = take_address(&mut source).map_err(|error| error.in_source("chart"))?;
        required(self.add_at(source, address.map(Location::Chart), || "chart".to_owned())?, "a chart")
    }

    pub fn add_schema(&mut self, source: Source) -> Result<PlannedSource> {
        required(self.add(source, || "schema".to_owned())?, "a schema")
    }
}

fn required(source: PlannedSource, role: &str) -> Result<PlannedSource> {
    if source.missing.is_some() {
        return Err(Error::invalid_request(format!("`missing` does not apply to {role}")).in_source(&source.label));
    }
    source.without_placement(role)
}

/// Takes out the fields that only a chart has, and leaves a `url` to label it by.
fn take_address(source: &mut Source) -> Result<Option<Address>> {
    let version = source.version.take();
    if let SourceKind::Repo(repository) = source.kind.clone() {
        let name = source.name.take().ok_or_else(|| Error::invalid_request("`repo` needs the chart's `name`"))?;
        let (base, query) = repository.split_at(repository.find('?').unwrap_or(repository.len()));
        source.kind = SourceKind::Url(format!("{}/{name}{query}", base.trim_end_matches('/')));
        if !Reference::is_one(&repository) {
            return Ok(Some(Address::Repository(Query::new(&repository, &name, version.as_deref())?)));
        }
    }
    match source.as_url() {
        Some(url) if Reference::is_one(url) => Ok(Some(Address::Registry(Reference::parse(url, version.as_deref())?))),
        _ if version.is_some() => Err(Error::invalid_request("`version` needs `repo`, or an oci:// location")),
        _ => Ok(None),
    }
}
