//! `configmap://` and `secret://`: one key of one object, read from the Kubernetes API.

mod config;
mod connection;
mod credentials;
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

use super::cache::Kept;
use super::flights::Flights;
use super::{Access, Blob, Cache, Digest, Fetch, Fetched, Loader, Location, SourcePath};
use crate::budget::{Budget, NODE_BYTES};
use crate::envfile::{check_names, data_key_fault};
use crate::folder::MemoryFolder;
use crate::report::{Error, Result};
pub(crate) use config::KubeContext;
use connection::Api;
pub(crate) use release::ReleaseLocation;

/// As in Flux's `valuesFrom`.
const DEFAULT_KEY: &str = "values.yaml";
/// No key can have this name, so it stands for them all.
const ALL_KEYS: &str = ".";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct KubeLocation {
    object: ObjectName,
    pub key: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct ObjectName {
    is_secret: bool,
    namespace: String,
    name: String,
}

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

impl KubeLocation {
    /// Only names that Kubernetes allows get through, so none can lead to another path of the API.
    pub fn parse(text: &str) -> Result<Self> {
        let (scheme, rest) = text.split_once("://").unwrap_or_default();
        let (namespace, name, key) = match rest.split('/').collect::<Vec<_>>()[..] {
            [namespace, name] if !namespace.is_empty() => (namespace, name, DEFAULT_KEY),
            [namespace, name, key] if !namespace.is_empty() => (namespace, name, key),
            _ => return Err(Error::invalid_request("write configmap:// or secret://, then NAMESPACE/NAME[/KEY]")),
        };
        check_object_name(namespace, name)?;
        if let Some(fault) = data_key_fault(key) {
            return Err(Error::invalid_request(fault.rule));
        }
        let is_secret = scheme.eq_ignore_ascii_case("secret");
        Ok(Self { object: ObjectName { is_secret, namespace: namespace.into(), name: name.into() }, key: key.into() })
    }

    pub fn is_secret(&self) -> bool {
        self.object.is_secret
    }

    /// The label of one key, if this is the location of them all.
    pub fn label_of(&self, key: &str) -> Option<String> {
        let ObjectName { namespace, name, .. } = &self.object;
        (self.key == ALL_KEYS).then(|| format!("{}://{namespace}/{name}/{key}", self.object.kind().to_lowercase()))
    }
}

impl Loader {
    /// The `data` of a ConfigMap or a Secret in the cluster, as a folder with a file for each key.
    pub fn cluster_data(&self, kind: &str, namespace: &str, name: &str) -> Result<SourcePath> {
        let label = format!("{}://{namespace}/{name}", kind.to_lowercase());
        let object = KubeLocation::parse(&format!("{label}/{DEFAULT_KEY}"))?.object;
        let location = Location::Kube(KubeLocation { object, key: ALL_KEYS.to_owned() });
        let fetch = Fetch { location, label, headers: http::HeaderMap::new(), pinned: None };
        self.fetch(&fetch).map_err(|error| error.in_source(&fetch.label))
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
    fn kind(&self) -> &'static str {
        if self.is_secret { "Secret" } else { "ConfigMap" }
    }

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

fn check_object_name(namespace: &str, name: &str) -> Result<()> {
    // Its own message would quote the text, which may hold a password that was meant for a URL.
    check_names(name, Some(namespace)).map_err(|_| {
        Error::invalid_request(
            "Kubernetes allows no such namespace or name; use lower-case letters, digits, `-`, and in a name `.`",
        )
    })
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
    fn a_location_names_one_key_of_one_object() {
        let secret = KubeLocation::parse("Secret://shop/db.v1").unwrap();
        assert_eq!((secret.is_secret(), &*secret.object.name, &*secret.key), (true, "db.v1", "values.yaml"));
        let map = KubeLocation::parse("configmap://shop/app/.App_1").unwrap();
        assert_eq!((map.is_secret(), &*map.object.namespace, &*map.key), (false, "shop", ".App_1"));
    }

    #[test]
    fn a_location_cannot_become_another_path() {
        let shapes = ["", "shop", "shop/", "/app", "shop//a", "shop/app/", "shop/app/a/b", "shop/app/*.yaml"];
        let escapes = ["../app", "shop/..", "shop/app/..", "shop/%2e%2e", "shop/a%2fb", "shop/a?watch=1", "shop/a#b"];
        for rest in shapes.into_iter().chain(escapes).chain(["u:s3cret@shop/app", "Shop/app", "a.b/app", "shop/a\n"]) {
            let error = KubeLocation::parse(&format!("configmap://{rest}")).unwrap_err();
            assert_eq!(error.code(), ErrorCode::InvalidRequest, "{rest}");
            assert!(!error.detail().contains("s3cret"));
        }
    }

    #[test]
    fn a_proxys_404_is_not_a_missing_object() {
        let name = KubeLocation::parse("configmap://shop/app").unwrap().object;
        let code = |body: &str| name.refusal(StatusCode::NOT_FOUND, body.as_bytes()).code();
        assert_eq!(code(r#"{"reason": "NotFound", "details": {"name": "app"}}"#), ErrorCode::SourceNotFound);
        assert_eq!(code(r#"{"reason": "NotFound", "details": {}}"#), ErrorCode::UpstreamFailed);
        assert_eq!(code("404 page not found"), ErrorCode::UpstreamFailed);
    }
}
