//! Ciphertext in a parsed tree.

use super::ciphertext::Ciphertext;
use super::format::METADATA_KEY;
use crate::report::{Result, Warning, WarningCode};
use crate::value::{Map, Node, Step, Value};

pub(crate) fn is_ciphertext(value: &Value) -> bool {
    value.as_str().and_then(Ciphertext::parse).is_some()
}

/// The MAC, if this is the root of an encrypted file. Its other metadata stands in for one that is missing, lest a
/// damaged file's ciphertext pass for values.
pub(crate) fn mac_of(root: &Node) -> Option<&Node> {
    let metadata = root.get(METADATA_KEY)?;
    match metadata.get("mac") {
        Some(mac) if mac.value.as_str().is_some_and(|mac| mac.starts_with("ENC[")) => Some(mac),
        _ if metadata.get("lastmodified").is_some() => metadata.get("version"),
        _ => None,
    }
}

/// The warning for values that are used as they stand, if they are an encrypted file's. `mend` says how to have them
/// decrypted.
pub(crate) fn not_decrypted(root: &Node, mend: &str) -> Option<Warning> {
    let mac = mac_of(root)?;
    let detail =
        format!("this file is encrypted with SOPS and is not decrypted here, so its values are ciphertext; {mend}");
    Some(Warning::new(WarningCode::NotDecrypted, detail).with_place(mac.place()))
}

/// A copy without the metadata and the encrypted comments, in which `replace` may have replaced any scalar.
pub(crate) fn replace_ciphertext(
    root: &Node,
    replace: &mut impl FnMut(&Node, &[Step]) -> Result<Option<Node>>,
) -> Result<Node> {
    let mut root = root.clone();
    if let Some(map) = root.value.as_map_mut() {
        map.remove(METADATA_KEY);
    }
    copy(&root, &mut Vec::new(), replace)
}

fn copy(
    node: &Node,
    path: &mut Vec<Step>,
    replace: &mut impl FnMut(&Node, &[Step]) -> Result<Option<Node>>,
) -> Result<Node> {
    let mut child = |step, node: &Node, path: &mut Vec<Step>| {
        path.push(step);
        let copied = copy(node, path, replace);
        path.pop();
        copied
    };
    let value = match &node.value {
        Value::Map(map) => {
            let entries = map.iter().map(|(key, node)| Ok((key.clone(), child(Step::Key(key.clone()), node, path)?)));
            Value::Map(Map::from_sorted(entries.collect::<Result<_>>()?))
        }
        Value::List(items) => {
            let kept = items.iter().filter(|item| !is_comment(&item.value)).enumerate();
            Value::list(kept.map(|(index, item)| child(Step::Index(index), item, path)).collect::<Result<_>>()?)
        }
        _ => return Ok(replace(node, path)?.unwrap_or_else(|| node.clone())),
    };
    let mut copied = node.clone();
    copied.value = value;
    Ok(copied)
}

fn is_comment(value: &Value) -> bool {
    value.as_str().and_then(Ciphertext::parse).is_some_and(|ciphertext| ciphertext.is_comment())
}
