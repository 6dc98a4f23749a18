//! `configmap://` and `secret://`: one key of one object, read from the Kubernetes API.

use std::collections::BTreeMap;
use std::error::Error as StdError;
use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use http::{Request, StatusCode};
use http_body_util::BodyExt;
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use k8s_openapi::jiff::Timestamp;
use kube::client::Body;
use kube::config::KubeConfigOptions;
use kube::core::Status;
use tokio::sync::Mutex;

use super::flights::Flights;
use super::{Access, Blob, Cache, Fetched};
use crate::budget::{Budget, NODE_BYTES};
use crate::envfile::{check_names, data_key_fault};
use crate::report::{Error, Result};

/// As in Flux's `valuesFrom`.
const DEFAULT_KEY: &str = "values.yaml";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct KubeLocation {
    object: ObjectName,
    pub key: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct ObjectName {
    is_secret: bool,
    namespace: String,
    name: String,
}

pub(super) struct Object {
    keys: BTreeMap<String, Blob>,
    revision: Option<String>,
    read_at: Instant,
}

impl Object {
    pub fn weight(&self) -> usize {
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
        // Its own message would quote the text, which may hold a password that was meant for a URL.
        check_names(name, Some(namespace)).map_err(|_| {
            Error::invalid_request(
                "Kubernetes allows no such namespace or name; use lower-case letters, digits, `-`, and in a name `.`",
            )
        })?;
        if let Some(fault) = data_key_fault(key) {
            return Err(Error::invalid_request(fault.rule));
        }
        let is_secret = scheme.eq_ignore_ascii_case("secret");
        Ok(Self { object: ObjectName { is_secret, namespace: namespace.into(), name: name.into() }, key: key.into() })
    }

    pub fn is_secret(&self) -> bool {
        self.object.is_secret
    }
}

impl ObjectName {
    fn kind(&self) -> &'static str {
        if self.is_secret { "Secret" } else { "ConfigMap" }
    }

    fn resource(&self) -> &'static str {
        if self.is_secret { "secrets" } else { "configmaps" }
    }

    fn decode(&self, json: &[u8]) -> serde_json::Result<Object> {
        let (metadata, texts, binaries) = if self.is_secret {
            serde_json::from_slice(json).map(|secret: Secret| (secret.metadata, None, secret.data))?
        } else {
            serde_json::from_slice(json).map(|map: ConfigMap| (map.metadata, map.data, map.binary_data))?
        };
        let texts = texts.into_iter().flatten().map(|(key, text)| (key, Bytes::from(text).into()));
        let binaries = binaries.into_iter().flatten().map(|(key, bytes)| (key, Bytes::from(bytes.0).into()));
        Ok(Object {
            keys: texts.chain(binaries).collect(),
            revision: metadata.resource_version,
            read_at: Instant::now(),
        })
    }

    /// A 404 counts as "not found" only if it is the API server's own, about this object, and not a proxy's.
    fn refusal(&self, status: StatusCode, body: &[u8]) -> Error {
        let details = serde_json::from_slice(body).ok().and_then(|status: Status| status.details);
        let is_named = details.is_some_and(|details| details.name == self.name || details.name == self.namespace);
        let answered = format!("the Kubernetes API answered {status}");
        match status {
            StatusCode::NOT_FOUND if is_named => {
                Error::not_found(format!("there is no such {}; check its namespace and name", self.kind()))
            }
            StatusCode::FORBIDDEN => Error::upstream(format!(
                "{answered}; bind a Role that allows `get` on {} in the namespace {}",
                self.resource(),
                self.namespace
            )),
            StatusCode::UNAUTHORIZED => Error::upstream(format!("{answered}; renew the credentials")),
            _ => Error::upstream(answered),
        }
    }
}

/// The API server is the operator's choice and never a caller's, so the egress policy does not judge it.
pub(crate) struct Client {
    access: Arc<Access>,
    cache: Cache,
    connection: Mutex<Option<kube::Client>>,
    flights: Flights<ObjectName, Result<Arc<Object>>>,
}

impl Client {
    pub fn new(access: Arc<Access>, cache: Cache) -> Self {
        Self { access, cache, connection: Mutex::default(), flights: Flights::default() }
    }

