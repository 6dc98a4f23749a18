//! One repository as one caller reaches it: listing its refs, and fetching a commit.

use std::path::Path;
use std::sync::Arc;

use http::HeaderMap;
use http::header::AUTHORIZATION;
use url::Url;

use super::failure::Failure;
use super::location::GitLocation;
use super::process::{Git, Rights};
use super::relay::Relay;
use super::ssh;
use crate::budget::Budget;
use crate::report::{Error, Result};
use crate::source::http::{self as client, Client, Retries};
use crate::source::{Access, Digest};

const LONGEST_REF_LIST: usize = 1 << 20;
const FETCH: [&str; 4] = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"];

/// A git command that talks to the host.
struct Task<'a> {
    /// A look-up has none.
    directory: Option<&'a Path>,
    command: &'a [&'a str],
    refs: &'a [&'a str],
}

impl Task<'_> {
    fn git(&self, rights: Rights, url: &str, budget: &Budget) -> Git {
        let directory = self.directory.unwrap_or(Path::new("/dev/null"));
        Git::new(directory, rights, &budget.limits).args(self.command).args(&["--", url]).args(self.refs)
    }
}

pub(super) struct Upstream {
    /// Of the URL and every credential. Callers share nothing unless it is equal.
    pub identity: Digest,
    pub url: Url,
    headers: HeaderMap,
    ssh_key: Option<Vec<u8>>,
    access: Arc<Access>,
    http: Arc<Client>,
}

impl Upstream {
    pub fn new(location: &GitLocation, headers: &HeaderMap, access: &Arc<Access>, http: &Arc<Client>) -> Result<Self> {
        let url = location.url.clone();
        let ssh_key = match url.scheme() {
            "file" if !access.is_user() => {
                return Err(Error::forbidden("a server does not read git::file://; it is for the command line alone"));
            }
            "ssh" if location.ssh_key.is_none() => access.ssh.key_for(&url)?,
            _ => location.ssh_key.clone(),
        };
        let identity = [http.cache_key(&url, headers)?.as_bytes(), ssh_key.as_deref().unwrap_or_default()].concat();
        let access = Arc::clone(access);
        let http = Arc::clone(http);
        Ok(Self { identity: Digest::of(identity), url, headers: headers.clone(), ssh_key, access, http })
    }

    pub fn is_local(&self) -> bool {
        self.url.scheme() == "file"
    }

    /// The user's own git and ssh may have some that valuesd never sees.
    pub fn has_credentials(&self) -> Result<bool> {
        Ok(!self.is_local() && (!self.needs_relay() || self.http.has_credentials(&self.url, &self.headers)?))
    }

    /// What `git ls-remote --symref` prints for these whole names.
    pub async fn list(&self, names: &[&str], budget: &Budget) -> Result<String> {
        let mut command = vec!["ls-remote", "--symref"];
        // The relay asks for exactly these names. Git by itself can ask for no less than all of a kind.
        let is_branch_or_tag = |name: &&str| name.starts_with("refs/heads/") || name.starts_with("refs/tags/");
        if !self.needs_relay() && names.iter().all(is_branch_or_tag) {
            command.push("--heads");
            command.extend(names.iter().any(|name| name.starts_with("refs/tags/")).then_some("--tags"));
        }
        let listed = self.run(&Task { directory: None, command: &command, refs: names }, budget).await?;
        Ok(String::from_utf8_lossy(&listed).into_owned())
    }

