//! `spec.decryption`. Flux decrypts after the build and before it substitutes; here that waits until an object is read.

use std::sync::Arc;

use super::inventory::Applied;
use super::state::Flux;
use crate::project::objects::fields::{self, fault};
use crate::project::objects::{DataValue, Object};
use crate::report::{Result, Warning, WarningCode};
use crate::secrets::Wanted;
use crate::sops::is_ciphertext;
use crate::value::Node;

impl Flux<'_> {
    /// Flux decrypts an object that has a MAC, and a patch before it is applied. Any other ciphertext is just text.
    pub(super) fn decrypted(&self, applied: &Applied) -> Result<Applied> {
        let sops = &self.kustomizer.reader.inputs.sops;
        let has_mac = applied.object.at(&["sops", "mac"]).is_some();
        let is_from_patch =
            |node: &Node| applied.owner.files.patches.contains(file_of(node)) && sops.is_encrypted_in_place(node);
        let is_wanted = |node: &Node| is_ciphertext(&node.value) && (has_mac || is_from_patch(node));
        let mut root = applied.object.root.clone();
        if let Some(ciphertext) = first(&root, &is_wanted) {
            if let Some(cause) = obstacle(applied) {
                return Err(fault(
                    ciphertext,
                    format!("this is encrypted with SOPS, and Flux would not decrypt it: {cause}"),
                ));
            }
            root = sops.decrypt_object(&root, is_wanted)?;
        }
        Ok(Applied::new(Object { root }, Arc::clone(&applied.owner)))
    }

    /// The text of one key of an object that is decrypted already. A file in a Secret's `data` is decrypted by itself.
    /// So is a `secretGenerator`'s file, in place, so that a `configMapGenerator` sees it in plain too.
    pub(super) fn decrypted_entry(
        &self,
        applied: &Applied,
        key: &str,
        entry: &DataValue,
        wanted: Wanted,
        warnings: &mut Vec<Warning>,
    ) -> Result<Node> {
        if self.is_skipped(&entry.node) {
            return Ok(entry.node.clone());
        }
        let sops = &self.kustomizer.reader.inputs.sops;
        let text = entry.text()?;
        if !text.value.as_str().is_some_and(holds_mac) && !sops.is_encrypted_in_place(&text) {
            return Ok(text);
        }
        let generators_key = applied.owner.files.secrets.get(file_of(&text)).map(String::as_str);
        let cause = match (obstacle(applied), generators_key.or(entry.is_base64.then_some(key))) {
            (None, Some(key)) => return sops.decrypt_entry(&text, key, wanted),
            (Some(cause), _) => cause,
            (None, None) => "it is in neither a Secret's `data` nor a `secretGenerator`",
        };
        let detail = format!("this is encrypted with SOPS, and Flux hands it on as ciphertext: {cause}");
        warnings.push(Warning::new(WarningCode::NotDecrypted, detail).with_place(text.place()));
        Ok(text)
    }

    /// Whether a decrypted node is still its ciphertext, as `skipSecrets` leaves it.
    pub(super) fn is_skipped(&self, node: &Node) -> bool {
        self.kustomizer.reader.options.skip_secrets && is_ciphertext(&node.value)
    }
}

/// What a skipped file of values stands as, so that a diff shows when it changes.
pub(super) fn skipped_values(reference: &Node, key: &str, text: &Node) -> Result<Node> {
    let name = format!("({} {}: {key})", fields::required(reference, "kind")?, fields::required(reference, "name")?);
    Ok(fields::map_like(text, [(name.as_str(), text.clone())]))
}

fn first<'n>(node: &'n Node, is_wanted: &impl Fn(&Node) -> bool) -> Option<&'n Node> {
    if is_wanted(node) { Some(node) } else { node.value.nodes().find_map(|child| first(child, is_wanted)) }
}

fn file_of(node: &Node) -> &str {
    node.writer().map_or("", |writer| writer.name())
}

/// How Flux tells a whole SOPS file.
fn holds_mac(text: &str) -> bool {
    ["mac: ENC[", "\"mac\": \"ENC[", "sops_mac=ENC["].iter().any(|marker| text.contains(marker))
}

/// What keeps Flux from decrypting this object.
fn obstacle(applied: &Applied) -> Option<&'static str> {
    let setting = applied.object.text(&["metadata", "annotations", "kustomize.toolkit.fluxcd.io/decrypt"]);
    if applied.owner.lacks_decryption {
        return Some("its Kustomization has no `spec.decryption`");
    }
    setting.eq_ignore_ascii_case("disabled").then_some("its object's annotation turns decryption off")
}
