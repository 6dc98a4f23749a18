//! Warnings about the paths of `lists` and `replace` that match nothing.

use super::Fold;
use crate::report::{Result, Warning, WarningCode, excerpt};
use crate::value::{Node, Pattern};

impl Fold<'_> {
    /// `values` is the result, with any chart's defaults.
    pub(super) fn note_unused_paths(&mut self, values: &Node) -> Result<()> {
        self.note_unused_list_rules(values)?;
        self.note_unused_replacements()
    }

    fn note_unused_list_rules(&mut self, values: &Node) -> Result<()> {
        for (index, (pattern, _)) in self.settings.list_rules.0.iter().enumerate() {
            self.budget.take_turn()?;
            let found = values.find_all(pattern);
            if found.iter().any(|node| node.value.as_list().is_some() || node.value.is_null()) {
                continue;
            }
            let path = shown(pattern);
            let detail = match found.first() {
                Some(node) => format!("`{path}` is {}, so this rule does nothing; name a list", node.value.kind()),
                None => format!("the values have no `{path}`, so this rule does nothing; correct its path"),
            };
            self.warnings.add([Warning::new(WarningCode::NoEffect, detail)], &format!("lists[{index}]"))?;
        }
        Ok(())
    }

    fn note_unused_replacements(&mut self) -> Result<()> {
        for source in &self.replacements {
            self.budget.take_turn()?;
            let unused = source.paths.iter().filter(|pattern| source.tree.find_all(pattern).is_empty());
            let warnings = unused.map(|pattern| {
                let detail = format!(
                    "`replace` names `{}`, which this source does not set, so nothing is replaced; give the path from \
                     the top of the values, or set the key in this source",
                    shown(pattern)
                );
                Warning::new(WarningCode::NoEffect, detail)
            });
            self.warnings.add(warnings, &source.label)?;
        }
        Ok(())
    }
}

fn shown(pattern: &Pattern) -> String {
    excerpt(&pattern.to_string())
}
