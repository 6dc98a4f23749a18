//! Builds one Kustomization: its folder's kustomization file, or one that lists what is there, with its own settings.

use std::sync::Arc;

use super::Flux;
use super::ignore::Ignore;
use super::inventory::{Applied, Owner};
use super::variables::PostBuild;
use crate::budget::Budget;
use crate::folder::EntryKind;
use crate::project::kustomize;
use crate::project::objects::Object;
use crate::project::objects::fields::{self, fault};
use crate::report::{Error, Result};
use crate::source::SourcePath;
use crate::value::{Node, Stamp, Text, Value};

impl Flux<'_> {
    /// The entry as a Kustomization without settings would build it.
    pub(super) fn build_entry(&self, folder: &SourcePath) -> Result<Vec<Object>> {
        let root = self.kustomizer.reader.root().clone();
        let origin = Stamp::new(folder.label()).apply(Value::Null);
        // One who names an ignored folder wants it read.
        let is_ignored = Ignore::above(folder, &root, None, &self.kustomizer.reader)?.hides(folder, true);
        let top = if is_ignored { folder } else { &root };
        self.kustomizer.build(folder, &self.settings(folder, top, None, &origin)?)
    }

    /// `top` is that of the source which holds `folder`.
    pub(super) fn build_at(
        &self,
        kustomization: &Applied,
        folder: &SourcePath,
        top: &SourcePath,
    ) -> Result<(Vec<Object>, Arc<Owner>)> {
        let budget = self.kustomizer.reader.budget();
        let object = &kustomization.object;
        fields::check_one(&object.root)?;
        let spec = object.at(&["spec"]).ok_or_else(|| fault(&object.root, "it has no `spec`"))?;
        fields::check_one(spec)?;
        let origin = spec.get("path").unwrap_or(spec);
        if folder.kind(budget)? != Some(EntryKind::Directory) {
            let detail = format!("there is no folder {}; check the path, and --repository-root", folder.label());
            return Err(Error::not_found(detail).with_place(origin.place()));
        }
        let mut settings = self.settings(folder, top, self.ignore_of(kustomization).as_deref(), origin)?;
        add_settings(&mut settings, spec, folder, budget)?;
        let objects = self.kustomizer.build(folder, &settings)?;
        let labels = fields::entries(spec.get("commonMetadata").unwrap_or(&Node::default()), "labels")?
            .map(|(key, node)| (key.to_string(), fields::written(node).into_owned()))
            .collect();
        let owner = Owner {
            cluster: cluster_of(kustomization),
            post_build: fields::at(spec, &["postBuild"])
                .map(|post| PostBuild::read(post, kustomization))
                .transpose()?,
            lacks_decryption: fields::at(spec, &["decryption", "provider"]).is_none(),
            labels,
            depth: kustomization.owner.depth + 1,
            record: crate::work::record_so_far(),
        };
        Ok((objects, Arc::new(owner)))
    }

    fn settings(
        &self,
        folder: &SourcePath,
        top: &SourcePath,
        more_ignored: Option<&str>,
        origin: &Node,
    ) -> Result<Node> {
        let reader = &self.kustomizer.reader;
        let Some(mut settings) = self.kustomizer.lenient_settings(folder)? else {
            let mut scan = Scan { flux: self, origin, found: Vec::new() };
            scan.folder(folder, ".", &Ignore::above(folder, top, more_ignored, reader)?)?;
            return Ok(fields::map_like(origin, [("resources", origin.sibling(Value::list(scan.found)))]));
        };
        // As in `flux build`, the file's own entries give way to the ignore file beside it.
        let ignore = Ignore::default().within(folder, reader)?;
        for field in ["resources", "components"].into_iter().filter(|_| !ignore.is_empty()) {
            let mut kept = Vec::new();
            for entry in fields::list(&settings, field)? {
                let path = folder.join(fields::as_text(entry)?);
                if !ignore.hides(&path, path.kind(reader.budget())? == Some(EntryKind::Directory)) {
                    kept.push(entry.clone());
                }
            }
            fields::set(&mut settings, &[field], origin.sibling(Value::list(kept)));
        }
        Ok(settings)
    }
}

