//! What `Chart.yaml` and `requirements.yaml` say that bears on values.

use std::collections::HashSet;

use super::{File, invalid};
use crate::budget::Budget;
use crate::dialect::Typing;
use crate::report::{ErrorCode, Mark, Result, excerpt};
use crate::value::{Node, Text, Value};
use crate::version::{Range, Version};
use crate::{text, yaml};

/// Helm prints whatever it finds, so an import without `parent` really does go to this key.
pub(super) const ABSENT_PATH: &str = "<nil>";

#[derive(Clone, Debug)]
pub(super) struct Metadata {
    pub api_version: Text,
    pub name: Text,
    pub version: Version,
    pub is_library: bool,
    /// Helm tells an absent list from an empty one: without one, it applies no condition or alias further down.
    pub dependencies: Option<Vec<Dependency>>,
    /// The label of the file that lists them.
    pub declared_in: String,
    /// All of `Chart.yaml`.
    pub written: Node,
}

#[derive(Clone, Debug)]
pub(super) struct Dependency {
    pub name: Text,
    pub alias: Option<Text>,
    /// As written.
    pub version: Text,
    /// A range that is absent or malformed matches no subchart.
    pub range: Option<Range>,
    pub condition: Text,
    pub tags: Vec<Text>,
    pub imports: Vec<Import>,
    pub written: Node,
}

/// An item of `import-values`, as two dotted paths. The parent's root is `.`.
#[derive(Clone, Debug)]
pub(super) struct Import {
    pub child: String,
    pub parent: String,
    pub mark: Mark,
}

impl Metadata {
    pub fn read(manifest: &File, requirements: Option<&File>, budget: &Budget) -> Result<Self> {
        let root = parse(manifest, budget)?;
        let mut metadata = Self::from_tree(&root, &manifest.label).map_err(|error| error.in_source(&manifest.label))?;
        if let Some(file) = requirements {
            let mut older = parse(file, budget)?;
            let keys = older.value.as_map().into_iter().flat_map(|map| map.iter()).map(|(key, _)| key);
            let key = keys.filter(|key| key.eq_ignore_ascii_case("dependencies")).last().cloned();
            let Some(key) = key else { return Ok(metadata) };
            let listed = older.value.as_map_mut().and_then(|map| map.get_mut(&key));
            if let Some(items) = listed.and_then(|node| node.value.as_list_mut()) {
                inherit_fields(items, list_field(&root, "dependencies")?.unwrap_or_default());
            }
            metadata.dependencies = dependencies(&older).map_err(|error| error.in_source(&file.label))?;
            metadata.declared_in.clone_from(&file.label);
        }
        Ok(metadata)
    }

    pub fn is_first_version(&self) -> bool {
        matches!(self.api_version.as_str(), "" | "v1")
    }

    fn from_tree(root: &Node, label: &str) -> Result<Self> {
        let refuse = |key, detail: &str| invalid(detail).at(field(root, key).map_or(root.mark, |node| node.mark));
        let name = text_field(root, "name")?;
        if matches!(name.as_str(), "" | "." | "..") || name.contains('/') {
            return Err(refuse("name", "a chart needs a `name`, which cannot be a path"));
        }
        let version = Version::parse(&text_field(root, "version")?)
            .ok_or_else(|| refuse("version", "a chart needs a `version` such as 1.2.3"))?;
        let is_library = match text_field(root, "type")?.as_str() {
            "" | "application" => false,
            "library" => true,
            _ => return Err(refuse("type", "`type` must be application or library")),
        };
        let api_version = text_field(root, "apiVersion")?;
        Ok(Self {
            api_version,
            name,
            version,
            is_library,
            dependencies: dependencies(root)?,
            declared_in: label.to_owned(),
            written: root.clone(),
        })
    }
}

impl Dependency {
    /// The key of its values in the parent.
    pub fn key(&self) -> &Text {
        self.alias.as_ref().unwrap_or(&self.name)
    }

    /// The paths that may switch it, in Helm's order.
    pub fn conditions(&self) -> impl Iterator<Item = &str> {
        self.condition.trim().split(',').filter(|path| !path.is_empty())
    }

