//! Checks a request's `chart` and `schema`, and plans their fetches.

use std::collections::BTreeMap;

use super::planned_source::PlannedSource;
use crate::report::{Error, Result};
use crate::request::{Source, SourceKind};
use crate::source::Location;
use crate::source::chart::{Address, Query, Reference};
use crate::source::http::parse_url;

pub(super) fn plan_chart(mut source: Source) -> Result<PlannedSource> {
    if matches!(source.kind, SourceKind::Values(_)) {
        return Err(Error::invalid_request("`chart` is a folder or a .tgz, and `values` is a map"));
    }
    let address = take_address(&mut source).map_err(|error| error.in_source("chart"))?;
    required(PlannedSource::at_location(source, address.map(Location::Chart), || "chart".to_owned())?, "a chart")
}

/// A chart as a release names it. With `repo`, `location` is its name. Labels and errors have any `alias` in its place.
pub(super) fn plan_remote_chart(
    location: String,
    repo: Option<String>,
    version: Option<String>,
    headers: BTreeMap<String, String>,
    alias: Option<&str>,
) -> Result<PlannedSource> {
    let planned = plan_chart(match repo {
        Some(repo) => Source { version, headers, ..Source::repository(repo, location) },
        None if Reference::is_one(&location) => Source { version, headers, ..Source::location(location) },
        // Helm takes a version beside the URL of a `.tgz`, and pays it no heed.
        None => Source { headers, ..Source::location(location) },
    });
    let Some(alias) = alias else { return planned };
    let mut source = planned.map_err(|error| error.at_secret_location(alias))?;
    source.hide_name(alias);
    Ok(source)
}

pub(super) fn plan_schema(source: Source) -> Result<PlannedSource> {
    required(PlannedSource::new(source, || "schema".to_owned())?, "a schema")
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
        source.kind = SourceKind::Url(format!("{}/{name}{query}", base.trim_start_matches('@').trim_end_matches('/')));
        if !Reference::is_one(&repository) {
            return Ok(Some(Address::Repository(Query::new(&repository, &name, version.as_deref())?)));
        }
    }
    match source.as_url() {
        Some(url) if Reference::is_one(url) => Ok(Some(Address::Registry(Reference::parse(url, version.as_deref())?))),
        _ if version.is_some() => Err(Error::invalid_request("`version` needs `repo`, or an oci:// location")),
        Some(url) if url.starts_with("http://") || url.starts_with("https://") => {
            Ok(parse_url(url).ok().map(Address::Archive))
        }
        _ => Ok(None),
    }
}
