//! `git::URL@path?ref=REF`, as helmfile spells it.

use data_encoding::BASE64;
use percent_encoding::percent_decode_str;
use url::{Host, Url};

use crate::folder;
use crate::report::{Error, Result, excerpt};
use crate::source::http::parse_url;

const LONGEST_REF: usize = 4096;
const SPELLING: &str = "git::https://host/org/repo.git@path/values.yaml?ref=main";

/// What a location's `ref` may mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum RefKind {
    /// Whatever `git checkout` takes it for, to which a tag comes first.
    Any,
    Branch,
    Tag,
    BranchFirst,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GitLocation {
    pub(super) url: Url,
    /// A branch, a tag, a commit or, for a local repository, any revision. Without one it is the default branch.
    pub(super) reference: Option<String>,
    pub ref_kind: RefKind,
    pub(super) ssh_key: Option<Vec<u8>>,
    /// `cache=false` asks the host even within `--cache-ttl`.
    pub(super) always_asks: bool,
    /// A path or a glob, from the repository's top.
    pub path: String,
}

impl GitLocation {
    pub fn parse(text: &str) -> Result<Self> {
        let misspelt = || Error::invalid_request(format!("a git location is spelt as in {SPELLING}"));
        let (_, text) = text.split_once("::").ok_or_else(misspelt)?;
        let (text, query) = text.split_once('?').unwrap_or((text, ""));
        if text.contains('#') || query.contains('#') {
            return Err(Error::invalid_request("a git location has no #; name a branch with ?ref=, or write %23"));
        }
        // The parts are cut apart first, so that a `..` in the path cannot name another repository.
        let authority = text.find("://").ok_or_else(misspelt)? + "://".len();
        let is_relative = text.starts_with("file://.");
        let host_length = if is_relative { Some(0) } else { text[authority..].find('/') };
        let (origin, rest) = text.split_at(authority + host_length.unwrap_or(text.len() - authority));
        if text.starts_with("file://") && !matches!(origin, "file://" | "file://localhost") {
            let detail = "write a local repository as git::file:///absolute/path@file or git::file://./relative@file";
            return Err(Error::invalid_request(detail));
        }
        if rest.is_empty() {
            return Err(misspelt());
        }
        let (before, file) = rest.split_once('@').unwrap_or((rest, ""));
        let (repository, directory) = before.split_once("//").unwrap_or((before, ""));
        let path = folder::clean(&format!("./{}/{}", decode(directory)?, decode(file)?));
        let repository = repository.trim_end_matches('/');
        let url = if is_relative {
            from_working_folder(repository)?
        } else {
            checked(parse_url(&format!("{origin}{repository}"))?)?
        };
        let mut location =
            Self { url, reference: None, ref_kind: RefKind::Any, ssh_key: None, always_asks: false, path };
        for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
            location.set(parameter)?;
        }
        Ok(location)
    }

    /// What is fetched for this location, and for every other in the same repository and ref.
    pub fn whole(&self) -> Self {
        Self { path: ".".to_owned(), ..self.clone() }
    }

    /// The names to look for, in turn.
    pub(super) fn ref_names(&self) -> Vec<String> {
        let Some(name) = &self.reference else { return vec!["HEAD".to_owned()] };
        match self.ref_kind {
            RefKind::Any => vec![name.clone()],
            RefKind::Branch => vec![format!("refs/heads/{name}")],
            RefKind::Tag => vec![format!("refs/tags/{name}")],
            RefKind::BranchFirst => vec![format!("refs/heads/{name}"), name.clone()],
        }
    }

    pub fn is_of_same_repository(&self, other: &Self) -> bool {
        self.url == other.url
    }

    pub fn reference(&self) -> Option<&str> {
        self.reference.as_deref()
    }

    pub fn is_over_http(&self) -> bool {
        matches!(self.url.scheme(), "http" | "https")
    }

    /// The label of a file that this location's glob matches.
    pub fn label_of(&self, path: &str) -> String {
        let reference = self.reference.as_ref().map(|name| format!("?ref={name}")).unwrap_or_default();
        format!("git::{}://{}@{path}{reference}", self.url.scheme(), &self.url[url::Position::BeforeHost..])
    }

    fn set(&mut self, parameter: &str) -> Result<()> {
        let (name, value) = parameter.split_once('=').unwrap_or_default();
        let value = decode(value)?;
        match name {
            "ref" if self.reference.is_some() => return Err(Error::invalid_request("`ref` is given twice")),
            "ref" if is_ref_name(&value) => self.reference = Some(value),
            "ref" if self.url.scheme() == "file" && is_revision(&value) => self.reference = Some(value),
            "ref" => {
                let detail = format!(
                    "`{}` is not the name of a branch, a tag or a commit; only git::file:// takes other revisions",
                    excerpt(&value)
                );
                return Err(Error::invalid_request(detail));
            }
            "sshkey" if self.url.scheme() == "ssh" => {
                let malformed = |_| Error::invalid_request("`sshkey` must be a private key in base64, on one line");
                self.ssh_key = Some(BASE64.decode(value.as_bytes()).map_err(malformed)?);
            }
            "cache" => self.always_asks = value == "false",
            // No depth changes what a commit holds.
            "depth" => {}
            _ => {
                return Err(Error::invalid_request("a git location takes only ref, depth, cache and, for ssh, sshkey"));
            }
        }
        Ok(())
    }
}

