//! Ciphertext in a Kubernetes object, which Flux decrypts after kustomize has built the object.
//!
//! By then the object no longer fits its MAC, and Flux checks none. Here each ciphertext is traced to the file that it
//! came from, and that file is opened as it was written: with its MAC, and with the rights of its location.

use std::collections::HashMap;
use std::sync::Arc;

use super::files::secret_in_place_of;
use crate::report::{Error, Result};
use crate::sops::{self, Format, Opened};
use crate::source::Loader;
use crate::value::{Node, Step, Text};

/// The files that an object's nodes came from, by label. `None` for one that is not encrypted.
type Origins = HashMap<Arc<str>, Option<Arc<Opened>>>;

impl Loader {
    /// The object without its SOPS metadata, and with each ciphertext replaced by its secret value.
    pub fn decrypt_object(&self, object: &Node) -> Result<Node> {
        let is_encrypted = sops::mac_of(object).is_some();
        if !is_encrypted && !holds_ciphertext(object) {
            return Ok(object.clone());
        }
        self.budget().charge_stamping(object.value.size())?;
        let mut origins = Origins::new();
        let object = self.without_env_metadata(object, &mut origins)?;
        sops::replace_ciphertext(&object, &mut |node: &Node, path: &[Step]| {
            let Some(ciphertext) = node.value.as_str().filter(|_| sops::is_ciphertext(&node.value)) else {
                return Ok(None);
            };
            let opened = self.origin_of(node, &mut origins)?;
            // A generator takes an env-file's values to keys of its own.
            let fits = |opened: &&Opened| opened.format == Format::Dotenv || opened.belongs_at(ciphertext, path);
            match opened.as_deref().filter(fits).and_then(|opened| opened.value(ciphertext)) {
                Some(value) => Ok(Some(secret_in_place_of(node, value.clone()))),
                None if opened.is_none() && !is_encrypted => Ok(None),
                None => {
                    let detail = "this SOPS value cannot be decrypted: it was moved to another key, or out of its file";
                    Err(Error::invalid_source(detail).with_place(node.place()))
                }
            }
        })
    }

    /// Flux decrypts a generator's env-file before the build, so its metadata never becomes entries.
    fn without_env_metadata(&self, object: &Node, origins: &mut Origins) -> Result<Node> {
        let mut object = object.clone();
        for field in ["data", "stringData"] {
            let entries = object.value.as_map_mut().and_then(|fields| fields.get_mut(field));
            let Some(entries) = entries.and_then(|entries| entries.value.as_map_mut()) else { continue };
            let mut metadata: Vec<Text> = Vec::new();
            for (name, node) in entries.iter().filter(|(name, _)| name.starts_with(sops::ENV_METADATA_PREFIX)) {
                if self.origin_of(node, origins)?.is_some_and(|opened| opened.format == Format::Dotenv) {
                    metadata.push(name.clone());
                }
            }
            for name in metadata {
                entries.remove(&name);
            }
        }
        Ok(object)
    }

    fn origin_of(&self, node: &Node, origins: &mut Origins) -> Result<Option<Arc<Opened>>> {
        let Some(label) = node.writer().map(|writer| writer.name()) else { return Ok(None) };
        if !origins.contains_key(label) {
            let opened = self.file_labelled(label).map(|file| self.open(&file)).transpose()?;
            origins.insert(Arc::clone(label), opened.flatten());
        }
        Ok(origins[label].clone())
    }
}

fn holds_ciphertext(node: &Node) -> bool {
    sops::is_ciphertext(&node.value) || node.value.nodes().any(holds_ciphertext)
}
