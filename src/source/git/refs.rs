//! Which object a `ref` means.

use super::location::is_ref_name;
use super::process::Git;
use super::upstream::{Upstream, is_hexadecimal, is_whole_id};
use crate::budget::Budget;
use crate::report::Result;

/// Whether a name needs no guess at its kind.
pub(super) fn is_whole_name(name: &str) -> bool {
    name == "HEAD" || name.starts_with("refs/")
}

/// The id that a name has now, if it has one.
pub(super) async fn find(upstream: &Upstream, name: &str, budget: &Budget) -> Result<Option<String>> {
    if !upstream.is_local() {
        return find_ref(upstream, name, budget).await;
    }
    // A local repository has an `origin` of its own.
    if is_ref_name(name)
        && !name.starts_with("origin/")
        && let Some(id) = find_ref(upstream, name, budget).await?.filter(|id| is_whole_id(id))
    {
        return Ok(Some(id));
    }
    match find_revision(upstream, name, budget).await {
        Some(id) => Ok(Some(id)),
        None => find_ref(upstream, name, budget).await,
    }
}

/// Anything that `git rev-parse` takes, such as `HEAD~1`.
async fn find_revision(upstream: &Upstream, revision: &str, budget: &Budget) -> Option<String> {
    let git = Git::in_users_repository(&upstream.url.to_file_path().ok()?, &budget.limits);
    let printed = git.args(&["rev-parse", "--verify", "--end-of-options", revision]).output(128).await.ok()?;
    Some(String::from_utf8_lossy(&printed).trim().to_owned()).filter(|id| is_whole_id(id))
}

/// A name that is no ref, but could begin a commit's id, stands for itself.
async fn find_ref(upstream: &Upstream, name: &str, budget: &Budget) -> Result<Option<String>> {
    let candidates = candidates(name);
    let candidates: Vec<&str> = candidates.iter().map(String::as_str).collect();
    let listed = upstream.list(&candidates, budget).await?;
    let id_of = |name: &&str| listed.lines().find_map(|line| id_in(line, name));
    let mut found = candidates.iter().find_map(id_of);
    // helmfile checks out in a clone, where the default branch alone is local, and so comes before a tag.
    if let [tag, branch, ..] = &candidates[..]
        && id_of(tag).is_some()
        && id_of(branch).is_some()
        && is_default(upstream, branch, budget).await?
    {
        found = id_of(branch);
    }
    let could_be_id = name.len() >= 4 && is_hexadecimal(name);
    Ok(found.or(could_be_id.then_some(name)).map(str::to_ascii_lowercase))
}

/// As in `git checkout`, a tag comes before a branch.
fn candidates(name: &str) -> Vec<String> {
    if is_whole_name(name) {
        return vec![name.to_owned()];
    }
    let mut candidates = vec![format!("refs/tags/{name}"), format!("refs/heads/{name}")];
    candidates.extend(name.strip_prefix("origin/").map(|branch| format!("refs/heads/{branch}")));
    candidates
}

fn id_in<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    let (id, listed) = line.split_once('\t')?;
    (listed == name && is_whole_id(id)).then_some(id)
}

async fn is_default(upstream: &Upstream, branch: &str, budget: &Budget) -> Result<bool> {
    let listed = upstream.list(&["HEAD"], budget).await?;
    Ok(listed.lines().any(|line| line == format!("ref: {branch}\tHEAD")))
}
