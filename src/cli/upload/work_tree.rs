//! What git says of a local folder: which work tree it is in, and which files it does not ignore.

use std::fs;
use std::path::{Path, PathBuf};

use crate::budget::Budget;
use crate::folder;
use crate::report::{Error, Result};
use crate::source::LocalGit;

pub(super) struct Listed {
    pub path: String,
    pub bytes: u64,
}

/// The top of the work tree that holds a folder, spelled from that folder's own path.
pub(super) fn top(directory: &str) -> Option<String> {
    let levels = std::path::absolute(directory).ok()?.components().count();
    let above = std::iter::successors(Some(folder::clean(directory)), |below| Some(folder::join(below, "..")));
    above.take(levels).find(|candidate| Path::new(candidate).join(".git").exists())
}

/// Whether a folder is in a work tree that does not ignore it.
pub(super) fn is_kept(directory: &str) -> Result<bool> {
    let Some(top) = top(directory) else { return Ok(false) };
    Ok(top == folder::clean(directory) || !is_ignored(directory, ".")?)
}

/// The files below a folder that git does not ignore. Outside a work tree, its `.gitignore` files still count.
pub(super) fn files(directory: &str, is_in_work_tree: bool, budget: &Budget) -> Result<Vec<Listed>> {
    let bounds = [top(directory).as_deref().unwrap_or("."), directory].map(|bound| fs::canonicalize(bound).ok());
    let mut listing =
        Listing { bounds: bounds.into_iter().flatten().collect(), open: Vec::new(), files: Vec::new(), budget };
    listing.add(directory, is_in_work_tree)?;
    Ok(listing.files)
}

/// One file, unless git ignores it.
pub(super) fn file(path: &str, is_in_work_tree: bool) -> Result<Option<Listed>> {
    if is_in_work_tree && is_ignored(&folder::parent(path), folder::base_name(path))? {
        return Ok(None);
    }
    let status = fs::metadata(path).ok().filter(fs::Metadata::is_file);
    Ok(status.map(|status| Listed { path: path.to_owned(), bytes: status.len() }))
}

struct Listing<'a> {
    /// A link to a folder outside these is not followed.
    bounds: Vec<PathBuf>,
    /// The folders that are being listed, to which a link must not lead back.
    open: Vec<PathBuf>,
    files: Vec<Listed>,
    budget: &'a Budget,
}

impl Listing<'_> {
    fn add(&mut self, directory: &str, is_in_work_tree: bool) -> Result<()> {
        let Ok(real) = fs::canonicalize(directory) else { return Ok(()) };
        let leads_back = self.open.iter().any(|open| open.starts_with(&real));
        if leads_back || !self.bounds.iter().any(|bound| real.starts_with(bound)) {
            return Ok(());
        }
        self.open.push(real);
        self.budget.check_depth(self.open.len())?;
        self.budget.take_turn()?;
        for name in names(directory, is_in_work_tree).map_err(|error| error.in_source(directory))? {
            self.budget.nodes(1)?;
            let path = folder::join(directory, &name);
            match fs::metadata(&path) {
                Ok(status) if status.is_file() => self.files.push(Listed { path, bytes: status.len() }),
                // A submodule, another repository or a link.
                Ok(status) if status.is_dir() => {
                    self.add(&path, is_in_work_tree || Path::new(&path).join(".git").exists())?;
                }
                // A tracked file that was deleted, or a broken link.
                _ => {}
            }
        }
        self.open.pop();
        Ok(())
    }
}

fn names(directory: &str, is_in_work_tree: bool) -> Result<Vec<String>> {
    const LIST: [&str; 5] = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
    let printed = if is_in_work_tree {
        LocalGit::new(directory, &LIST).output()
    } else {
        let repository = empty_repository()?;
        // Nothing says that such a folder holds a project alone, and hidden folders are where keys are kept.
        let list = LocalGit::new(directory, &[&LIST[..], &["--exclude=.*/"]].concat());
        list.env("GIT_DIR", repository.path()).env("GIT_WORK_TREE", ".").output()
    };
    let printed = printed.map_err(|error| unlisted(error.detail()))?;
    let names = printed.split(|byte| *byte == 0).filter(|name| !name.is_empty());
    Ok(names.filter_map(|name| String::from_utf8(name.to_vec()).ok()).collect())
}

fn empty_repository() -> Result<tempfile::TempDir> {
    let repository = tempfile::tempdir().map_err(|error| unlisted(&error.kind().to_string()))?;
    let init = LocalGit::new(repository.path(), &["init", "--quiet", "--bare", "--template="]);
    init.output().map_err(|error| unlisted(error.detail()))?;
    Ok(repository)
}

fn is_ignored(directory: &str, name: &str) -> Result<bool> {
    let check = LocalGit::new(directory, &["check-ignore", "--quiet", "--", name]);
    check.succeeds().map_err(|error| unlisted(error.detail()))
}

fn unlisted(cause: &str) -> Error {
    Error::invalid_source(format!("the project's files cannot be listed for --server: {cause}"))
}