    pub async fn file(self: &Arc<Self>, location: &KubeLocation, budget: &Budget) -> Result<Fetched> {
        let name = location.object.clone();
        if !self.access.is_user() && !self.access.kube_namespaces.contains(&name.namespace) {
            return Err(Error::forbidden("this server does not read that namespace; --kube-namespace allows one"));
        }
        let object = self.object(name, budget).await?;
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

    /// Concurrent callers share one read of an object, whichever keys they want.
    async fn object(self: &Arc<Self>, name: ObjectName, budget: &Budget) -> Result<Arc<Object>> {
        let ttl = self.access.cache_ttl;
        if let Some(object) = self.cache.kube_object(name.clone()).filter(|object| object.read_at.elapsed() < ttl) {
            return Ok(object);
        }
        let (client, key, budget) = (Arc::clone(self), name.clone(), budget.detached());
        let read = async move {
            let object = client.read(&name, &budget).await?;
            if !ttl.is_zero() {
                client.cache.keep_kube_object(name, &object);
            }
            Ok(object)
        };
        self.flights.join(key, read).await
    }

    async fn read(&self, name: &ObjectName, budget: &Budget) -> Result<Arc<Object>> {
        let path = format!("/api/v1/namespaces/{}/{}/{}", name.namespace, name.resource(), name.name);
        let request = Request::get(path).body(Body::empty()).map_err(|_| Error::internal())?;
        let response = self.connected(budget).await?.send(request).await;
        // The credentials may have been replaced since they were read.
        if !response.as_ref().is_ok_and(|response| response.status() != StatusCode::UNAUTHORIZED) {
            self.connection.lock().await.take();
        }
        let (head, mut body) = response.map_err(describe)?.into_parts();
        let mut json = Vec::new();
        while let Some(frame) = body.frame().await {
            let chunk = frame.map_err(describe)?.into_data().unwrap_or_default();
            // The JSON, and the keys decoded from it.
            budget.charge_memory(2 * chunk.len())?;
            json.extend_from_slice(&chunk);
        }
        if head.status != StatusCode::OK {
            return Err(name.refusal(head.status, &json));
        }
        let malformed = |_| Error::upstream(format!("the Kubernetes API's reply is not a {}", name.kind()));
        name.decode(&json).map(Arc::new).map_err(malformed)
    }

    async fn connected(&self, budget: &Budget) -> Result<kube::Client> {
        let mut connection = self.connection.lock().await;
        let is_valid = |client: &&kube::Client| client.valid_until().is_none_or(|end| Timestamp::now() < end);
        if let Some(client) = connection.as_ref().filter(is_valid) {
            return Ok(client.clone());
        }
        let mut config = config().await?;
        config.connect_timeout = Some(budget.limits.connect_timeout);
        // This may run a kubeconfig's credential plugin.
        let client = tokio::task::spawn_blocking(|| kube::Client::try_from(config)).await;
        Ok(connection.insert(client.map_err(|_| Error::internal())?.map_err(describe)?).clone())
    }
}

/// A `KUBECONFIG` that is broken must not fall back on the pod's own cluster, whose values are others.
async fn config() -> Result<kube::Config> {
    if std::env::var_os("KUBECONFIG").is_some_and(|files| !files.is_empty()) {
        let unusable = |_| Error::upstream("KUBECONFIG gives no usable context; check it with `kubectl config view`");
        return kube::Config::from_kubeconfig(&KubeConfigOptions::default()).await.map_err(unusable);
    }
    kube::Config::infer().await.map_err(|_| {
        Error::upstream(
            "there are no usable Kubernetes credentials; set KUBECONFIG, or mount a service account's token",
        )
    })
}

/// The client's own messages are left out, since they can hold a path or a credential plugin's output.
fn describe(error: kube::Error) -> Error {
    let causes = std::iter::successors(Some(&error as &dyn StdError), |&cause| cause.source());
    Error::upstream(match (&error, causes.last()) {
        (kube::Error::HyperError(_) | kube::Error::Service(_), Some(cause)) if cause.is::<std::io::Error>() => {
            format!("the connection to the Kubernetes API failed: {cause}")
        }
        (kube::Error::Auth(_), _) => "the Kubernetes token cannot be read, or its plugin failed; try kubectl".into(),
        (kube::Error::RustlsTls(_), _) => "the Kubernetes credentials hold an unusable certificate or key".into(),
        (kube::Error::ProxyProtocolDisabled { .. } | kube::Error::ProxyProtocolUnsupported { .. }, _) => {
            "the proxy for the Kubernetes API must be http or https".into()
        }
        _ => "the connection to the Kubernetes API failed".into(),
    })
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
