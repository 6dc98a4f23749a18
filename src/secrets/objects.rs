//! Ciphertext in a Kubernetes object, which Flux decrypts after kustomize has built the object.
//!
//! By then the object no longer fits its MAC, and Flux checks none. Here each ciphertext is traced to the file that it
//! came from, and that file is opened as it was written: with its MAC, and with the rights of its location.

use std::sync::Arc;

use bytes::Bytes;
use data_encoding::BASE64;

use super::files::{Sops, secret_in_place_of};
use crate::dialect::Dialect;
use crate::json::Output;
use crate::report::{Error, Result};
use crate::sops::{self, Opened};
use crate::source::File;
use crate::value::{Node, Stamp, Step, Value};
use crate::yaml::{self, Draft};

/// What the text of a Secret's key is wanted for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    /// To be read as YAML, so that its layout does not matter.
    Values,
    Text,
}

impl Sops {
    /// The object without its SOPS metadata, and with each ciphertext replaced by its secret value.
    pub fn decrypt_object(&self, object: &Node) -> Result<Node> {
        self.budget().charge_stamping(object.value.size())?;
        sops::replace_ciphertext(object, &mut |node: &Node, path: &[Step]| {
            sops::is_ciphertext(&node.value).then(|| self.decrypt_value(node, Some(path))).transpose()
        })
    }

    /// One key of a Secret, after base64. A generator may have put a line of an encrypted env-file there, or a whole
    /// encrypted file. A skipped one comes back as one ciphertext, unless it has keys of its own to show.
    pub fn decrypt_entry(&self, entry: &Node, wanted: Wanted) -> Result<Node> {
        if sops::is_ciphertext(&entry.value) {
            return self.decrypt_value(entry, None);
        }
        let Some(text) = entry.value.as_str().filter(|text| sops::Sealed::is_likely(text)) else {
            return Ok(entry.clone());
        };
        let holder = self.origin_of(entry).ok_or_else(|| astray(entry))?;
        let is_whole_file = holder.text()? == text;
        let file =
            if is_whole_file { holder.clone() } else { embedded_in(&holder, text).ok_or_else(|| astray(entry))? };
        let placed = |error: Error| if is_whole_file { error } else { error.with_place(entry.place()) };
        let Some(opened) = self.open_within(&file, &holder).map_err(placed)? else { return Ok(entry.clone()) };
        if wanted == Wanted::Values && opened.text().is_none() {
            let encrypted = yaml::read_values(text, Dialect::Helm3, self.budget()).map_err(placed)?;
            let values = self.decrypt_values(&file, &encrypted, Dialect::Helm3)?.ok_or_else(|| astray(entry))?.root;
            return self.written(entry, if is_whole_file { values } else { Stamp::like(entry).apply(values) });
        }
        if let Some(stand_in) = opened.stand_in() {
            return Ok(secret_in_place_of(entry, Value::text(stand_in)));
        }
        let plain = self.plain_text(&file).map_err(placed)?;
        let not_text = |_| Error::invalid_source("this key holds bytes that are not UTF-8").with_place(entry.place());
        Ok(secret_in_place_of(entry, Value::text(std::str::from_utf8(&plain.blob.bytes).map_err(not_text)?)))
    }

    /// `path` is where the value stands now, if that has to be where it was encrypted.
    fn decrypt_value(&self, node: &Node, path: Option<&[Step]>) -> Result<Node> {
        let ciphertext = node.value.as_str().unwrap_or_default();
        let opened: Option<Arc<Opened>> = self.origin_of(node).map(|file| self.open(&file)).transpose()?.flatten();
        let opened = opened.filter(|opened| path.is_none_or(|path| opened.belongs_at(ciphertext, path)));
        let value = opened.and_then(|opened| opened.value(ciphertext).cloned()).ok_or_else(|| astray(node))?;
        Ok(secret_in_place_of(node, value))
    }

    /// The values as a text that knows which node each of its parts came from.
    fn written(&self, entry: &Node, values: Node) -> Result<Node> {
        let mut output = Output::new(self.budget());
        yaml::write(&values.value, &mut output)?;
        let mut text = secret_in_place_of(entry, Value::text(String::from_utf8_lossy(&output.finish()?)));
        text.annotate(Draft::of_tree(values.into_secret()));
        Ok(text)
    }
}

/// The encrypted file that a manifest has in base64. One that a variable brought in must not get the manifest's rights.
fn embedded_in(manifest: &File, text: &str) -> Option<File> {
    let unwrapped: String = manifest.text().ok()?.split_whitespace().collect();
    let blob = Bytes::copy_from_slice(text.as_bytes()).into();
    unwrapped.contains(&BASE64.encode(text.as_bytes())).then(|| File { blob, ..manifest.clone() })
}

fn astray(node: &Node) -> Error {
    let detail = "this SOPS value cannot be decrypted: it was moved to another key, or out of its file";
    Error::invalid_source(detail).with_place(node.place())
}
