//! Tells a YAML timestamp from a string. The tree holds both as RFC 3339 text, and a template prints them differently.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::go_type::GoType;
use super::time::Time;
use crate::report::Result;
use crate::value::{Document, Node, Value};

/// The text with a small `t` in each time. Read again, a timestamp comes out as before, and a string does not.
pub(super) fn respelled(text: &str) -> Cow<'_, str> {
    static TIME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("(-[0-9]{2})T([0-9]{2}:)").expect("the pattern is valid"));
    TIME.replace_all(text, "${1}t$2")
}

/// Notes which nodes of a stamped tree are timestamps. `read` made the tree from `text`.
pub(crate) fn mark_times(tree: &mut Node, text: &str, read: impl FnOnce(&str) -> Result<Document>) -> Result<()> {
    if may_hold_time(tree) {
        mark(tree, &read(&respelled(text))?.root);
    }
    Ok(())
}

fn may_be_time(node: &Node) -> bool {
    node.value.as_str().is_some_and(|text| text.as_bytes().get(10) == Some(&b'T') && Time::from_yaml(text).is_some())
}

fn may_hold_time(node: &Node) -> bool {
    may_be_time(node) || node.value.nodes().any(may_hold_time)
}

fn mark(node: &mut Node, second: &Node) {
    if may_be_time(node) && node == second {
        node.annotate(GoType::Time);
    }
    match &second.value {
        Value::List(others) => {
            for (item, other) in node.value.as_list_mut().into_iter().flatten().zip(others.iter()) {
                mark(item, other);
            }
        }
        Value::Map(others) => {
            for (key, other) in others.iter() {
                if let Some(child) = node.value.as_map_mut().and_then(|map| map.get_mut(key)) {
                    mark(child, other);
                }
            }
        }
        _ => {}
    }
}
