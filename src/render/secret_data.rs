//! The data of a Secret is secret, whatever went into it.

use crate::value::{Node, Secrecy};

/// Marks the data of a Secret, also of one in a list of objects. Its keys stay readable.
pub(crate) fn with_secret_data(object: &Node) -> Node {
    let mut object = object.clone();
    let is_secret = object.get("kind").and_then(|kind| kind.value.as_str()) == Some("Secret");
    let Some(fields) = object.value.as_map_mut() else { return object };
    for key in ["data", "stringData"].into_iter().filter(|_| is_secret) {
        if let Some(data) = fields.get_mut(key) {
            *data = data.clone().with_secrecy(Secrecy::Secret);
        }
    }
    if let Some(items) = fields.get_mut("items").filter(|items| items.value.as_list().is_some()) {
        items.value = items.value.map_children(with_secret_data);
    }
    object
}
