//! The charts' schemas and the request's own.

use serde_json::{Map, Value, json};

use crate::support::Service;
use crate::support::charts::{manifest, with_chart};

fn checked(schema: Value, values: Value) -> Value {
    json!({"schema": {"content": schema.to_string(), "name": "schema.json"}, "sources": [{"values": values}]})
}

#[tokio::test]
async fn one_refusal_lists_every_violation_with_its_source_and_no_value() {
    let schema = json!({
        "properties": {"image": {"required": ["tag"], "properties": {"pull": {"enum": ["Always"]}}}, "port": {"maximum": 9}},
    });
    let files = [
        ("values.yaml", "image:\n  tag: a\nport: 80\n"),
        ("values.schema.json", &schema.to_string()),
        ("charts/db/Chart.yaml", &manifest("db", "1.0.0", "")),
        ("charts/db/values.schema.json", r#"{"properties": {"global": {}}, "additionalProperties": false}"#),
    ];
    let request = json!({
        "sources": [{"name": "prod.yaml", "content": "image:\n  pull: s3cret\n  tag: null\ndb:\n  extra: s3cret\n"}],
        "set": ["name=s3cret"],
        "schema": {"name": "own.yaml", "content": "required: [team]\nproperties:\n  name: {pattern: '^x'}\n"},
    });
    let service = Service::start(&[]);
    let mut request = with_chart(&files, request);
    let brief = |problem: Value| -> Value {
        let violations = problem["violations"].as_array().unwrap().iter();
        violations.map(|one| json!([one["pointer"], one["code"], one["source"], one["line"]])).collect()
    };
    let name = json!(["/name", "pattern", "set[0]", null]);
    let team = json!(["/team", "required", "own.yaml", null]);
    let reply = service.merge(request.clone()).await;
    assert!(!reply.text.contains("s3cret"), "{}", reply.text);
    let expected = json!([
        ["/db/extra", "additionalProperties", "prod.yaml", 5],
        ["/image/pull", "enum", "prod.yaml", 2],
        ["/image/tag", "required", "prod.yaml", 3],
        name,
        ["/port", "maximum", "app/values.yaml", 3],
        team,
    ]);
    assert_eq!(brief(reply.refused(422, "schema_violation", "6 schema violation")), expected);

    request["skipSchemaValidation"] = json!(true);
    assert_eq!(brief(service.merge(request).await.refused(422, "schema_violation", "2 schema")), json!([name, team]));
}

#[tokio::test]
async fn a_reference_to_another_document_is_fetched_under_the_egress_policy() {
    let routes = axum::Router::new().route("/a.json", axum::routing::get(r#"{"x": {"maximum": 1}}"#));
    let host = crate::support::Upstream::start(routes).await;
    let request = |reference: &str| {
        let schema = json!({"properties": {"a": {"$ref": reference}}}).to_string();
        with_chart(&[("values.schema.json", &schema)], json!({"set": ["a=2"]}))
    };
    let remote = request(&host.at("/a.json#/x").replace("://", "://ci:s3cret@"));
    let reply = Service::start(&[]).merge(remote.clone()).await;
    reply.refused(403, "source_forbidden", "app/values.schema.json refers to this");
    assert!(!reply.text.contains("s3cret") && host.requests("/a.json").is_empty());
    let service = Service::open_to_loopback(&[]);
    assert_eq!(service.merge(remote).await.refused(422, "schema_violation", "")["pointer"], "/a");
    service.merge(request("b.json")).await.refused(422, "invalid_chart", "b.json");
}

#[tokio::test]
async fn references_that_loop_multiply_or_nest_without_bound_are_refused() {
    let service = Service::start(&["--max-nodes", "100000"]);
    let chain = |length: usize, link: fn(Value) -> Value| {
        let links = (0..length).map(|at| (format!("d{at}"), link(json!({"$ref": format!("#/$defs/d{}", at + 1)}))));
        let definitions: Map<String, Value> = links.chain([(format!("d{length}"), json!({}))]).collect();
        checked(json!({"$ref": "#/$defs/d0", "$defs": definitions}), json!({}))
    };
    let looping = checked(json!({"anyOf": [{"not": {"$ref": "#"}}]}), json!({}));
    service.merge(looping).await.refused(422, "invalid_source", "leads back to itself");
    let doubling = chain(60, |next| json!({"allOf": [next, next]}));
    service.merge(doubling).await.refused(422, "limit_exceeded", "max-nodes");
    let looking_again = chain(40, |next| json!({"anyOf": [next, {"type": "string"}], "unevaluatedProperties": false}));
    service.merge(looking_again).await.refused(422, "limit_exceeded", "max-nodes");
    let rebound = checked(json!({"$dynamicAnchor": "a", "items": {"$id": "b", "$dynamicAnchor": "a"}}), json!({}));
    service.merge(rebound).await.refused(422, "invalid_source", "twice");
    service.merge(chain(2000, |next| next)).await.refused(422, "limit_exceeded", "nests more than");
    let endless = chain(2100, |next| json!({"properties": {"x": next}}));
    service.merge(endless).await.refused(422, "limit_exceeded", "targets of references");
    assert_eq!(service.merge(chain(240, |next| json!({"oneOf": [next]}))).await.ok(), json!({}));
}

#[tokio::test]
async fn checks_that_would_copy_or_scan_a_large_value_again_and_again_are_refused() {
    let service = Service::start(&[]);
    let large = json!({"text": "a".repeat(1 << 20)});
    let copying = checked(json!({"anyOf": vec![json!({"type": "string"}); 700]}), large.clone());
    service.merge(copying).await.refused(422, "limit_exceeded", "max-memory");
    let scanning = checked(json!({"properties": {"text": {"allOf": vec![json!({"pattern": "^a*$"}); 20_000]}}}), large);
    service.merge(scanning).await.refused(422, "limit_exceeded", "max-nodes");
}

#[tokio::test]
async fn a_recursive_schema_follows_deep_values() {
    let schema = json!({"type": "object", "additionalProperties": {"allOf": [{"$ref": "#"}]}});
    let deep = (0..100).fold(json!(1), |inner, _| json!({"a": inner}));
    let reply = Service::start(&[]).merge(checked(schema, deep)).await;
    assert_eq!(reply.refused(422, "schema_violation", "object")["pointer"], "/a".repeat(100));
}

#[tokio::test]
async fn a_large_pattern_is_matched_against_short_text_alone() {
    let service = Service::start(&[]);
    let pattern = format!("a{}c", "[ab]{1000}".repeat(20));
    let long = "ab".repeat(50_000);
    let by_value = json!({"additionalProperties": {"not": {"pattern": pattern}}});
    service.merge(checked(by_value.clone(), json!({"a": "ab"}))).await.ok();
    for (schema, values) in [
        (by_value, json!({"a": long})),
        (json!({"patternProperties": {&pattern: false}}), json!({&long: 1})),
        (json!({"propertyNames": {"pattern": pattern}}), json!({&long: 1})),
    ] {
        service.merge(checked(schema, values)).await.refused(422, "limit_exceeded", "max-nodes");
    }
}
