//! A JSON patch (RFC 6902), with the liberties of kustomize's library: an index may count from the end, `replace`
//! adds a key that is absent, and `copy` and `test` take an absent key for null.

use super::cost;
use super::scalars;
use crate::budget::{Budget, Work};
use crate::project::objects::fields::{self, fault};
use crate::report::{Error, Result};
use crate::value::{Node, Text, Value};
use crate::yaml::{Quoting, Spelled};

/// `root` has been [through JSON](scalars::rewrite_through_json), and stays so.
pub(super) fn apply(root: &mut Node, operations: &[Node], budget: &Budget) -> Result<()> {
    for operation in operations {
        budget.steps(Work::Kustomize, 1)?;
        cost::charge_writing(operation.get("value").unwrap_or(&Node::default()), budget)?;
        Operation { node: operation, budget }.apply(root)?;
    }
    Ok(())
}

struct Operation<'a> {
    node: &'a Node,
    budget: &'a Budget,
}

impl Operation<'_> {
    fn apply(&self, root: &mut Node) -> Result<()> {
        let path = self.path("path")?;
        match fields::required(self.node, "op")? {
            "add" => self.put(root, &path, self.value(), true),
            "replace" => self.put(root, &path, self.value(), false),
            "remove" => self.take(root, &path).map(drop),
            "move" => {
                let moved = self.take(root, &self.path("from")?)?;
                self.put(root, &path, self.copy_of(&moved)?, true)
            }
            "copy" => {
                let original = self.get(root, &self.path("from")?)?;
                self.put(root, &path, self.copy_of(&original)?, true)
            }
            "test" => {
                let found = self.get(root, &path)?;
                fields::check(&found)?;
                let fails = || fault(self.node, "this test of a JSON patch fails");
                (found == self.value()).then_some(()).ok_or_else(fails)
            }
            _ => Err(fault(self.node, "`op` is add, remove, replace, move, copy or test")),
        }
    }

    /// Whatever stands before the first slash is ignored.
    fn path(&self, field: &str) -> Result<Vec<Text>> {
        let pointer = fields::required(self.node, field)?;
        let key = |token: &str| token.replace("~1", "/").replace("~0", "~").into();
        let path: Vec<Text> = pointer.split('/').skip(1).map(key).collect();
        if path.is_empty() { Err(fault(self.node, format!("`{field}` must start with a slash"))) } else { Ok(path) }
    }

    fn value(&self) -> Node {
        let mut value = self.node.get("value").cloned().unwrap_or_else(|| self.node.sibling(Value::Null));
        // The patch was JSON before it met the object, so its blocks were never written out.
        let mut requote = |leaf: &Node| {
            let mut leaf = Some(leaf).filter(|leaf| leaf.spelling().quoting == Quoting::Folded)?.clone();
            leaf.respell(|spelling| spelling.quoting = Quoting::Quoted);
            Some(leaf)
        };
        if let Some(requoted) = fields::with_leaves(&value, &mut requote) {
            value = requoted;
        }
        scalars::rewrite_through_json(&mut value);
        value
    }

    fn copy_of(&self, original: &Node) -> Result<Node> {
        cost::charge_copy(original, self.budget)?;
        Ok(scalars::copied(original, self.node))
    }

    fn get(&self, root: &mut Node, path: &[Text]) -> Result<Node> {
        let (parent, key) = self.parent(root, path)?;
        match &parent.value {
            Value::List(items) => Ok(items[self.index(key, items.len())?].clone()),
            _ => Ok(parent.get(key).cloned().unwrap_or_else(|| self.node.sibling(Value::Null))),
        }
    }

    fn put(&self, root: &mut Node, path: &[Text], node: Node, inserts: bool) -> Result<()> {
        self.budget.check_depth(path.len() + node.value.height())?;
        let (parent, key) = self.parent(root, path)?;
        if let Some(items) = parent.value.as_list_mut() {
            let length = items.len();
            match key.as_str() {
                "-" if inserts => items.push(node),
                _ if inserts => items.insert(self.index(key, length + 1)?, node),
                _ => items[self.index(key, length)?].replace_with(node),
            }
        } else if let Some(map) = parent.value.as_map_mut() {
            map.set(key, node);
        }
        Ok(())
    }

    fn take(&self, root: &mut Node, path: &[Text]) -> Result<Node> {
        let (parent, key) = self.parent(root, path)?;
        if let Some(items) = parent.value.as_list_mut() {
            let index = self.index(key, items.len())?;
            let removed = items.remove(index);
            let mut null = self.node.sibling(Value::Null);
            null.shadow(removed.clone());
            parent.record_removal(key.clone(), null);
            return Ok(removed);
        }
        fields::remove_by_patch(parent, key, self.node).ok_or_else(|| self.absent())
    }

    /// The map or list that holds the last step of a path, and that step.
    fn parent<'t, 'p>(&self, root: &'t mut Node, path: &'p [Text]) -> Result<(&'t mut Node, &'p Text)> {
        let (last, parents) = path.split_last().ok_or_else(|| self.absent())?;
        let mut node = root;
        for key in parents {
            let child = match node.value.as_list().map(<[Node]>::len) {
                Some(length) => {
                    let index = self.index(key, length)?;
                    node.value.as_list_mut().map(|items| &mut items[index])
                }
                None => node.value.as_map_mut().and_then(|map| map.get_mut(key)),
            };
            node = child.filter(|child| !scalars::is_scalar(child)).ok_or_else(|| self.absent())?;
        }
        Ok((node, last))
    }

    fn index(&self, key: &str, length: usize) -> Result<usize> {
        let index: isize = key.parse().map_err(|_| self.absent())?;
        let index = usize::try_from(index).ok().or_else(|| length.checked_add_signed(index));
        index.filter(|index| *index < length).ok_or_else(|| self.absent())
    }

    fn absent(&self) -> Error {
        fault(self.node, "the path of this operation does not exist in the object that it patches")
    }
}
