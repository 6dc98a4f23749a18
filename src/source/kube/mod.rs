//! `configmap://` and `secret://`: the location of one key of one object.

#[cfg(feature = "kubernetes")]
mod api;
mod query;
mod release;

use crate::envfile::{check_names, data_key_fault};
use crate::report::{Error, Result};
#[cfg(feature = "kubernetes")]
pub(crate) use api::{Client, KubeContext};
pub(crate) use query::{ClusterApis, ClusterQuery};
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

    /// The whole `data` of a ConfigMap or a Secret, as a folder with a file for each key.
    pub fn of_all_keys(object: &str) -> Result<Self> {
        let object = Self::parse(&format!("{object}/{DEFAULT_KEY}"))?.object;
        Ok(Self { object, key: ALL_KEYS.to_owned() })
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

impl ObjectName {
    fn kind(&self) -> &'static str {
        if self.is_secret { "Secret" } else { "ConfigMap" }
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
}
