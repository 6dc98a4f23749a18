//! `Chart.lock` and `requirements.lock`: the versions that `helm dependency update` last chose.

use serde::Serialize;
use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use super::File;
use super::metadata::{Metadata, as_text, field, list_field, parse, text_field};
use crate::budget::Budget;
use crate::report::{Error, Result};
use crate::value::{Node, Value};
use crate::version::Version;

pub(super) struct Lock {
    label: String,
    digest: String,
    entries: Vec<Requirement>,
}

/// A dependency, declared or locked. The fields are in the order in which Helm writes them for a lock's digest.
#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) struct Requirement {
    pub name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub version: String,
    pub repository: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    condition: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tags: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    enabled: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    import_values: Vec<Json>,
    #[serde(skip_serializing_if = "String::is_empty")]
    alias: String,
}

impl Requirement {
    pub fn from_tree(item: &Node) -> Result<Self> {
        let text = |name| text_field(item, name).map(String::from);
        let list = |name| list_field(item, name).map(Option::unwrap_or_default);
        Ok(Self {
            name: text("name")?,
            version: text("version")?,
            repository: text("repository")?,
            condition: text("condition")?,
            tags: list("tags")?.iter().map(|tag| as_text(tag, "tags").map(String::from)).collect::<Result<_>>()?,
            enabled: field(item, "enabled").is_some_and(|flag| flag.value == Value::Bool(true)),
            import_values: list("import-values")?.iter().map(|import| crate::schema::to_json(&import.value)).collect(),
            alias: text("alias")?,
        })
    }
}

/// The name in a `repository` that is `@name` or `alias:name`.
pub(crate) fn repository_alias(repository: &str) -> Option<&str> {
    repository.strip_prefix('@').or_else(|| repository.strip_prefix("alias:"))
}

impl Lock {
    /// A file that is empty is no lock.
    pub fn read(file: &File, budget: &Budget) -> Result<Option<Self>> {
        let root = parse(file, budget)?;
        if root.value.as_map().is_none_or(|map| map.is_empty()) {
            return Ok(None);
        }
        Self::from_tree(&root, &file.label).map(Some).map_err(|error| error.in_source(&file.label))
    }

    fn from_tree(root: &Node, label: &str) -> Result<Self> {
        let items = list_field(root, "dependencies")?.unwrap_or_default();
        let entries = items.iter().map(Requirement::from_tree).collect::<Result<_>>()?;
        Ok(Self { label: label.to_owned(), digest: text_field(root, "digest")?.into(), entries })
    }

    /// What is locked for the dependency at this position.
    pub fn locked(&self, metadata: &Metadata, index: usize) -> Result<&Requirement> {
        let declared = &metadata.dependencies.as_deref().unwrap_or_default()[index];
        let is_in_range = |entry: &Requirement| match (&declared.range, Version::parse(&entry.version)) {
            (Some(range), Some(version)) => range.contains(&version),
            // Helm has locked ranges as they were written, at times.
            _ => true,
        };
        let fits = |entry: &&Requirement| entry.name == declared.name && is_in_range(entry);
        let at_same_position = self.entries.get(index).filter(fits);
        at_same_position.or_else(|| self.entries.iter().find(fits)).ok_or_else(|| self.outdated())
    }

    /// Helm builds nothing from a lock that was made for other declarations.
    pub fn check(&self, declared: &[Requirement], metadata: &Metadata) -> Result<()> {
        let mut with_urls = declared.to_vec();
        for (declared, locked) in with_urls.iter_mut().zip(&self.entries) {
            if repository_alias(&declared.repository).is_some() {
                declared.repository.clone_from(&locked.repository);
            }
        }
        #[derive(Serialize)]
        struct InHelm2<'a> {
            dependencies: &'a [Requirement],
        }
        let is_current = self.digest == digest_of(&[&with_urls, &self.entries])?
            || (metadata.is_first_version() && self.digest == digest_of(&InHelm2 { dependencies: declared })?);
        if is_current { Ok(()) } else { Err(self.outdated()) }
    }

    fn outdated(&self) -> Error {
        super::invalid("the chart's dependencies have changed since this was written; run `helm dependency update`")
            .in_source(&self.label)
    }
}

/// Of the JSON as Go writes it.
fn digest_of(content: &impl Serialize) -> Result<String> {
    let mut json = serde_json::to_string(content).map_err(|_| Error::internal())?;
    for letter in ['<', '>', '&', '\u{2028}', '\u{2029}'] {
        json = json.replace(letter, &format!("\\u{:04x}", u32::from(letter)));
    }
    Ok(format!("sha256:{}", data_encoding::HEXLOWER.encode(&Sha256::digest(json))))
}
