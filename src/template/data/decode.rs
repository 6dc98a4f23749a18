//! From JSON and YAML text, to a template's values.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{Dict, Element, List, Str, Traced, Value};
use crate::dialect::Typing;
use crate::report::{Error, ErrorCode, Result};
use crate::template::run::Run;
use crate::template::time::Time;
use crate::template::trace::{Layout, Lineage, Trace};
use crate::template::{failed, times, unicode};
use crate::value::{Node, Value as Tree};

/// Every number becomes a float, as in Go.
pub(in crate::template) fn from_json(run: &Run<'_>, text: &[u8]) -> Result<Value> {
    run.allocate(2 * text.len())?;
    let text = mend_unicode(text);
    run.with_reader_stack(|| {
        let document = crate::json::read(&text, run.budget).map_err(unreadable)?;
        Converter { run, only_floats: true, layout: None }.value(&document.root.value, None)
    })
}

/// As Kubernetes' YAML library reads it: by way of JSON, with Helm's types for scalars.
pub(in crate::template) fn from_yaml_as_json(run: &Run<'_>, text: &[u8]) -> Result<Value> {
    run.allocate(2 * text.len())?;
    let text = crate::text::decode(text).map_err(unreadable)?;
    run.with_reader_stack(|| {
        let document = crate::yaml::read_any(&text, Typing::Helm, run.budget).map_err(unreadable)?;
        Converter { run, only_floats: true, layout: None }.value(&document.root.value, None)
    })
}

/// Go's JSON reader takes half of a surrogate pair, and each byte that is not UTF-8, for U+FFFD.
fn mend_unicode(json: &[u8]) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        let high = r"\\u[dD][89abAB][[:xdigit:]]{2}";
        let low = r"\\u[dD][c-fC-F][[:xdigit:]]{2}";
        Regex::new(&format!(r"(\\\\|{high}{low})|{high}|{low}")).expect("the pattern is valid")
    });
    let mend = |found: &Captures<'_>| found.get(1).map_or("\u{fffd}", |whole| whole.as_str()).to_owned();
    ESCAPE.replace_all(&unicode::chars(json).collect::<String>(), mend).into_owned()
}

pub(in crate::template) fn from_yaml(run: &Run<'_>, Traced { value: bytes, trace }: &Traced<Str>) -> Result<Traced> {
    run.allocate(2 * bytes.len())?;
    let read = |text: &str| crate::yaml::read_any(text, Typing::Helmfile, run.budget).map_err(unreadable);
    let text = crate::text::decode(bytes).map_err(unreadable)?;
    // Spans count the bytes as they were before decoding.
    let has_origins = text.as_bytes() == bytes && !trace.spans().is_empty();
    run.add_lineage(if has_origins { trace.lineage } else { run.full_lineage(trace) });
    run.with_reader_stack(|| {
        let document = read(&text)?;
        let second = match times::respelled(&text) {
            Cow::Owned(respelled) => read(&respelled)?,
            Cow::Borrowed(_) => document.clone(),
        };
        let layout = has_origins.then(|| Layout::new(&text, trace.spans(), [&document.root]));
        Converter { run, only_floats: false, layout }.node(&document.root, Some(&second.root))
    })
}

fn unreadable(error: Error) -> Error {
    let line = error.place().line.map(|line| format!("line {line} of its text: ")).unwrap_or_default();
    match error.code() {
        ErrorCode::InvalidSource => failed(format!("{line}{}", error.detail())),
        code => Error::new(code, error.detail()),
    }
}

struct Converter<'a> {
    run: &'a Run<'a>,
    only_floats: bool,
    /// For text whose parts have origins, such as the result of `include`.
    layout: Option<Layout<'a>>,
}

impl Converter<'_> {
    /// `second` is the same place in the second reading of a YAML text.
    fn node(&self, node: &Node, second: Option<&Node>) -> Result<Traced> {
        let value = self.run.descend(|| self.value(&node.value, second.map(|node| &node.value)))?;
        let Some(layout) = &self.layout else { return Ok(value.into()) };
        let mut trace = Trace::default();
        if node.value.is_leaf() {
            let parts = layout.parts(node).fold(Lineage::NONE, |whole, part| self.run.join(whole, part));
            trace.lineage = Lineage { taint: layout.taint(node), ..parts };
        }
        Ok(Traced { value, trace })
    }

    fn value(&self, tree: &Tree, second: Option<&Tree>) -> Result<Value> {
        let run = self.run;
        Ok(match tree {
            Tree::Null => Value::Nil,
            Tree::Bool(flag) => Value::Bool(*flag),
            Tree::Int(number) if self.only_floats => Value::Float(*number as f64),
            Tree::Uint(number) if self.only_floats => Value::Float(*number as f64),
            Tree::Int(number) => Value::int(*number),
            Tree::Uint(number) => Value::Uint(*number),
            Tree::Float(number) => Value::Float(*number),
            Tree::Text(text)
                if second == Some(tree)
                    && let Some(time) = Time::from_yaml(text) =>
            {
                Value::Time(Rc::new(time))
            }
            Tree::Text(text) => Value::Str(run.copy(text.as_str())?),
            Tree::List(items) => {
                let others = second.and_then(Tree::as_list).unwrap_or_default();
                let items = items.iter().enumerate().map(|(index, item)| self.node(item, others.get(index)));
                Value::List(List::try_new(run, Element::Any, items)?)
            }
            Tree::Map(map) => {
                let other = |key: &str| second?.as_map()?.get(key);
                let entries = map.iter().map(|(key, node)| {
                    let mut item = self.node(node, other(key))?;
                    item.trace.key_lineage =
                        self.layout.as_ref().map(|layout| layout.key_taint(key, node)).unwrap_or_default().into();
                    Ok((run.copy(key.as_str())?, item))
                });
                Value::Dict(Dict::try_new(run, Element::Any, entries)?)
            }
        })
    }
}
