//! Who set each value, and what it overrode.

mod history;
mod sources;
mod text;

pub(crate) use sources::{SourceInfo, SourceTable};

use crate::budget::{Budget, Limits, MemoryPool};
use crate::json::{self, Output};
use crate::report::{Error, Result, Warning};
use crate::source::Digest;
use crate::value::{Map, Node, Step, Value, parse_pointer, pointer};
use crate::yaml;

/// What stands for a value that came from a Secret.
const MASK: &str = "********";

/// The values with their sources, origins and warnings, as `/explain` gives them.
///
/// It implements `Serialize` in that same form.
#[derive(Clone, Debug)]
pub struct Explanation {
    /// The reply itself, so that one from a server can be shown just as one made here.
    pub(crate) tree: Value,
    warnings: Vec<Warning>,
    limits: Limits,
}

pub(crate) fn parse_focus(pointer: &str) -> Result<Vec<Step>> {
    parse_pointer(pointer).ok_or_else(|| Error::invalid_request("`pointer` must start with a slash, as in /image/tag"))
}

impl Explanation {
    /// `root` comes from a recorded fold. `focus` narrows the answer to one place and all below it.
    pub(crate) fn new(
        root: &Node,
        sources: &SourceTable,
        mut warnings: Vec<Warning>,
        focus: &[Step],
        reveal: bool,
        budget: &Budget,
    ) -> Result<Self> {
        let mut out = Output::new(budget);
        json::write_document(&root.value, &mut out)?;
        let digest = Digest::of(out.finish()?);
        let recorder = history::Reader { sources, reveal, budget };
        let within = pointer(focus);
        warnings.retain(|warning| warning.place.pointer.as_ref().is_none_or(|own| overlap(own, &within)));
        budget.charge_memory(warnings.len() * 8 * crate::budget::NODE_BYTES)?;
        let tree = object([
            ("digest", Value::text(digest.to_string())),
            ("origins", recorder.origins(root, focus)?),
            ("sources", sources.to_value()),
            ("values", narrow(&recorder.masked(root), focus)),
            ("warnings", Value::list(warnings.iter().map(|warning| warning_value(warning).into()).collect())),
        ]);
        Ok(Self { tree, warnings, limits: budget.limits })
    }

    /// Takes a server's reply.
    pub(crate) fn from_json(reply: &[u8], mut limits: Limits) -> Result<Self> {
        #[derive(serde::Deserialize)]
        struct Listed {
            warnings: Vec<Warning>,
        }
        // The server has applied its limits to the values, and an explanation is larger and deeper than they.
        (limits.max_nodes, limits.max_memory, limits.max_depth) = (usize::MAX, usize::MAX, Limits::DEEPEST);
        let tree = json::read(&crate::text::decode(reply)?, &Budget::new(limits, MemoryPool::default()))?.root.value;
        let listed = serde_json::from_slice::<Listed>(reply);
        let listed =
            listed.map_err(|_| Error::upstream("the server's reply is not an explanation that this client knows"))?;
        Ok(Self { tree, warnings: listed.warnings, limits })
    }

    /// What looks like a mistake.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The values as YAML, with the origin of each as a comment. It fails only on the limit of a reply's size.
    pub fn to_text(&self) -> Result<String> {
        let text = self.annotated(false, &self.own_budget())?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    pub(crate) fn own_budget(&self) -> Budget {
        Budget::new(self.limits, MemoryPool::default())
    }

    /// Adds `lines`: the values as YAML, each line with the pointer of the node that starts on it.
    pub(crate) fn add_lines(&mut self, budget: &Budget) -> Result<()> {
        let (text, lines) = self.yaml_lines(budget)?;
        budget.charge_memory(text.len() + lines.len() * 4 * crate::budget::NODE_BYTES)?;
        let lines = lines.into_iter().map(|line| {
            let text = Value::text(String::from_utf8_lossy(&text[line.span]));
            object([("pointer", line.pointer.map_or(Value::Null, Value::text)), ("text", text)]).into()
        });
        let lines = Value::list(lines.collect());
        self.tree.as_map_mut().map(|tree| tree.insert("lines".into(), lines.into()));
        Ok(())
    }

    fn part(&self, name: &str) -> &Value {
        self.tree.as_map().and_then(|tree| tree.get(name)).map_or(&Value::Null, |node| &node.value)
    }

    fn yaml_lines(&self, budget: &Budget) -> Result<(bytes::Bytes, Vec<yaml::Line>)> {
        let mut out = Output::new(budget);
        let lines = yaml::write_lines(self.part("values"), &mut out)?;
        Ok((out.finish()?, lines))
    }
}

impl serde::Serialize for Explanation {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.tree.serialize(out)
    }
}

/// Whether one pointer is at, above or below the other.
fn overlap(a: &str, b: &str) -> bool {
    let contains = |outer: &str, inner: &str| {
        inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    contains(a, b) || contains(b, a)
}

/// Drops the keys beside the path. A list stays whole, so that the pointers into it still hold.
fn narrow(value: &Value, focus: &[Step]) -> Value {
    match (value, focus) {
        (Value::Map(map), [Step::Key(key), rest @ ..]) => {
            Value::Map(map.get(key).map(|node| (key.clone(), narrow(&node.value, rest).into())).into_iter().collect())
        }
        _ => value.clone(),
    }
}

fn warning_value(warning: &Warning) -> Value {
    let (text, number) = (|text: &Option<String>| text.as_ref().map_or(Value::Null, Value::text), optional_number);
    object([
        ("code", Value::text(warning.code.to_string())),
        ("column", number(warning.place.column)),
        ("detail", Value::text(&warning.detail)),
        ("line", number(warning.place.line)),
        ("pointer", text(&warning.place.pointer)),
        ("source", text(&warning.place.source)),
    ])
}

fn optional_number(number: Option<u32>) -> Value {
    number.map_or(Value::Null, |number| Value::Int(number.into()))
}

/// A map of fields in the order of their names, without the null ones. Only `value` can mean null.
fn object<const N: usize>(fields: [(&'static str, Value); N]) -> Value {
    let present = fields.into_iter().filter(|(name, value)| *name == "value" || !value.is_null());
    let mut entries = Vec::with_capacity(N);
    entries.extend(present.map(|(name, value)| (crate::value::Text::new_static(name), value.into())));
    Value::Map(Map::from_sorted(entries))
}
