//! A release's `chart` and `version`, through `repositories`.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::declarations::Repository;
use super::deployment::Deployment;
use super::field::{fault, text_of};
use super::files::is_remote;
use super::reader::Reader;
use crate::chart::Builder;
use crate::project::{ChartLocation, ChartName, ChartRepository, OwnChart};
use crate::report::Result;
use crate::source::{Location, SourcePath, login_headers};
use crate::template::ReleaseField;
use crate::value::{Node, Value};

/// What `--devel` stands for.
const ANY_PRERELEASE: &str = ">0.0.0-0";

pub(super) fn written(deployment: &Deployment) -> &str {
    let overridden = deployment.helmfile.state.chart.as_ref().and_then(|chart| chart.value.as_str());
    overridden.unwrap_or(&deployment.deployed.chart)
}

/// The repository of `repository/chart`, and the chart's name there.
fn in_repository<'a>(
    deployment: &'a Deployment,
    shared: &'a HashMap<String, Repository>,
) -> Option<(&'a Repository, &'a str)> {
    let (name, chart) = written(deployment).split_once('/')?;
    let own = deployment.helmfile.state.repositories.iter().find(|repository| repository.name == name);
    Some((own.or_else(|| shared.get(name))?, chart))
}

fn url(repository: &Repository) -> String {
    let is_bare = repository.is_oci && !repository.url.contains("://");
    format!("{}{}", if is_bare { "oci://" } else { "" }, repository.url)
}

pub(super) fn name(deployment: &Deployment, shared: &HashMap<String, Repository>) -> ChartName {
    let version = Some(deployment.deployed.version.clone()).filter(|version| !version.is_empty());
    let written = written(deployment);
    let (repo, name) = match (in_repository(deployment, shared), written.rsplit_once('/')) {
        (Some((repository, chart)), _) => (Some(url(repository)), chart.to_owned()),
        (None, Some((registry, chart))) if written.starts_with("oci://") => {
            (Some(registry.to_owned()), chart.to_owned())
        }
        _ if is_remote(written) => (None, Location::label(written)),
        _ => (None, written.to_owned()),
    };
    ChartName { name, version, repo: repo.map(|url| Location::label(&url)) }
}

/// Those of the release's heading, and those of the chart's [name](name).
pub(super) fn secret_fields(deployment: &Deployment, shared: &HashMap<String, Repository>) -> BTreeSet<ReleaseField> {
    let mut fields = deployment.deployed.secret_fields.clone();
    let is_repo_secret = match in_repository(deployment, shared) {
        Some((repository, _)) => repository.alias.is_some(),
        None => fields.contains(&ReleaseField::ChartName),
    };
    fields.extend(is_repo_secret.then_some(ReleaseField::ChartRepo));
    fields
}

/// The chart's field, which is secret if a secret went into the chart as it is rendered.
fn named(deployment: &Deployment) -> Node {
    let Deployment { spec, deployed, .. } = deployment;
    let node = spec.chart.as_ref().unwrap_or(&spec.origin).sibling(Value::Null);
    let fields = [ReleaseField::ChartName, ReleaseField::ChartVersion];
    if fields.iter().any(|field| deployed.secret_fields.contains(field)) { node.into_secret() } else { node }
}

