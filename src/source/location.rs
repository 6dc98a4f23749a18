//! The text of a remote location, parsed, and its label.

use url::Url;

use super::git::GitLocation;
use super::http::parse_url;
use super::kube::{ClusterQuery, KubeLocation, ReleaseLocation};
use super::s3::S3Location;
use crate::report::{Error, Result, excerpt};

/// Query parameters that say which file is meant. The value of any other may be a credential.
const PUBLIC_PARAMETERS: [&str; 11] =
    ["ref", "revision", "at", "depth", "version", "versionId", "region", "raw", "plain", "format", "output"];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Location {
    Http(Url),
    Chart(super::chart::Address),
    Kube(KubeLocation),
    Release(ReleaseLocation),
    Cluster(ClusterQuery),
    Git(GitLocation),
    S3(Box<S3Location>),
}

impl Location {
    pub fn parse(text: &str) -> Result<Self> {
        let scheme = text.split(':').next().unwrap_or_default().to_ascii_lowercase();
        match scheme.as_str() {
            "http" | "https" => parse_url(text).map(Self::Http),
            "configmap" | "secret" => KubeLocation::parse(text).map(Self::Kube),
            "helm" => ReleaseLocation::parse(text).map(Self::Release),
            "git" => GitLocation::parse(text).map(Self::Git),
            "s3" => S3Location::parse(text).map(|location| Self::S3(location.into())),
            _ if !text.contains(':') => Err(Error::invalid_request("this is not a URL; give a path as `path`")),
            _ => Err(Error::invalid_request(format!(
                "the scheme `{}` is not known; use https, http, git::, s3, configmap, secret, helm, or oci for a chart",
                excerpt(&scheme)
            ))),
        }
    }

    /// The file's own name, whose ending tells what it is.
    pub fn file_name(&self) -> String {
        let path = match self {
            Self::Http(url) => percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy(),
            Self::Chart(_) => "chart.tgz".into(),
            Self::Kube(location) => location.key.as_str().into(),
            Self::Release(_) => "values.yaml".into(),
            Self::Cluster(_) => "reply.json".into(),
            Self::Git(location) => location.path.as_str().into(),
            Self::S3(location) => location.key.as_str().into(),
        };
        crate::folder::base_name(&path).to_owned()
    }

    // These name every kind, so that a new one cannot pass as public by default.

    pub fn is_secret(&self) -> bool {
        match self {
            Self::Kube(location) => location.is_secret(),
            Self::Release(_) => true,
            Self::Cluster(query) => query.is_secret(),
            Self::Http(_) | Self::Chart(_) | Self::Git(_) | Self::S3(_) => false,
        }
    }

    /// The file's path or glob within what is fetched.
    pub fn path(&self) -> String {
        match self {
            Self::Git(location) => location.path.clone(),
            Self::Http(_) | Self::Chart(_) | Self::Kube(_) | Self::Release(_) | Self::Cluster(_) | Self::S3(_) => {
                self.file_name()
            }
        }
    }

    /// What is fetched, which the files of one repository and ref have in common.
    pub fn whole(&self) -> Self {
        match self {
            Self::Git(location) => Self::Git(location.whole()),
            Self::Http(_) | Self::Chart(_) | Self::Kube(_) | Self::Release(_) | Self::Cluster(_) | Self::S3(_) => {
                self.clone()
            }
        }
    }

    /// The label of another file in what is fetched, if that is a tree.
    pub fn label_of(&self, path: &str) -> Option<String> {
        match self {
            Self::Git(location) => Some(location.label_of(path)),
            Self::Kube(location) => location.label_of(path),
            Self::Http(_) | Self::Chart(_) | Self::Release(_) | Self::Cluster(_) | Self::S3(_) => None,
        }
    }

    pub fn takes_headers(&self) -> bool {
        match self {
            Self::Http(_) | Self::Chart(_) => true,
            Self::Git(location) => location.is_over_http(),
            Self::Kube(_) | Self::Release(_) | Self::Cluster(_) | Self::S3(_) => false,
        }
    }

    /// Whether a text starts with `scheme://` or with a getter's name, as in `git::`.
    pub fn is_remote(text: &str) -> bool {
        text.split_once(':').is_some_and(|(scheme, rest)| {
            let has_slashes = rest.starts_with("//");
            let is_scheme =
                |letter: char| letter.is_ascii_alphanumeric() || letter == '+' || (letter == '-' && has_slashes);
            !scheme.is_empty() && scheme.chars().all(is_scheme) && (has_slashes || rest.starts_with(':'))
        })
    }

    /// The text of a location without its user, password or secret query values.
    ///
    /// It works on the text, so that a location which does not parse gives nothing away either.
    pub fn label(text: &str) -> String {
        // A URL parser finds a user in spellings that the rules below do not know, such as `https:////user@host`.
        let getter = ["git::", "s3::"].into_iter().find(|getter| text.starts_with(getter)).unwrap_or_default();
        let parsed =
            Url::parse(&text[getter.len()..]).ok().filter(|url| !url.username().is_empty() || url.password().is_some());
        let respelled = parsed.map(|url| format!("{getter}{url}"));
        let text = respelled.as_deref().unwrap_or(text);
        let (scheme, rest) = text.split_once("://").map_or(("", text), |(scheme, rest)| (scheme, rest));
        let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
        // A colon with no port after it is that of a password, which may hold an unescaped slash.
        let host = authority.rsplit(['@', ']']).next().unwrap_or_default();
        let is_password = host.split_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_err());
        let user_end = if is_password { rest.rfind('@') } else { authority.rfind('@') };
        // In `git::file://.@values.yaml`, the dot is a folder and no user.
        let user_end = user_end.filter(|_| !text.starts_with("git::file://."));
        let rest = user_end.map_or(rest, |at| &rest[at + 1..]).split('#').next().unwrap_or_default();
        let separator = if scheme.is_empty() { "" } else { "://" };
        let Some((path, query)) = rest.split_once('?') else { return format!("{scheme}{separator}{rest}") };
        let masked = query.split('&').map(|parameter| match parameter.split_once('=') {
            Some((name, _)) if PUBLIC_PARAMETERS.contains(&name) => parameter.to_owned(),
            Some((name, _)) => format!("{name}=***"),
            None if PUBLIC_PARAMETERS.contains(&parameter) => parameter.to_owned(),
            None => "***".to_owned(),
        });
        format!("{scheme}{separator}{path}?{}", masked.collect::<Vec<_>>().join("&"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_holds_no_credential() {
        for (location, label) in [
            ("https://user:s3cret@host:8443/a@b.yaml", "https://host:8443/a@b.yaml"),
            ("https://s3cret@[::1]:80/a?token=s3cret&ref=v1&s3cret#s3cret", "https://[::1]:80/a?token=***&ref=v1&***"),
            ("https://user:s3/cr?et@host/a", "https://host/a"),
            ("https:////user:s3cret@host/a", "https://host/a"),
            ("git::https:\\user:s3cret@host/r.git@a", "git::https://host/r.git@a"),
            ("git::file://.@a.yaml?ref=@{1}", "git::file://.@a.yaml?ref=@{1}"),
            ("git::ssh://git@host/r.git@a.yaml?sshkey=s3cret", "git::ssh://host/r.git@a.yaml?sshkey=***"),
        ] {
            assert_eq!(Location::label(location), label);
        }
    }
}
