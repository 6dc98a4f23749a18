//! What charts render: Helm's own text, and the objects as data, each field with its origins if those are wanted.

mod annotated;
mod origins;

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::origins::Origins;
pub use self::origins::{FieldOrigin, Influence};
use super::releases::all_failures;
use super::{Masking, Problem};
use crate::budget::{Budget, NODE_BYTES};
use crate::dialect::Dialect;
use crate::json::Output;
use crate::render::{self, Manifest};
use crate::report::{Error, Result, Warning};
use crate::value::{Node, Secrecy, Value};

/// The manifests of one release or of several, as `/render` gives them.
///
/// It implements `Serialize` in that same form.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Manifests {
    /// Release by release, in Helm's order.
    objects: Vec<Object>,
    /// With `keepGoing`: the releases, and the parts of the project, that failed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    errors: Vec<Failure>,
    /// What looks like a mistake in the values, and what a cluster could change.
    warnings: Vec<Warning>,
    #[serde(skip)]
    text: Bytes,
    #[serde(skip)]
    holds_secret: bool,
}

/// One Kubernetes object of a release.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = RenderedObject)]
#[non_exhaustive]
pub struct Object {
    /// As `namespace/name`.
    pub release: String,
    /// What rendered it, such as `shop/templates/service.yaml`.
    pub template: String,
    #[schema(value_type = Object)]
    manifest: Value,
    /// With `origins`: where each field came from, by its JSON Pointer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<BTreeMap<String, Vec<FieldOrigin>>>)]
    origins: Option<BTreeMap<String, Vec<Arc<FieldOrigin>>>>,
}

/// A release that has no manifests, or a part of the project that may hide releases.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = RenderFailure)]
struct Failure {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    release: Option<String>,
    #[serde(flatten)]
    problem: Problem,
}

/// Which of the two forms a caller wants.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Text,
    Objects,
    Both,
}

/// How one release's manifests are shown.
#[derive(Clone, Copy)]
pub(crate) struct Showing<'a> {
    pub form: Form,
    pub helm: Dialect,
    pub show_only: &'a [String],
    pub objects: &'a [String],
    /// With origins, whether secrets are masked.
    pub origins: Option<Masking>,
}

/// One release's share of the answer.
#[derive(Default)]
pub(crate) struct ReleaseManifests {
    objects: Vec<Object>,
    text: Bytes,
    pub warnings: Vec<Warning>,
    pub holds_secret: bool,
    /// For each of `show_only` and then of `objects`, whether it matches a manifest.
    pub matches: Vec<bool>,
    bytes: usize,
}

impl Showing<'_> {
    pub fn release(self, id: &str, manifests: &[Manifest], budget: &Budget) -> Result<ReleaseManifests> {
        budget.template_steps(manifests.len() * (self.show_only.len() + self.objects.len()))?;
        let of_templates =
            self.show_only.iter().map(|pattern| manifests.iter().any(|one| render::is_shown(&one.template, pattern)));
        let of_objects = self.objects.iter().map(|wanted| manifests.iter().any(|one| is_object(one, wanted)));
        let mut shown = ReleaseManifests { matches: of_templates.chain(of_objects).collect(), ..Default::default() };
        let is_chosen = |one: &&Manifest| {
            (self.show_only.is_empty() || self.show_only.iter().any(|pattern| render::is_shown(&one.template, pattern)))
                && (self.objects.is_empty() || self.objects.iter().any(|wanted| is_object(one, wanted)))
        };
        let chosen: Vec<Manifest> = manifests.iter().filter(is_chosen).cloned().collect();
        shown.holds_secret = chosen.iter().any(|manifest| manifest.kind == "Secret" || manifest.tree.holds_secret());

        let mut out = Output::new(budget);
        match self.origins {
            _ if self.form == Form::Objects => {}
            None if self.objects.is_empty() => render::as_helm_prints(manifests, self.show_only, self.helm, &mut out)?,
            None => render::separately(&chosen, &mut out)?,
            Some(_) => {}
        }
        let mut origins = Origins::new(budget);
        for manifest in chosen.iter().filter(|manifest| !manifest.tree.value.is_null()) {
            let tree = if self.origins.is_some() { with_secret_data(&manifest.tree) } else { manifest.tree.clone() };
            if let Some(masking) = self.origins.filter(|_| self.form != Form::Objects) {
                annotated::write(id, &manifest.template, &tree, masking, &mut origins, &mut out)?;
            }
            if self.form != Form::Text {
                let object = Object {
                    release: id.to_owned(),
                    template: manifest.template.clone(),
                    manifest: self.origins.unwrap_or(Masking::Revealed).shown(&tree),
                    origins: self.origins.map(|masking| origins.by_field(&tree, masking)).transpose()?,
                };
                shown.bytes += tree.value.size() * NODE_BYTES * if self.origins.is_some() { 4 } else { 1 };
                shown.objects.push(object);
            }
        }
        shown.text = out.finish()?;
        Ok(shown)
    }
}

