//! What the unit tests share.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::budget::Budget;
use crate::dialect::Dialect;
use crate::json::{self, Output};
use crate::value::{MergeStyle, Merger, Node, Stamp, Text, Value};

/// The same cases on every run.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

pub fn from_yaml(text: &str) -> Node {
    crate::yaml::read_values(text, Dialect::Helm4, &Budget::default()).unwrap().root
}

pub fn stamped(label: &str, yaml: &str) -> Node {
    Stamp::new(label).apply(from_yaml(yaml))
}

/// Each tree over those before it.
pub fn merged(trees: impl IntoIterator<Item = Node>) -> Node {
    let mut root = from_yaml("");
    for tree in trees {
        Merger::new(MergeStyle::LAYER).merge(&mut root, &tree).unwrap();
    }
    root
}

pub fn to_json(value: &Value) -> String {
    let budget = Budget::default();
    let mut out = Output::new(&budget);
    json::write(value, &mut out).unwrap();
    String::from_utf8(out.finish().unwrap().into()).unwrap()
}

fn awkward_text() -> impl Strategy<Value = Text> {
    prop_oneof![
        "(yes|No|off|y|~|null|<<|=|1_000|0x1F|0b-1|0o-7|1e3|.5|\\.inf|2001-01-01|12:30|---|\\.\\.\\.)",
        r#"[-a1 :#'"\\\n\t\r,\[{&*!|>%@`?_.\u{7f}\u{85}\u{a0}\u{2028}\u{feff}\u{ffff}😀]{0,6}"#,
        "[a \n#-]{0,10}",
        any::<String>(),
    ]
    .prop_map(Text::from)
}

/// A map of values whose strings and keys are hard to write.
pub fn any_tree() -> impl Strategy<Value = Value> {
    fn map_of(values: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
        let entries = prop::collection::vec((awkward_text(), values.prop_map(Node::from)), 0..5);
        entries.prop_map(|entries| Value::Map(entries.into_iter().collect()))
    }
    let scalar = prop_oneof![
        1 => Just(Value::Null),
        1 => any::<bool>().prop_map(Value::Bool),
        1 => any::<i64>().prop_map(Value::Int),
        1 => any::<u64>().prop_map(Value::unsigned),
        1 => any::<f64>().prop_map(Value::Float),
        6 => awkward_text().prop_map(Value::Text),
    ];
    map_of(scalar.prop_recursive(3, 24, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone().prop_map(Node::from), 0..4).prop_map(Value::list),
            map_of(inner)
        ]
    }))
}
