//! Which files stand for a revision of the local repository, and that nothing outside it is read.

use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::Value;

use crate::support::git::Repository;
use crate::support::{Service, failure, free_port, stdout, valuesd, write};

fn application(url: &str, revision: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {{name: shop}}
spec: {{source: {{repoURL: '{url}', targetRevision: '{revision}', path: chart, helm: {{valueFiles: [p.yaml]}}}}}}"
    )
}

fn flux(url: &str, reference: &str) -> String {
    format!(
        "apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {{name: flux-system, namespace: flux-system}}
spec: {{url: '{url}', ref: {{{reference}}}}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {{name: apps, namespace: flux-system}}
spec: {{path: ./apps, sourceRef: {{kind: GitRepository, name: flux-system}}}}"
    )
}

/// Gives the Application and the HelmRelease the value `at: MARK`.
fn mark(repository: &Repository, mark: &str) {
    let release =
        "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: shop}, spec: {values: VALUES}}";
    write(&repository.path().join("chart/p.yaml"), format!("at: {mark}"));
    write(&repository.path().join("apps/shop.yaml"), release.replace("VALUES", &format!("{{at: {mark}}}")));
}

/// Each branch and tag has its own mark, and `both` is a branch and a tag. Also gives the id of the commit `old`.
fn repository() -> (Repository, String) {
    let repository = Repository::new(&[("chart/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}")]);
    let commit = |text: &str| {
        mark(&repository, text);
        repository.commit(&[])
    };
    let old = commit("old");
    for (kind, name) in
        [("tag", "v1.2.0"), ("tag", "v1.10.0"), ("tag", "both"), ("branch", "both"), ("branch", "production")]
    {
        commit(&format!("{kind}-{name}"));
        repository.git(&[kind, name]);
    }
    commit("main");
    mark(&repository, "work-tree");
    (repository, old)
}

fn command(repository: &Repository, manifest: &str, line: &str) -> Command {
    write(&repository.path().join("entry.yaml"), manifest);
    let mut command = valuesd();
    command.current_dir(repository.path()).args(line.split(' ')).args(["--manifests", "entry.yaml"]);
    command
}

/// Nothing listens there.
fn unreachable_url() -> String {
    format!("http://127.0.0.1:{}/deploy.git", free_port())
}

#[test]
fn a_pinned_revision_is_read_from_the_clone() {
    let (repository, old) = repository();
    let url = unreachable_url();
    repository.git(&["remote", "add", "origin", &url]);
    let at = |manifest: String| stdout(&mut command(&repository, &manifest, "get at")).trim().to_owned();
    for (revision, expected) in [
        ("HEAD", "work-tree"),
        ("main", "work-tree"),
        ("refs/heads/main", "work-tree"),
        ("production", "branch-production"),
        ("both", "branch-both"),
        ("refs/tags/both", "tag-both"),
        ("v1.2.0", "tag-v1.2.0"),
        ("1.*", "tag-v1.10.0"),
        (&old, "old"),
        (&old[..8], "old"),
    ] {
        assert_eq!(at(application(&url, revision)), expected, "{revision}");
    }
    for (reference, expected) in [
        ("branch: main", "work-tree"),
        ("branch: both", "branch-both"),
        ("tag: both, branch: main", "tag-both"),
        ("semver: '<1.5.0'", "tag-v1.2.0"),
        ("name: refs/heads/production, tag: both", "branch-production"),
        (&format!("commit: '{old}', branch: main"), "old"),
    ] {
        assert_eq!(at(flux(&url, reference)), expected, "{reference}");
    }
    let explained = stdout(&mut command(&repository, &application(&url, "production"), "explain at"));
    assert!(explained.contains("production:chart/p.yaml:1"), "{explained}");

    // The cluster reads the remote's branch, whatever has become of the local one.
    repository.git(&["update-ref", "refs/remotes/origin/production", &old]);
    assert_eq!(at(application(&url, "production")), "old");
}

#[test]
fn the_work_tree_stands_for_the_branches_that_a_change_is_meant_for() {
    let (repository, _) = repository();
    let url = unreachable_url();
    repository.git(&["remote", "add", "origin", &url]);
    repository.git(&["checkout", "-b", "feature"]);
    let at = |revision: &str, flags: &str| {
        stdout(&mut command(&repository, &application(&url, revision), &format!("get at{flags}"))).trim().to_owned()
    };
    assert_eq!(
        [at("feature", ""), at("main", ""), at("production", "")],
        ["work-tree", "work-tree", "branch-production"]
    );
    assert_eq!(at("v1.2.0", &format!(" --local-sources {url}=.")), "work-tree");
    assert_eq!(at("production", " --repository-branch production"), "work-tree");

    repository.git(&["update-ref", "refs/remotes/origin/production", "production"]);
    repository.git(&["symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/production"]);
    assert_eq!([at("production", ""), at("main", "")], ["work-tree", "main"]);

    let manifest = application(&url, "target");
    write(&repository.path().join("entry.yaml"), &manifest);
    repository.commit(&[("chart/p.yaml", "at: target")]);
    repository.git(&["branch", "target"]);
    mark(&repository, "edited");
    let diff = |base: &str| -> Value {
        serde_json::from_str(&stdout(&mut command(&repository, &manifest, &format!("diff --base {base} -o json"))))
            .unwrap()
    };
    assert_eq!(diff("target...")["changes"][0]["to"]["value"], "edited");
    assert_eq!(diff("HEAD")["changes"], serde_json::json!([]));
}

#[test]
fn promoting_a_tag_shows_the_revision_and_the_values_that_come_with_it() {
    let (repository, _) = repository();
    let url = unreachable_url();
    repository.commit(&[("entry.yaml", &flux(&url, "tag: v1.2.0"))]);
    let diff = stdout(&mut command(&repository, &flux(&url, "tag: v1.10.0"), "diff --base HEAD -o json"));
    let diff: Value = serde_json::from_str(&diff).unwrap();
    let (value, setting) = (&diff["changes"][0], &diff["releases"][0]["settings"][0]);
    assert_eq!([&value["to"]["value"], &value["to"]["source"]], ["tag-v1.10.0", "v1.10.0:apps/shop.yaml"]);
    assert_eq!([&setting["key"], &setting["to"]["value"]], ["sourceRevision.tag", "v1.10.0"]);
    assert_eq!(diff["uncovered"], Value::Null);
}

#[test]
fn only_a_branch_that_cannot_be_had_is_read_from_the_work_tree_and_that_is_said() {
    let (repository, _) = repository();
    let url = unreachable_url();
    repository.git(&["remote", "add", "origin", &url]);
    for manifest in [application(&url, "gone"), flux(&url, "branch: gone")] {
        let output = command(&repository, &manifest, "get at").output().unwrap();
        let warning = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.stdout, b"work-tree\n");
        assert!(
            warning.contains("the branch gone is not in the clone") && warning.contains("differs_from_tool"),
            "{warning}"
        );
        repository.commit(&[]);
        let diff = stdout(&mut command(&repository, &manifest, "diff --base HEAD"));
        assert!(diff.contains("the branch gone is not in the clone"), "{diff}");
    }
    for manifest in [application(&url, "v9.0.0"), application(&url, &"a".repeat(40)), flux(&url, "tag: gone")] {
        let (_, error) = failure(&mut command(&repository, &manifest, "get at"));
        assert!(error.contains("is not in the clone"), "{error}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn what_the_clone_lacks_is_fetched_and_a_server_gives_the_same() {
    let (upstream, _) = repository();
    let host = upstream.serve().await;
    let url = host.at("/repo.git");
    let shallow = Repository::new(&[("chart/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}")]);
    shallow.git(&["remote", "add", "origin", &url]);
    shallow.git(&["checkout", "-b", "feature"]);
    mark(&shallow, "work-tree");
    let service = Service::open_to_loopback(&[]);
    for line in ["get at".to_owned(), format!("get at --server {}", service.url)] {
        for (manifest, expected) in [
            (application(&url, "feature"), "work-tree\n"),
            (application(&url, "both"), "branch-both\n"),
            (application(&url, "v1.2.0"), "tag-v1.2.0\n"),
            (flux(&url, "branch: both"), "branch-both\n"),
            (flux(&url, "tag: both"), "tag-both\n"),
        ] {
            let mut get = command(&shallow, &manifest, &line);
            assert_eq!(tokio::task::block_in_place(|| stdout(&mut get)), expected, "{line}\n{manifest}");
        }
    }
}

#[test]
fn nothing_is_read_outside_the_repository_by_a_link_or_by_a_path() {
    let (repository, _) = repository();
    let url = unreachable_url();
    repository.git(&["remote", "add", "origin", &url]);
    let at = |path: &str| repository.path().join(path);
    write(&at("../outside/p.yaml"), "token: planted");
    let refused = |manifest: &str| {
        let (_, error) = failure(&mut command(&repository, manifest, "merge"));
        assert!(error.contains("leads out of the repository") && !error.contains("planted"), "{error}");
    };
    let generating = |file: &str| {
        let settings = format!("resources: [shop.yaml]\nconfigMapGenerator: [{{name: v, files: ['{file}']}}]");
        write(&at("apps/kustomization.yaml"), settings);
        flux(&url, "branch: main")
    };
    refused(&generating("../../outside/p.yaml"));
    refused(&generating(at("../outside/p.yaml").to_str().unwrap()));
    symlink("../../outside", at("apps/folder")).unwrap();
    refused(&generating("folder/p.yaml"));

    std::fs::remove_file(at("chart/p.yaml")).unwrap();
    symlink("../../outside/p.yaml", at("chart/p.yaml")).unwrap();
    refused(&application(&url, "HEAD"));
    repository.commit(&[]);
    repository.git(&["branch", "linked"]);
    refused(&application(&url, "linked"));

    std::fs::remove_file(at("chart/p.yaml")).unwrap();
    write(&at("inside.yaml"), "at: inside");
    symlink(at("inside.yaml"), at("chart/p.yaml")).unwrap();
    assert_eq!(stdout(&mut command(&repository, &application(&url, "HEAD"), "get at")), "inside\n");
}

#[test]
fn each_remote_has_its_own_branches() {
    let (repository, old) = repository();
    let urls = [unreachable_url(), unreachable_url().replace("deploy", "fork")];
    for (remote, url, commit) in [("origin", &urls[0], "production"), ("fork", &urls[1], &old)] {
        repository.git(&["remote", "add", remote, url]);
        repository.git(&["update-ref", &format!("refs/remotes/{remote}/live"), commit]);
    }
    let both = [application(&urls[0], "live"), application(&urls[1], "live").replace("name: shop", "name: trial")];
    let listed = stdout(&mut command(&repository, &both.join("\n---\n"), "releases --with-values -o json"));
    let listed: Value = serde_json::from_str(&listed).unwrap();
    assert_eq!([0, 1].map(|index| &listed["releases"][index]["values"]["at"]), ["branch-production", "old"]);
}
