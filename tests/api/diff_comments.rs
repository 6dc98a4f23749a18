//! What a diff says beside its changes, and in which order a comment has it.

use serde_json::{Value, json};

use crate::support::git::{Repository, location};
use crate::support::{Service, stdout, valuesd, write};

const HELMFILE: &str = "releases:
- {name: broken, chart: r/c, values: [absent.yaml]}
- {name: locked, chart: r/c, values: [{b: 'ref+file://b.txt'}, more.yaml]}
- {name: shop, chart: ./chart, values: [shop.yaml]}";

fn repository() -> Repository {
    Repository::new(&[
        ("helmfile.yaml", HELMFILE),
        ("more.yaml", "a: ref+file://a.txt"),
        ("shop.yaml", "size: 1"),
        ("chart/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}"),
        ("chart/values.yaml", "size: 0\nown: 1\ngone: 1"),
        ("chart/templates/a.yaml", "old"),
        (".gitignore", "ignored"),
    ])
}

/// Under `--keep-going` it fails after it has printed.
fn printed(repository: &Repository, line: &str) -> String {
    let output = valuesd().current_dir(repository.path()).args(line.split(' ')).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_view_own_has_the_defaults_of_a_chart_in_the_repository() {
    let repository = repository();
    let values = |flags: &str| -> Value {
        let line = format!("{flags} --helmfile helmfile.yaml --release shop --set gone=null -o json");
        serde_json::from_str(&printed(&repository, &line)).unwrap()
    };
    let supplied = json!({"gone": null, "size": 1});
    let own = json!({"gone": null, "own": 1, "size": 1});
    assert_eq!([values("merge"), values("merge --view own")], [supplied.clone(), own.clone()]);
    assert_eq!([&values("explain --view supplied")["values"], &values("explain")["values"]], [&supplied, &own]);
    let history = printed(&repository, "explain size --helmfile helmfile.yaml --release shop");
    assert!(history.find("shop.yaml:1").unwrap() < history.find("chart/values.yaml:1").unwrap(), "{history}");
    assert_eq!(printed(&repository, "merge --chart chart --view own --set size=2"), "gone: 1\nown: 1\nsize: 2\n");
    assert_eq!(printed(&repository, "merge --chart chart --view supplied --set size=2"), "size: 2\n");
}

#[test]
fn a_changed_file_that_no_change_comes_from_is_named() {
    let repository = repository();
    let edit = |path: &str, text: &str| write(&repository.path().join(path), text);
    let service = Service::start(&[]);
    let line = "diff --helmfile helmfile.yaml --release shop --base HEAD";
    // Written again, and the same.
    edit("shop.yaml", "size: 1");
    edit("ignored", "");
    assert_eq!(printed(&repository, line), "No changes.\n");

    edit("chart/templates/a.yaml", "new");
    edit("chart/templates/added.yaml", "new");
    for server in [String::new(), format!(" --server {}", service.url)] {
        let text = printed(&repository, &format!("{line}{server}"));
        assert!(text.starts_with("Nothing differs in what was compared, 2 changed files not compared.\n"), "{text}");
    }
    edit("shop.yaml", "size: 2");
    let mut into_file = valuesd();
    into_file.current_dir(repository.path().join("chart"));
    into_file.args("diff --helmfile ../helmfile.yaml --release shop --base HEAD -o json --out out.json".split(' '));
    for _ in 0..2 {
        stdout(&mut into_file);
        let diff: Value =
            serde_json::from_slice(&std::fs::read(repository.path().join("chart/out.json")).unwrap()).unwrap();
        assert_eq!(diff["uncovered"], json!(["templates/a.yaml", "templates/added.yaml"]));
    }
}

#[tokio::test]
async fn a_server_names_such_files_between_two_git_revisions() {
    let repository = repository();
    repository.git(&["tag", "before"]);
    repository.commit(&[("shop.yaml", "size: 2"), ("chart/templates/a.yaml", "new")]);
    let host = repository.serve().await;
    let side = |reference: &str| json!({"helmfile": location(&host, &format!("helmfile.yaml?ref={reference}"))});
    let request = json!({"release": "shop", "from": side("before"), "to": side("main")});
    let diff = Service::open_to_loopback(&[]).post("/diff", &request).await.ok();
    assert_eq!((&diff["changes"][0]["key"], &diff["uncovered"]), (&json!("size"), &json!(["chart/templates/a.yaml"])));
}

#[test]
fn a_comment_leads_with_the_changes_and_says_once_what_both_sides_share() {
    let repository = repository();
    write(&repository.path().join("shop.yaml"), "size: 2");
    let comment =
        printed(&repository, "diff --helmfile helmfile.yaml --base HEAD --keep-going --skip-secrets -o markdown");
    assert!(
        comment.starts_with("**1 change in 1 release, 1 failure on both sides, 2 warnings.**\n\n### `shop`\n"),
        "{comment}"
    );
    let lines_with = |text: &str| comment.lines().filter(|line| line.contains(text)).collect::<Vec<_>>();
    assert_eq!(lines_with("absent.yaml").len(), 1, "{comment}");
    let skipped = "! secrets in 2 files could not be read, and are compared as written: helmfile.yaml, more.yaml [secret_skipped]";
    assert_eq!(lines_with("secret_skipped"), [skipped]);

    write(&repository.path().join("shop.yaml"), "size: [");
    let comment =
        printed(&repository, "diff --helmfile helmfile.yaml --base HEAD --keep-going --skip-secrets -o markdown");
    assert!(comment.starts_with("**Incomplete: 1 failure, ") && comment.contains("shop: shop.yaml:"), "{comment}");
}

#[test]
fn a_charts_new_empty_defaults_are_folded_away() {
    let repository = repository();
    write(
        &repository.path().join("chart/values.yaml"),
        "size: 0\nown: 2\ngone: 1\nlabels: {}\nextra: {env: [], name: ''}\nport: 80",
    );
    let comment = printed(&repository, "diff --chart chart --base HEAD -o markdown");
    let (open, folded) = comment.split_once("<details>").unwrap();
    assert!(open.starts_with("**2 changes, 2 new empty defaults.**") && open.contains("port"), "{comment}");
    assert!(!open.contains("labels") && folded.contains("+ extra, labels\n"), "{comment}");
}

#[test]
fn an_index_edits_the_own_list_of_a_chart_that_helmfile_renders_beforehand() {
    let release = "releases: [{name: shop, chart: ./chart, forceNamespace: apps, set: [{name: 'ports[0]', value: 1}]}]";
    let repository = repository();
    repository.commit(&[("helmfile.yaml", release), ("chart/values.yaml", "ports: [80, 443]")]);
    for view in ["own", "computed"] {
        let values = printed(&repository, &format!("merge --helmfile . --release shop --view {view} -o json"));
        assert_eq!(serde_json::from_str::<Value>(&values).unwrap(), json!({"ports": [1, 443]}), "{view}");
    }
}

#[test]
fn beside_plain_sources_a_project_has_no_defaults_of_its_chart() {
    let line = "diff --from -f shop.yaml --to --helmfile helmfile.yaml --release shop";
    assert_eq!(printed(&repository(), line), "No changes.\n");
    assert!(printed(&repository(), &format!("{line} --view own")).contains("chart/values.yaml:2"));
}
