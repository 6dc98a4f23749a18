//! Origins and warnings.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::Service;

fn layers(texts: &[&str]) -> Value {
    texts.iter().enumerate().map(|(index, text)| json!({"name": format!("{index}.yaml"), "content": text})).collect()
}

/// Each entry as `source:line=value`.
fn history(explanation: &Value, pointer: &str) -> Vec<String> {
    let entries = explanation["origins"][pointer].as_array().unwrap_or_else(|| panic!("no {pointer} in {explanation}"));
    let line = |entry: &Value| entry["line"].as_u64().map(|line| format!(":{line}")).unwrap_or_default();
    entries
        .iter()
        .map(|entry| format!("{}{}={}", entry["source"].as_str().unwrap(), line(entry), entry["value"]))
        .collect()
}

#[tokio::test]
async fn an_explanation_has_the_winner_what_it_overrode_and_the_digests() {
    let service = Service::start(&[]);
    let request = json!({"sources": layers(&["image:\n  tag: 1.10\n"]), "set": ["image.tag=1.4.2"]});
    let explanation = service.post("/explain", &request).await.ok();
    let merged = service.merge(request).await;
    let digest = |text: &str| format!("sha256:{}", data_encoding::HEXLOWER.encode(&Sha256::digest(text)));
    let origins = json!([{"source": "set[0]", "flag": "--set image.tag=1.4.2", "value": "1.4.2"}, {"source": "0.yaml", "line": 2, "column": 3, "value": 1.1}]);
    assert_eq!(explanation["origins"], json!({"/image/tag": origins}));
    assert_eq!(explanation["digest"], digest(&merged.text));
    assert_eq!(explanation["sources"], json!([{"name": "0.yaml", "digest": digest("image:\n  tag: 1.10\n")}]));
    let warning = &explanation["warnings"][0];
    assert_eq!(
        (&warning["code"], &warning["line"], &warning["pointer"]),
        (&json!("surprising_scalar"), &json!(2), &json!("/image/tag"))
    );
    assert_eq!(merged.header("valuesd-warnings"), "1");
}

#[tokio::test]
async fn history_survives_aliases_placement_list_rules_and_replaced_parents() {
    let service = Service::start(&[]);
    let explain = async |request| service.post("/explain", &request).await.ok();

    let aliased = explain(json!({"sources": layers(&["base: &b\n  k: 1\nweb:\n  <<: *b\n", "web: {k: 2}"])})).await;
    assert_eq!(history(&aliased, "/web/k"), ["1.yaml:1=2", "0.yaml:2=1"]);

    let revived = explain(json!({"sources": layers(&["a: {b: 1}", "a: {b: 2}", "a: null", "a: {b: 3}"])})).await;
    assert_eq!(history(&revived, "/a/b"), ["3.yaml:1=3", "2.yaml:1=null", "1.yaml:1=2", "0.yaml:1=1"]);

    let flattened = explain(json!({"sources": layers(&["a: {b: 1}", "\na: {c: 2}"]), "set": ["a.d=3", "a=off"]})).await;
    assert_eq!(
        history(&flattened, "/a"),
        ["set[1]=\"off\"", "set[0]={\"d\":3}", "1.yaml:2={\"c\":2}", "0.yaml:1={\"b\":1}"]
    );

    let documents = explain(json!({"sources": layers(&["a: 1\nm: 5\n---\na: 2\nm: {w: 1}\n"])})).await;
    assert_eq!(history(&documents, "/a"), ["0.yaml:4=2", "0.yaml:1=1"]);
    assert_eq!(history(&documents, "/m/w"), ["0.yaml:5=1", "0.yaml:2=5"]);
    assert_eq!(
        (&documents["origins"]["/m/w"][1]["pointer"], &documents["warnings"][0]["code"]),
        (&json!("/m"), &json!("type_conflict"))
    );

    let lists = json!([{"path": "env", "merge": "key", "key": "name"}]);
    let keyed = explain(
        json!({"sources": layers(&["env:\n- {name: A}\n- {name: B, v: 1}", "env: [{name: B, v: 2}]"]), "lists": lists}),
    )
    .await;
    assert_eq!(history(&keyed, "/env/1/v"), ["1.yaml:1=2", "0.yaml:3=1"]);

    let placed = explain(json!({"sources": [{"content": "\nA=1", "format": "env", "at": "app.a/b"}]})).await;
    assert_eq!(history(&placed, "/app/a~1b/A"), ["sources[0]:2=\"1\""]);

    let first_wins = json!({"sources": layers(&["a: 0\nb: 0", "a: 1\nb: 1", "a: 2"]), "dialect": "helmfile", "mergeStrategy": "fallback", "set": ["b=9"]});
    let first_wins = explain(first_wins).await;
    assert_eq!(history(&first_wins, "/a"), ["0.yaml:1=0", "1.yaml:1=1", "2.yaml:1=2"]);
    assert_eq!(history(&first_wins, "/b"), ["set[0]=9", "0.yaml:2=0", "1.yaml:2=1"]);
}