    fn from_tree(item: &Node) -> Result<Self> {
        if item.value.as_map().is_none() {
            return Err(invalid("each dependency must be a map with a `name` and a `version`").at(item.mark));
        }
        let alias = text_field(item, "alias")?;
        if !alias.chars().all(|letter| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_')) {
            return Err(invalid("an `alias` can hold only letters, digits, - and _").at(item.mark));
        }
        let list = |key| list_field(item, key).map(Option::unwrap_or_default);
        Ok(Self {
            name: text_field(item, "name")?,
            alias: Some(alias).filter(|alias| !alias.is_empty()),
            version: text_field(item, "version")?,
            range: Range::parse(&text_field(item, "version")?),
            condition: text_field(item, "condition")?,
            tags: list("tags")?.iter().map(|tag| as_text(tag, "tags")).collect::<Result<_>>()?,
            imports: list("import-values")?.iter().filter_map(Import::from_tree).collect(),
            written: item.clone(),
        })
    }
}

impl Import {
    fn from_tree(item: &Node) -> Option<Self> {
        let path = |key| item.get(key).and_then(|node| printed(&node.value)).unwrap_or_else(|| ABSENT_PATH.to_owned());
        match &item.value {
            Value::Text(name) => {
                Some(Self { child: format!("exports.{name}"), parent: ".".to_owned(), mark: item.mark })
            }
            Value::Map(_) => Some(Self { child: path("child"), parent: path("parent"), mark: item.mark }),
            _ => None,
        }
    }
}

pub(super) fn parse(file: &File, budget: &Budget) -> Result<Node> {
    let document = text::decode(&file.bytes).and_then(|text| yaml::read_first(&text, Typing::Helm, budget));
    Ok(document.map_err(|error| error.invalid_as(ErrorCode::InvalidChart).in_source(&file.label))?.root)
}

/// Helm reads `requirements.yaml` over `Chart.yaml`, so an item keeps the fields of the one in its position.
fn inherit_fields(items: &mut [Node], replaced: &[Node]) {
    for (item, replaced) in items.iter_mut().zip(replaced) {
        if let (Value::Map(own), Value::Map(inherited)) = (&mut item.value, &replaced.value) {
            *own = inherited.iter().chain(own.iter()).map(|(key, node)| (key.clone(), node.clone())).collect();
        }
    }
}

fn dependencies(root: &Node) -> Result<Option<Vec<Dependency>>> {
    let Some(items) = list_field(root, "dependencies")? else { return Ok(None) };
    let mut keys = HashSet::new();
    let read = |item: &Node| {
        let dependency = Dependency::from_tree(item)?;
        if keys.insert(dependency.key().clone()) {
            return Ok(dependency);
        }
        let detail = format!("two dependencies are called `{}`; give one an alias", excerpt(dependency.key()));
        Err(invalid(detail).at(item.mark))
    };
    items.iter().map(read).collect::<Result<_>>().map(Some)
}

/// Go matches field names in any letter case, and reads a null as no field.
pub(super) fn field<'a>(map: &'a Node, name: &str) -> Option<&'a Node> {
    let matching = map.value.as_map()?.iter().filter(|(key, _)| key.eq_ignore_ascii_case(name));
    matching.map(|(_, node)| node).filter(|node| !node.value.is_null()).last()
}

pub(super) fn list_field<'a>(map: &'a Node, name: &str) -> Result<Option<&'a [Node]>> {
    let items =
        |node: &'a Node| node.value.as_list().ok_or_else(|| invalid(format!("`{name}` must be a list")).at(node.mark));
    field(map, name).map(items).transpose()
}

pub(super) fn text_field(map: &Node, name: &str) -> Result<Text> {
    field(map, name).map_or(Ok(Text::default()), |node| as_text(node, name))
}

pub(super) fn as_text(node: &Node, name: &str) -> Result<Text> {
    let text = printed(&node.value).or_else(|| node.value.is_null().then(String::new));
    let text = text.ok_or_else(|| invalid(format!("`{name}` takes text, not {}", node.value.kind())).at(node.mark))?;
    Ok(text.replace(char::is_whitespace, " ").into())
}

fn printed(value: &Value) -> Option<String> {
    match value {
        Value::Text(text) => Some(text.to_string()),
        Value::Bool(flag) => Some(flag.to_string()),
        Value::Int(number) => Some(number.to_string()),
        Value::Uint(number) => Some(number.to_string()),
        Value::Float(number) => Some(number.to_string()),
        Value::Null | Value::List(_) | Value::Map(_) => None,
    }
}