pub(super) fn location(
    deployment: &Deployment,
    shared: &HashMap<String, Repository>,
    reader: &Reader<'_>,
) -> Result<ChartLocation> {
    let Deployment { helmfile, spec, deployed, .. } = deployment;
    if let Some(dependency) = &spec.dependency {
        let detail = "a release's `dependencies` add subcharts, which the computed view does not implement";
        return Err(fault(dependency, detail));
    }
    let written = written(deployment);
    let (version, digest) = deployed.version.split_at(deployed.version.find('@').unwrap_or(deployed.version.len()));
    let version = match version {
        "" => spec.devel.unwrap_or(helmfile.state.helm_defaults.devel).then_some(ANY_PRERELEASE),
        version => Some(version),
    };
    let version = version.map(str::to_owned);
    let named = named(deployment);
    let repository = in_repository(deployment, shared);
    let alias = named.alias().or_else(|| repository?.0.alias.clone()).filter(|_| !reader.options.reveal);
    let in_registry = |reference: String, headers| {
        let location = if reference.contains('@') { reference } else { format!("{reference}{digest}") };
        let version = version.clone().filter(|_| !location.contains('@'));
        Ok(ChartLocation::Remote { location, repo: None, version, headers, alias: alias.clone() })
    };

    if written.starts_with("oci://") {
        let is_host = |repository: &&Repository| repository.is_oci && host(&repository.url) == host(written);
        let login = helmfile.state.repositories.iter().find(is_host);
        return in_registry(written.to_owned(), login.map(|login| credentials(login, reader)).unwrap_or_default());
    }
    if written.starts_with("git::") {
        return reader.locate(written, &named, &helmfile.directory).map(|path| in_folder(path, deployment, reader));
    }
    if is_remote(written) {
        return Ok(ChartLocation::Remote {
            location: written.to_owned(),
            repo: None,
            version: None,
            headers: BTreeMap::new(),
            alias,
        });
    }
    if let Some((repository, chart)) = repository.filter(|(repository, _)| repository.is_oci) {
        let reference = format!("{}/{chart}", url(repository).trim_end_matches('/'));
        return in_registry(reference, credentials(repository, reader));
    }
    let path = reader.locate(written, &named, &helmfile.directory)?;
    if written.starts_with(['.', '/']) || path.kind(reader.budget())?.is_some() {
        return Ok(in_folder(path, deployment, reader));
    }
    let Some((repository, chart)) = repository else {
        let detail =
            format!("the chart `{}` is neither a folder nor in one of the `repositories`", named.quoted(written));
        return Err(
            fault(spec.chart.as_ref().unwrap_or(&spec.origin), detail).invalid_as(crate::ErrorCode::SourceNotFound)
        );
    };
    let headers = credentials(repository, reader);
    Ok(ChartLocation::Remote { location: chart.to_owned(), repo: Some(url(repository)), version, headers, alias })
}

/// helmfile takes any name for a folder, if there is one.
pub(super) fn own(deployment: &Deployment) -> Option<OwnChart> {
    let written = written(deployment);
    (!written.contains("://"))
        .then(|| OwnChart { folder: deployment.helmfile.directory.join(written), values_files: None })
}

fn in_folder(path: SourcePath, deployment: &Deployment, reader: &Reader<'_>) -> ChartLocation {
    let state = &deployment.helmfile.state;
    let skips_build = deployment.spec.skip_deps.unwrap_or(state.helm_defaults.skip_deps);
    let repositories = state.repositories.iter().map(|repository| ChartRepository {
        name: repository.name.clone(),
        url: url(repository),
        alias: repository.alias.clone().filter(|_| !reader.options.reveal),
        headers: credentials(repository, reader),
    });
    let builder = if skips_build { Builder::Helm } else { Builder::Helmfile };
    ChartLocation::Path { path, builder, repositories: repositories.collect() }
}

fn host(url: &str) -> &str {
    url.trim_start_matches("oci://").split('/').next().unwrap_or_default()
}

/// The repository's own, or else the variables `NAME_USERNAME` and `NAME_PASSWORD`.
fn credentials(repository: &Repository, reader: &Reader<'_>) -> BTreeMap<String, String> {
    let prefix = repository.name.replace('-', "_").to_uppercase();
    let setting = |own: &Option<Node>, name: &str| match own {
        Some(own) => text_of(Some(own)).to_owned(),
        None => reader.variable(&format!("{prefix}_{name}")).to_owned(),
    };
    let username = setting(&repository.username, "USERNAME");
    let password = setting(&repository.password, "PASSWORD");
    if username.is_empty() || password.is_empty() {
        return BTreeMap::new();
    }
    login_headers(&username, &password)
}
