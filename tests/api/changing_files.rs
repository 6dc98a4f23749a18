//! A project whose files change while it is read is never answered from two versions.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::json;

use crate::support::git::Repository;
use crate::support::{Service, folder, stdout, valuesd, write};

const FILES: usize = 8;

/// A helmfile whose one release takes a key from each of several files, all with this value.
fn project(version: &str) -> Vec<(String, String)> {
    let names: Vec<String> = (0..FILES).map(|number| format!("{number}.yaml")).collect();
    let helmfile =
        format!("releases: [{{name: shop, chart: r/c, values: [{}, {{own: {version}}}]}}]", names.join(", "));
    let values = names.iter().enumerate().map(|(number, name)| (name.clone(), format!("key{number}: {version}")));
    values.chain([("helmfile.yaml".to_owned(), helmfile)]).collect()
}

/// Sends requests while `change` is called again and again. Each answer must be of one version, and both must come.
async fn assert_unmixed(root: &Path, requests: usize, change: impl Fn(&str) + Sync) {
    let service = Service::on_root(root);
    let is_done = AtomicBool::new(false);
    let ask = async {
        let mut replies = Vec::new();
        for _ in 0..requests {
            replies.push(service.merge(json!({"helmfile": "helmfile.yaml", "release": "shop"})).await);
        }
        replies
    };
    let replies = tokio::task::block_in_place(|| {
        std::thread::scope(|scope| {
            let versions = ["new", "old"].into_iter().cycle();
            scope.spawn(|| versions.take_while(|_| !is_done.load(Ordering::Relaxed)).for_each(&change));
            let replies = tokio::runtime::Handle::current().block_on(ask);
            is_done.store(true, Ordering::Relaxed);
            replies
        })
    });
    let mut seen = std::collections::BTreeSet::new();
    for reply in replies {
        let values = reply.ok();
        let versions: Vec<_> = values.as_object().unwrap().values().collect();
        assert_eq!(versions, vec![&values["own"]; FILES + 1]);
        seen.insert(values["own"].to_string());
    }
    assert_eq!(seen.len(), 2);
}

/// The files are laid out as Kubernetes mounts a ConfigMap.
#[tokio::test(flavor = "multi_thread")]
async fn a_link_that_is_swapped_under_requests_mixes_nothing() {
    let root = folder(&[]);
    let at = |path: &str| root.path().join(path);
    for version in ["old", "new"] {
        project(version).iter().for_each(|(name, text)| write(&at(&format!("..{version}/{name}")), text));
    }
    project("old").iter().for_each(|(name, _)| symlink(format!("..data/{name}"), at(name)).unwrap());
    symlink("..old", at("..data")).unwrap();
    let swap = |version: &str| {
        symlink(format!("..{version}"), at("..next")).unwrap();
        std::fs::rename(at("..next"), at("..data")).unwrap();
        std::thread::sleep(Duration::from_micros(300));
    };
    assert_unmixed(root.path(), 300, swap).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_checkout_under_requests_mixes_nothing() {
    let repository = Repository::new(&[]);
    for version in ["old", "new"] {
        repository.git(&["checkout", "-b", version]);
        let files = project(version);
        repository.commit(&files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect::<Vec<_>>());
    }
    let check_out = |version: &str| {
        repository.git(&["checkout", version]);
        std::thread::sleep(Duration::from_millis(20));
    };
    assert_unmixed(&repository.path(), 150, check_out).await;
}

/// The template's own program is what changes the file, after the file has been read.
#[test]
fn a_file_that_changes_after_it_was_read_is_read_again_and_a_pipe_keeps_what_it_gave() {
    let files = folder(&[
        ("helmfile.yaml", "releases: [{name: shop, chart: r/c, values: [a.yaml, edit.gotmpl, b.yaml]}]"),
        ("a.yaml", "a: old\n"),
        ("b.yaml", "b: old\n"),
        ("edit.gotmpl", r#"{{ exec "sh" (list "-c" "grep -q new a.yaml || sed -i s/old/new/ a.yaml b.yaml") }}"#),
    ]);
    let (reader, mut writer) = std::io::pipe().unwrap();
    std::io::Write::write_all(&mut writer, b"piped: 1\n").unwrap();
    drop(writer);
    let mut merge = valuesd();
    merge.current_dir(files.path()).stdin(reader);
    merge.args("merge --helmfile . --release shop --allow-exec -f /dev/stdin".split(' '));
    assert_eq!(stdout(&mut merge), "a: new\nb: new\npiped: 1\n");
}