impl ReleaseManifests {
    /// An estimate of the bytes that it holds.
    pub fn footprint(&self) -> usize {
        self.bytes + 2 * self.text.len() + self.warnings.iter().map(Warning::weight).sum::<usize>()
    }
}

/// `wanted` is `Kind/name` or `Kind`, with the kind in any letter case.
fn is_object(manifest: &Manifest, wanted: &str) -> bool {
    let (kind, name) = wanted.split_once('/').map_or((wanted, None), |(kind, name)| (kind, Some(name)));
    manifest.kind.eq_ignore_ascii_case(kind) && name.is_none_or(|name| manifest.name == name)
}

/// Marks the data of a Secret, also of one in a list of objects. Its keys stay readable.
fn with_secret_data(object: &Node) -> Node {
    let mut object = object.clone();
    let is_secret = object.get("kind").and_then(|kind| kind.value.as_str()) == Some("Secret");
    let Some(fields) = object.value.as_map_mut() else { return object };
    for key in ["data", "stringData"].into_iter().filter(|_| is_secret) {
        if let Some(data) = fields.get_mut(key) {
            *data = data.clone().with_secrecy(Secrecy::Secret);
        }
    }
    if let Some(items) = fields.get_mut("items").filter(|items| items.value.as_list().is_some()) {
        items.value = items.value.map_children(with_secret_data);
    }
    object
}

impl Manifests {
    pub(crate) fn new(
        releases: Vec<(String, Result<ReleaseManifests>)>,
        failures: &[Error],
        warnings: Vec<Warning>,
        budget: &Budget,
    ) -> Result<Self> {
        let errors = failures.iter().map(|error| Failure { release: None, problem: error.into() }).collect();
        let mut all = Self { errors, warnings, ..Self::default() };
        let mut texts = Vec::new();
        for (id, outcome) in releases {
            match outcome {
                Ok(mut release) => {
                    all.objects.append(&mut release.objects);
                    all.holds_secret |= release.holds_secret;
                    // Releases of one chart, or with a file in common, are warned of the same.
                    release.warnings.retain(|warning| !all.warnings.contains(warning));
                    all.warnings.append(&mut release.warnings);
                    texts.push(release.text);
                }
                Err(error) => all.errors.push(Failure { release: Some(id), problem: Problem::from(&error) }),
            }
            budget.take_turn()?;
        }
        all.text = match <[Bytes; 1]>::try_from(texts) {
            Ok([only]) => only,
            Err(texts) => {
                let mut out = Output::new(budget);
                out.reserve(texts.iter().map(Bytes::len).sum())?;
                for text in texts {
                    out.push(text);
                    out.charge()?;
                }
                out.finish()?
            }
        };
        Ok(all)
    }

    /// Release by release, in Helm's order.
    pub fn objects(&self) -> &[Object] {
        &self.objects
    }

    /// What `helm template` prints, release after release. With `origins`, it is the objects with those as comments.
    pub fn to_yaml(&self) -> String {
        String::from_utf8_lossy(&self.text).into_owned()
    }

    /// What looks like a mistake in the values, and what a cluster could change.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// With `keepGoing`: one error for all the releases, and the parts of the project, that failed.
    pub fn failure(&self) -> Option<Error> {
        all_failures(self.errors.iter().map(|failure| (failure.release.clone(), failure.problem.clone().into())))
    }

    pub(crate) fn text(&self) -> Bytes {
        self.text.clone()
    }

    pub(crate) fn holds_secret(&self) -> bool {
        self.holds_secret
    }
}

impl Object {
    /// With `origins`, its secrets are masked unless the request has `reveal`.
    pub fn manifest(&self) -> serde_json::Value {
        serde_json::to_value(&self.manifest).unwrap_or_default()
    }

    /// With `origins`: where the field at a JSON Pointer came from. Only fields that hold no others have any.
    pub fn origins(&self, field: &str) -> impl Iterator<Item = &FieldOrigin> {
        self.origins.as_ref().and_then(|origins| origins.get(field)).into_iter().flatten().map(Arc::as_ref)
    }
}
