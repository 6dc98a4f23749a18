//! The objects that the manifests put in the cluster, by name.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use super::variables::PostBuild;
use super::{Flux, GENERATORS};
use crate::project::objects::fields::{self, fault};
use crate::project::objects::{Data, Object, confine};
use crate::report::{Error, ErrorCode, Result, excerpt};
use crate::value::{Node, Text, Value};

/// What a Kustomization still does to the objects that it has built. The entry's own objects have the default.
#[derive(Default)]
pub(super) struct Owner {
    /// The kubeconfig of the cluster that they go to. It is empty for Flux's own.
    pub cluster: Text,
    pub post_build: Option<PostBuild>,
    pub lacks_decryption: bool,
    pub labels: BTreeMap<String, String>,
    /// The number of Kustomizations that led here.
    pub depth: usize,
}

/// An object whose name is final. Variables go into the rest of it when that is read.
pub(super) struct Applied {
    pub object: Object,
    pub owner: Arc<Owner>,
    data: OnceLock<Result<Arc<Data>>>,
}

/// How one object names another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub cluster: Text,
    pub kind: Text,
    pub namespace: Text,
    pub name: Text,
}

#[derive(Default)]
pub(super) struct Inventory {
    all: Vec<Arc<Applied>>,
    by_key: HashMap<Key, Vec<Arc<Applied>>>,
    /// What a controller will make in the cluster, each with the object that asks for it.
    promised: HashMap<Key, Arc<Applied>>,
}

/// A ConfigMap or a Secret, as far as it can be had.
pub(super) enum Found {
    /// With the object, if it is among the manifests.
    Data(Arc<Data>, Option<Arc<Applied>>),
    /// It is in the cluster, or will be, and cannot be read.
    Unreadable(Error),
    Absent(Error),
}

impl Applied {
    pub fn new(object: Object, owner: Arc<Owner>) -> Self {
        Self { object, owner, data: OnceLock::new() }
    }

    /// The key of an object in the same cluster and namespace.
    pub fn sibling(&self, kind: &str, name: &str) -> Key {
        let namespace = Some(self.object.namespace()).filter(|namespace| !namespace.is_empty()).unwrap_or("default");
        Key { cluster: self.owner.cluster.clone(), kind: kind.into(), namespace: namespace.into(), name: name.into() }
    }

    /// The key that a `kind`, a `name` and perhaps a `namespace` in this object stand for.
    pub fn referent(&self, reference: &Node) -> Result<Key> {
        let mut key = self.sibling(fields::required(reference, "kind")?, fields::required(reference, "name")?);
        if let Some(namespace) = fields::text(reference, "namespace")? {
            key.namespace = namespace.into();
        }
        Ok(key)
    }

    fn is_like(&self, other: &Self) -> bool {
        let has_variables = |applied: &Self| applied.owner.post_build.is_some() && holds_dollar(&applied.object.root);
        self.object.root == other.object.root && !has_variables(self) && !has_variables(other)
    }

    fn promises(&self) -> Vec<Key> {
        let object = &self.object;
        let secret = |name: &str| vec![self.sibling("Secret", if name.is_empty() { object.name() } else { name })];
        match (object.group(), object.kind()) {
            ("external-secrets.io", "ExternalSecret") => secret(object.text(&["spec", "target", "name"])),
            ("bitnami.com", "SealedSecret") | ("onepassword.com", "OnePasswordItem") => secret(""),
            (GENERATORS, "ArtifactGenerator") => {
                let artifacts = object.at(&["spec", "artifacts"]).into_iter().flat_map(|list| list.value.nodes());
                let names = artifacts.filter_map(|artifact| artifact.get("name")?.value.as_str());
                names.map(|name| self.sibling("ExternalArtifact", name)).collect()
            }
            _ => Vec::new(),
        }
    }
}

pub(super) fn holds_dollar(node: &Node) -> bool {
    let in_keys = node.value.as_map().is_some_and(|map| map.iter().any(|(key, _)| key.contains('$')));
    in_keys || node.value.as_str().is_some_and(|text| text.contains('$')) || node.value.nodes().any(holds_dollar)
}

impl Key {
    pub fn describe(&self) -> String {
        excerpt(&format!("{} {}/{}", self.kind, self.namespace, self.name))
    }
}

