//! Chooses among one release's manifests, and writes them in the form that is wanted.

use bytes::Bytes;

use super::origins::Origins;
use super::{Object, annotated};
use crate::budget::{Budget, NODE_BYTES};
use crate::dialect::Dialect;
use crate::json::Output;
use crate::present::Masking;
use crate::render::{self, Manifest, with_secret_data};
use crate::report::{Result, Warning};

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
    pub(super) objects: Vec<Object>,
    pub(super) text: Bytes,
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