fn cluster_of(kustomization: &Applied) -> Text {
    let object = &kustomization.object;
    let names = ["secretRef", "configMapRef"].map(|field| object.text(&["spec", "kubeConfig", field, "name"]));
    match names.into_iter().find(|name| !name.is_empty()) {
        Some(name) => format!("{}/{}/{name}", kustomization.owner.cluster, object.namespace()).into(),
        None => kustomization.owner.cluster.clone(),
    }
}

/// A Kustomization's namespace and affixes replace the file's, and its patches and components follow the file's.
fn add_settings(settings: &mut Node, spec: &Node, folder: &SourcePath, budget: &Budget) -> Result<()> {
    for (field, setting) in
        [("targetNamespace", "namespace"), ("namePrefix", "namePrefix"), ("nameSuffix", "nameSuffix")]
    {
        if let (Some(node), Some(_)) = (spec.get(field), fields::text(spec, field)?) {
            fields::set(settings, &[setting], node.clone());
        }
    }
    let mut components = Vec::new();
    for component in fields::list(spec, "components")? {
        let is_missing = folder.join(fields::as_text(component)?).kind(budget)?.is_none();
        if !(is_missing && fields::flag(spec, "ignoreMissingComponents")?) {
            components.push(component.clone());
        }
    }
    for field in ["patchesStrategicMerge", "patchesJson6902"] {
        if let Some(patch) = fields::list(spec, field)?.first() {
            return Err(fault(patch, format!("Flux has dropped `{field}`; move it to `patches`")));
        }
    }
    let images = images(fields::list(settings, "images")?, fields::list(spec, "images")?);
    let patches = [fields::list(settings, "patches")?, fields::list(spec, "patches")?].concat();
    let components = [fields::list(settings, "components")?, &components].concat();
    for (field, items) in [("images", images), ("patches", patches), ("components", components)] {
        fields::set(settings, &[field], spec.sibling(Value::list(items)));
    }
    Ok(())
}

/// An image of the same name replaces the file's.
fn images(own: &[Node], added: &[Node]) -> Vec<Node> {
    let mut images = own.to_vec();
    for image in added {
        match images.iter_mut().find(|known| known.get("name") == image.get("name")) {
            Some(known) => *known = image.clone(),
            None => images.push(image.clone()),
        }
    }
    images
}

/// Lists the YAML files below a folder. A folder that has a kustomization file stands for all that is in it.
struct Scan<'s, 'a> {
    flux: &'s Flux<'a>,
    origin: &'s Node,
    found: Vec<Node>,
}

impl Scan<'_, '_> {
    fn folder(&mut self, folder: &SourcePath, relative: &str, outer: &Ignore) -> Result<()> {
        let reader = &self.flux.kustomizer.reader;
        reader.budget().check_depth(relative.matches('/').count())?;
        let entries = folder.list(reader.budget())?;
        reader.budget().nodes(entries.len())?;
        let ignore = outer.within(folder, reader)?;
        let is_kept = |name: &str| !ignore.hides(&folder.join(name), false);
        if entries.iter().any(|entry| kustomize::is_file_name(&entry.name) && is_kept(&entry.name)) {
            self.found.push(self.origin.sibling(Value::text(relative)));
            return Ok(());
        }
        for entry in entries.iter().filter(|entry| entry.name != ".git") {
            let relative = format!("{relative}/{}", entry.name);
            if entry.kind == EntryKind::Directory {
                self.folder(&folder.join(&entry.name), &relative, &ignore)?;
            } else if (entry.name.ends_with(".yaml") || entry.name.ends_with(".yml")) && is_kept(&entry.name) {
                self.found.push(self.origin.sibling(Value::text(relative)));
            }
        }
        Ok(())
    }
}
