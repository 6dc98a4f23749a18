//! What the reading of all Applications shares.

use std::sync::Arc;

use super::control_plane::{ControlPlane, Switch, USUAL_NAMESPACE};
use crate::budget::Budget;
use crate::project::kustomize::Kustomizer;
use crate::project::objects::{Object, Reader, fields, repository_identity};
use crate::source::SourcePath;

pub(super) struct Context<'a> {
    pub kustomizer: Arc<Kustomizer<'a>>,
    pub control_plane: ControlPlane,
    /// The URL that the root stands for, if no remote says so.
    pub own_repository: Option<String>,
}

impl<'a> Context<'a> {
    pub fn reader(&self) -> &Reader<'a> {
        &self.kustomizer.reader
    }

    pub fn budget(&self) -> &'a Budget {
        self.reader().budget()
    }

    pub fn local_repository(&self, url: &str) -> Option<SourcePath> {
        self.reader().repositories.at_hand(url).or_else(|| {
            let is_own = self.own_repository.as_ref() == Some(&repository_identity(url));
            is_own.then(|| self.reader().root().clone())
        })
    }

    pub fn is_on(&self, switch: &Switch) -> bool {
        let configured = || self.control_plane.parameters.as_ref()?.at(&["data", switch.key]).map(fields::written);
        let given = self.reader().options.variable(switch.variable).map(Into::into);
        given.or_else(configured).is_some_and(|text| text.eq_ignore_ascii_case("true"))
    }

    /// Whether Argo CD runs in this namespace, if that can be told.
    pub fn is_own_namespace(&self, namespace: &str) -> Option<bool> {
        let known = &self.control_plane.namespaces;
        match self.reader().options.variable("ARGOCD_NAMESPACE") {
            _ if namespace.is_empty() => Some(true),
            Some(given) => Some(given == namespace),
            None if known.is_empty() => (namespace == USUAL_NAMESPACE).then_some(true),
            None => Some(known.contains(namespace)),
        }
    }

    /// What the repository server may call an Application: one name, or two if its own namespace is unknown.
    pub fn instance_names(&self, application: &Object) -> Vec<String> {
        let plain = application.name().to_owned();
        let qualified = format!("{}_{plain}", application.namespace());
        match self.is_own_namespace(application.namespace()) {
            Some(true) => vec![plain],
            Some(false) => vec![qualified],
            None => vec![plain, qualified],
        }
    }
}
