//! A chart in a classic repository, as it is asked for.

use url::Url;

use super::choice::Choice;
use crate::report::{Error, Result};
use crate::source::http::parse_url;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Query {
    pub(super) repository: Repository,
    pub(super) name: String,
    pub(super) version: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Repository {
    /// Its path ends in a slash.
    At(Url),
    /// By the name that `helm repo add` gave it.
    Added(String),
}

impl Query {
    /// `repository` is a URL, or `@` and a name.
    pub fn new(repository: &str, name: &str, version: Option<&str>) -> Result<Self> {
        let repository = match repository.strip_prefix('@') {
            Some(added) => Repository::Added(added.to_owned()),
            None if repository.contains(':') => Repository::At(folder_url(repository)?),
            None => {
                return Err(Error::invalid_request(
                    "`repo` takes a URL, such as https://host/charts; for a repository from `helm repo add`, \
                    leave it out and write --chart REPOSITORY/CHART",
                ));
            }
        };
        Choice::<()>::new(version)?;
        Ok(Self { repository, name: name.to_owned(), version: version.map(str::to_owned) })
    }
}

pub(super) fn folder_url(repository: &str) -> Result<Url> {
    let mut url = parse_url(repository)?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(Error::invalid_request("`repo` must be an https, http or oci URL"));
    }
    url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
    Ok(url)
}
