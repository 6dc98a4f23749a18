use super::{Pattern, Step, Text};

/// How two lists combine, where a request asks for more than replacement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ListMerge {
    Append,
    /// Items with the same value of this key merge in place, and new ones follow.
    ByKey(Text),
}

/// A request's `lists`. The first rule that matches a path applies.
#[derive(Clone, Debug, Default)]
pub(crate) struct ListRules(pub Vec<(Pattern, ListMerge)>);

impl ListRules {
    pub const NONE: &'static Self = &Self(Vec::new());

    pub fn at(&self, path: &[Step]) -> Option<&ListMerge> {
        self.0.iter().find(|(pattern, _)| pattern.matches(path)).map(|(_, merge)| merge)
    }
}
