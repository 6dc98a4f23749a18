//! `valuesd diff --base`, in real work trees.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::git::Repository;
use crate::support::{Service, failure, stdout, valuesd, write};

const HELMFILE: &str = "environments: {default: {values: ['../values/*.yaml']}}
---
releases: [{name: shop, chart: r/c, values: [{{ toJson .Values }}]}]";

fn diff(repository: &Repository, line: &str) -> Command {
    let mut command = valuesd();
    command.current_dir(repository.path()).arg("diff").args(line.split(' '));
    command
}

/// Each change as its pointer, its old value and its new one.
fn changes(command: &mut Command) -> Value {
    let diff: Value = serde_json::from_str(&stdout(command.args(["-o", "json"]))).unwrap();
    let changes = diff["changes"].as_array().unwrap().iter();
    changes.map(|change| json!([change["pointer"], change["from"]["value"], change["to"]["value"]])).collect()
}

#[test]
fn the_base_is_read_without_touching_the_work_tree() {
    let repository = Repository::new(&[
        ("deploy/helmfile.yaml.gotmpl", HELMFILE),
        ("values/a.yaml", "a: 1"),
        ("values/gone.yaml", "g: 1"),
    ]);
    repository.git(&["tag", "--annotate", "--message=first", "v1"]);
    repository.git(&["rm", "values/gone.yaml"]);
    repository.commit(&[("values/a.yaml", "a: 2")]);
    write(&repository.path().join("values/untracked.yaml"), "u: 1");
    let status = repository.git(&["status", "--porcelain"]);
    let service = Service::start(&[]);
    let expected = json!([["/a", 1, 2], ["/g", 1, null], ["/u", null, 1]]);
    for base in ["HEAD~1", "v1", "main@{1}", "v1..."] {
        assert_eq!(changes(&mut diff(&repository, &format!("--helmfile deploy --base {base}"))), expected, "{base}");
    }
    for server in [&[][..], &["--server", &service.url]] {
        let mut from_below = diff(&repository, "--helmfile . --base v1");
        assert_eq!(changes(from_below.current_dir(repository.path().join("deploy")).args(server)), expected);
    }
    assert_eq!(repository.git(&["status", "--porcelain"]), status);
}

#[test]
fn links_are_the_bases_own_and_ignored_files_are_shared() {
    let repository = Repository::new(&[(".gitignore", "local.yaml"), ("one.yaml", "a: 1"), ("two.yaml", "a: 2")]);
    let link = repository.path().join("current.yaml");
    std::os::unix::fs::symlink("one.yaml", &link).unwrap();
    repository.commit(&[("local.yaml", "b: 1")]);
    std::fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink("two.yaml", &link).unwrap();
    let mut command = diff(&repository, "-f current.yaml -f local.yaml --base HEAD");
    assert_eq!(changes(&mut command), json!([["/a", 1, 2]]));
    assert!(String::from_utf8(command.output().unwrap().stderr).unwrap().contains("as they are now: local.yaml"));
}

#[test]
fn a_project_that_is_new_adds_its_releases() {
    let repository = Repository::new(&[("values/a.yaml", "a: 1")]);
    repository.commit(&[("deploy/helmfile.yaml.gotmpl", HELMFILE)]);
    assert!(stdout(&mut diff(&repository, "--helmfile deploy --base HEAD~1")).starts_with("1 release added."));
}

#[test]
fn the_exit_status_tells_changes_from_failures() {
    let repository = Repository::new(&[("a.yaml", "a: 1")]);
    repository.commit(&[("a.yaml", "a: 2")]);
    let status = |line| diff(&repository, line).output().unwrap().status.code().unwrap();
    assert_eq!(status("-f a.yaml --base HEAD~1"), 0);
    assert_eq!(status("-f a.yaml --base HEAD~1 --exit-code"), 3);
    assert_eq!(status("-f a.yaml --base HEAD --exit-code"), 0);
    for (line, code, cause) in [("-f a.yaml --base absent", 1, "revision `absent`"), ("-f a.yaml", 2, "both sides")] {
        let (status, message) = failure(&mut diff(&repository, line));
        assert!(status == code && message.contains(cause), "{message}");
    }
}

#[test]
fn a_folder_of_helmfiles_is_a_project_whatever_their_names() {
    let helmfile = |number| format!("releases: [{{name: a, chart: r/c, values: [{{k: {number}}}]}}]");
    let repository = Repository::new(&[("deploy/prod.yaml", &helmfile(1))]);
    write(&repository.path().join("deploy/prod.yaml"), helmfile(2));
    write(&repository.path().join("deploy/helmfile-notes.md"), "notes");
    assert_eq!(changes(&mut diff(&repository, "--helmfile deploy --base HEAD")), json!([["/k", 1, 2]]));
}

#[test]
fn a_flag_that_only_the_last_side_gets_is_pointed_out() {
    let repository = Repository::new(&[("helmfile.yaml", "releases: [{name: a, chart: r/c}, {name: b, chart: r/c}]")]);
    let output = diff(&repository, "--helmfile . --base HEAD --to --release a --keep-going").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert!(String::from_utf8(output.stderr).unwrap().contains("only one side has --release"));
}
