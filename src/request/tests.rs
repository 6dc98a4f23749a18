use serde_json::{Value as Json, json};

use super::*;
use crate::budget::Budget;
use crate::dialect::Dialect;
use crate::report::{Result, WarningCode};

fn decode<R: Request + serde::Serialize>(body: &str, query: &[(&str, &str)]) -> Result<Json> {
    let form: Vec<_> = query.iter().map(|(name, text)| (name.to_string(), FormValue::Text(text.to_string()))).collect();
    Draft::decode_unlabelled::<R>(body.as_bytes(), &form, &Budget::default()).map(|request| json!(request))
}

#[test]
fn a_side_adds_to_lists_and_replaces_the_rest() {
    let body = "{set: [a=1], dialect: helm3, strict: true, env: {A: a}, \
        from: {set: [b=2], dialect: helm4, strict: false, env: {B: b}}}";
    let expected = json!({
        "from": {"set": ["a=1", "b=2"], "dialect": "helm4", "env": {"B": "b"}},
        "to": {"set": ["a=1"], "dialect": "helm3", "strict": true, "env": {"A": "a"}},
    });
    assert_eq!(decode::<DiffRequest>(body, &[]).unwrap(), expected);
    assert_eq!(decode::<DiffRequest>(&expected.to_string(), &[]).unwrap(), expected);
}

#[test]
fn a_form_names_a_sides_fields_with_a_dot() {
    let query = [("f", "a.yaml"), ("to", r#"{"set": ["b=1"]}"#), ("to.set", "c=1"), ("from.f", "old.yaml")];
    assert_eq!(
        decode::<DiffRequest>("", &query).unwrap(),
        json!({
            "from": {"sources": [{"path": "a.yaml"}, {"path": "old.yaml"}]},
            "to": {"sources": [{"path": "a.yaml"}], "set": ["b=1", "c=1"]},
        })
    );
}

#[test]
fn inline_values_follow_their_sides_dialect_at_any_depth() {
    let body = "sources: [{values: {shared: yes}}]\nfrom: {sources: [{values: {own: yes}}]}\n\
        to: {sources: [{values: {own: yes}}], schema: {values: {const: yes}}, env: {A: yes}}\n";
    let decoded = decode::<DiffRequest>(body, &[("to.dialect", "helmfile")]).unwrap();
    assert_eq!(decoded["from"]["sources"], json!([{"values": {"shared": true}}, {"values": {"own": true}}]));
    assert_eq!(decoded["to"]["sources"], json!([{"values": {"shared": "yes"}}, {"values": {"own": "yes"}}]));
    assert_eq!(decoded["to"]["schema"], json!({"values": {"const": "yes"}}));
    assert_eq!(decoded["to"]["env"], json!({"A": "yes"}));
}

#[test]
fn a_fault_in_a_side_is_named_by_its_whole_path() {
    for (body, cause) in [
        ("to: {sources: [{pth: a}]}", "`to.sources[0].pth`"),
        ("from: {from: {}}", "`from.from`"),
        ("from: [a]", "from must be an object"),
        ("to: {set: [a=1], set: [a=2]}", "/to/set is given twice"),
        (r#"{"to": {"dialect": "helmfile", "sources": [{"values": {"a": 1, "a": 2}}]}}"#, "/values/a is given twice"),
    ] {
        let error = decode::<DiffRequest>(body, &[]).unwrap_err();
        assert!(error.detail().contains(cause), "{body}: {error}");
    }
}

#[test]
fn builders_give_what_the_decoder_does() {
    let source = Source::location("https://host/a").header("a", "b").missing(Missing::Warn).at("x").replace("y");
    let built = MergeRequest::new(Dialect::Helm3)
        .source(source)
        .source(Source::values(&json!({"a": 1})).unwrap())
        .chart(Source::repository("https://host", "shop").version("1"))
        .list(ListRule::by_key("env", "name"))
        .file("a.yaml", "a: 1")
        .env("A", "1")
        .ignore_warning(WarningCode::UnknownKey);
    let body = "dialect: helm3\nchart: {repo: 'https://host', name: shop, version: 1}\nenv: {A: 1}\n\
        sources: [{url: 'https://host/a', headers: {a: b}, missing: warn, at: x, replace: [y]}, {values: {a: 1}}]\n\
        lists: [{path: env, merge: key, key: name}]\nfiles: {a.yaml: 'a: 1'}\nignoreWarnings: [unknown_key]";
    assert_eq!(json!(built), decode::<MergeRequest>(body, &[]).unwrap());
    assert!(Source::values(&[1]).is_err());
}

#[test]
fn debug_shows_no_secret() {
    let request = MergeRequest::default()
        .source(Source::location("https://user:hunter2@host/a").header("Authorization", "hunter2"))
        .source(Source::location("s3://bucket/a?aws_access_token=hunter2"))
        .source(Source::content("base.yaml", "hunter2"))
        .source(Source::values(&json!({"a": "hunter2"})).unwrap())
        .chart(Source::repository("https://hunter2@host", "shop"))
        .set("password=hunter2")
        .set_json(r#"{"password": "hunter2"}"#)
        .set_file("a=https://user:hunter2@host/a")
        .file("b.yaml", "hunter2")
        .env("TOKEN", "hunter2");
    let shown = format!("{request:?} {:#?}", EnvFileRequest::default().env("TOKEN", "hunter2"));
    assert!(shown.contains("base.yaml") && !shown.contains("hunter2") && !shown.contains("104, 117"), "{shown}");
}
