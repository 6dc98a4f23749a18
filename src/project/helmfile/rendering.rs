//! What helmfile asks of Helm for a release, and the patches that it applies to the result.

use super::deployment::Deployment;
use super::field::{ValuesItem, fault, text_of};
use super::heading::Scope;
use super::prerender::Prerender;
use super::reader::Reader;
use super::{arguments, installation, supply};
use crate::dialect::Typing;
use crate::project::HelmFlags;
use crate::project::kustomize::{Change, ChartObjects, Kustomizer};
use crate::project::objects::{self, Object, fields};
use crate::render::Patched;
use crate::report::Result;
use crate::value::{Node, Value};
use crate::yaml;

/// The flags in `helmDefaults.args` that would change the manifests, and are not read.
const REFUSED_FLAGS: [&str; 7] =
    ["--post-renderer", "--enable-dns", "--is-upgrade", "--show-only", "-s", "--namespace", "-n"];

pub(super) fn helm_flags(deployment: &Deployment, reader: &Reader<'_>) -> Result<HelmFlags> {
    let settings = installation::settings(deployment);
    let given = |key| {
        settings.get(key).filter(|node| !matches!(&node.value, Value::Bool(false)) && node.value.as_str() != Some(""))
    };
    if let Some(program) = given("postRenderer") {
        return Err(fault(
            program,
            "`postRenderer` is a program, and valuesd runs none to render; use helmfile's patches",
        ));
    }
    if let Some(switch) = given("enableDNS") {
        return Err(fault(switch, "`enableDNS` lets the chart look up hosts, which valuesd does not do"));
    }
    let read_as = |typing| Patched { hooks: true, crds: true, typing, loses_final_break: false };
    let patched = match Prerender::of(deployment, reader, &mut Vec::new())? {
        Some(Prerender::Manifests | Prerender::Kustomization) => {
            let detail = "this release's chart is a folder without a Chart.yaml, and rendering that is not implemented";
            return Err(fault(&deployment.spec.origin, detail));
        }
        Some(Prerender::Patches) => Some(read_as(Typing::Helmfile)),
        // Kustomize has no part in this.
        Some(Prerender::ForceNamespace) => Some(read_as(Typing::Helm)),
        None => None,
    };
    let mut flags = HelmFlags {
        default_kube_version: given("kubeVersion").cloned(),
        api_versions: given("apiVersions")
            .map(|list| list.value.nodes().map(text_of_word).collect())
            .unwrap_or_default(),
        patched,
        ..HelmFlags::default()
    };
    add_arguments(&arguments::without_values(&deployment.helmfile), &mut flags)?;
    Ok(flags)
}

fn text_of_word(node: &Node) -> String {
    fields::written(node).into_owned()
}

fn add_arguments(words: &[Node], flags: &mut HelmFlags) -> Result<()> {
    // The templates of a patched release have run by the time that Helm gets the arguments.
    let reaches_templates = flags.patched.is_none();
    for (position, word) in words.iter().enumerate() {
        let text = text_of(Some(word));
        let (name, inline) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
        let value = inline.unwrap_or_else(|| text_of(words.get(position + 1)));
        let is_on = inline != Some("false");
        match name {
            "--include-crds" => flags.include_crds = is_on,
            "--no-hooks" => flags.no_hooks = is_on,
            "--skip-tests" => flags.skip_tests = is_on,
            "--kube-version" if reaches_templates => flags.kube_version = Some(word.sibling(Value::text(value))),
            "--api-versions" | "-a" if reaches_templates => {
                flags.api_versions.extend(value.split(',').map(String::from))
            }
            _ if is_on && REFUSED_FLAGS.contains(&name) => {
                return Err(fault(word, format!("{name} in `helmDefaults.args` is not implemented for rendering")));
            }
            _ => {}
        }
    }
    Ok(())
}

pub(super) fn post_render(deployment: &Deployment, reader: &Reader<'_>, documents: &[Node]) -> Result<ChartObjects> {
    let Deployment { helmfile, spec, .. } = deployment;
    let mut rendered = ChartObjects::new(documents)?;
    if let Some(namespace) = &spec.force_namespace {
        for (_, object) in &mut rendered.objects {
            if object.root.get("metadata").is_some_and(|metadata| metadata.get("namespace").is_none()) {
                fields::set(&mut object.root, &["metadata", "namespace"], namespace.clone());
            }
        }
    }
    let read = |entries: &[ValuesItem]| -> Result<Vec<Node>> {
        let each = entries.iter().map(|entry| documents_of(entry, deployment, reader));
        Ok(each.collect::<Result<Vec<_>>>()?.concat())
    };
    let mut changes: Vec<Change> = read(&spec.patches.json)?.into_iter().map(json_patch).collect::<Result<_>>()?;
    changes.extend(Object::all_in(&read(&spec.patches.merge)?)?.into_iter().map(Change::Merge));
    changes.extend(Object::all_in(&read(&spec.patches.transformers)?)?.into_iter().map(Change::Transformer));
    if !changes.is_empty() {
        let kustomizer = Kustomizer::new(objects::Reader::new(reader.options, reader.inputs)?);
        kustomizer.post_render(&mut rendered, &changes, &helmfile.directory)?;
    }
    Ok(rendered)
}

fn json_patch(entry: Node) -> Result<Change> {
    if fields::list(&entry, "patch")?.is_empty() {
        return Err(fault(&entry, "an entry of `jsonPatches` needs `patch`, a list of operations"));
    }
    let operations = entry.get("patch").cloned().unwrap_or_default();
    Ok(Change::Operations(entry, operations))
}

/// An entry is a map, or a file that helmfile finds and renders as it does one of values.
fn documents_of(entry: &ValuesItem, deployment: &Deployment, reader: &Reader<'_>) -> Result<Vec<Node>> {
    let Deployment { helmfile, spec, deployed, .. } = deployment;
    let budget = reader.budget();
    let Some(location) = entry.node.value.as_str() else { return Ok(vec![entry.node.clone()]) };
    let handler = spec.missing_file_handler.get();
    let missing = deployment.missing(handler.as_ref());
    let found = reader.find(location, &entry.node, &helmfile.directory, missing, &mut Vec::new())?;
    let Some(file) = supply::only_file(&found, &entry.node, reader)? else { return Ok(Vec::new()) };
    let parse = |text: &str| yaml::read_stream(text, 0, Typing::Helmfile, budget);
    let stream = if file.path.name().ends_with(".gotmpl") {
        let scope = Scope::new(reader, helmfile, deployed);
        reader.render_file(&file, scope.data(), &helmfile.working_folder)?.read(budget, parse)?
    } else {
        parse(&file.text()?).map_err(|error| error.in_source(&file.label))?.stamped(&file.stamp(), budget)?
    };
    let documents = stream.root.value.nodes().filter(|document| !document.value.is_null());
    documents.map(|document| reader.inputs.references.expand(document, &helmfile.working_folder)).collect()
}
