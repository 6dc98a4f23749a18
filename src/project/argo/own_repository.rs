//! Which `repoURL` means the root, when git cannot say: for uploaded files, a server's root or an unpacked archive.

use std::collections::{BTreeSet, HashMap};

use super::application::source_nodes;
use super::schema::GROUP;
use crate::folder;
use crate::project::objects::{Object, Reader, fields, repository_identity};
use crate::value::Node;

/// The one repository of which the root has a path that the manifests name.
pub(super) fn find(objects: &[Object], reader: &Reader<'_>) -> Option<String> {
    let mut named = Vec::new();
    for object in objects {
        if object.is(GROUP, "Application") {
            named.extend(object.at(&["spec"]).map(paths_of_sources).unwrap_or_default());
        } else if object.is(GROUP, "ApplicationSet") {
            named.extend(object.at(&["spec", "template", "spec"]).map(paths_of_sources).unwrap_or_default());
            named.extend(object.at(&["spec"]).map(paths_of_generators).unwrap_or_default());
        }
    }
    if named.is_empty()
        || !reader.options.repository_urls.is_empty()
        || (reader.options.repository_root.is_none() && reader.repositories.root_has_remote())
    {
        return None;
    }
    let is_placed = |url: &str| reader.repositories.at_hand(url);
    if named.iter().any(|(url, _)| is_placed(url).as_ref() == Some(&reader.root().join("."))) {
        return None;
    }
    named.retain(|(url, path)| !url.contains("{{") && is_placed(url).is_none() && is_in_root(path, reader));
    let mut candidates: BTreeSet<String> = named.iter().map(|(url, _)| repository_identity(url)).collect();
    candidates.pop_first().filter(|_| candidates.is_empty())
}

/// Whether the root has the part of a path that comes before any wildcard, template or variable.
fn is_in_root(path: &str, reader: &Reader<'_>) -> bool {
    let fixed: Vec<&str> = path.split('/').take_while(|part| !part.contains(['*', '?', '[', '{', '$'])).collect();
    let fixed = folder::clean(&fixed.join("/"));
    fixed != "." && !folder::escapes(&fixed) && matches!(reader.root().join(&fixed).kind(reader.budget()), Ok(Some(_)))
}

/// Each path with the URL of its repository.
fn paths_of_sources(spec: &Node) -> Vec<(&str, &str)> {
    let sources = source_nodes(spec).unwrap_or_default();
    let mut paths: Vec<_> =
        sources.iter().filter_map(|source| text(source, "repoURL").zip(text(source, "path"))).collect();
    let lenders: HashMap<_, _> =
        sources.iter().filter_map(|source| text(source, "ref").zip(text(source, "repoURL"))).collect();
    let value_files = sources.iter().filter_map(|source| fields::at(source, &["helm", "valueFiles"]));
    let lent = value_files.flat_map(|files| files.value.nodes()).filter_map(|file| {
        let (name, path) = file.value.as_str()?.strip_prefix('$')?.split_once('/')?;
        Some((*lenders.get(name)?, path))
    });
    paths.extend(lent);
    paths
}

fn paths_of_generators(holder: &Node) -> Vec<(&str, &str)> {
    let mut paths = Vec::new();
    for generator in fields::list(holder, "generators").unwrap_or_default() {
        let nested = ["matrix", "merge"].into_iter().filter_map(|key| generator.get(key));
        paths.extend(nested.flat_map(paths_of_generators));
        let Some(git) = generator.get("git") else { continue };
        let items = ["files", "directories"].into_iter().flat_map(|key| fields::list(git, key).unwrap_or_default());
        paths.extend(items.filter_map(|item| text(git, "repoURL").zip(text(item, "path"))));
    }
    paths
}

fn text<'n>(node: &'n Node, key: &str) -> Option<&'n str> {
    node.get(key)?.value.as_str()
}
