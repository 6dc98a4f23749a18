//! `git::file://`, which takes a relative path and any revision.

use crate::support::git::Repository;
use crate::support::{failure, stdout, valuesd};

#[test]
fn a_local_repository_takes_any_revision() {
    let repository = Repository::new(&[("env/v.yaml", "a: 1")]);
    repository.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    let second = repository.commit(&[("env/v.yaml", "a: 2")]);
    repository.commit(&[("env/v.yaml", "a: 3")]);
    let merge = |folder: &str, source: String| {
        let mut merge = valuesd();
        merge.current_dir(repository.path().join(folder)).args(["merge", "-f", &source]);
        merge
    };
    let revisions = [("HEAD", 3), ("HEAD~1", 2), ("main^^", 1), ("@{1}", 2), (&second[..7], 2), ("origin/main", 1)];
    for (revision, number) in revisions {
        let source = format!("git::file://.@env/v.yaml?ref={revision}");
        assert_eq!(stdout(&mut merge(".", source)), format!("a: {number}\n"), "{revision}");
    }
    for top in ["..", "./..", repository.path().to_str().unwrap()] {
        assert_eq!(stdout(&mut merge("env", format!("git::file://{top}@env/v.yaml?ref=HEAD~2"))), "a: 1\n");
    }
    for (folder, source, cause) in [
        (".", "git::file://.@env/v.yaml?ref=HEAD~9", "git::file://.@env/v.yaml?ref=HEAD~9: the repository has no such"),
        (".", "git::file://.@env/v.yaml?ref=HEAD:env", "no such branch, tag or commit"),
        (".", "git::file://.@env/v.yaml?ref=--all", "not the name"),
        ("env", "git::file://.@v.yaml?ref=HEAD~1", "top of a work tree"),
        (".", "git::file://env@v.yaml", "git::file://./relative"),
    ] {
        let (_, complaint) = failure(&mut merge(folder, source.to_owned()));
        assert!(complaint.contains(cause), "{source}: {complaint}");
    }
}

#[test]
fn a_shallow_clone_is_read() {
    let repository = Repository::new(&[("v.yaml", "a: 1")]);
    repository.commit(&[("v.yaml", "a: 2")]);
    repository.commit(&[("v.yaml", "a: 3")]);
    repository.git(&["clone", "--depth=2", &format!("file://{}", repository.path().display()), "shallow"]);
    let mut merge = valuesd();
    merge.current_dir(repository.path()).args(["merge", "-f", "git::file://./shallow@v.yaml?ref=HEAD~1"]);
    assert_eq!(stdout(&mut merge), "a: 2\n");
}
