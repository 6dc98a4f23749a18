//! The data of ConfigMaps and Secrets. No other code reads a Secret's, and this reads only the keys that are asked for.

use std::collections::BTreeMap;
use std::sync::Arc;

use data_encoding::BASE64;

use super::fields::{self, fault};
use super::{Object, Reader};
use crate::report::{ErrorCode, Mark, Result};
use crate::source::{Fetch, KubeLocation, Location};
use crate::value::{Node, Text, Value};
use crate::yaml::Spelled;

/// How SOPS starts each value that it has encrypted.
const CIPHERTEXT: &str = "ENC[AES256_GCM,";

#[derive(Debug, Default)]
pub(crate) struct Data(pub BTreeMap<Text, DataValue>);

/// One key's value as the manifest has it.
#[derive(Clone, Debug)]
pub(crate) struct DataValue {
    pub node: Node,
    pub is_base64: bool,
}

impl Reader<'_> {
    /// A Secret's `stringData` wins over its `data`, as in the API server.
    pub fn data(&self, object: &Object) -> Result<Data> {
        fields::check_one(&object.root)?;
        let is_secret = object.kind() == "Secret";
        let sections: &[_] = if is_secret { &[("data", true), ("stringData", false)] } else { &[("data", false)] };
        let mut data = Data::default();
        for &(section, is_base64) in sections {
            for (key, node) in fields::entries(&object.root, section)? {
                let node = if is_secret { node.clone().into_secret() } else { node.clone() };
                data.0.insert(key.clone(), DataValue { node, is_base64 });
            }
        }
        Ok(data)
    }

    /// The data of a ConfigMap or a Secret in the cluster.
    pub fn live_data(&self, kind: &str, namespace: &str, name: &str) -> Result<Arc<Data>> {
        let label = format!("{}://{namespace}/{name}", kind.to_lowercase());
        let fetch = |object| self.inputs.loader.fetch(&Fetch::of(Location::Kube(object), label.clone()));
        let folder =
            KubeLocation::of_all_keys(&label).and_then(|object| fetch(object).map_err(|error| error.in_source(&label)));
        // A manifest named the object, so a slip in its name is no fault of the request.
        let folder = folder.map_err(|error| error.recode(ErrorCode::InvalidRequest, ErrorCode::InvalidSource))?;
        self.live.once(&folder, || {
            let keys = if folder.kind(self.budget())?.is_some() { folder.list(self.budget())? } else { Vec::new() };
            let mut data = Data::default();
            for key in keys {
                let node = self.content(&folder.join(&key.name))?;
                data.0.insert(key.name.into(), DataValue { node, is_base64: false });
            }
            Ok(Arc::new(data))
        })
    }

    /// Fails if SOPS has encrypted any value in this tree.
    pub fn refuse_ciphertext(&self, node: &Node) -> Result<()> {
        refuse_ciphertext(node)
    }
}

impl Data {
    pub fn text(&self, key: &str) -> Result<Option<Node>> {
        self.0.get(key).map(DataValue::decode).transpose()
    }
}

impl DataValue {
    /// The string that a controller reads from the cluster.
    pub fn decode(&self) -> Result<Node> {
        refuse_ciphertext(&self.node)?;
        let text = self.text()?;
        refuse_ciphertext(&text)?;
        Ok(text)
    }

    /// As [`Self::decode`], where the string may still be encrypted.
    pub fn text(&self) -> Result<Node> {
        let mut node = self.node.clone();
        if node.value.is_null() {
            node.value = Value::text("");
        }
        if node.value.as_str().is_none() {
            return Err(fault(
                &node,
                format!("Kubernetes takes only a string here, and this is {}", node.value.kind()),
            ));
        }
        if self.is_base64 {
            node.value = Value::text(decode_base64(&node)?);
            // Only a generator's file has lines that are those of the decoded text.
            node.respell(|spelling| spelling.offset = spelling.offset.filter(|offset| *offset == Mark::NONE));
        }
        Ok(node)
    }
}

fn decode_base64(node: &Node) -> Result<String> {
    let encoded = fields::as_text(node)?.replace(['\r', '\n'], "");
    let malformed = |_| fault(node, "a Secret's `data` must be base64; plain text belongs in `stringData`");
    let bytes = BASE64.decode(encoded.as_bytes()).map_err(malformed)?;
    String::from_utf8(bytes).map_err(|_| fault(node, "this key holds bytes that are not UTF-8, which no value can"))
}

fn refuse_ciphertext(node: &Node) -> Result<()> {
    if node.value.as_str().is_some_and(|text| text.contains(CIPHERTEXT)) {
        return Err(fault(node, "this is encrypted with SOPS, and nothing would decrypt it here"));
    }
    node.value.nodes().try_for_each(refuse_ciphertext)
}
