//! The few fields of a document that Helm reads itself.

use crate::report::{Error, Result};
use crate::value::{Map, Node, Text, Value};

const HOOK: &str = "helm.sh/hook";
const TEST_EVENTS: [&str; 2] = ["test", "test-success"];
const OTHER_EVENTS: [&str; 8] = [
    "pre-install",
    "post-install",
    "pre-delete",
    "post-delete",
    "pre-upgrade",
    "post-upgrade",
    "pre-rollback",
    "post-rollback",
];

#[derive(Default)]
pub(super) struct Head {
    pub kind: Text,
    pub name: Text,
    pub role: Role,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Role {
    /// It is from `crds/`.
    Crd,
    #[default]
    Ordinary,
    Hook,
    Test,
    /// Helm drops a hook with an event that it does not know, such as Helm 2's `crd-install`.
    UnknownHook,
}

impl Head {
    pub fn of(document: &Node) -> Result<Self> {
        let top = as_map(Some(document), "a manifest")?;
        text(field(top, "apiVersion"), "`apiVersion`")?;
        let metadata = as_map(field(top, "metadata"), "`metadata`")?;
        let annotations = as_map(field(metadata, "annotations"), "`annotations`")?;
        for (_, annotation) in annotations.into_iter().flat_map(Map::iter) {
            text(Some(annotation), "an annotation")?;
        }
        let role = match annotations.and_then(|annotations| annotations.get(HOOK)) {
            Some(events) => Role::of_hook(&text(Some(events), "an annotation")?),
            None => Role::Ordinary,
        };
        Ok(Self { kind: text(field(top, "kind"), "`kind`")?, name: text(field(metadata, "name"), "`name`")?, role })
    }
}

impl Role {
    fn of_hook(events: &str) -> Self {
        let events: Vec<String> = events.split(',').map(|event| event.trim().to_lowercase()).collect();
        let is_test = |event: &String| TEST_EVENTS.contains(&event.as_str());
        if !events.iter().all(|event| is_test(event) || OTHER_EVENTS.contains(&event.as_str())) {
            return Self::UnknownHook;
        }
        if events.iter().any(is_test) { Self::Test } else { Self::Hook }
    }
}

/// Whether a key of the top level is among those that are read.
pub(super) fn is_field(key: &str) -> bool {
    ["apiVersion", "kind", "metadata"].iter().any(|name| key.eq_ignore_ascii_case(name))
}

/// Go matches a field's name in any letter case.
fn field<'a>(map: Option<&'a Map>, name: &str) -> Option<&'a Node> {
    map?.iter()
        .filter(|(key, node)| key.eq_ignore_ascii_case(name) && !node.value.is_null())
        .last()
        .map(|(_, node)| node)
}

fn as_map<'a>(node: Option<&'a Node>, what: &str) -> Result<Option<&'a Map>> {
    match node {
        None | Some(Node { value: Value::Null, .. }) => Ok(None),
        Some(node) => node.value.as_map().map(Some).ok_or_else(|| misfit(node, what, "a map")),
    }
}

fn text(node: Option<&Node>, what: &str) -> Result<Text> {
    let Some(node) = node else { return Ok(Text::default()) };
    crate::yaml::as_go_string(&node.value).ok_or_else(|| misfit(node, what, "text"))
}

fn misfit(node: &Node, what: &str, wanted: &str) -> Error {
    Error::invalid_source(format!("{what} must be {wanted}, and it is {}", node.value.kind())).at(node.mark)
}