impl Inventory {
    /// Adds an object, unless the very same one came by another route.
    pub fn add(&mut self, applied: Applied) -> Option<Arc<Applied>> {
        let key = applied.sibling(applied.object.kind(), applied.object.name());
        let namesakes = self.by_key.entry(key).or_default();
        if namesakes.iter().any(|known| known.is_like(&applied)) {
            return None;
        }
        let applied = Arc::new(applied);
        namesakes.push(Arc::clone(&applied));
        self.promised.extend(applied.promises().into_iter().map(|key| (key, Arc::clone(&applied))));
        self.all.push(Arc::clone(&applied));
        Some(applied)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Applied>> {
        self.all.iter()
    }

    pub fn knows(&self, key: &Key) -> bool {
        self.by_key.contains_key(key) || self.promised.contains_key(key)
    }

    pub fn promise_of(&self, key: &Key) -> Option<&Arc<Applied>> {
        self.promised.get(key)
    }

    /// Of several that differ, it is the one that came with the object that asks.
    pub fn find(&self, key: &Key, asker: &Arc<Owner>) -> Result<Option<&Arc<Applied>>> {
        let namesakes = self.by_key.get(key).map_or(&[][..], Vec::as_slice);
        let [first, second, ..] = namesakes else { return Ok(namesakes.first()) };
        let own: Vec<_> = namesakes.iter().filter(|applied| Arc::ptr_eq(&applied.owner, asker)).collect();
        if let [only] = own[..] {
            return Ok(Some(only));
        }
        let other = first.object.place().source.unwrap_or_default();
        Err(fault(&second.object.root, format!("{} is applied twice, here and from {other}", key.describe())))
    }
}

impl Flux<'_> {
    /// Looks for a ConfigMap or a Secret in the manifests, and then in the cluster if the request allows.
    pub(super) fn find_data(&self, key: &Key, asker: &Arc<Owner>) -> Result<Found> {
        let reader = &self.kustomizer.reader;
        if key.kind != "ConfigMap" && key.kind != "Secret" {
            return Err(Error::invalid_source("`kind` is ConfigMap or Secret"));
        }
        if let Some(applied) = self.inventory.find(key, asker)? {
            let data = applied.data.get_or_init(|| self.data_of(applied).map(Arc::new));
            return Ok(data
                .clone()
                .map_or_else(Found::Unreadable, |data| Found::Data(data, Some(Arc::clone(applied)))));
        }
        if reader.options.cluster && key.cluster.is_empty() {
            return Ok(match reader.live_data(&key.kind, &key.namespace, &key.name) {
                Ok(data) => Found::Data(data, None),
                Err(error) if error.code() == ErrorCode::SourceNotFound => Found::Absent(Error::not_found(format!(
                    "{} is in neither the manifests nor the cluster",
                    key.describe()
                ))),
                Err(error) => Found::Unreadable(error),
            });
        }
        let advice = if key.cluster.is_empty() { "; --cluster reads it from the cluster" } else { "" };
        if let Some(maker) = self.inventory.promise_of(key) {
            let detail = format!("{} is made in the cluster by its {}{advice}", key.describe(), maker.object.kind());
            return Ok(Found::Unreadable(Error::not_found(detail)));
        }
        let advice = if self.has_hashed_namesake(key) {
            ", but one with a hash after that name is; add a `nameReference` or set `disableNameSuffixHash`"
        } else {
            advice
        };
        Ok(Found::Absent(Error::not_found(format!("{} is not among the manifests{advice}", key.describe()))))
    }

    /// The keys of an object that cannot be decrypted are still readable, and tell which values it has.
    fn data_of(&self, applied: &Applied) -> Result<Data> {
        let reader = &self.kustomizer.reader;
        let cause = match self.decrypted(applied) {
            Ok(decrypted) => return reader.data(&decrypted.object),
            Err(error) => confine(error, reader.budget())?,
        };
        let mut data = reader.data(&applied.object)?;
        for entry in data.0.values_mut() {
            entry.node = entry.node.sibling(Value::text(""));
            entry.node.doubt(cause.clone());
        }
        Ok(data)
    }

    fn has_hashed_namesake(&self, key: &Key) -> bool {
        const HASH: usize = "-0123456789".len();
        let is_namesake = |other: &Key| other.name.len() == key.name.len() + HASH && other.name.starts_with(&*key.name);
        self.inventory.by_key.keys().any(|other| other.kind == key.kind && is_namesake(other))
    }
}
