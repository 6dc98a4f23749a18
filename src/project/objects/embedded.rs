//! YAML within a string, such as an inline patch or a ConfigMap's `values.yaml`, traced to the file that holds it.

use super::fields::{self, fault};
use crate::budget::Budget;
use crate::dialect::Typing;
use crate::report::{Error, Result};
use crate::value::{Draft, Node, Stamp, Step, Value};
use crate::yaml::{self, Holder, Placement};

/// The first document as Helm reads a values file.
pub(crate) fn values(text: &Node, budget: &Budget) -> Result<Node> {
    let root = first(text, budget)?;
    match root.value {
        Value::Map(_) => Ok(root),
        Value::Null => Ok(text.sibling(Value::empty_map())),
        _ => Err(fault(&root, format!("values must be a map of keys, and this is {}", root.value.kind()))),
    }
}

/// The first document as Helm types it, whatever its top level is.
pub(crate) fn first(text: &Node, budget: &Budget) -> Result<Node> {
    let read = |text: &str, holder: &Holder| Ok(vec![yaml::read_held(text, holder, budget)?]);
    Ok(traced(text, &read)?.pop().unwrap_or_default())
}

/// Every document, as kustomize types it.
pub(crate) fn documents(text: &Node, budget: &Budget) -> Result<Vec<Node>> {
    traced(text, &|text, holder| yaml::read_manifests(text, Typing::Helmfile, holder, budget))
}

/// Every document, as kustomize reads a merge patch.
pub(crate) fn patches(text: &Node, budget: &Budget) -> Result<Vec<Node>> {
    traced(text, &|text, holder| yaml::read_patches(text, holder, budget))
}

type Read<'a> = dyn Fn(&str, &Holder) -> Result<Vec<Node>> + 'a;

fn traced(text: &Node, read: &Read<'_>) -> Result<Vec<Node>> {
    let spelling = text.spelling();
    let Some(draft) = &spelling.draft else {
        fields::check_one(text)?;
        return read_node(text, read);
    };
    let documents = read_node(text, read).map_err(|error| spelling.doubt.clone().unwrap_or(error))?;
    let drafts = match draft.node.value {
        Value::Text(_) => traced(&draft.node, read).unwrap_or_default(),
        _ => vec![draft.node.clone()],
    };
    let tracer = Tracer { draft, doubt: spelling.doubt.as_ref() };
    Ok(documents.iter().enumerate().map(|(index, document)| tracer.trace(document, drafts.get(index))).collect())
}

fn read_node(text: &Node, read: &Read<'_>) -> Result<Vec<Node>> {
    let content = text.value.as_str().ok_or_else(|| fields::wrong_type(text, "a string"))?;
    let placement = text.spelling().offset.map_or(Placement::Fixed(text.mark), Placement::Shifted);
    let label = text.writer().map_or("", |writer| writer.name());
    read(content, &Holder { stamp: Stamp::like(text), placement }).map_err(|error| error.in_source(label))
}

/// A string that variables went into is secret, or in doubt, as a whole. Its draft tells which nodes really are.
struct Tracer<'a> {
    draft: &'a Draft,
    doubt: Option<&'a Error>,
}

impl Tracer<'_> {
    fn trace(&self, node: &Node, drafted: Option<&Node>) -> Node {
        let Some(drafted) = drafted else { return self.with_doubts(node) };
        let child = |step: Step, child| self.trace(child, drafted.value.child(&step));
        let mut traced = drafted.clone();
        traced.value = match (&node.value, &drafted.value) {
            (Value::Map(map), Value::Map(_)) => {
                let entries = map.iter().map(|(key, node)| (key.clone(), child(Step::Key(key.clone()), node)));
                Value::Map(entries.collect())
            }
            (Value::List(items), Value::List(_)) => {
                Value::list(items.iter().enumerate().map(|(index, item)| child(Step::Index(index), item)).collect())
            }
            _ if node == drafted => drafted.value.clone(),
            _ => return self.with_doubts(&self.substituted(node, drafted)),
        };
        self.note_doubt(&mut traced);
        traced
    }

    fn substituted(&self, node: &Node, drafted: &Node) -> Node {
        let text = fields::written(drafted);
        let is_used = |name: &str| {
            let is_name_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
            text.split("${")
                .skip(1)
                .any(|rest| rest.split(|c| !is_name_letter(c)).find(|word| !word.is_empty()) == Some(name))
        };
        let variables: Vec<_> = self.draft.variables.iter().filter(|(name, _)| is_used(name)).cloned().collect();
        let Some((_, variable)) = variables.first() else { return node.clone() };
        let is_secret = variables.iter().any(|(_, variable)| variable.is_secret());
        let origin = drafted.sibling(Value::Null).with_via(variable);
        let mut traced = Stamp::like(&origin).secret_if(is_secret).apply(node.clone());
        traced.respell(|spelling| {
            *spelling = node.spelling().clone();
            spelling.draft = Some(Draft { node: drafted.clone(), variables });
        });
        traced
    }

    fn with_doubts(&self, node: &Node) -> Node {
        let mut copy = node.clone();
        if self.doubt.is_some() {
            copy.value = node.value.map_children(|child| self.with_doubts(child));
            self.note_doubt(&mut copy);
        }
        copy
    }

    /// A variable that could not be read was left as written, in a string or in a key.
    fn note_doubt(&self, node: &mut Node) {
        let holds_variable = match &node.value {
            Value::Text(text) => text.contains("${"),
            Value::Map(map) => map.iter().any(|(key, _)| key.contains("${")),
            _ => false,
        };
        if let Some(doubt) = self.doubt.filter(|_| holds_variable) {
            node.doubt(doubt.clone());
        }
    }
}
