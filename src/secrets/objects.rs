//! Ciphertext in a Kubernetes object, which Flux decrypts after kustomize has built the object.
//!
//! By then the object no longer fits its MAC, and Flux checks none. Here each ciphertext is traced to the file that it
//! came from, and its [`Encryption`] is opened as it was written, with the rights of that location. A MAC that does not
//! match there is a warning.

use std::sync::Arc;

use bytes::Bytes;
use data_encoding::BASE64;

use super::encryptions::Encryption;
use super::files::{Opening, Sops, secret_in_place_of};
use crate::dialect::Dialect;
use crate::json::Output;
use crate::report::{Error, Result, Warning, WarningCode};
use crate::sops::{self, Format};
use crate::source::File;
use crate::value::{Node, Stamp, Step, Value};
use crate::work::{self, Note};
use crate::yaml::{self, Draft};

/// What the text of a Secret's key is wanted for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    /// To be read as YAML, so that its layout does not matter.
    Values,
    Text,
}

impl Sops {
    /// The object without its SOPS metadata, and with each ciphertext that is wanted replaced by its secret value.
    pub fn decrypt_object(&self, object: &Node, is_wanted: impl Fn(&Node) -> bool) -> Result<Node> {
        self.budget().charge_stamping(object.value.size())?;
        sops::replace_ciphertext(object, &mut |node: &Node, path: &[Step]| {
            is_wanted(node).then(|| self.decrypt_value(node, Some(path))).transpose()
        })
    }

    /// Whether a node is a ciphertext in a document that has SOPS metadata. It needs no key.
    pub fn is_encrypted_in_place(&self, node: &Node) -> bool {
        let has_node = |file: File| self.encryptions_in(&file).iter().any(|part| part.has_line(node.mark.line));
        sops::is_ciphertext(&node.value) && self.origin_of(node).is_some_and(has_node)
    }

    /// The text of one key of a Secret. A generator may have put a line of an encrypted env-file there, or a whole
    /// encrypted file, whose form the key's ending tells. A skipped one comes back as one ciphertext, unless it has keys
    /// of its own to show.
    pub fn decrypt_entry(&self, entry: &Node, key: &str, wanted: Wanted) -> Result<Node> {
        if self.is_encrypted_in_place(entry) {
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
        let form = Format::of_key(key);
        let name = format!("key.{}", form.name());
        let opened = self.entries.once(&[holder.label.as_str(), key, text].map(str::to_owned), || {
            self.budget().charge_memory(text.len())?;
            self.open_anew(&file, &name, &holder)
        });
        let Some(opened) = opened.map_err(placed)? else { return Ok(entry.clone()) };
        note_mismatch(opened.mac_error.clone().map(|error| placed(error.in_source(&file.label))));
        if form == Format::Binary && opened.format != Format::Binary {
            let detail = format!(
                "Flux writes this {0} file in the form that its key's ending tells, and fails on one without; \
                give the key the file's ending",
                opened.format.name()
            );
            return Err(Error::invalid_source(detail).with_place(entry.place()));
        }
        if wanted == Wanted::Values && opened.text().is_none() && form != Format::Dotenv {
            let encrypted = yaml::read_values(text, Dialect::Helm3, self.budget()).map_err(placed)?;
            let values = self.opened_values(&file, &opened, &encrypted, Dialect::Helm3)?.root;
            return self.written(entry, if is_whole_file { values } else { Stamp::like(entry).apply(values) });
        }
        if let Some(stand_in) = opened.stand_in() {
            return Ok(secret_in_place_of(entry, Value::text(stand_in)));
        }
        let plain = match opened.text().filter(|_| form == opened.format) {
            Some(text) => Bytes::copy_from_slice(text),
            None => self.printed_by_sops(&file, [opened.format, form]).map_err(placed)?,
        };
        self.budget().charge_memory(plain.len())?;
        let not_text = |_| Error::invalid_source("this key holds bytes that are not UTF-8").with_place(entry.place());
        Ok(secret_in_place_of(entry, Value::text(std::str::from_utf8(&plain).map_err(not_text)?)))
    }

    /// `path` is where the value stands now, if that has to be where it was encrypted.
    fn decrypt_value(&self, node: &Node, path: Option<&[Step]>) -> Result<Node> {
        let ciphertext = node.value.as_str().unwrap_or_default();
        let opened = self.open_origin(node)?;
        let opened = opened.filter(|opened| path.is_none_or(|path| opened.belongs_at(ciphertext, path)));
        let value = opened.and_then(|opened| opened.value(ciphertext).cloned()).ok_or_else(|| astray(node))?;
        Ok(secret_in_place_of(node, value))
    }

    /// Opens the encryption that has this node's line.
    fn open_origin(&self, node: &Node) -> Opening {
        let Some(holder) = self.origin_of(node) else { return Ok(None) };
        let all = self.encryptions_in(&holder);
        let Some(encryption) = all.iter().find(|part| part.has_line(node.mark.line)) else { return Ok(None) };
        let open = || {
            let text = encryption.cut_from(&holder.text()?);
            self.budget().charge_memory(text.len())?;
            let part = File { blob: Bytes::from(text).into(), ..holder.clone() };
            let opened = self.open_anew(&part, holder.path.name(), &holder)?;
            let mac_error = opened.as_ref().and_then(|opened| opened.mac_error.clone());
            note_mismatch(mac_error.map(|error| error.in_source(&holder.label)));
            Ok(opened)
        };
        encryption.opened.get_or_init(open).clone()
    }

    fn encryptions_in(&self, file: &File) -> Arc<[Encryption]> {
        self.encryptions.once(&file.label, || Encryption::all_in(&file.text().unwrap_or_default()).into())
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

fn note_mismatch(mac_error: Option<Error>) {
    let Some(error) = mac_error else { return };
    let warning = Warning::new(WarningCode::MacMismatch, format!("Flux checks no MAC, but {}", error.detail()));
    work::note(Note::Warning(Box::new(warning.with_place(error.place().clone()))));
}

fn astray(node: &Node) -> Error {
    let detail = "this SOPS value cannot be decrypted: it was moved to another key, or out of its file";
    Error::invalid_source(detail).with_place(node.place())
}
