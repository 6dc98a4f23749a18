use std::fmt;

use serde::Serialize;
use serde_json::Value as Json;
use utoipa::ToSchema;

use super::fields::Field;
use super::item::{Components, Item, Spelling, reference};
use crate::report::Result;

/// How the lists at a path merge.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ListRule {
    /// A path in `set` syntax, where `*` stands for any one key or index.
    pub(crate) path: String,
    pub(crate) merge: ListRuleKind,
    /// With `merge: key`, the key that tells items apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) key: Option<String>,
}

/// `append` adds the later items; `key` merges items with the same key in place, and adds the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ListRuleKind {
    Append,
    Key,
}

impl ListRule {
    /// At `path`, a later list's items are added to the earlier one's.
    pub fn append(path: impl Into<String>) -> Self {
        Self { path: path.into(), merge: ListRuleKind::Append, key: None }
    }

    /// At `path`, items that have the same value of `key` merge in place, and the others are added.
    pub fn by_key(path: impl Into<String>, key: impl Into<String>) -> Self {
        Self { path: path.into(), merge: ListRuleKind::Key, key: Some(key.into()) }
    }
}

impl Item for ListRule {
    const SPELLING: Spelling = Spelling::Object;

    fn decode(field: &Field<'_>) -> Result<Self> {
        let fields = field.object(["path", "merge", "key"].into_iter())?;
        let kinds = [("append", ListRuleKind::Append), ("key", ListRuleKind::Key)];
        let merge = fields.required("merge", |field| field.choice(&kinds))?;
        let key = fields.optional("key", Field::string)?;
        if (merge == ListRuleKind::Key) != key.is_some() {
            return Err(field.fault("must have a `key` when, and only when, its `merge` is key"));
        }
        Ok(Self { path: fields.required("path", Field::string)?, merge, key })
    }

    fn describe(components: &mut Components) -> Json {
        reference::<Self>(components)
    }

    fn show(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{self:?}")
    }
}
