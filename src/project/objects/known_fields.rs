//! The fields that a custom resource's schema has, as far as they are near its values.

use crate::report::excerpt;
use crate::value::{Node, Text};

/// The fields of one map, or of each map in a list.
pub(crate) struct KnownFields {
    /// Those whose insides are not looked at, with spaces between them.
    pub plain: &'static str,
    pub nested: &'static [(&'static str, &'static Self)],
}

/// The API server wants a field's name exactly, and Go's decoder takes any letter case.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Case {
    Exact,
    Any,
}

pub(crate) struct UnknownField<'n> {
    pub key: &'n Text,
    pub node: &'n Node,
    /// The fields among which it stands.
    pub among: &'static KnownFields,
    /// The mend, if it looks like a slip for a field that exists.
    pub advice: Option<String>,
}

impl KnownFields {
    pub const fn plain(plain: &'static str) -> Self {
        Self { plain, nested: &[] }
    }

    /// The field's own spelling, and its fields if it is nested.
    pub fn find(&self, key: &str, case: Case) -> Option<(&'static str, Option<&'static Self>)> {
        let fits = |name: &str| name == key || (case == Case::Any && name.eq_ignore_ascii_case(key));
        self.all().find(|(name, _)| fits(name))
    }

    pub fn unknown_in<'n>(&'static self, node: &'n Node, case: Case) -> Vec<UnknownField<'n>> {
        let mut found = Vec::new();
        self.search(node, case, None, &mut found);
        found
    }

    fn search<'n>(&'static self, node: &'n Node, case: Case, outer: Option<&Self>, found: &mut Vec<UnknownField<'n>>) {
        for item in node.value.as_list().unwrap_or_default() {
            self.search(item, case, outer, found);
        }
        for (key, node) in node.value.as_map().into_iter().flat_map(|map| map.iter()) {
            match self.find(key, case) {
                Some((_, Some(inner))) => inner.search(node, case, Some(self), found),
                Some((_, None)) => {}
                // A variable may still make a known name of it.
                None if node.value.is_null() || key.contains('$') => {}
                None => found.push(UnknownField { key, node, among: self, advice: self.advice(key, outer) }),
            }
        }
    }

    fn all(&self) -> impl Iterator<Item = (&'static str, Option<&'static Self>)> {
        let nested = self.nested.iter().map(|(name, inner)| (*name, Some(*inner)));
        nested.chain(self.plain.split_whitespace().map(|name| (name, None)))
    }

    fn advice(&self, key: &str, outer: Option<&Self>) -> Option<String> {
        let has = |fields: &Self| fields.find(key, Case::Exact).is_some();
        for (name, inner) in self.nested {
            if has(inner) {
                return Some(format!("it belongs under `{name}`"));
            }
            if let Some((deeper, _)) = inner.nested.iter().find(|(_, fields)| has(fields)) {
                return Some(format!("it belongs under `{name}.{deeper}`"));
            }
        }
        if outer.is_some_and(has) {
            return Some("it belongs one level further out".to_owned());
        }
        let written = excerpt(key).to_lowercase();
        let most_edits = if written.len() > 4 { 2 } else { 1 };
        let distances = self.all().map(|(name, _)| (strsim::damerau_levenshtein(&name.to_lowercase(), &written), name));
        let (_, near) = distances.min().filter(|(edits, _)| *edits <= most_edits)?;
        Some(format!("did you mean `{near}`?"))
    }
}

impl UnknownField<'_> {
    /// Words such as "Flux has no field `x` here, and refuses the object".
    pub fn describe(&self, tool: &str, consequence: &str) -> String {
        let advice = self.advice.as_ref().map(|advice| format!("; {advice}")).unwrap_or_default();
        format!("{tool} has no field `{}` here, {consequence}{advice}", excerpt(self.key))
    }
}
