//! Many files, and slow repositories beside a healthy one.

use axum::Router;
use futures_util::future::join_all;
use serde_json::{Value, json};

use super::{read, read_optional};
use crate::support::git::Repository;
use crate::support::{Service, Upstream, eventually, folder, stdout, valuesd, write};

const PATIENT: [&str; 4] = ["--fetch-timeout", "10m", "--request-timeout", "10m"];

#[tokio::test]
async fn slow_repositories_do_not_delay_a_healthy_one() {
    let repository = Repository::new(&[("v.yaml", "a: 1")]);
    let healthy = repository.serve().await;
    // Each case is more than there are slots of its kind; the second number is how many of them get one.
    let commit = |number: usize| format!("{number:040}");
    let commits_of_one = (0..14).map(|number| format!("slow.git@v?ref={}", commit(number))).collect();
    let commits_of_many = (0..14).map(|number| format!("slow{number}.git@v?ref={}", commit(1))).collect();
    let branches_of_many = (0..26).map(|number| format!("slow{number}.git@v?ref=main")).collect();
    let cases: [(Vec<String>, usize); 3] = [(commits_of_one, 4), (commits_of_many, 8), (branches_of_many, 16)];
    for (locations, started) in cases {
        let (arrived, arrivals) = tokio::sync::mpsc::unbounded_channel();
        let hang = async move || {
            arrived.send(()).unwrap();
            std::future::pending::<()>().await;
        };
        let slow = Upstream::start(Router::new().fallback(hang)).await;
        let service = Service::open_to_loopback(&PATIENT);
        let stuck = locations.iter().map(|rest| read_optional(&service, format!("git::{}/{rest}", slow.url)));
        let beside = async {
            eventually("the slow fetches hang", async || arrivals.len() >= started).await;
            tokio::time::timeout(std::time::Duration::from_secs(60), read(&service, &healthy, "v.yaml")).await
        };
        tokio::select! {
            replies = join_all(stuck) => panic!("{replies:?}"),
            reply = beside => assert_eq!(reply.expect("it waited for the slow ones").ok(), json!({"a": 1})),
        }
        assert_eq!(arrivals.len(), started);
    }
}

#[tokio::test]
async fn a_commit_too_large_for_a_small_slot_waits_for_a_full_one() {
    let repository = Repository::new(&[]);
    let mut noise = vec![0; 400 << 10];
    rand::fill(&mut noise[..]);
    write(&repository.path().join("large"), noise);
    let commit = repository.commit(&[("v.yaml", "a: 1")]);
    let host = repository.serve().await;
    let slow = Upstream::start(Router::new().fallback(std::future::pending::<()>)).await;
    let service = Service::open_to_loopback(&[&PATIENT[..], &["--max-git-bytes", "1MiB"]].concat());
    let stuck = (0..4).map(|number| read_optional(&service, format!("git::{}/slow.git@v?ref={number:040}", slow.url)));
    let mut stuck = Box::pin(join_all(stuck));
    tokio::select! {
        replies = &mut stuck => panic!("{replies:?}"),
        () = eventually("the full slots are taken", async || slow.requests("/slow.git/info/refs").len() == 4) => {}
    }
    let path = format!("v.yaml?ref={commit}");
    let mut large = Box::pin(read(&service, &host, &path));
    tokio::select! {
        reply = &mut large => panic!("{reply:?}"),
        () = eventually("it is tried", async || !host.requests("/repo.git/git-upload-pack").is_empty()) => {}
    }
    drop(stuck);
    assert_eq!(large.await.ok(), json!({"a": 1}));
    assert_eq!(host.requests("/repo.git/info/refs").len(), 2);
}

#[test]
fn one_process_reads_all_the_files_of_a_request() {
    let repository = Repository::new(&[("empty.yaml", "")]);
    for number in 0..200 {
        write(&repository.path().join(format!("{number}.yaml")), format!("k{number}: {number}"));
    }
    repository.commit(&[]);
    let tools = folder(&[]);
    let log = tools.path().join("log");
    let path = std::env::var("PATH").unwrap();
    let logging_git = format!("#!/bin/sh\necho \"$*\" >> '{}'\nPATH='{path}' exec git \"$@\"\n", log.display());
    write(&tools.path().join("git"), logging_git);
    std::fs::set_permissions(tools.path().join("git"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();

    let source = format!("git::file://{}@*.yaml", repository.path().display());
    let merged = stdout(valuesd().env("PATH", tools.path()).args(["merge", "-o", "json", "-f", &source]));
    let expected: Value = (0..200).map(|number| (format!("k{number}"), number)).collect();
    assert_eq!(serde_json::from_str::<Value>(&merged).unwrap(), expected);
    assert_eq!(std::fs::read_to_string(log).unwrap().matches("cat-file").count(), 1);
}
