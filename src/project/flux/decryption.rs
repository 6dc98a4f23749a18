//! `spec.decryption`. Flux decrypts after the build and before it substitutes; here that waits until an object is read.

use std::sync::Arc;

use super::Flux;
use super::inventory::Applied;
use crate::project::objects::fields::{self, fault};
use crate::project::objects::{DataValue, Object};
use crate::report::Result;
use crate::secrets::Wanted;
use crate::sops::is_ciphertext;
use crate::value::Node;

impl Flux<'_> {
    pub(super) fn decrypted(&self, applied: &Applied) -> Result<Applied> {
        let mut root = applied.object.root.clone();
        if let Some(ciphertext) = first_ciphertext(&root) {
            check_decryption(applied, ciphertext)?;
            root = self.kustomizer.reader.inputs.sops.decrypt_object(&root)?;
        }
        Ok(Applied::new(Object { root }, Arc::clone(&applied.owner)))
    }

    /// The text of one key of an object that is decrypted already. A Secret's may be encrypted by itself.
    pub(super) fn decrypted_entry(&self, applied: &Applied, entry: &DataValue, wanted: Wanted) -> Result<Node> {
        let reader = &self.kustomizer.reader;
        if is_skipped(&entry.node) {
            return Ok(entry.node.clone());
        }
        let text = entry.text()?;
        let Err(refusal) = reader.refuse_ciphertext(&text) else { return Ok(text) };
        if applied.object.kind() != "Secret" {
            return Err(refusal);
        }
        check_decryption(applied, &text)?;
        let plain = reader.inputs.sops.decrypt_entry(&text, wanted)?;
        if !reader.options.skip_secrets {
            reader.refuse_ciphertext(&plain)?;
        }
        Ok(plain)
    }
}

/// Whether a decrypted node is still its ciphertext, as `skipSecrets` leaves it.
pub(super) fn is_skipped(node: &Node) -> bool {
    is_ciphertext(&node.value)
}

/// What a skipped file of values stands as, so that a diff shows when it changes.
pub(super) fn skipped_values(reference: &Node, key: &str, text: &Node) -> Result<Node> {
    let name = format!("({} {}: {key})", fields::required(reference, "kind")?, fields::required(reference, "name")?);
    Ok(fields::map_like(text, [(name.as_str(), text.clone())]))
}

fn first_ciphertext(node: &Node) -> Option<&Node> {
    if is_ciphertext(&node.value) { Some(node) } else { node.value.nodes().find_map(first_ciphertext) }
}

fn check_decryption(applied: &Applied, ciphertext: &Node) -> Result<()> {
    let setting = applied.object.text(&["metadata", "annotations", "kustomize.toolkit.fluxcd.io/decrypt"]);
    let cause = if applied.owner.lacks_decryption {
        "its Kustomization has no `spec.decryption`"
    } else if setting.eq_ignore_ascii_case("disabled") {
        "its object's annotation turns decryption off"
    } else {
        return Ok(());
    };
    Err(fault(ciphertext, format!("this is encrypted with SOPS, and Flux would not decrypt it: {cause}")))
}
