//! Reads ConfigMaps, Secrets, Helm's releases and what charts ask for from the Kubernetes API.

mod config;
mod connection;
mod credentials;
mod discovery;
mod history;
mod plugin;
mod release;
mod stored;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use http::StatusCode;
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use kube::core::Status;

use super::{ALL_KEYS, KubeLocation, ObjectName};
use crate::budget::{Budget, NODE_BYTES};
use crate::folder::MemoryFolder;
use crate::report::{Error, Result};
use crate::source::cache::Kept;
use crate::source::flights::Flights;
use crate::source::{Access, Blob, Cache, Digest, Fetched};
pub(crate) use config::KubeContext;
use connection::Api;

struct Object {
    keys: BTreeMap<String, Blob>,
    /// Those of a ConfigMap's `binaryData`.
    binary_keys: Vec<String>,
    revision: Option<String>,
    read_at: Instant,
}

impl Kept for Object {
    fn weight(&self) -> usize {
        self.keys.iter().map(|(key, blob)| NODE_BYTES + key.len() + blob.bytes.len()).sum()
    }
}

impl Object {
    fn as_folder(&self) -> Fetched {
        let mut folder = MemoryFolder::default();
        for (key, blob) in self.keys.iter().filter(|(key, _)| !self.binary_keys.contains(key)) {
            folder.insert(key, blob.bytes.clone());
        }
        Fetched::Tree { folder: Arc::new(folder), revision: self.revision.clone().unwrap_or_default() }
    }
}

impl ObjectName {
    fn resource(&self) -> &'static str {
        if self.is_secret { "secrets" } else { "configmaps" }
    }

    fn path(&self) -> String {
        format!("/api/v1/namespaces/{}/{}/{}", self.namespace, self.resource(), self.name)
    }

    fn decode(&self, json: &[u8]) -> serde_json::Result<Object> {
        let (metadata, texts, binaries) = if self.is_secret {
            serde_json::from_slice(json).map(|secret: Secret| (secret.metadata, None, secret.data))?
        } else {
            serde_json::from_slice(json).map(|map: ConfigMap| (map.metadata, map.data, map.binary_data))?
        };
        let binary_keys = binaries.iter().filter(|_| !self.is_secret).flat_map(BTreeMap::keys).cloned().collect();
        let texts = texts.into_iter().flatten().map(|(key, text)| (key, Bytes::from(text).into()));
        let binaries = binaries.into_iter().flatten().map(|(key, bytes)| (key, Bytes::from(bytes.0).into()));
        Ok(Object {
            keys: texts.chain(binaries).collect(),
            binary_keys,
            revision: metadata.resource_version,
            read_at: Instant::now(),
        })
    }

    /// A 404 counts as "not found" only if it is the API server's own, about this object, and not a proxy's.
    fn refusal(&self, status: StatusCode, body: &[u8]) -> Error {
        let details = serde_json::from_slice(body).ok().and_then(|status: Status| status.details);
        let is_named = details.is_some_and(|details| details.name == self.name || details.name == self.namespace);
        if status == StatusCode::NOT_FOUND && is_named {
            return Error::not_found(format!("there is no such {}; check its namespace and name", self.kind()));
        }
        refused(status, &format!("`get` on {}", self.resource()), &self.namespace)
    }
}

/// `right` is what a Role must allow for the request that failed.
fn refused(status: StatusCode, right: &str, namespace: &str) -> Error {
    let answered = format!("the Kubernetes API answered {status}");
    match status {
        StatusCode::FORBIDDEN => {
            Error::upstream(format!("{answered}; bind a Role that allows {right} in the namespace {namespace}"))
        }
        StatusCode::UNAUTHORIZED => Error::upstream(format!("{answered}; renew the credentials")),
        _ => Error::upstream(answered),
    }
}

pub(crate) struct Client {
    access: Arc<Access>,
    cache: Cache,
    api: Api,
    flights: Flights<Digest, Result<Arc<Object>>>,
}

impl Client {
    pub fn new(access: Arc<Access>, cache: Cache) -> Self {
        Self { access, cache, api: Api::default(), flights: Flights::default() }
    }

    pub async fn file(self: &Arc<Self>, location: &KubeLocation, budget: &Budget) -> Result<Fetched> {
        let name = location.object.clone();
        self.check_namespace(&name.namespace)?;
        let object = self.object(name, budget).await?;
        if location.key == ALL_KEYS {
            return Ok(object.as_folder());
        }
        let blob = object.keys.get(&location.key).ok_or_else(|| {
            Error::not_found(format!(
                "the {} has no key `{}`; name one of its keys",
                location.object.kind(),
                location.key
            ))
        })?;
        budget.check_source_size(blob.bytes.len())?;
        budget.bytes(blob.bytes.len())?;
        Ok(Fetched::File { blob: blob.clone(), revision: object.revision.clone() })
    }

    fn check_namespace(&self, namespace: &str) -> Result<()> {
        if !self.access.is_user() && !self.access.kube_namespaces.iter().any(|allowed| allowed == namespace) {
            return Err(Error::forbidden("this server does not read that namespace; --kube-namespace allows one"));
        }
        Ok(())
    }

    /// Concurrent callers share one read of an object, whichever keys they want.
    async fn object(self: &Arc<Self>, name: ObjectName, budget: &Budget) -> Result<Arc<Object>> {
        let ttl = self.access.cache_ttl;
        let key = Digest::of(name.path());
        if let Some(object) = self.cache.remote::<Object>(key).filter(|object| object.read_at.elapsed() < ttl) {
            return Ok(object);
        }
        let client = Arc::clone(self);
        let budget = budget.detached();
        let read = async move {
            let object = client.read(&name, &budget).await?;
            if !ttl.is_zero() {
                client.cache.keep_remote(key, Arc::clone(&object));
            }
            Ok(object)
        };
        self.flights.join(key, read).await
    }

    async fn read(&self, name: &ObjectName, budget: &Budget) -> Result<Arc<Object>> {
        let (status, json) = self.api.get(&name.path(), budget).await?;
        if status != StatusCode::OK {
            return Err(name.refusal(status, &json));
        }
        // The keys that are decoded from it.
        budget.charge_memory(json.len())?;
        let malformed = |_| Error::upstream(format!("the Kubernetes API's reply is not a {}", name.kind()));
        name.decode(&json).map(Arc::new).map_err(malformed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorCode;

    #[test]
    fn a_proxys_404_is_not_a_missing_object() {
        let name = KubeLocation::parse("configmap://shop/app").unwrap().object;
        let code = |body: &str| name.refusal(StatusCode::NOT_FOUND, body.as_bytes()).code();
        assert_eq!(code(r#"{"reason": "NotFound", "details": {"name": "app"}}"#), ErrorCode::SourceNotFound);
        assert_eq!(code(r#"{"reason": "NotFound", "details": {}}"#), ErrorCode::UpstreamFailed);
        assert_eq!(code("404 page not found"), ErrorCode::UpstreamFailed);
    }
}
