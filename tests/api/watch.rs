//! `--out` and `--watch`.

use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use crate::cli::command;
use crate::support::{Process, eventually, failure, folder, stdout, write};

#[test]
fn the_file_is_replaced_only_by_a_new_answer() {
    let files = folder(&[("app.env", "A=1\n")]);
    let status = |name| std::fs::metadata(files.path().join(name)).unwrap();
    stdout(&mut command(&files, "merge --set a=1 --out v.yaml"));
    let first = status("v.yaml").ino();
    stdout(&mut command(&files, "merge --set a=1 --out v.yaml"));
    failure(&mut command(&files, "merge -f absent.yaml --out v.yaml"));
    assert_eq!(status("v.yaml").ino(), first);
    stdout(&mut command(&files, "envfile app.env --kind Secret --name app --out v.yaml"));
    assert_ne!(status("v.yaml").ino(), first);
    assert_eq!(status("v.yaml").mode() & 0o007, 0);
    assert_eq!(std::fs::read_dir(files.path()).unwrap().count(), 2);
}

#[tokio::test]
async fn watching_outlasts_a_broken_source_and_tells_of_it_once() {
    let files = folder(&[("in.yaml", "a: 1\n")]);
    let read = |name| std::fs::read_to_string(files.path().join(name)).unwrap_or_default();
    let save = |text| {
        write(&files.path().join("next"), text);
        std::fs::rename(files.path().join("next"), files.path().join("in.yaml")).unwrap();
    };
    let log = std::fs::File::create(files.path().join("log")).unwrap();
    let mut watcher =
        Process::start(command(&files, "merge -f in.yaml --out out.yaml --watch --interval 20ms").stderr(log));
    eventually("the first write", async || read("out.yaml") == "a: 1\n").await;
    save("a: [\n");
    eventually("the error", async || read("log").contains("error")).await;
    tokio::time::sleep(Duration::from_millis(300)).await;
    assert_eq!((read("out.yaml").as_str(), read("log").matches("error").count()), ("a: 1\n", 1));
    save("a: 2\n");
    eventually("the second write", async || read("out.yaml") == "a: 2\n").await;
    watcher.terminate();
    assert!(watcher.0.wait().unwrap().success());
}

#[tokio::test]
async fn watching_follows_the_request_file_and_never_takes_a_drained_pipe_for_an_empty_file() {
    let files = folder(&[("request.yaml", "set: [a=1]")]);
    let read = |name| std::fs::read_to_string(files.path().join(name)).unwrap_or_default();
    let mut watch = command(&files, "merge --request request.yaml --out out.yaml --watch --interval 20ms");
    let log = std::fs::File::create(files.path().join("log")).unwrap();
    let _watcher = Process::start(watch.stdin(std::process::Stdio::piped()).stderr(log));
    eventually("the first write", async || read("out.yaml") == "a: 1\n").await;
    write(&files.path().join("next"), "sources: [/dev/stdin]");
    std::fs::rename(files.path().join("next"), files.path().join("request.yaml")).unwrap();
    eventually("the refusal", async || read("log").contains("regular files")).await;
    assert_eq!(read("out.yaml"), "a: 1\n");
}
