//! Notices a project's file among the values files. Helm would take it, and ignore all that it says.

use super::helmfile;
use crate::budget::Budget;
use crate::dialect::Typing;
use crate::report::{Warning, WarningCode};
use crate::value::{Document, Node};
use crate::{text, yaml};

/// Each API group and kind, with what a message calls it.
const KINDS: [(&str, &str, &str); 5] = [
    ("helm.toolkit.fluxcd.io", "HelmRelease", "a Flux HelmRelease"),
    ("kustomize.toolkit.fluxcd.io", "Kustomization", "a Flux Kustomization"),
    ("kustomize.config.k8s.io", "Kustomization", "a kustomization"),
    ("argoproj.io", "Application", "an Argo CD Application"),
    ("argoproj.io", "ApplicationSet", "an Argo CD ApplicationSet"),
];

/// `bytes` are what the document was read from, if that was a file.
pub(crate) fn warning(document: &Document, bytes: Option<&[u8]>, budget: &Budget) -> Option<Warning> {
    let is_partial = document.warnings.iter().any(|warning| warning.code == WarningCode::IgnoredDocument);
    let read_all = |bytes| yaml::read_stream(&text::decode(bytes).ok()?, 0, Typing::Helm, budget).ok();
    let stream = bytes.filter(|_| is_partial).and_then(read_all);
    let unread = stream.iter().flat_map(|stream| stream.root.value.nodes());
    document
        .pieces
        .iter()
        .chain([&document.root])
        .chain(unread)
        .find_map(|root| manifest(root).or_else(|| helmfile(root)))
}

fn manifest(root: &Node) -> Option<Warning> {
    let kind = root.get("kind")?;
    if kind.value.as_str()?.ends_with("List") {
        return root.get("items")?.value.nodes().find_map(manifest);
    }
    let (group, _) = root.get("apiVersion")?.value.as_str()?.split_once('/')?;
    let (_, _, name) = KINDS.iter().find(|known| known.0 == group && Some(known.1) == kind.value.as_str())?;
    Some(misplaced(name, "--manifests", kind))
}

/// Values may have `releases` too, so the items must look like helmfile's, and no key may be foreign to it.
fn helmfile(root: &Node) -> Option<Warning> {
    let is_release =
        |item: &Node| item.get("name").is_some() && ["chart", "inherit"].into_iter().any(|key| item.get(key).is_some());
    let releases =
        root.get("releases").filter(|list| list.value.as_list().is_some_and(|items| items.iter().any(is_release)));
    let telling = releases.or_else(|| root.get("helmfiles")).or_else(|| root.get("helmDefaults"))?;
    let is_helmfile = root.value.as_map()?.iter().all(|(key, _)| helmfile::is_top_level_key(key));
    is_helmfile.then(|| misplaced("a helmfile", "--helmfile", telling))
}

fn misplaced(name: &str, flag: &str, node: &Node) -> Warning {
    let detail =
        format!("this is {name}, not a values file, so the values that it gives are not used; pass it with {flag}");
    Warning::new(WarningCode::ManifestAsValues, detail).at(node.mark)
}
