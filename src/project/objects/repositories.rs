//! Where the paths in manifests start, and which git URLs stand for files that are at hand.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::Reader;
use crate::budget::Budget;
use crate::inputs::Inputs;
use crate::project::Options;
use crate::report::{Error, Result};
use crate::source::{Location, SourcePath};
use crate::work::Once;

/// What would end a part of a git location.
const SEPARATORS: &AsciiSet = &CONTROLS.add(b'%').add(b'&').add(b'#').add(b'?');

pub(super) struct Repositories {
    root: SourcePath,
    /// The `localSources`: a Flux source's name or a URL, and its files.
    local: Vec<(String, SourcePath)>,
    own_remotes: Once<Vec<String>>,
}

impl Repositories {
    pub fn new(options: &Options<'_>, inputs: &Inputs) -> Result<Self> {
        let entry = &options.entry;
        let mut local = Vec::new();
        for source in options.local_sources {
            let misspelt = || Error::invalid_request("write a local source as KIND/NAMESPACE/NAME=PATH or URL=PATH");
            let (name, path) =
                source.split_once('=').filter(|(name, _)| name.contains(['/', ':'])).ok_or_else(misspelt)?;
            local.push((name.to_owned(), inputs.loader.locate(path, &inputs.loader.local("."))?));
        }
        let root = options.repository_root.clone().or_else(|| work_tree(entry, inputs)).unwrap_or_else(|| {
            let is_commit = matches!(entry.location(), Some(Location::Git(_)));
            if is_commit { entry.top() } else { inputs.loader.local(".") }
        });
        Ok(Self { root, local, own_remotes: Once::default() })
    }
}

impl Reader<'_> {
    pub fn root(&self) -> &SourcePath {
        &self.repositories.root
    }

    /// The files of the `localSources` entry with this name.
    pub fn local_source(&self, name: &str) -> Option<SourcePath> {
        self.repositories.local.iter().rfind(|(known, _)| known == name).map(|(_, path)| path.clone())
    }

    /// The files that stand for a repository: a `localSources` entry, or the root if it is a checkout of it.
    pub fn local_repository(&self, url: &str) -> Option<SourcePath> {
        let wanted = identity(url);
        if let Some((_, path)) = self.repositories.local.iter().rfind(|(known, _)| identity(known) == wanted) {
            return Some(path.clone());
        }
        self.own_remotes().contains(&wanted).then(|| self.root().clone())
    }

    /// Whether git says which repository the root is. A remote that is a folder on this disk does not.
    pub fn root_has_remote(&self) -> bool {
        self.own_remotes().iter().any(|remote| !remote.starts_with(['/', '.']) && !remote.starts_with("git::"))
    }

    fn own_remotes(&self) -> &[String] {
        self.repositories.own_remotes.get_or_init(|| remotes(self.root(), self.budget()))
    }

    /// The top of a git repository, which is fetched unless it is at hand.
    pub fn repository(&self, url: &str, revision: Option<&str>) -> Result<SourcePath> {
        match self.local_repository(url) {
            Some(path) => Ok(path),
            None => self.inputs.loader.locate(&git_location(url, revision), self.root()),
        }
    }
}

/// The location of a repository's top. The URL may be in scp's form, `git@host:org/repo`.
pub(crate) fn git_location(url: &str, revision: Option<&str>) -> String {
    let url = match url.split_once(':') {
        Some((host, path)) if !url.contains("://") => format!("ssh://{host}/{}", path.trim_start_matches('/')),
        _ => url.to_owned(),
    };
    match revision {
        Some(revision) => format!("git::{url}?ref={}", utf8_percent_encode(revision, SEPARATORS)),
        None => format!("git::{url}"),
    }
}

/// `host/org/repo`, which is the same over https and ssh.
pub(crate) fn identity(url: &str) -> String {
    let location = git_location(url, None).to_lowercase();
    let rest = location.split_once("://").map_or(location.as_str(), |(_, rest)| rest);
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let host = authority.rsplit('@').next().unwrap_or_default();
    let host = host.strip_suffix(":22").or(host.strip_suffix(":443")).unwrap_or(host);
    let path = path.split(['@', '?']).next().unwrap_or_default();
    format!("{host}/{}", path.trim_end_matches('/').trim_end_matches(".git"))
}

/// The top of the work tree that holds a command's entry.
fn work_tree(entry: &SourcePath, inputs: &Inputs) -> Option<SourcePath> {
    if !inputs.loader.is_user() || entry.location().is_some() {
        return None;
    }
    let levels = std::path::absolute(entry.path()).ok()?.components().count();
    let mut above = std::iter::successors(Some(entry.join(".")), |folder| Some(folder.join(".."))).take(levels);
    above.find(|folder| matches!(folder.join(".git").kind(inputs.budget()), Ok(Some(_))))
}

fn remotes(root: &SourcePath, budget: &Budget) -> Vec<String> {
    if root.location().is_some() {
        return vec![identity(root.top().label().trim_start_matches("git::"))];
    }
    // These files may hold credentials, so they stay out of the request's record.
    let read = |path: SourcePath| Some(path.read_as(path.label(), budget).ok()?.text().ok()?.trim().to_owned());
    let linked_config = || {
        let own = root.join(read(root.join(".git"))?.strip_prefix("gitdir: ")?);
        read(own.join(&read(own.join("commondir")).unwrap_or_default()).join("config"))
    };
    let config = read(root.join(".git/config")).or_else(linked_config).unwrap_or_default();
    let mut urls = Vec::new();
    let mut is_in_remote = false;
    for line in config.lines().map(str::trim) {
        if line.starts_with('[') {
            is_in_remote = line.starts_with("[remote ");
        } else if let Some((key, url)) = line.split_once('=')
            && is_in_remote
            && key.trim() == "url"
        {
            urls.push(identity(url.trim().trim_matches('"')));
        }
    }
    urls
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_repository_has_one_identity() {
        let urls = ["https://u:p@Host.example/o/r.git/", "ssh://git@host.example:22/o/r", "git@host.example:o/r.git"];
        assert_eq!(urls.map(identity), ["host.example/o/r"; 3]);
        assert_ne!(identity("https://host.example:8443/o/r"), "host.example/o/r");
    }
}
