//! Projects and comparisons on the page.

use std::path::Path;

use serde_json::json;

use super::browser::{Browser, ENTER, SELECT_ALL, TAB};
use super::{HISTORY, LINES};
use crate::support::git::{Repository, location};
use crate::support::{Service, folder};

const FILES: [(&str, &str); 4] = [
    (
        "team/helmfile.yaml",
        "environments: {default: {values: [test.yaml]}, prod: {values: [prod.yaml]}}\n---\nreleases:
  - {name: shop, namespace: apps, chart: r/shop, values: [shop.yaml.gotmpl]}
  - {name: cache, namespace: apps, chart: r/redis, values: [{size: 1}]}",
    ),
    ("team/test.yaml", "host: test.example"),
    ("team/prod.yaml", "zone: a\nhost: shop.example"),
    ("team/shop.yaml.gotmpl", "port: 80\nurl: {{ .Values.host }}"),
];
const CHANGES: &str = ".change :is(.release, .key, .text, .origin)";

async fn choose_and_follow(browser: &Browser, prefix: &str) {
    browser.sees(".choice:not(:first-child) .name", &["apps/cache", "apps/shop"]).await;
    browser.sees("#environments option", &["default", "prod"]).await;
    browser.press("#environment", &format!("prod{ENTER}")).await;
    browser.press("#release-search", &format!("SHO{ENTER}")).await;
    browser.sees(LINES, &["port: 80", "url: shop.example"]).await;
    browser.click("#lines .line:last-child").await;
    let template = format!("{prefix}shop.yaml.gotmpl:2");
    let environment = format!("{prefix}prod.yaml:2");
    browser.sees(HISTORY, &["set by", &template, "\"shop.example\"", "via", &environment, "\"shop.example\""]).await;
    browser.click("#history li:last-child .place").await;
    browser.sees("#viewer [aria-selected=true] .text", &["host: shop.example"]).await;
    browser.click("#viewer button").await;
    browser.go("refresh").await;
    browser.sees(LINES, &["port: 80", "url: shop.example"]).await;
    assert_eq!(browser.complaints().await, [""; 0]);
}

#[tokio::test]
async fn a_value_of_a_named_project_is_followed_to_its_line() {
    let root = folder(&FILES);
    let service = Service::on_root(root.path());
    let browser = Browser::open(&service.url).await;
    browser.press("#project-location", &format!("team{ENTER}")).await;
    choose_and_follow(&browser, "team/").await;
}

#[tokio::test]
async fn a_picked_folder_is_a_project() {
    let files = folder(&FILES);
    let service = Service::start(&[]);
    let browser = Browser::open(&service.url).await;
    browser.press("#folder", files.path().join("team").to_str().unwrap()).await;
    choose_and_follow(&browser, "").await;

    browser.press("#folder", Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/flux").to_str().unwrap()).await;
    browser.sees("#project-location", &["clusters/production"]).await;
    browser.sees(".choice:not(:first-child) .name", &["apps/shop"]).await;
}

#[tokio::test]
async fn two_environments_are_compared_with_their_origins() {
    let root = folder(&FILES);
    let service = Service::on_root(root.path());
    let browser = Browser::open(&format!("{}/?helmfile=team", service.url)).await;
    browser.click("#compare-by [value=environment]").await;
    browser.sees("#count", &["0 changes"]).await;
    browser.press("#compare-to", &format!("{SELECT_ALL}prod{TAB}")).await;
    let place = "team/shop.yaml.gotmpl:2";
    browser.sees(CHANGES, &["apps/shop", "url", "\"test.example\"", place, "\"shop.example\"", place]).await;
    browser.click(".change:last-child").await;
    browser.sees("#history .place", &[place, "team/test.yaml:1", place, "team/prod.yaml:2"]).await;
    browser.go("back").await;
    browser.sees(LINES, &["host: test.example"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn refs_and_dialects_are_compared() {
    let repository = Repository::new(&[("a.yaml", "tag: a")]);
    repository.git(&["tag", "v1"]);
    repository.commit(&[("a.yaml", "tag: b\n---\nmore: 1")]);
    let host = repository.serve().await;
    let service = Service::open_to_loopback(&[]);
    let address = |rest: &str| format!("{}/?f={}&compare={rest}", service.url, location(&host, "a.yaml"));
    let browser = Browser::open(&address("ref&from=v1&to=main")).await;
    browser.sees(".change .text", &["1", "\"a\"", "\"b\""]).await;
    browser.click(".change:last-child").await;
    browser.click("#history .place").await;
    browser.sees("#viewer .text", &["tag: a"]).await;
    browser.visit(&address("dialect&from=helm3&to=helm4")).await;
    browser.sees(CHANGES, &["more", "1", "a.yaml:3"]).await;
    assert_eq!(browser.run("return document.title", json!([])).await, "valuesd");
}
