//! YAML within a string, such as an inline patch or a ConfigMap's `values.yaml`, traced to the file that holds it.

use super::deferred::DeferredError;
use super::fields::{self, fault};
use crate::budget::Budget;
use crate::dialect::Typing;
use crate::report::{Error, Result};
use crate::value::{Node, Stamp, Step, Text, Value};
use crate::yaml::{self, Draft, Holder, Placement, Spelled};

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
    let Some(draft) = text.annotation::<Draft>() else {
        fields::check_one(text)?;
        return read_node(text, read);
    };
    let documents = read_node(text, read).map_err(|error| text.deferred_error().cloned().unwrap_or(error))?;
    let drafts = match draft.node.value {
        Value::Text(_) => traced(&draft.node, read).unwrap_or_default(),
        _ => vec![draft.node.clone()],
    };
    let tracer = Tracer { draft, deferred_error: text.deferred_error() };
    Ok(documents.iter().enumerate().map(|(index, document)| tracer.trace(document, drafts.get(index))).collect())
}

fn read_node(text: &Node, read: &Read<'_>) -> Result<Vec<Node>> {
    let content = text.value.as_str().ok_or_else(|| fields::wrong_type(text, "a string"))?;
    let placement = text.spelling().offset.map_or(Placement::Fixed(text.mark), Placement::Shifted);
    let label = text.writer().map_or("", |writer| writer.name());
    read(content, &Holder { stamp: Stamp::within(text), placement }).map_err(|error| error.in_source(label))
}

/// A string that variables went into is secret, or has a deferred error, as a whole. Its draft tells which of its
/// nodes that is true of.
struct Tracer<'a> {
    draft: &'a Draft,
    deferred_error: Option<&'a Error>,
}

impl Tracer<'_> {
    fn trace(&self, node: &Node, drafted: Option<&Node>) -> Node {
        let Some(drafted) = drafted else {
            // Nothing tells which of its keys a variable gave.
            let traced = self.with_errors(node);
            return if any_is_secret(&self.draft.variables) { traced.with_secret_keys_within() } else { traced };
        };
        let child = |step: Step, child| self.trace(child, drafted.value.child(&step));
        let mut traced = drafted.clone();
        traced.value = match (&node.value, &drafted.value) {
            (Value::Map(map), Value::Map(_)) => {
                let entry = |(key, node): (&Text, _)| {
                    let traced = child(Step::Key(key.clone()), node);
                    let is_secret = drafted.get(key).is_none() && self.has_secret_in_keys(drafted);
                    (key.clone(), if is_secret { traced.with_secret_key() } else { traced })
                };
                Value::Map(map.iter().map(entry).collect())
            }
            (Value::List(items), Value::List(_)) => {
                Value::list(items.iter().enumerate().map(|(index, item)| child(Step::Index(index), item)).collect())
            }
            _ if node == drafted => drafted.value.clone(),
            _ => return self.with_errors(&self.substituted(node, drafted)),
        };
        self.note_error(&mut traced);
        traced
    }

    fn substituted(&self, node: &Node, drafted: &Node) -> Node {
        let variables = self.variables_in(&fields::written(drafted));
        if variables.is_empty() {
            return node.clone();
        }
        let is_secret = any_is_secret(&variables);
        let origin = drafted.sibling(Value::Null).with_vias(variables.iter().map(|(_, variable)| variable));
        let mut traced = Stamp::like(&origin).secret_if(is_secret).apply(node.clone());
        if is_secret {
            traced = traced.with_secret_keys_within();
        }
        traced.copy_annotations(node);
        traced.annotate(Draft { node: drafted.clone(), variables });
        traced
    }

    fn variables_in(&self, text: &str) -> Vec<(Text, Node)> {
        let is_name_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
        let names = text
            .split("${")
            .skip(1)
            .filter_map(|rest| rest.split(|c| !is_name_letter(c)).find(|word| !word.is_empty()));
        let names: Vec<&str> = names.collect();
        self.draft.variables.iter().filter(|(name, _)| names.contains(&name.as_str())).cloned().collect()
    }

    fn has_secret_in_keys(&self, drafted: &Node) -> bool {
        let mut keys = drafted.value.as_map().into_iter().flat_map(|map| map.iter());
        keys.any(|(key, _)| any_is_secret(&self.variables_in(key)))
    }

    fn with_errors(&self, node: &Node) -> Node {
        let mut copy = node.clone();
        if self.deferred_error.is_some() {
            copy.value = node.value.map_children(|child| self.with_errors(child));
            self.note_error(&mut copy);
        }
        copy
    }

    /// A variable that could not be read was left as written, in a string or in a key.
    fn note_error(&self, node: &mut Node) {
        let holds_variable = match &node.value {
            Value::Text(text) => text.contains("${"),
            Value::Map(map) => map.iter().any(|(key, _)| key.contains("${")),
            _ => false,
        };
        if let Some(error) = self.deferred_error.filter(|_| holds_variable) {
            node.defer_error(error.clone());
        }
    }
}

fn any_is_secret(variables: &[(Text, Node)]) -> bool {
    variables.iter().any(|(_, variable)| variable.is_secret())
}
