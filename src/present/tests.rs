//! What is read off trees that are already merged: origins, masks, suggestions and env-files.

use serde_json::json;

use super::{Masking, Origin, Syntax, lookup, write};
use crate::budget::Budget;
use crate::report::ErrorCode;
use crate::testing::{from_yaml, merged, stamped, to_json};
use crate::value::{MASK, Node, Stamp, parse_path};

fn origin_of(node: &Node, masking: Masking) -> Origin {
    Origin::with_value(node, masking.shown(node), masking, &Budget::default()).unwrap()
}

fn leaf(label: &str, yaml: &str) -> Node {
    stamped(label, &format!("v: {yaml}")).get("v").unwrap().clone()
}

#[test]
fn an_origin_has_each_input_and_each_condition() {
    let inputs = vec![leaf("repo", "shop").into(), leaf("tag", "7").with_via(&leaf("env", "7")).into()];
    let origin =
        origin_of(&leaf("t", "shop:7").with_inputs(inputs, vec![leaf("flag", "true").into()]), Masking::Masked);
    let at = |source, value| json!({"source": source, "line": 1, "column": 1, "value": value});
    let shown = serde_json::to_value(&origin).unwrap();
    assert_eq!(shown["via"], at("repo", json!("shop")));
    assert_eq!(shown["alsoVia"][0]["via"], at("env", json!(7)));
    assert_eq!(shown["conditions"], json!([{"source": "flag", "line": 1, "column": 1}]));
    assert_eq!(origin.originals().unwrap(), "repo:1 and env:1");
}

#[test]
fn inputs_that_multiply_give_a_small_origin() {
    let mut level: Vec<Node> = (0..4).map(|index| leaf(&format!("file{index}"), "1")).collect();
    for _ in 0..40 {
        level = level.iter().map(|node| node.sibling(node.value.clone()).with_vias(&level)).collect();
    }
    assert!(serde_json::to_string(&origin_of(&level[0], Masking::Masked)).unwrap().len() < 100_000);
}

#[test]
fn what_a_secret_was_made_from_is_masked_too() {
    let flag = Stamp::of_flag("set[0]", Some("--set seed=hunter2".into())).apply(leaf("", "hunter2"));
    let secret = leaf("t", "hunter3").with_vias([&leaf("a", "hunter1"), &flag]).into_secret();
    let shown = |masking| serde_json::to_string(&origin_of(&secret, masking)).unwrap();
    assert_eq!(shown(Masking::Masked).matches("hunter").count(), 0);
    assert!(["hunter1", "hunter2", "hunter3"].iter().all(|word| shown(Masking::Revealed).contains(word)));
}

#[test]
fn a_mask_leaves_the_plain_values_beside_a_secret() {
    let root = merged([stamped("a", "db: {user: ann}"), stamped("b", "db: {keys: [1, two]}").into_secret()]);
    let expected = json!({"db": {"keys": [MASK, MASK], "user": "ann"}});
    assert_eq!(to_json(&Masking::Masked.shown(&root)), expected.to_string());
    assert_eq!(Masking::Revealed.shown(&root), root.value);
}

#[test]
fn an_absent_key_gets_a_like_one_or_its_name_elsewhere() {
    let root = from_yaml("{image: {tag: 1}, server: {replicas: 2}}");
    let near = |path| lookup::near_keys(&root.value, &parse_path(path).unwrap());
    assert_eq!(near("imagee.tag"), ["/image/tag"]);
    assert_eq!(near("replicas"), ["/server/replicas"]);
    assert!(near("nothing").is_empty());
}

#[test]
fn an_env_file_quotes_what_a_shell_would_run_and_refuses_two_keys_of_one_name() {
    let written = |yaml| write(&from_yaml(yaml).value, Syntax::Env, &Budget::default());
    assert_eq!(
        written("{db: {hosts: [a], note: $(id), gone: null}}").unwrap(),
        "DB_GONE=\nDB_HOSTS_0=a\nDB_NOTE='$(id)'\n"
    );
    assert_eq!(written("{a-b: 1, a_b: 2}").unwrap_err().code(), ErrorCode::InvalidEnvFile);
}
