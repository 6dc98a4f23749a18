//! The files behind a `sourceRef`.

use std::collections::HashSet;
use std::sync::Arc;

use super::filtered::{Filter, FilteredFiles};
use super::inventory::{Applied, Owner};
use super::key::Key;
use super::state::Flux;
use super::walk::Wait;
use crate::project::objects::fields::{self, fault};
use crate::project::objects::{Object, Pin};
use crate::report::{Error, Result};
use crate::source::{Location, SourcePath};
use crate::value::{MASK, Node};

/// Artifacts that are copied from artifacts.
const DEEPEST: usize = 8;

impl Flux<'_> {
    fn given_files(&self, key: &Key) -> Option<SourcePath> {
        self.kustomizer.reader.repositories.local_source(&format!("{}/{}/{}", key.kind, key.namespace, key.name))
    }

    /// Whether a source is the repository at hand, whatever its URL.
    fn is_own(&self, key: &Key) -> bool {
        let is_bootstrap =
            key.name == "flux-system" && matches!(&*key.kind, "GitRepository" | "OCIRepository" | "Bucket");
        is_bootstrap || self.sources.own.as_ref() == Some(key)
    }

    pub(super) fn is_at_hand(&self, key: &Key) -> bool {
        self.is_own(key) || self.given_files(key).is_some()
    }

    pub(super) fn wait_for_source(&self, key: &Key, depth: usize) -> Wait {
        if self.is_at_hand(key) || depth > 1 {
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

    /// The top of the files that a source hands on.
    pub(super) fn source_files(&self, key: &Key, asker: &Arc<Owner>, depth: usize) -> Result<SourcePath> {
        let top = self.all_files(key, asker, depth)?;
        if key.kind == "ExternalArtifact" {
            return Ok(top);
        }
        let source = self.inventory.find(key, asker).ok().flatten();
        self.filtered(&top, source.map(|source| &source.object))
    }

    /// Sources with the same files and filter get the same paths, and so share their builds.
    pub(super) fn filtered(&self, top: &SourcePath, source: Option<&Object>) -> Result<SourcePath> {
        let filter = source.map(|source| Filter::of(source, top, self.kustomizer.reader.budget()));
        let key = (top.join("."), filter.transpose()?.unwrap_or_default());
        Ok(self.sources.filtered.once(&key, || FilteredFiles::at(&key.0, &key.1)))
    }

    fn all_files(&self, key: &Key, asker: &Arc<Owner>, depth: usize) -> Result<SourcePath> {
        if let Some(files) = self.given_files(key) {
            return Ok(files);
        }
        if self.is_own(key) && key.kind != "GitRepository" {
            return Ok(self.kustomizer.reader.root().clone());
        }
        if let Some(generator) = self.inventory.promise_of(key) {
            if depth >= DEEPEST {
                return Err(fault(&generator.object.root, "artifacts are copied from one another in a cycle"));
            }
            return self.sources.artifacts.without_waiting(key, || self.copy_artifact(generator, &key.name, depth));
        }
        let name = if key.is_secret { "NAMESPACE/NAME".to_owned() } else { format!("{}/{}", key.namespace, key.name) };
        let advice = format!("--local-sources {}/{name}=PATH reads it from a folder", key.kind);
        let advised =
            |error: Error| error.map_detail(|detail| format!("{} cannot be read: {detail}; {advice}", key.describe()));
        match (self.inventory.find(key, asker)?, &*key.kind) {
            (Some(source), "GitRepository") => self.git_files(source, self.is_own(key)).map_err(advised),
            (None, "GitRepository") => Ok(self.kustomizer.reader.root().clone()),
            (Some(source), _) => {
                let url = source.object.text(&["spec", "url"]);
                let local = self.kustomizer.reader.repositories.at_hand(url).filter(|_| !url.is_empty());
                let unfetched = || advised(fault(&source.object.root, "manifests are fetched only from git"));
                local.ok_or_else(unfetched)
            }
            (None, _) => Err(advised(Error::not_found("it is not among the manifests"))),
        }
    }

    fn git_files(&self, source: &Applied, is_own: bool) -> Result<SourcePath> {
        let repositories = &self.kustomizer.reader.repositories;
        let object = self.substituted(source, &["spec"])?.object;
        let spec = object.at(&["spec"]).unwrap_or(&object.root);
        if let Some(include) = fields::list(spec, "include")?.first().filter(|_| !is_own) {
            return Err(fault(include, "`include` is not implemented"));
        }
        let origin = spec.get("ref").unwrap_or(spec);
        let url = spec.get("url").cloned().unwrap_or_default();
        let opened = match (pin_of(&object), is_own) {
            (Ok(pin), true) => repositories.open_own(&url, &pin, origin),
            (Err(error), true) => repositories.stand_in(&format!("the `ref` is unknown ({})", error.detail()), origin),
            (pin, false) => {
                fields::required(spec, "url")?;
                repositories.open(&url, &pin?, origin)
            }
        };
        let url = if url.spells_secret() { MASK.to_owned() } else { Location::label(object.text(&["spec", "url"])) };
        opened.map_err(|error| error.map_detail(|detail| format!("{url}: {detail}")).with_place(object.place()))
    }

    /// Fetches the git repositories of these Kustomizations at the same time. Each build then meets its own failure.
    pub(super) fn prefetch(&self, kustomizations: &[Arc<Applied>]) {
        let repository = |kustomization: &Arc<Applied>| {
            let key = kustomization.referent(kustomization.object.at(&["spec", "sourceRef"])?).ok()?;
            if key.kind != "GitRepository" || self.is_at_hand(&key) {
                return None;
            }
            let source = self.inventory.find(&key, &kustomization.owner).ok()??;
            let object = self.substituted(source, &["spec"]).ok()?.object;
            // A secret one waits until it is fetched under its alias.
            let url = object.known(&["spec", "url"]).ok()?.filter(|url| !url.spells_secret())?.value.as_str()?;
            Some((url.to_owned(), pin_of(&object).ok()?))
        };
        let wanted: HashSet<(String, Pin)> = kustomizations.iter().filter_map(repository).collect();
        self.kustomizer.reader.repositories.prefetch(wanted.iter().map(|(url, pin)| (url.as_str(), pin)));
    }

    /// The `ref` of a Kustomization's source.
    pub(super) fn revision_of(&self, kustomization: &Applied) -> Option<Node> {
        let key = kustomization.referent(kustomization.object.at(&["spec", "sourceRef"])?).ok()?;
        let source = self.inventory.find(&key, &kustomization.owner).ok()??;
        self.substituted(source, &["spec", "ref"]).ok()?.object.at(&["spec", "ref"]).cloned()
    }

    /// Whether a source's files can be had without a fetch of another repository.
    pub(super) fn is_local(&self, key: &Key, asker: &Arc<Owner>) -> Result<bool> {
        if self.is_at_hand(key) || self.inventory.promise_of(key).is_some() {
            return Ok(true);
        }
        let Some(source) = self.inventory.find(key, asker)? else { return Ok(key.kind == "GitRepository") };
        let source = self.substituted(source, &["spec", "url"])?.object;
        let url = source.text(&["spec", "url"]);
        Ok(key.kind == "GitRepository" && self.kustomizer.reader.repositories.at_hand(url).is_some())
    }
}

/// The field of a GitRepository's `ref` that decides, and its value. A tag comes before a range, unlike in Flux's docs.
pub(super) fn deciding_ref(repository: &Object) -> Option<(&'static str, &Node)> {
    let given = |field| repository.at(&["spec", "ref", field]).filter(|node| !fields::written(node).is_empty());
    ["commit", "name", "tag", "semver", "branch"].into_iter().find_map(|field| Some((field, given(field)?)))
}

fn pin_of(repository: &Object) -> Result<Pin> {
    repository.known(&["spec", "ref"])?;
    let Some((field, node)) = deciding_ref(repository) else { return Ok(Pin::Branch("master".to_owned())) };
    let text = fields::as_text(node)?.to_owned();
    Ok(match field {
        "commit" => Pin::Commit(text),
        "name" => Pin::of_ref(&text),
        "tag" => Pin::Tag(text),
        "semver" => Pin::Range(text),
        _ => Pin::Branch(text),
    })
}
