//! The root: what it confines, and that no cache hides an edit.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::support::{Service, eventually, folder, stdout, write};

const LEAST_ENTRY_BYTES: usize = 512;

async fn cache_bytes(service: &Service) -> usize {
    let metrics = service.get("/metrics").await.text;
    metrics.lines().find_map(|line| line.strip_prefix("valuesd_cache_bytes ")).unwrap().parse().unwrap()
}

#[tokio::test]
async fn nothing_outside_the_root_is_read() {
    let outer = folder(&[("outside.yaml", "a: s3cret"), ("root/in.yaml", "a: 1")]);
    let root = outer.path().join("root");
    let outside = outer.path().join("outside.yaml");
    symlink("../outside.yaml", root.join("relative.yaml")).unwrap();
    symlink(&outside, root.join("absolute.yaml")).unwrap();
    symlink("..", root.join("up")).unwrap();
    let service = Service::on_root(&root);
    for path in [
        "../outside.yaml",
        "../absent.yaml",
        outside.to_str().unwrap(),
        "relative.yaml",
        "absolute.yaml",
        "up/outside.yaml",
        "../*.yaml",
        "rel*.yaml",
    ] {
        let template = json!({"name": "t.gotmpl", "content": format!("a: {{{{ readFile {path:?} }}}}")});
        let requests = [
            json!({"sources": [path], "missingFileHandler": "Warn"}),
            json!({"setFile": [format!("a={path}")]}),
            json!({"sources": [template]}),
        ];
        for request in requests.into_iter().take(if path.contains('*') { 1 } else { 3 }) {
            let reply = service.merge(request).await;
            reply.refused(403, "source_forbidden", "outside the root");
            assert!(!reply.text.contains("s3cret") && !reply.text.contains(root.to_str().unwrap()));
        }
    }
}

#[tokio::test]
async fn without_a_root_only_uploads_are_read() {
    let service = Service::start(&[]);
    service.merge(json!({"sources": ["Cargo.toml"], "missingFileHandler": "Warn"})).await.refused(
        403,
        "source_forbidden",
        "--root",
    );
    assert_eq!(
        service.merge(json!({"sources": ["./d/*.yaml"], "files": {"d/a.yaml": "a: 1"}})).await.ok(),
        json!({"a": 1})
    );
}

#[tokio::test]
async fn uploads_lie_on_top_of_the_root() {
    let root =
        folder(&[("d/1.yaml", "one: disk\nlast: 1"), ("d/3.yaml", "three: disk\nlast: 3"), ("x[1].yaml", "x: 1")]);
    let files = json!({"d/1.yaml": "one: upload", "d/2.yaml": "two: upload\nlast: 2"});
    let merged =
        Service::on_root(root.path()).merge(json!({"sources": ["d/*.yaml", "x[1].yaml"], "files": files})).await.ok();
    assert_eq!(merged, json!({"one": "upload", "two": "upload", "three": "disk", "last": 3, "x": 1}));
}

#[tokio::test]
async fn only_regular_files_are_read() {
    let root = folder(&[("d/a.yaml", "")]);
    stdout(std::process::Command::new("mkfifo").arg(root.path().join("pipe")));
    let service = Service::on_root(root.path());
    service.get("/merge?f=pipe").await.refused(422, "invalid_source", "pipe");
    service.get("/merge?f=d").await.refused(422, "invalid_source", "directory");
}

#[tokio::test]
async fn an_edit_or_a_swapped_mount_shows_in_the_next_request() {
    let root = folder(&[("plain.yaml", "a: 0"), ("..v0/values.yaml", "b: 0"), ("..v1/values.yaml", "b: 1")]);
    let at = |name| root.path().join(name);
    symlink("..v0", at("..data")).unwrap();
    symlink("..data/values.yaml", at("values.yaml")).unwrap();
    let service = Service::on_root(root.path());
    // Uploads put the parsed trees in the cache. It then grows only by the files, once they have been left alone.
    let uploads = json!({"sources": ["a", "b"], "files": {"a": "a: 0", "b": "b: 0"}});
    service.merge(uploads).await.ok();
    let with_trees = cache_bytes(&service).await;
    eventually("both files are cached", async || {
        assert_eq!(service.get("/merge?f=plain.yaml&f=values.yaml").await.ok(), json!({"a": 0, "b": 0}));
        cache_bytes(&service).await >= with_trees + 2 * LEAST_ENTRY_BYTES
    })
    .await;
    symlink("..v1", at("..next")).unwrap();
    std::fs::rename(at("..next"), at("..data")).unwrap();
    let modified = std::fs::metadata(at("plain.yaml")).unwrap().modified().unwrap();
    for digit in 1..=9 {
        write(&at("plain.yaml"), format!("a: {digit}"));
        std::fs::File::options().write(true).open(at("plain.yaml")).unwrap().set_modified(modified).unwrap();
        assert_eq!(service.get("/merge?f=plain.yaml&f=values.yaml").await.ok(), json!({"a": digit, "b": 1}));
    }
}

#[tokio::test]
async fn one_requests_overrides_never_reach_the_cached_tree() {
    let root = folder(&[(
        "a.yaml",
        "outer:\n  inner: {kept: a long enough value to be remembered, changed: 0}\n  list: [{k: 0}]\n",
    )]);
    let service = Service::on_root(root.path());
    let plain = service.get("/merge?f=a.yaml").await.text;
    for round in 1..4 {
        let merged =
            service.get(&format!("/merge?f=a.yaml&set=outer.inner.changed={round},outer.list[0].k={round}")).await.ok();
        assert_eq!(
            (&merged["outer"]["inner"]["changed"], &merged["outer"]["list"][0]["k"]),
            (&json!(round), &json!(round))
        );
        assert_eq!(service.get("/merge?f=a.yaml").await.text, plain);
    }
}

#[tokio::test]
async fn files_that_keep_coming_together_merge_as_they_did_the_first_time() {
    let root = folder(&[("a", "m: {x: 1}\nk: {a: 1}"), ("b", "m: text\nk: {b: 2}"), ("c", "k: {a: 3}")]);
    let service = Service::on_root(root.path());
    for round in 0..4 {
        let reply = service.get(&format!("/merge?f=a&f=b&f=c&set=k.r={round}")).await;
        assert_eq!(reply.ok(), json!({"m": "text", "k": {"a": 3, "b": 2, "r": round}}));
        assert_eq!(reply.header("valuesd-warnings"), "1");
        assert_eq!(service.get("/merge?f=c&f=b&f=a").await.ok(), json!({"m": {"x": 1}, "k": {"a": 1, "b": 2}}));
    }
    write(&root.path().join("b"), "k: {b: 9}");
    assert_eq!(service.get("/merge?f=a&f=b&f=c").await.ok(), json!({"m": {"x": 1}, "k": {"a": 3, "b": 9}}));
}
