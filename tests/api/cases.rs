//! The recorded answers of the real tools, through the real router with an empty root.

use serde_json::Value;

use crate::support::{Service, folder};

fn cases() -> Vec<Value> {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).unwrap();
    let texts: Vec<String> = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let cases: Vec<Value> =
        texts.iter().flat_map(|text| text.lines()).map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(cases.len() > 800);
    cases
}

/// Helm rounds numbers to doubles, so they are compared as doubles unless the case is exact.
fn same(got: &Value, want: &Value, exact: bool) -> bool {
    match (got, want) {
        (Value::Object(got), Value::Object(want)) => {
            got.keys().eq(want.keys()) && got.values().zip(want.values()).all(|(got, want)| same(got, want, exact))
        }
        (Value::Array(got), Value::Array(want)) => {
            got.len() == want.len() && got.iter().zip(want).all(|(got, want)| same(got, want, exact))
        }
        (Value::Number(got), Value::Number(want)) if !exact => got.as_f64() == want.as_f64(),
        _ => got == want,
    }
}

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
    let (service, mut faults) = (Service::on_root(root.path()), Vec::new());
    for case in cases() {
        let reply = service.post(case["path"].as_str().unwrap(), &case["request"]).await;
        let agrees = match case.get("values") {
            Some(values) => reply.status == 200 && same(&reply.ok(), values, case["exact"] == true),
            None => reply.status == 422,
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
    for case in cases().iter().filter(|case| case["path"] == "/merge") {
        let (merged, explained) =
            (service.post("/merge", &case["request"]).await, service.post("/explain", &case["request"]).await);
        assert_eq!(explained.status, merged.status, "{}: {}", case["id"], explained.text);
        if merged.status != 200 {
            continue;
        }
        let (explanation, mut found) = (explained.ok(), Vec::new());
        assert_eq!(explanation["values"], merged.ok(), "{}", case["id"]);
        leaves(&explanation["values"], "", &mut found);
        for (pointer, value) in found {
            let winner = &explanation["origins"][&pointer][0];
            assert!(winner["source"].is_string() && winner["value"] == value, "{} {pointer}: {winner}", case["id"]);
        }
    }
}
