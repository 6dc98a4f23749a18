//! The chart that a Helm command line names.

use std::path::Path;

use serde::Deserialize;
use url::Url;

use crate::request::helm::Words;
use crate::source::Location;

/// The values of `--chart`, `--repo` and `--version`.
pub(super) struct ChartFlags {
    pub chart: String,
    pub repo: Option<String>,
    pub version: Option<String>,
}

impl ChartFlags {
    pub fn of(chart: &str, words: &Words, is_helm3: bool) -> Result<Self, String> {
        let is_path = Path::new(chart).exists() || chart.starts_with(['.', '/']);
        // Helm 3 prefers a chart on the disk to the repository that it is given.
        let repo = words.value("repo").filter(|_| !(is_helm3 && is_path));
        let is_local = is_path && repo.is_none();
        if is_local && words.is_on("dependency-update")? && lacks_locked_dependency(Path::new(chart)) {
            return Err(
                "--dependency-update would choose versions anew, where valuesd follows the chart's lock file; \
                run `helm dependency update` first"
                    .to_owned(),
            );
        }
        let is_alias = !is_local && repo.is_none() && !Location::is_remote(chart);
        for (flag, variable) in
            [("repository-config", "HELM_REPOSITORY_CONFIG"), ("repository-cache", "HELM_REPOSITORY_CACHE")]
        {
            if is_alias && words.value(flag).is_some() {
                return Err(format!("--{flag} decides which chart is meant, and is not read; set {variable}"));
            }
        }

        // A folder or an archive is one version already.
        let has_versions = repo.is_some() || is_alias || chart.starts_with("oci://");
        let with_prereleases = words.is_on("devel")?.then_some(">0.0.0-0");
        let version = words.value("version").or(with_prereleases).filter(|_| has_versions);
        Ok(Self {
            chart: reachable(chart, words)?,
            repo: repo.map(|repo| reachable(repo, words)).transpose()?,
            version: version.map(String::from),
        })
    }
}

/// A location with what `--username`, `--password` and `--plain-http` say about reaching it.
fn reachable(location: &str, words: &Words) -> Result<String, String> {
    let location = match location.strip_prefix("oci://") {
        Some(rest) if words.is_on("plain-http")? => format!("oci+http://{rest}"),
        _ => location.to_owned(),
    };
    let (Some(user), Some(password), Some((scheme, rest))) =
        (words.value("username"), words.value("password"), location.split_once("://"))
    else {
        return Ok(location);
    };
    if Url::parse(&location).is_ok_and(|url| !url.username().is_empty()) {
        return Ok(location);
    }
    let encoded = |text| percent_encoding::utf8_percent_encode(text, percent_encoding::NON_ALPHANUMERIC);
    Ok(format!("{scheme}://{}:{}@{rest}", encoded(user), encoded(password)))
}

/// Helm updates only a chart whose `charts/` lacks something, and only a lock file makes that differ from a build.
fn lacks_locked_dependency(chart: &Path) -> bool {
    #[derive(Deserialize)]
    struct Lock {
        dependencies: Vec<Locked>,
    }
    #[derive(Deserialize)]
    struct Locked {
        name: String,
        version: String,
    }
    let is_vendored = |Locked { name, version }: &Locked| {
        [name.clone(), format!("{name}-{version}.tgz")].iter().any(|entry| chart.join("charts").join(entry).exists())
    };
    let is_met = |lock: Lock| lock.dependencies.iter().all(is_vendored);
    let mut locks = ["Chart.lock", "requirements.lock"].iter().filter_map(|name| std::fs::read(chart.join(name)).ok());
    locks.any(|lock| !serde_yaml::from_slice(&lock).is_ok_and(is_met))
}