/// A plus stays a plus: tags and base64 have them, and neither has spaces.
fn decode(text: &str) -> Result<String> {
    let decoded = percent_decode_str(text).decode_utf8().map(String::from);
    decoded.map_err(|_| Error::invalid_request("this location's percent-escapes are not UTF-8"))
}

fn from_working_folder(path: &str) -> Result<Url> {
    let path = std::path::absolute(decode(path)?).ok();
    let url = path.and_then(|path| Url::from_file_path(path).ok());
    url.ok_or_else(|| Error::invalid_request("the working folder cannot be found; give the repository's whole path"))
}

fn checked(url: Url) -> Result<Url> {
    match url.scheme() {
        "http" | "https" | "file" => Ok(url),
        "ssh" => {
            // Git undoes escapes before it splits the URL, and hands the parts to ssh as arguments.
            let is_plain = |text: &str, marks: &str| {
                !text.starts_with('-')
                    && text.chars().all(|letter| letter.is_ascii_alphanumeric() || marks.contains(letter))
            };
            let has_plain_host = match url.host() {
                Some(Host::Domain(name)) => is_plain(name, "-._"),
                address => address.is_some(),
            };
            let path = decode(url.path())?;
            let has_plain_path = is_plain(path.trim_start_matches('/'), "-._~+/ ") && !path.contains("..");
            if has_plain_host && has_plain_path && is_plain(url.username(), "-._") && url.password().is_none() {
                return Ok(url);
            }
            Err(Error::invalid_request(
                "an ssh location takes a plain user, host and path, and no password, as in git::ssh://git@host/repo.git",
            ))
        }
        _ => Err(Error::invalid_request("git is fetched over https, http or ssh")),
    }
}

fn is_revision(text: &str) -> bool {
    (1..=LONGEST_REF).contains(&text.len()) && !text.starts_with('-') && !text.contains(char::is_control)
}

/// Leaves out all that git would read as an option, a refspec, a pattern or an expression.
pub(super) fn is_ref_name(name: &str) -> bool {
    is_revision(name)
        && !name.starts_with(['+', '/'])
        && !name.contains(|letter: char| " ~^:?*[\\".contains(letter))
        && !name.contains("..")
        && !name.contains("@{")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_location_splits_into_repository_path_and_ref() {
        for (text, url, path, reference) in [
            ("https://u:p@host/o/r.git@a/b.yaml?ref=v1+2", "https://u:p@host/o/r.git", "a/b.yaml", Some("v1+2")),
            ("ssh://git@host:2222/r.git@/a@b%20c.yaml?depth=1", "ssh://git@host:2222/r.git", "a@b c.yaml", None),
            ("https://host/r.git//env@*.yaml?ref=a%2Fb", "https://host/r.git", "env/*.yaml", Some("a/b")),
            ("https://host/r.git//charts/app", "https://host/r.git", "charts/app", None),
            ("https://host/o/r.git@../../other.git/a", "https://host/o/r.git", "../../other.git/a", None),
            ("file:///srv/r/", "file:///srv/r", ".", None),
        ] {
            let location = GitLocation::parse(&format!("git::{text}")).unwrap();
            assert_eq!((location.url.as_str(), &*location.path, location.reference.as_deref()), (url, path, reference));
        }
    }

    #[test]
    fn nothing_can_become_an_option_or_another_transport() {
        let urls = "ext::sh ext://host/r git://host/r git@host:o/r.git ssh://-oX/r ssh://-oX@host/r ssh://%2doX@host/r \
            ssh://host/-r ssh://host/%2dr ssh://u:p@host/r ssh://host/a%40%5Bb%5D ssh://host/a%2F..%2Fb ssh:///r";
        for url in urls.split_whitespace() {
            assert!(GitLocation::parse(&format!("git::{url}@a.yaml")).is_err(), "{url}");
        }
        for query in "ref=--all ref=a:b ref=%2Ba ref=* ref=a~1 ref=a%0Ab ref= ref=a&ref=b rev=a sshkey=YQ==".split(' ')
        {
            assert!(GitLocation::parse(&format!("git::https://host/r@a.yaml?{query}")).is_err(), "{query}");
        }
    }
}
