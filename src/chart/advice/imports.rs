//! `import-values` that bring nothing, and overrides that they miss.

use super::Findings;
use crate::chart::metadata::{ABSENT_PATH, Import};
use crate::chart::{Computed, Instance, steps};
use crate::report::{Result, WarningCode, excerpt};
use crate::value::{Node, Step, dotted};

/// `section` is the path of `chart`, whose imports these are.
pub(super) fn review(
    computed: &Computed<'_>,
    user: &Node,
    section: &[Step],
    chart: &Instance<'_>,
    findings: &mut Findings<'_>,
) -> Result<()> {
    for dependency in chart.chart.declared().iter().filter(|one| chart.subchart(one.key()).is_some()) {
        let subchart = [Step::Key(dependency.key().clone())];
        for import in &dependency.imports {
            let from = steps(&subchart, &import.child);
            let to = if import.parent == "." { Vec::new() } else { steps(&[], &import.parent) };
            let imported = chart.defaults.find(&from);
            if let Some(detail) = fault(import, imported, chart.defaults.find(&to), &from) {
                findings.about_declaration(chart, import.mark, &[section, &subchart].concat(), detail)?;
                continue;
            }
            let from = [section, &from].concat();
            let Some(own) = user.find(&from) else { continue };
            Missed { user, result: &computed.values, from, to: [section, &to].concat(), findings }.below(own)?;
        }
    }
    Ok(())
}

fn fault(import: &Import, imported: Option<&Node>, destination: Option<&Node>, from: &[Step]) -> Option<String> {
    if import.child == ABSENT_PATH || import.parent == ABSENT_PATH {
        return Some("this item of `import-values` lacks `child` or `parent`; give both".to_owned());
    }
    let from = excerpt(&dotted(from));
    let Some(imported) = imported else {
        return Some(format!(
            "the charts' defaults have no `{from}`, so nothing is imported; a `child` path starts within the \
             subchart, and a bare name within its `exports`"
        ));
    };
    if imported.value.as_map().is_none() {
        let kind = imported.value.kind();
        return Some(format!("`{from}` is {kind}, and Helm imports only maps; import the map that holds it"));
    }
    let is_shadowed = !imported.value.is_leaf() && destination.is_some_and(|held| !shares_a_leaf(imported, held));
    is_shadowed
        .then(|| format!("other defaults win over all that is imported from `{from}`; remove those, or the import"))
}

fn shares_a_leaf(imported: &Node, held: &Node) -> bool {
    let (Some(map), Some(_)) = (imported.value.as_map(), held.value.as_map()) else { return imported == held };
    map.is_empty() || map.iter().any(|(key, node)| held.get(key).is_some_and(|held| shares_a_leaf(node, held)))
}

/// Walks the user's values at an import's source, beside the result at its destination.
struct Missed<'a, 'f, 'b> {
    user: &'a Node,
    result: &'a Node,
    from: Vec<Step>,
    to: Vec<Step>,
    findings: &'f mut Findings<'b>,
}

impl Missed<'_, '_, '_> {
    fn below(&mut self, own: &Node) -> Result<()> {
        let Some(map) = own.value.as_map() else { return self.leaf(own) };
        for (key, node) in map.iter() {
            self.from.push(Step::Key(key.clone()));
            self.to.push(Step::Key(key.clone()));
            self.below(node)?;
            self.from.pop();
            self.to.pop();
        }
        Ok(())
    }

    fn leaf(&mut self, own: &Node) -> Result<()> {
        let has_arrived = self.result.find(&self.to).map_or(own.value.is_null(), |copy| copy == own);
        if has_arrived || self.to.is_empty() || self.user.find(&self.to).is_some() {
            return Ok(());
        }
        let copy = excerpt(&dotted(&self.to));
        let detail = format!("`import-values` copies only defaults, so this does not reach `{copy}`; set that too");
        self.findings.about(WarningCode::NoEffect, own, &self.from, detail)
    }
}
