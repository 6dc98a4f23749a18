//! `oci://host/repository:tag`, parsed.

use url::Url;

use super::choice::Choice;
use crate::report::{Error, Result};
use crate::source::Digest;
use crate::source::http::parse_url;
use crate::version::Version;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Reference {
    /// The registry, with any user and password.
    pub(super) host: Url,
    pub(super) repository: String,
    pub(super) wanted: Wanted,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Wanted {
    /// With the tag of a `version` that was given beside it.
    Digest(Digest, Option<String>),
    Tag(String),
    Highest(Option<String>),
}

impl Reference {
    pub fn is_one(location: &str) -> bool {
        location.starts_with("oci://") || location.starts_with("oci+http://")
    }

    /// Reads `oci://host/repository`, with `:tag` or `@sha256:…` after it, or a `version`, or both if they agree.
    pub fn parse(location: &str, version: Option<&str>) -> Result<Self> {
        let (scheme, rest) = location.split_once("://").unwrap_or_default();
        let mut host = parse_url(&format!("{}://{rest}", if scheme == "oci" { "https" } else { "http" }))?;
        let path = host.path().trim_matches('/').to_owned();
        let (path, digest) = path.split_once('@').map_or((&*path, None), |(path, digest)| (path, Some(digest)));
        let (repository, tag) = path.split_once(':').map_or((path, None), |(path, tag)| (path, Some(tag)));
        let is_name = |name: &str| {
            name.starts_with(|letter: char| letter.is_ascii_alphanumeric())
                && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-+".contains(letter))
        };
        let malformed = || Error::invalid_request("write a chart in a registry as oci://host/repository:1.2.3");
        let version_beside_digest = version.filter(|_| digest.is_some());
        if !repository.split('/').chain(tag).chain(version_beside_digest).all(is_name) || host.query().is_some() {
            return Err(malformed());
        }
        let wanted = match (digest, tag, version) {
            (_, Some(tag), Some(version)) if as_tag(tag) != as_tag(version) => {
                return Err(Error::invalid_request("this location's tag is another version, so remove `version`"));
            }
            (Some(digest), ..) => Wanted::Digest(Digest::parse(digest).ok_or_else(malformed)?, version.map(as_tag)),
            (_, Some(tag), _) => Wanted::Tag(as_tag(tag)),
            (.., Some(exact)) if Version::parse(exact).is_some() => Wanted::Tag(as_tag(exact)),
            (.., range) => Choice::<()>::new(range).map(|_| Wanted::Highest(range.map(str::to_owned)))?,
        };
        host.set_path("");
        if host.host_str() == Some("docker.io") {
            host.set_host(Some("registry-1.docker.io")).map_err(|_| malformed())?;
        }
        Ok(Self { host, repository: repository.to_owned(), wanted })
    }
}

/// A tag cannot hold the plus sign of a version.
fn as_tag(version: &str) -> String {
    version.replace('+', "_")
}
