//! The lines in which two texts differ.

use similar::{DiffOp, DiffTag};

use super::lists::shortest_edit;
use crate::budget::{Budget, NODE_BYTES};
use crate::report::Result;

const CONTEXT_LINES: usize = 2;

/// The hunks of a unified diff. There are none unless a text has several lines.
pub(super) fn unified(old: &str, new: &str, budget: &Budget) -> Result<Vec<String>> {
    let has_lines = |text: &str| text.trim_end_matches('\n').contains('\n');
    if !has_lines(old) && !has_lines(new) {
        return Ok(Vec::new());
    }
    let breaks = old.matches('\n').count() + new.matches('\n').count();
    budget.charge_memory(old.len() + new.len() + breaks * NODE_BYTES)?;
    let old: Vec<&str> = old.split_inclusive('\n').collect();
    let new: Vec<&str> = new.split_inclusive('\n').collect();
    let ends_with_break = |lines: &[&str]| lines.last().is_some_and(|last| last.ends_with('\n'));
    let endings_differ = ends_with_break(&old) != ends_with_break(&new);

    let mut shown = Vec::new();
    for hunk in similar::group_diff_ops(shortest_edit(&old, &new, budget)?, CONTEXT_LINES) {
        shown.extend(heading(&hunk));
        for (tag, old_range, new_range) in hunk.iter().map(DiffOp::as_tag_tuple) {
            let parts = match tag {
                DiffTag::Equal => [(' ', &old[old_range]), (' ', &[])],
                _ => [('-', &old[old_range]), ('+', &new[new_range])],
            };
            for (sign, line) in parts.iter().flat_map(|(sign, lines)| lines.iter().map(move |line| (sign, line))) {
                shown.push(format!("{sign}{}", line.strip_suffix('\n').unwrap_or(line)));
                if endings_differ && !line.ends_with('\n') {
                    shown.push(r"\ no line break at the end".to_owned());
                }
            }
        }
    }
    Ok(shown)
}

fn heading(hunk: &[DiffOp]) -> Option<String> {
    let first = hunk.first()?;
    let old_count: usize = hunk.iter().map(|operation| operation.old_range().len()).sum();
    let new_count: usize = hunk.iter().map(|operation| operation.new_range().len()).sum();
    Some(format!("@@ -{},{old_count} +{},{new_count} @@", first.old_range().start + 1, first.new_range().start + 1))
}
