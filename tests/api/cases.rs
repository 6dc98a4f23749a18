//! The recorded answers of the real tools, through the real router with an empty root.

use serde_json::Value;

use crate::support::cases::{self, same};
use crate::support::{Service, folder};

fn leaves(value: &Value, pointer: &str, found: &mut Vec<(String, Value)>) {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(map) => {
            map.iter().map(|(key, child)| (key.replace('~', "~0").replace('/', "~1"), child)).collect()
        }
        Value::Array(items) => items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
        _ => Vec::new(),
    };
    if children.is_empty() && !pointer.is_empty() {
        found.push((pointer.to_owned(), value.clone()));
    }
    children.into_iter().for_each(|(step, child)| leaves(child, &format!("{pointer}/{step}"), found));
}

#[tokio::test]
async fn every_case_gets_the_real_tools_answer() {
    let root = folder(&[]);
    let service = Service::on_root(root.path());
    let mut faults = Vec::new();
    for case in cases::all() {
        let reply = service.post(case["path"].as_str().unwrap(), &case["request"]).await;
        let agrees = match case.get("values") {
            Some(values) => reply.status == 200 && same(&reply.ok(), values, case["exact"] == true),
            None => reply.status == 422 && serde_json::from_str::<Value>(&reply.text).unwrap()["code"] == case["code"],
        };
        if !agrees {
            faults.push(format!("{}: {} {:.300}", case["id"], reply.status, reply.text));
        }
    }
    assert!(faults.is_empty(), "{} cases differ:\n{}", faults.len(), faults.join("\n"));
}

#[tokio::test]
async fn every_leaf_of_every_case_has_an_origin_that_gives_its_value() {
    let root = folder(&[]);
    let service = Service::on_root(root.path());
    for case in cases::all().iter().filter(|case| case["path"] == "/merge") {
        let merged = service.post("/merge", &case["request"]).await;
        let explained = service.post("/explain?reveal=true", &case["request"]).await;
        assert_eq!(explained.status, merged.status, "{}: {}", case["id"], explained.text);
        if merged.status != 200 {
            explained.refused(422, case["code"].as_str().unwrap(), "");
            continue;
        }
        let explanation = explained.ok();
        let mut found = Vec::new();
        assert_eq!(explanation["values"], merged.ok(), "{}", case["id"]);
        if let Some(code) = case.get("warns") {
            let warnings = explanation["warnings"].as_array().unwrap();
            assert!(warnings.iter().any(|warning| warning["code"] == *code), "{}: {warnings:?}", case["id"]);
        }
        leaves(&explanation["values"], "", &mut found);
        for (pointer, value) in found {
            let winner = &explanation["origins"][&pointer][0];
            assert!(winner["source"].is_string() && winner["value"] == value, "{} {pointer}: {winner}", case["id"]);
        }
    }
}
