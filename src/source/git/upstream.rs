//! One repository as one caller reaches it: finding what a ref points at, and fetching that.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use http::HeaderMap;
use url::Url;

use super::failure::Failure;
use super::process::{Git, Rights};
use super::relay::Relay;
use super::{GitLocation, ssh};
use crate::budget::Budget;
use crate::report::{Error, Result};
use crate::source::http::{Client, pause_before_retry};
use crate::source::{Access, Digest};

const LONGEST_REF_LIST: usize = 1 << 20;

pub(super) struct Upstream {
    /// Of the URL and every credential. Callers share nothing unless it is equal.
    pub identity: Digest,
    url: Url,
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
        let (access, http) = (Arc::clone(access), Arc::clone(http));
        Ok(Self { identity: Digest::of(identity), url, headers: headers.clone(), ssh_key, access, http })
    }

    /// The id that a ref has now. A name that is no ref, but could begin a commit's id, stands for itself.
    pub async fn find(&self, name: &str, budget: &Budget) -> Result<String> {
        let is_whole = name == "HEAD" || name.starts_with("refs/");
        // As in `git checkout`, a tag comes before a branch.
        let mut candidates = vec![format!("refs/tags/{name}"), format!("refs/heads/{name}")];
        candidates.extend(name.strip_prefix("origin/").map(|branch| format!("refs/heads/{branch}")));
        let (candidates, command) = if is_whole {
            (vec![name.to_owned()], &["ls-remote"][..])
        } else {
            (candidates, &["ls-remote", "--heads", "--tags"][..])
        };
        let patterns: Vec<&str> = candidates.iter().map(String::as_str).collect();
        let listed = self.run(None, command, &patterns, budget).await?;
        let listed = String::from_utf8_lossy(&listed);
        let id_of = |name: &&str| listed.lines().find_map(|line| line.strip_suffix(name)?.strip_suffix('\t'));
        let mut found = patterns.iter().find_map(id_of);
        // helmfile checks out in a clone, where the default branch alone is local, and so comes before a tag.
        if let [tag, branch, ..] = &patterns[..]
            && id_of(tag).is_some()
            && id_of(branch).is_some()
            && self.is_default(branch, budget).await?
        {
            found = id_of(branch);
        }
        let found = found.filter(|id| is_whole_id(id));
        let found = found.or_else(|| (name.len() >= 4 && is_hexadecimal(name)).then_some(name));
        found.map(str::to_ascii_lowercase).ok_or_else(|| Failure::NoCommit.into())
    }

    async fn is_default(&self, branch: &str, budget: &Budget) -> Result<bool> {
        let listed = self.run(None, &["ls-remote", "--symref"], &["HEAD"], budget).await?;
        Ok(String::from_utf8_lossy(&listed).lines().any(|line| line == format!("ref: {branch}\tHEAD")))
    }

    /// Fetches one commit, or the tag of one, into an empty repository.
    pub async fn fetch(&self, id: &str, directory: &Path, budget: &Budget) -> Result<()> {
        let fetch = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--depth=1"];
        if is_whole_id(id) {
            match self.run(Some(directory), &fetch, &[id], budget).await {
                Err(Failure::NoCommit) => {}
                outcome => return Ok(outcome.map(drop)?),
            }
        }
        // No host looks up a shortened id, and old ones hand out only what a ref points at.
        let everything = ["refs/heads/*:refs/fetched/heads/*", "refs/tags/*:refs/fetched/tags/*"];
        Ok(self.run(Some(directory), &fetch[..fetch.len() - 1], &everything, budget).await.map(drop)?)
    }

    /// Without a directory it is a look-up, for which git holds the host's whole reply in memory.
    async fn run(
        &self,
        directory: Option<&Path>,
        command: &[&str],
        refs: &[&str],
        budget: &Budget,
    ) -> Result<Vec<u8>, Failure> {
        let longest_reply = if directory.is_some() { usize::MAX } else { budget.limits.max_git_bytes / 8 };
        let directory = directory.unwrap_or(Path::new("/dev/null"));
        let git =
            |rights, url: &str| Git::new(directory, rights, &budget.limits).args(command).args(&["--", url]).args(refs);
        let (started, mut retries) = (Instant::now(), 0);
        loop {
            match self.attempt(git, longest_reply, retries, budget).await {
                Err(Failure::Passing(error)) => {
                    tokio::time::sleep(pause_before_retry(retries, None, started, budget).ok_or(error)?).await;
                }
                outcome => return outcome,
            }
            retries += 1;
        }
    }

    async fn attempt(
        &self,
        git: impl Fn(Rights, &str) -> Git,
        longest_reply: usize,
        retries: u32,
        budget: &Budget,
    ) -> Result<Vec<u8>, Failure> {
        if self.needs_relay() {
            let relay = Relay::new(&self.http, &self.url, &self.headers, longest_reply, budget);
            return relay.run(|url| git(Rights::Sealed, url), LONGEST_REF_LIST).await;
        }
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
        let has_credentials = !self.headers.is_empty() || self.url.authority().contains('@');
        matches!(self.url.scheme(), "http" | "https")
            && (!self.access.is_user() || has_credentials || !self.access.ca_files.is_empty())
    }
}

/// A SHA-1 or a SHA-256.
pub(super) fn is_whole_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && is_hexadecimal(text)
}

fn is_hexadecimal(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
