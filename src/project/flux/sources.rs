//! The files behind a `sourceRef`.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Flux;
use super::artifact::Generator;
use super::inventory::{Applied, Key, Owner};
use super::walk::Wait;
use crate::project::objects::fields::{self, fault};
use crate::project::objects::{Object, git_location, unread_revision};
use crate::report::{Error, Result, Warning, WarningCode};
use crate::source::{Location, SourcePath};
use crate::work::Memo;

/// Artifacts that are copied from artifacts.
const DEEPEST: usize = 8;

#[derive(Default)]
pub(super) struct Sources {
    /// The source of the Kustomization that applies the entry itself, which must be the repository at hand.
    pub own: Option<Key>,
    pub generators: Memo<Key, Result<Arc<Generator>>>,
    artifacts: Memo<Key, Result<SourcePath>>,
}

impl Flux<'_> {
    fn local_files(&self, key: &Key) -> Option<SourcePath> {
        let reader = &self.kustomizer.reader;
        let given = reader.local_source(&format!("{}/{}/{}", key.kind, key.namespace, key.name));
        let is_bootstrap =
            key.name == "flux-system" && matches!(&*key.kind, "GitRepository" | "OCIRepository" | "Bucket");
        let is_own = is_bootstrap || self.sources.own.as_ref() == Some(key);
        given.or_else(|| is_own.then(|| reader.root().clone()))
    }

    pub(super) fn wait_for_source(&self, key: &Key, depth: usize) -> Wait {
        if self.local_files(key).is_some() || depth > 1 {
            return Wait::Nothing;
        }
        if let Some(generator) = self.inventory.promise_of(key) {
            let sources = generator.object.at(&["spec", "sources"]).into_iter().flat_map(|list| list.value.nodes());
            let keys = sources.filter_map(|source| generator.referent(source).ok());
            return keys.map(|key| self.wait_for_source(&key, depth + 1)).max().unwrap_or(Wait::Nothing);
        }
        match &*key.kind {
            _ if self.inventory.knows(key) => Wait::Nothing,
            "GitRepository" => Wait::Repository(key.name.clone()),
            _ => Wait::OtherSource,
        }
    }

    /// The top of a source's files.
    pub(super) fn source_files(&self, key: &Key, asker: &Arc<Owner>, depth: usize) -> Result<SourcePath> {
        if let Some(files) = self.local_files(key) {
            return Ok(files);
        }
        if let Some(generator) = self.inventory.promise_of(key) {
            if depth >= DEEPEST {
                return Err(fault(&generator.object.root, "artifacts are copied from one another in a cycle"));
            }
            return self.sources.artifacts.without_waiting(key, || self.copy_artifact(generator, &key.name, depth));
        }
        let advice = format!("--local-sources {}/{}/{}=PATH reads it from a folder", key.kind, key.namespace, key.name);
        let advised =
            |error: Error| error.map_detail(|detail| format!("{} cannot be read: {detail}; {advice}", key.describe()));
        match (self.inventory.find(key, asker)?, &*key.kind) {
            (Some(source), "GitRepository") => self.git_files(source).map_err(advised),
            (None, "GitRepository") => Ok(self.kustomizer.reader.root().clone()),
            (Some(source), _) => {
                let url = source.object.text(&["spec", "url"]);
                let local = self.kustomizer.reader.local_repository(url).filter(|_| !url.is_empty());
                let unfetched = || advised(fault(&source.object.root, "manifests are fetched only from git"));
                local.ok_or_else(unfetched)
            }
            (None, _) => Err(advised(Error::not_found("it is not among the manifests"))),
        }
    }

    /// The files at hand stand for every revision, which is right for a branch and seldom for a tag or a commit.
    pub(super) fn pinned_revision(&self, owner: &Arc<Owner>) -> Option<Warning> {
        let key = owner.source.as_ref().filter(|key| key.kind == "GitRepository")?;
        let source = &self.inventory.find(key, owner).ok()??.object;
        let revision = ["commit", "semver", "tag"].into_iter().find_map(|field| source.at(&["spec", "ref", field]))?;
        let url = source.text(&["spec", "url"]);
        let is_at_hand = self.local_files(key).is_some() || self.kustomizer.reader.local_repository(url).is_some();
        let warning =
            Warning::new(WarningCode::DiffersFromTool, unread_revision("Flux", revision)).with_place(revision.place());
        is_at_hand.then_some(warning)
    }

    fn git_files(&self, source: &Applied) -> Result<SourcePath> {
        let reader = &self.kustomizer.reader;
        let object = self.substituted(source, &["spec"])?.object;
        let spec = object.at(&["spec"]).unwrap_or(&object.root);
        if let Some(include) = fields::list(spec, "include")?.first() {
            return Err(fault(include, "`include` is not implemented"));
        }
        let url = fields::required(spec, "url")?;
        if let Some(local) = reader.local_repository(url) {
            return Ok(local);
        }
        let revision = revision_of(&object)?;
        reader.repository(url, Some(revision)).map_err(|error| {
            error.map_detail(|detail| format!("{}: {detail}", Location::label(url))).with_place(object.place())
        })
    }

    /// Fetches the git repositories of these Kustomizations at the same time. Each build then meets its own failure.
    pub(super) fn prefetch(&self, kustomizations: &[Arc<Applied>]) {
        let reader = &self.kustomizer.reader;
        let location = |kustomization: &Arc<Applied>| {
            let key = kustomization.referent(kustomization.object.at(&["spec", "sourceRef"])?).ok()?;
            if key.kind != "GitRepository" || self.local_files(&key).is_some() {
                return None;
            }
            let source = self.inventory.find(&key, &kustomization.owner).ok()??;
            let object = self.substituted(source, &["spec"]).ok()?.object;
            let url = object.known(&["spec", "url"]).ok()??.value.as_str()?;
            let revision = revision_of(&object).ok()?;
            reader.local_repository(url).is_none().then(|| git_location(url, Some(revision)))
        };
        let locations: BTreeSet<String> = kustomizations.iter().filter_map(location).collect();
        reader.inputs.loader.prefetch(locations.iter().map(String::as_str));
    }

    /// The `ignore` of a Kustomization's source.
    pub(super) fn ignore_of(&self, kustomization: &Applied) -> Option<String> {
        self.ignore_in(
            &kustomization.referent(kustomization.object.at(&["spec", "sourceRef"])?).ok()?,
            &kustomization.owner,
        )
    }

    pub(super) fn ignore_in(&self, key: &Key, asker: &Arc<Owner>) -> Option<String> {
        let source = self.inventory.find(key, asker).ok()??;
        Some(source.object.at(&["spec", "ignore"])?.value.as_str()?.to_owned())
    }
}

/// The first of a GitRepository's references that is given decides.
fn revision_of(repository: &Object) -> Result<&str> {
    repository.known(&["spec", "ref"])?;
    let mut given = ["commit", "name", "semver", "tag", "branch"]
        .into_iter()
        .filter_map(|field| repository.at(&["spec", "ref", field]).map(|node| (field, node)));
    match given.next() {
        Some(("semver", node)) => Err(fault(node, "choosing a tag by `semver` is not implemented")),
        Some((_, node)) => fields::as_text(node),
        None => Ok("master"),
    }
}