#[tokio::test]
async fn a_pointer_narrows_the_answer_even_to_a_key_that_is_gone() {
    let service = Service::start(&[]);
    let request = json!({"sources": layers(&["image: {tag: a}\nimages: [NO]\ngone: {key: 1}", "gone: null", "gone: {other: 1}"])});
    let narrowed = service.post("/explain?pointer=/image", &request).await.ok();
    assert_eq!((&narrowed["values"], &narrowed["warnings"]), (&json!({"image": {"tag": "a"}}), &json!([])));
    assert!(narrowed["origins"].as_object().unwrap().keys().eq(["/image/tag"]));
    let gone = service.post("/explain?pointer=/gone/key", &request).await.ok();
    assert_eq!(history(&gone, "/gone/key"), ["1.yaml:1=null", "0.yaml:3=1"]);
    assert_eq!(gone["origins"]["/gone/key"][0]["pointer"], "/gone");
    service.post("/explain?pointer=image", &request).await.refused(400, "invalid_request", "slash");
}

#[tokio::test]
async fn the_text_form_is_yaml_whatever_the_labels_hold() {
    let service = Service::start(&[]);
    let request =
        json!({"sources": [{"name": "a\nb: 1", "content": "list: [1]\ntext: \"x\\ny\"\nz: 1"}], "set": ["z=2"]});
    let text = service.post("/explain?output=text", &request).await.text;
    assert_eq!(
        text,
        "list:\n  - 1     # a\\nb: 1:1\ntext: |-  # a\\nb: 1:2\n  x\n  y\nz: 2      # set[0] (--set z=2), overrides a\\nb: 1:3\n"
    );
    assert_eq!(service.merge(json!({"sources": [{"content": text}]})).await.ok(), service.merge(request).await.ok());
}

#[tokio::test]
async fn strict_lists_every_warning_that_is_not_ignored_and_quotes_no_value() {
    let service = Service::start(&[]);
    let mut request =
        json!({"sources": layers(&["a: {b: 1}\npin: 0123", "a: text"]), "set": ["=x", "n=1000000"], "strict": true});
    let reply = service.merge(request.clone()).await;
    let problem = reply.refused(422, "strict_violation", "4 warning");
    let found = problem["violations"]
        .as_array()
        .unwrap()
        .iter()
        .map(|violation| format!("{} {}", violation["code"], violation["source"]).replace('"', ""));
    assert!(found.eq([
        "surprising_scalar 0.yaml",
        "type_conflict 1.yaml",
        "ignored_override set[0]",
        "large_integer set[1]"
    ]));
    assert!(!reply.text.contains("0123"));
    request["ignoreWarnings"] = json!(["surprising_scalar", "type_conflict", "ignored_override", "large_integer"]);
    assert_eq!(service.merge(request).await.header("valuesd-warnings"), "0");
}
