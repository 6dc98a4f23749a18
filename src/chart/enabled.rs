//! The charts that take part in a release, as its templates see them.

use std::sync::Arc;

use super::contents::Contents;
use super::metadata::{Dependency, field, list_field};
use super::{Behaviour, Computed, Instance, invalid};
use crate::dialect::Dialect;
use crate::report::Result;
use crate::value::{Node, Text, Value};

/// The top chart, or a subchart that is on. A subchart with two aliases is two of these.
pub(crate) struct Enabled {
    /// Its alias, if it has one.
    pub name: Text,
    /// Where the names of its templates start, such as `shop/charts/cache`.
    pub path: String,
    /// The label of its `Chart.yaml`.
    pub label: String,
    /// Its `Chart.yaml` as Helm holds it: every field, under its name in Go.
    pub description: Node,
    pub contents: Arc<Contents>,
    pub subcharts: Vec<Enabled>,
}

impl Computed<'_> {
    /// `None` if only the files for values were loaded.
    pub fn enabled(&self, dialect: Dialect) -> Result<Option<Enabled>> {
        let top = |_| Enabled::of(&self.top, "", &self.top.name, Behaviour::of(dialect));
        self.top.chart.contents.as_ref().map(top).transpose()
    }
}

impl Enabled {
    /// The subcharts that it does not declare take `shared_name` for its name.
    fn of(instance: &Instance<'_>, prefix: &str, shared_name: &str, behaviour: Behaviour) -> Result<Self> {
        let chart = instance.chart;
        let subchart = |subchart: &Instance<'_>| {
            let is_declared = chart.declared().iter().any(|dependency| *dependency.key() == subchart.name);
            let prefix = format!("{prefix}{}/charts/", if is_declared { &instance.name } else { shared_name });
            Self::of(subchart, &prefix, name_for_shared(subchart, instance, behaviour), behaviour)
        };
        Ok(Self {
            name: instance.name.clone(),
            path: format!("{prefix}{}", instance.name),
            label: chart.manifest.label.clone(),
            description: describe(instance).map_err(|error| error.in_source(&chart.manifest.label))?,
            contents: chart.contents.clone().unwrap_or_default(),
            subcharts: instance.subcharts.iter().map(subchart).collect::<Result<_>>()?,
        })
    }

    /// The range of Kubernetes versions that it works with, or an empty text.
    pub fn kube_version(&self) -> &str {
        self.description.get("KubeVersion").and_then(|node| node.value.as_str()).unwrap_or_default()
    }
}

/// In Helm 3 the aliases of a chart share its undeclared subcharts, which know one parent: the last alias, or the
/// chart under its own name if it has no list of dependencies.
fn name_for_shared<'a>(instance: &'a Instance<'_>, parent: &'a Instance<'_>, behaviour: Behaviour) -> &'a str {
    let metadata = &instance.chart.metadata;
    match parent.subcharts.iter().rfind(|other| std::ptr::eq(other.chart, instance.chart)) {
        _ if behaviour.copies_aliases_deeper => &instance.name,
        Some(last) if metadata.dependencies.is_some() => &last.name,
        _ => &metadata.name,
    }
}

fn describe(instance: &Instance<'_>) -> Result<Node> {
    let metadata = &instance.chart.metadata;
    let written = &metadata.written;
    let is_deprecated = match field(written, "deprecated") {
        None => false,
        Some(Node { value: Value::Bool(flag), .. }) => *flag,
        Some(other) => return Err(invalid("`deprecated` must be true or false").at(other.mark)),
    };
    let maintainers = list_field(written, "maintainers")?.unwrap_or_default().iter().map(|maintainer| {
        if maintainer.value.as_map().is_none() {
            return Err(invalid("each maintainer must be a map with a `name`").at(maintainer.mark));
        }
        Ok(map(texts(maintainer, &["Name", "Email", "URL"])?))
    });
    let is_on = |dependency: &&Dependency| instance.subchart(dependency.key()).is_some();
    let dependencies = instance.chart.declared().iter().filter(is_on).map(dependency);
    let api_version = if metadata.api_version.is_empty() { "v1" } else { &metadata.api_version };

    let mut fields = texts(
        written,
        &["Home", "Version", "Description", "Icon", "Condition", "Tags", "AppVersion", "KubeVersion", "Type"],
    )?;
    fields.extend([
        ("Name", Value::Text(instance.name.clone())),
        ("APIVersion", Value::text(api_version)),
        ("Deprecated", Value::Bool(is_deprecated)),
        ("Sources", text_list(written, "sources")?),
        ("Keywords", text_list(written, "keywords")?),
        ("Annotations", annotations(written)?),
        ("Maintainers", Value::list(maintainers.collect::<Result<_>>()?)),
        ("Dependencies", Value::list(dependencies.collect::<Result<_>>()?)),
    ]);
    Ok(map(fields))
}

fn dependency(dependency: &Dependency) -> Result<Node> {
    let imports = dependency
        .imports
        .iter()
        .map(|import| map(vec![("child", Value::text(&import.child)), ("parent", Value::text(&import.parent))]));
    let mut fields = texts(&dependency.written, &["Version", "Repository", "Condition", "Alias"])?;
    fields.extend([
        ("Name", Value::Text(dependency.key().clone())),
        ("Tags", text_list(&dependency.written, "tags")?),
        ("Enabled", Value::Bool(true)),
        ("ImportValues", Value::list(imports.collect())),
    ]);
    Ok(map(fields))
}

/// Null if there are none, which Go tells from an empty map.
fn annotations(written: &Node) -> Result<Value> {
    let Some(node) = field(written, "annotations") else { return Ok(Value::Null) };
    let entries = node.value.as_map().ok_or_else(|| invalid("`annotations` must be a map").at(node.mark))?;
    let entries = entries.iter().map(|(key, node)| Ok((key.clone(), Value::Text(text(node, "annotations")?).into())));
    entries.collect::<Result<_>>().map(Value::Map)
}

fn texts(written: &Node, names: &[&'static str]) -> Result<Vec<(&'static str, Value)>> {
    let read = |name: &&'static str| {
        let found = field(written, name).map(|node| sanitised(node, name)).transpose()?;
        Ok((*name, found.unwrap_or(Value::text(""))))
    };
    names.iter().map(read).collect()
}

fn text_list(written: &Node, name: &str) -> Result<Value> {
    let items = list_field(written, name)?.unwrap_or_default().iter();
    items.map(|item| sanitised(item, name).map(Node::from)).collect::<Result<_>>().map(Value::list)
}

/// Helm turns each kind of white space into a space, and drops control characters.
fn sanitised(node: &Node, name: &str) -> Result<Value> {
    Ok(Value::text(text(node, name)?.replace(char::is_whitespace, " ").replace(char::is_control, "")))
}

fn text(node: &Node, name: &str) -> Result<Text> {
    let refusal = || invalid(format!("`{name}` takes text, not {}", node.value.kind())).at(node.mark);
    crate::yaml::as_go_string(&node.value).ok_or_else(refusal)
}

fn map(fields: Vec<(&'static str, Value)>) -> Node {
    Value::Map(fields.into_iter().map(|(name, value)| (Text::new_static(name), value.into())).collect()).into()
}
