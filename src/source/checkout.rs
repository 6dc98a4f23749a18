//! What the files in `.git` say of a work tree: which repository it is of, and which branches it stands for.

use super::path::SourcePath;
use crate::budget::Budget;

/// Where git does not name the default branch, as in most CI checkouts, it is one of these.
const USUAL_DEFAULTS: [&str; 2] = ["main", "master"];

pub(crate) struct Checkout {
    pub remotes: Vec<GitRemote>,
    /// The branch that is checked out, and the default one. Changes in the work tree are meant for these.
    pub branches: Vec<String>,
}

pub(crate) struct GitRemote {
    pub name: String,
    pub url: String,
}

impl Checkout {
    /// A folder that is no work tree has no remotes, and stands for the usual default branches.
    pub fn read(top: &SourcePath, budget: &Budget) -> Self {
        // These files may hold credentials, so an explanation does not list them.
        let read = |path: SourcePath| Some(path.read_as(path.label(), budget).ok()?.text().ok()?.trim().to_owned());
        let own = top.join(git_folder(&read(top.join(".git")).unwrap_or_default()));
        // A linked work tree's own folder names the shared one.
        let shared = own.join(&read(own.join("commondir")).unwrap_or_default());

        let remotes = remotes_in(&read(shared.join("config")).unwrap_or_default());
        let points_to =
            |file: SourcePath, folder: &str| Some(read(file)?.strip_prefix(&format!("ref: {folder}/"))?.to_owned());
        let default_of = |remote: &GitRemote| {
            let folder = format!("refs/remotes/{}", remote.name);
            points_to(shared.join(&folder).join("HEAD"), &folder)
        };
        let checked_out = points_to(own.join("HEAD"), "refs/heads");
        let mut branches: Vec<String> = remotes.iter().filter_map(default_of).collect();
        if branches.is_empty() && !checked_out.as_deref().is_some_and(|branch| USUAL_DEFAULTS.contains(&branch)) {
            branches = Self::usual_defaults();
        }
        branches.extend(checked_out.filter(|branch| !branches.contains(branch)));
        Self { remotes, branches }
    }

    pub fn usual_defaults() -> Vec<String> {
        USUAL_DEFAULTS.map(str::to_owned).into()
    }
}

/// Git's folder from the top of a work tree, given the text of `.git`. That is a file in a linked work tree or a submodule.
pub(super) fn git_folder(text: &str) -> &str {
    text.trim().strip_prefix("gitdir: ").unwrap_or(".git")
}

fn remotes_in(config: &str) -> Vec<GitRemote> {
    let mut remotes = Vec::new();
    let mut remote = None;
    for line in config.lines().map(str::trim) {
        if line.starts_with('[') {
            remote = line.strip_prefix("[remote \"").and_then(|rest| rest.split('"').next());
        } else if let (Some(name), Some((key, url))) = (remote, line.split_once('='))
            && key.trim() == "url"
        {
            remotes.push(GitRemote { name: name.to_owned(), url: url.trim().trim_matches('"').to_owned() });
        }
    }
    remotes
}