    /// Fetches one commit, or the tag of one, into an empty repository.
    pub async fn fetch(&self, wanted: &str, directory: &Path, budget: &Budget) -> Result<(), Failure> {
        let directory = Some(directory);
        let is_short_id = is_hexadecimal(wanted) && !is_whole_id(wanted);
        if !is_short_id {
            let shallow = [&FETCH[..], &["--depth=1"]].concat();
            match self.run(&Task { directory, command: &shallow, refs: &[wanted] }, budget).await {
                Err(Failure::NoCommit) if is_whole_id(wanted) => {}
                outcome => return outcome.map(drop),
            }
        }
        // No host looks up a shortened id, and old ones hand out only what a ref points at.
        let everything = ["refs/heads/*:refs/fetched/heads/*", "refs/tags/*:refs/fetched/tags/*"];
        self.run(&Task { directory, command: &FETCH, refs: &everything }, budget).await.map(drop)
    }

    async fn run(&self, task: &Task<'_>, budget: &Budget) -> Result<Vec<u8>, Failure> {
        let mut retries = Retries::new(budget);
        loop {
            let outcome = if self.needs_relay() {
                self.run_through_relay(task, budget).await
            } else {
                self.run_directly(task, retries.made(), budget).await
            };
            match outcome {
                Err(Failure::Passing(error)) => retries.pause_after(client::Failure::Passing(error)).await?,
                Err(Failure::Refused(_)) if self.is_local() => {
                    let detail = "there is no repository that can be read at this path; name the top of a work tree";
                    return Err(Error::upstream(detail).into());
                }
                outcome => return outcome,
            }
        }
    }

    /// A user without a password may be a token, or only a name, as in the URLs that Azure DevOps hands out.
    /// So a credential from the config is tried first.
    async fn run_through_relay(&self, task: &Task<'_>, budget: &Budget) -> Result<Vec<u8>, Failure> {
        let looked_up = if task.directory.is_none() { task.refs } else { &[] };
        let git = |url: &str| task.git(Rights::Sealed, url, budget);
        let has_bare_user = !self.url.username().is_empty() && self.url.password().is_none();
        if has_bare_user && self.http.bound_headers(&self.url)?.contains_key(AUTHORIZATION) {
            let mut url = self.url.clone();
            url.set_username("").map_err(|()| Error::internal())?;
            match Relay::new(&self.http, &url, &self.headers, looked_up, budget).run(git, LONGEST_REF_LIST).await {
                Err(Failure::Refused(_)) => {}
                outcome => return outcome,
            }
        }
        Relay::new(&self.http, &self.url, &self.headers, looked_up, budget).run(git, LONGEST_REF_LIST).await
    }

    async fn run_directly(&self, task: &Task<'_>, retries: u32, budget: &Budget) -> Result<Vec<u8>, Failure> {
        let git = |rights, url: &str| task.git(rights, url, budget);
        let git = if self.access.is_user() {
            let git = git(Rights::User, self.url.as_str()).env("GIT_ALLOW_PROTOCOL", "https:http:ssh:file");
            ssh::as_user(git, self.ssh_key.is_some())
        } else {
            let addresses = self.access.egress.resolve(&ssh::host(&self.url)?, ssh::port(&self.url)).await?;
            let git = git(Rights::Sealed, self.url.as_str()).env("GIT_ALLOW_PROTOCOL", "ssh");
            let address = addresses[retries as usize % addresses.len()];
            self.access.ssh.seal(git, &self.url, address, budget.limits.connect_timeout.as_secs())
        };
        match self.ssh_key.as_deref().map(ssh::key_file).transpose()? {
            Some((_folder, key)) => git.env("VALUESD_SSH_KEY", key).output(LONGEST_REF_LIST).await,
            None => git.output(LONGEST_REF_LIST).await,
        }
    }

    /// The user's own git goes direct, with its helpers, unless the request brings what git must not see or lacks.
    fn needs_relay(&self) -> bool {
        let has_credentials = !self.headers.is_empty() || self.url.password().is_some();
        matches!(self.url.scheme(), "http" | "https")
            && (!self.access.is_user() || has_credentials || !self.access.ca_files.is_empty())
    }
}

/// A SHA-1 or a SHA-256.
pub(super) fn is_whole_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && is_hexadecimal(text)
}

pub(super) fn is_hexadecimal(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
