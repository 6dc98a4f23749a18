//! What the manifests tell of Argo CD itself: its namespace, its settings and its clusters.

use std::collections::BTreeSet;

use super::{Context, GROUP};
use crate::project::objects::{Object, fields};

const SECRET_TYPE: &str = "argocd.argoproj.io/secret-type";
const PARAMETERS: &str = "argocd-cmd-params-cm";
const USUAL_NAMESPACE: &str = "argocd";

#[derive(Default)]
pub(super) struct Installation {
    namespaces: BTreeSet<String>,
    parameters: Option<Object>,
    pub clusters: Vec<Object>,
}

/// A switch of Argo CD: its key in `argocd-cmd-params-cm`, and the variable that the key sets.
pub(super) struct Switch {
    key: &'static str,
    variable: &'static str,
}

pub(super) const NEW_FILE_GLOBBING: Switch = Switch {
    key: "applicationsetcontroller.enable.new.git.file.globbing",
    variable: "ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_NEW_GIT_FILE_GLOBBING",
};

pub(super) const HIDDEN_FOLDERS: Switch =
    Switch { key: "reposerver.include.hidden.directories", variable: "ARGOCD_REPO_SERVER_INCLUDE_HIDDEN_DIRECTORIES" };

impl Installation {
    /// Takes note of an object, and tells whether it was news.
    pub fn learn(&mut self, object: &Object) -> bool {
        let is_parameters = object.is("", "ConfigMap") && object.name() == PARAMETERS;
        let is_settings = is_parameters || (object.is("", "ConfigMap") && object.name() == "argocd-cm");
        let mut is_news = false;
        // These exist only in Argo CD's own namespace.
        if (is_settings || object.is(GROUP, "AppProject")) && !object.namespace().is_empty() {
            is_news |= self.namespaces.insert(object.namespace().to_owned());
        }
        if is_parameters && self.parameters.is_none() {
            self.parameters = Some(object.clone());
            is_news = true;
        }
        let is_cluster = object.is("", "Secret") && object.text(&["metadata", "labels", SECRET_TYPE]) == "cluster";
        if is_cluster && !self.clusters.iter().any(|known| known.root == object.root) {
            self.clusters.push(object.clone());
            is_news = true;
        }
        is_news
    }
}

impl Context<'_> {
    pub(super) fn is_on(&self, switch: &Switch) -> bool {
        let configured = || self.installation.parameters.as_ref()?.at(&["data", switch.key]).map(fields::written);
        let given = self.reader().options.env.get(switch.variable).map(Into::into);
        given.or_else(configured).is_some_and(|text| text.eq_ignore_ascii_case("true"))
    }

    /// Whether Argo CD runs in this namespace, if that can be told.
    pub(super) fn is_own_namespace(&self, namespace: &str) -> Option<bool> {
        let known = &self.installation.namespaces;
        match self.reader().options.env.get("ARGOCD_NAMESPACE") {
            _ if namespace.is_empty() => Some(true),
            Some(given) => Some(given == namespace),
            None if known.is_empty() => (namespace == USUAL_NAMESPACE).then_some(true),
            None => Some(known.contains(namespace)),
        }
    }

    /// What the repository server may call an Application: one name, or two if its own namespace is unknown.
    pub(super) fn instance_names(&self, application: &Object) -> Vec<String> {
        let plain = application.name().to_owned();
        let qualified = format!("{}_{plain}", application.namespace());
        match self.is_own_namespace(application.namespace()) {
            Some(true) => vec![plain],
            Some(false) => vec![qualified],
            None => vec![plain, qualified],
        }
    }
}

pub(super) const UNKNOWN_NAMESPACE: &str =
    "depends on the namespace that Argo CD runs in, which the manifests do not show; give --env ARGOCD_NAMESPACE=NAME";
