//! A set of parameters is a stamped map: a tree for Go templates, and flat text for plain ones.

use std::collections::BTreeMap;

use super::state::{Set, Style};
use crate::project::objects::fields;
use crate::report::Result;
use crate::template::{Data, GoType, Input, MissingKey, Text};
use crate::value::{Node, Value};

impl Set<'_, '_> {
    /// Parameters from a tree whose leaves are all text, or whose numbers have passed [`as_decoded`].
    pub(super) fn in_style(&self, tree: Node) -> Result<Node> {
        if self.style == Style::Plain { self.flattened(&tree) } else { Ok(tree) }
    }

    /// A map of each scalar as text, by its path with dots.
    pub(super) fn flattened(&self, tree: &Node) -> Result<Node> {
        let mut flat = BTreeMap::new();
        self.flatten(tree, "", &mut flat)?;
        Ok(tree.sibling(Value::Map(flat.into_iter().map(|(path, text)| (path.into(), text)).collect())))
    }

    fn flatten(&self, node: &Node, path: &str, flat: &mut BTreeMap<String, Node>) -> Result<()> {
        self.context.budget().charge_memory(path.len())?;
        let below = |step: &str| if path.is_empty() { step.to_owned() } else { format!("{path}.{step}") };
        match &node.value {
            Value::Map(map) => map.iter().try_for_each(|(key, child)| self.flatten(child, &below(key), flat)),
            Value::List(items) => items
                .iter()
                .enumerate()
                .try_for_each(|(index, item)| self.flatten(item, &below(&index.to_string()), flat)),
            _ => {
                flat.insert(path.to_owned(), self.printed(node)?);
                Ok(())
            }
        }
    }

    /// A value as Go's `%v` prints it.
    pub(super) fn printed(&self, node: &Node) -> Result<Node> {
        if node.value.as_str().is_some() { Ok(node.clone()) } else { self.piped(node, "printf \"%v\"") }
    }

    /// A name made fit for Kubernetes.
    pub(super) fn normalized(&self, name: &Node) -> Result<Node> {
        self.piped(name, "normalize")
    }

    fn piped(&self, node: &Node, function: &str) -> Result<Node> {
        let template = node.sibling(Value::text(format!("{{{{ {function} .value }}}}")));
        let parameters = &fields::map_like(node, [("value", node.clone())]);
        let input = Input::new(Data::Argo { parameters, missing_key: MissingKey::Invalid });
        let rendered =
            self.context.reader().inputs.renderer.render(Text::Field(&template), &input, self.context.budget())?;
        Ok(node.sibling(Value::text(rendered.text())))
    }

    /// Adds a generator's `values`, each of which is a template over the other parameters.
    pub(super) fn add_values(&self, parameters: &mut Node, generator: &Node) -> Result<()> {
        let mut values = Vec::new();
        for (key, node) in fields::entries(generator, "values")? {
            fields::as_text(node)?;
            values.push((key.clone(), self.render_text(node, parameters)?));
        }
        self.take_changes().iter().for_each(|change| change.apply_to(parameters));
        if self.style == Style::Plain {
            for (key, node) in values {
                fields::set(parameters, &[&format!("values.{key}")], node);
            }
        } else if !values.is_empty() {
            fields::set(
                parameters,
                &["values"],
                of_strings(generator.sibling(Value::Map(values.into_iter().collect()))),
            );
        }
        Ok(())
    }
}

/// A tree as Go decodes it from JSON, where every number is a float. So a template prints 1000000 as 1e+06.
pub(super) fn as_decoded(node: &Node) -> Node {
    let mut copy = node.clone();
    copy.value = match &node.value {
        Value::Int(number) => Value::Float(*number as f64),
        Value::Uint(number) => Value::Float(*number as f64),
        other => other.map_children(as_decoded),
    };
    copy
}

/// Makes a map Go's `map[string]string`, in which a missing key gives "".
pub(super) fn of_strings(mut map: Node) -> Node {
    map.annotate(GoType::StringMap);
    map
}
