//! The objects that a kustomization has gathered, with the names that they had on the way.

use std::collections::{HashMap, HashSet};

use crate::budget::Budget;
use crate::project::objects::fields::fault;
use crate::project::objects::{Object, confine};
use crate::report::Result;
use crate::value::Text;

/// What it costs to carry one object through one kustomization, in nodes. Their trees are shared.
const CARRYING_COST: usize = 12;

/// Kubernetes' own kinds that have no namespace. Kustomize gives one to any other kind.
const CLUSTER_KINDS: &str = "APIService CSIDriver CSINode CertificateSigningRequest ClusterRole ClusterRoleBinding \
    ComponentStatus CustomResourceDefinition FlowSchema IngressClass MutatingWebhookConfiguration Namespace Node \
    PersistentVolume PodSecurityPolicy PriorityClass PriorityLevelConfiguration RuntimeClass StorageClass \
    ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration VolumeAttachment";

/// What an object is called at one time. Its group and version never change.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Id {
    pub kind: Text,
    pub name: Text,
    /// `default` if it names none, and empty if its kind has none.
    pub namespace: Text,
}

#[derive(Clone)]
pub(super) struct Resource {
    pub object: Object,
    /// Oldest first.
    pub former: Vec<Id>,
    pub prefixes: Vec<Text>,
    pub suffixes: Vec<Text>,
    pub needs_hash: bool,
}

impl Id {
    pub fn of(object: &Object) -> Self {
        let namespace = match object.namespace() {
            _ if is_cluster_wide(object) => "",
            "" => "default",
            named => named,
        };
        Self { kind: object.kind().into(), name: object.name().into(), namespace: namespace.into() }
    }
}

/// Whether Kubernetes itself defines this kind, so that kustomize knows its schema.
pub(super) fn is_built_in(object: &Object) -> bool {
    let group = object.group();
    !group.contains('.') || (group.ends_with(".k8s.io") && !group.starts_with("gateway."))
}

pub(super) fn is_cluster_wide(object: &Object) -> bool {
    let kind = object.kind();
    is_built_in(object) && CLUSTER_KINDS.contains(kind) && CLUSTER_KINDS.split_whitespace().any(|known| known == kind)
}

impl Resource {
    pub fn new(object: Object) -> Self {
        Self { object, former: Vec::new(), prefixes: Vec::new(), suffixes: Vec::new(), needs_hash: false }
    }

    pub fn id(&self) -> Id {
        Id::of(&self.object)
    }

    pub fn original_id(&self) -> Id {
        self.former.first().cloned().unwrap_or_else(|| self.id())
    }

    pub fn ids(&self) -> impl Iterator<Item = Id> {
        self.former.iter().cloned().chain([self.id()])
    }

    pub fn remember_id(&mut self) {
        let id = self.id();
        if self.former.last() != Some(&id) {
            self.former.push(id);
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Resources {
    /// A deleted one leaves a gap, so that positions last.
    slots: Vec<Option<Resource>>,
    /// The positions of those that have, or had, each name. It keeps one patch for each object from being quadratic.
    by_name: HashMap<Text, Vec<usize>>,
}

impl Resources {
    pub fn push(&mut self, resource: Resource, budget: &Budget) -> Result<()> {
        budget.nodes(CARRYING_COST + resource.former.len())?;
        for id in &resource.former {
            self.index(&id.name, self.slots.len());
        }
        self.index(resource.object.name(), self.slots.len());
        self.slots.push(Some(resource));
        Ok(())
    }

    fn index(&mut self, name: &str, position: usize) {
        let positions = self.by_name.entry(name.into()).or_default();
        if let Err(gap) = positions.binary_search(&position) {
            positions.insert(gap, position);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Resource> {
        self.slots.iter().flatten()
    }

    pub fn get(&self, position: usize) -> Option<&Resource> {
        self.slots.get(position)?.as_ref()
    }

    /// The positions of those that pass a test. Given a name, only those that ever had it are tested.
    pub fn find(&self, name: Option<&str>, test: impl Fn(&Resource) -> bool) -> Vec<usize> {
        let passes = |position: &usize| self.get(*position).is_some_and(&test);
        match name {
            Some(name) => self.by_name.get(name).into_iter().flatten().copied().filter(passes).collect(),
            None => (0..self.slots.len()).filter(passes).collect(),
        }
    }

    /// Those that are, or were, what `object` calls itself.
    pub fn find_like(&self, object: &Object) -> Vec<usize> {
        let wanted = Id::of(object);
        self.find(Some(object.name()), |resource| {
            let is_same_api = resource.object.text(&["apiVersion"]) == object.text(&["apiVersion"]);
            is_same_api && resource.ids().any(|id| id == wanted)
        })
    }

    /// Changes one. A failure becomes that object's doubt, and one whose root becomes null is deleted.
    pub fn edit(
        &mut self,
        position: usize,
        budget: &Budget,
        change: impl FnOnce(&mut Resource) -> Result<()>,
    ) -> Result<()> {
        budget.template_steps(1)?;
        let Some(mut resource) = self.slots[position].take() else { return Ok(()) };
        if let Err(error) = change(&mut resource) {
            resource.object.root.doubt(confine(error, budget)?);
        }
        if !resource.object.root.value.is_null() {
            self.index(resource.object.name(), position);
            self.slots[position] = Some(resource);
        }
        Ok(())
    }

    pub fn edit_all(&mut self, budget: &Budget, mut change: impl FnMut(&mut Resource) -> Result<()>) -> Result<()> {
        (0..self.slots.len()).try_for_each(|position| self.edit(position, budget, &mut change))
    }

    pub fn refuse_repeats(&self) -> Result<()> {
        let mut seen = HashSet::with_capacity(self.slots.len());
        for Resource { object, .. } in self.iter() {
            if !seen.insert((object.text(&["apiVersion"]), Id::of(object))) {
                let detail = format!("one kustomization gathers {} twice, which kustomize refuses", object.describe());
                return Err(fault(&object.root, detail));
            }
        }
        Ok(())
    }
}
