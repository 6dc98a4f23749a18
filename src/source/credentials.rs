//! What a request to a host carries: the caller's own headers, and what the server's config binds to a URL.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use data_encoding::BASE64;
use http::{HeaderMap, HeaderName, HeaderValue};
use percent_encoding::percent_decode_str;
use url::Url;

use crate::report::{Error, Result, excerpt};

/// They would change where a request goes, or which bytes come back.
const RESERVED_HEADERS: [&str; 12] = [
    "host",
    "connection",
    "upgrade",
    "te",
    "content-length",
    "transfer-encoding",
    "accept-encoding",
    "range",
    "if-range",
    "if-none-match",
    "if-modified-since",
    "proxy-authorization",
];

/// A secret from the config. A file is read on each use, so it can be rotated.
#[derive(Clone)]
pub(crate) enum Secret {
    Text(String),
    File(PathBuf),
}

impl fmt::Debug for Secret {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Secret")
    }
}

impl Secret {
    pub fn read(&self) -> std::io::Result<String> {
        match self {
            Self::Text(text) => Ok(text.clone()),
            Self::File(path) => {
                Ok(crate::text::decode(&std::fs::read(path)?).map_err(std::io::Error::other)?.trim().into())
            }
        }
    }
}

/// A header that goes to every URL under a scheme, host, port and path prefix, and nowhere else.
#[derive(Clone, Debug)]
pub(crate) struct Credential {
    pub prefix: Url,
    pub header: HeaderName,
    /// With a user, the secret is a Basic password. Without, it is a Bearer token or another header's value.
    pub user: Option<String>,
    pub secret: Secret,
}

impl Credential {
    /// The error says what is wrong.
    pub fn new(url: &str, header: HeaderName, user: Option<String>, secret: Secret) -> Result<Self, &'static str> {
        let is_plain =
            |url: &Url| matches!(url.scheme(), "http" | "https") && url.username().is_empty() && url.query().is_none();
        let prefix = Url::parse(url).ok().filter(is_plain);
        let prefix = prefix.ok_or("url must be an http or https URL, without a user or a query")?;
        let credential = Self { prefix, header, user, secret };
        credential.value().ok_or("the secret cannot be read, or holds a line break")?;
        Ok(credential)
    }

    fn covers(&self, url: &Url) -> bool {
        let below = url.path().strip_prefix(self.prefix.path().trim_end_matches('/'));
        // A host may decode an escaped slash, or drop a `;` parameter, and only then resolve the dots.
        let may_climb = |below: &str| {
            let decoded = percent_decode_str(below).decode_utf8_lossy();
            decoded.split(['/', '\\', ';']).any(|part| part == "..") || decoded.contains('%')
        };
        url.origin() == self.prefix.origin()
            && below.is_some_and(|below| (below.is_empty() || below.starts_with('/')) && !may_climb(below))
    }

    pub fn value(&self) -> Option<HeaderValue> {
        let secret = self.secret.read().ok()?;
        match &self.user {
            Some(user) => basic(user.as_bytes(), secret.as_bytes()),
            None if self.header == http::header::AUTHORIZATION => sensitive(&format!("Bearer {secret}")),
            None => sensitive(&secret),
        }
    }
}

/// What a server's ssh knows, since it reads nothing of `~/.ssh`.
#[derive(Clone, Debug, Default)]
pub(crate) struct SshSettings {
    pub known_hosts: Option<PathBuf>,
    /// Each private key, with the `ssh://` URL under which it is used.
    pub keys: Vec<(Url, PathBuf)>,
}

/// For each header, the longest prefix wins.
pub(super) fn bound_to(credentials: &[Credential], url: &Url) -> Result<HeaderMap> {
    let mut covering: Vec<&Credential> = credentials.iter().filter(|credential| credential.covers(url)).collect();
    covering.sort_by_key(|credential| credential.prefix.path().len());
    let mut headers = HeaderMap::new();
    for credential in covering {
        let unusable = || Error::upstream("the server's credential for this host cannot be read");
        headers.insert(credential.header.clone(), credential.value().ok_or_else(unusable)?);
    }
    Ok(headers)
}

/// Removes a URL's user and password, and returns them as Basic authorisation.
pub(super) fn take_from_url(url: &mut Url) -> Option<HeaderValue> {
    if url.username().is_empty() && url.password().is_none() {
        return None;
    }
    let decoded = |part: &str| percent_decode_str(part).collect::<Vec<u8>>();
    let authorization = basic(&decoded(url.username()), &decoded(url.password().unwrap_or_default()));
    url.set_username("").and_then(|()| url.set_password(None)).ok()?;
    authorization
}

pub(crate) fn basic(user: &[u8], password: &[u8]) -> Option<HeaderValue> {
    sensitive(&basic_text(user, password))
}

/// A login that a project names, as a source's `headers`.
pub(crate) fn login_headers(user: &str, password: &str) -> BTreeMap<String, String> {
    BTreeMap::from([("authorization".to_owned(), basic_text(user.as_bytes(), password.as_bytes()))])
}

fn basic_text(user: &[u8], password: &[u8]) -> String {
    format!("Basic {}", BASE64.encode(&[user, b":", password].concat()))
}

/// Checks a source's `headers`.
pub(crate) fn caller_headers(given: &BTreeMap<String, String>) -> Result<HeaderMap> {
    let mut headers = HeaderMap::new();
    for (name, value) in given {
        let name = HeaderName::try_from(name).map_err(|_| Error::invalid_request("a header's name is malformed"))?;
        let fault = |problem| Error::invalid_request(format!("the header {} {problem}", excerpt(name.as_str())));
        if RESERVED_HEADERS.contains(&name.as_str()) {
            return Err(fault("is set by valuesd alone"));
        }
        let value = sensitive(value).ok_or_else(|| fault("holds a line break or another control character"))?;
        headers.try_append(&name, value).map_err(|_| fault("is one too many"))?;
    }
    Ok(headers)
}

fn sensitive(text: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::try_from(text).ok()?;
    value.set_sensitive(true);
    Some(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_credential_covers_its_origin_and_prefix_alone() {
        let prefix = "https://host/team".parse().unwrap();
        let secret = Secret::Text(String::new());
        let credential = Credential { prefix, header: http::header::AUTHORIZATION, user: None, secret };
        let covers = |url: &str| credential.covers(&url.parse().unwrap());
        assert!(covers("https://host/team") && covers("https://HOST:443/team/a%2Fb.yaml?x=1"));
        for path in ["teams/a", "team/../b", "team/%2e%2e/b", "team/..%2Fb", "team/..;/b", "team/%252e%252e/b"] {
            assert!(!covers(&format!("https://host/{path}")), "{path}");
        }
        assert!(
            !covers("http://host/team/a") && !covers("https://host:8443/team/a") && !covers("https://host.evil/team")
        );
    }
}
