//! A diff as rows for people, which the terminal and Markdown each frame in their own way.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Change, ChangeKind, Declaration, Diff, ReleaseChange, SideFailure};
use crate::budget::Budget;
use crate::present::{Origin, Syntax, write};
use crate::report::{Error, Result};
use crate::text::one_line;
use crate::value::Value;

/// Of a change that many releases make in files of their own.
const MOST_PLACES: usize = 3;
/// Of two long strings, this much is shown before and after the part that differs.
const CONTEXT_LETTERS: usize = 60;

/// One line. Its texts hold no control characters.
pub(super) struct Row {
    /// `+`, `-`, `!` or a space.
    pub sign: char,
    pub text: String,
    pub comment: String,
}

/// The rows of one change, release, warning or failure.
pub(super) type Block = Vec<Row>;

pub(super) enum Topic {
    Failures,
    Releases,
    Warnings,
    /// The changes that all these releases have. Without a project there are none.
    Changes(Vec<String>),
}

pub(super) struct Section {
    pub topic: Topic,
    pub blocks: Vec<Block>,
}

impl Row {
    fn new(sign: char, text: &str, comment: &str) -> Self {
        Self { sign, text: one_line(text), comment: one_line(comment) }
    }
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Diff {
    /// One sentence. It holds none of the user's text.
    pub(super) fn summary(&self) -> String {
        let mut parts = Vec::new();
        let changes = self.changes.iter().filter(|change| is_shown(change)).count();
        let touched: BTreeSet<&String> = self.changes.iter().flat_map(|change| &change.release).collect();
        match (changes, touched.len()) {
            (0, _) => {}
            (_, 0) => parts.push(counted(changes, "change")),
            (_, releases) => parts.push(format!("{} in {}", counted(changes, "change"), counted(releases, "release"))),
        }
        let kinds = [
            (ChangeKind::Added, "added"),
            (ChangeKind::Removed, "removed"),
            (ChangeKind::Changed, "with another chart or namespace"),
        ];
        for (kind, words) in kinds {
            let count = self.releases.iter().filter(|release| release.change == kind).count();
            parts.extend((count > 0).then(|| format!("{} {words}", counted(count, "release"))));
        }
        if !self.errors.is_empty() {
            parts.insert(0, format!("Incomplete: {}", counted(self.errors.len(), "failure")));
        } else if parts.is_empty() {
            parts.push("No changes".to_owned());
        }
        parts.extend((!self.warnings.is_empty()).then(|| counted(self.warnings.len(), "warning")));
        parts.join(", ") + "."
    }

    /// What a reviewer must not miss comes first, since a long comment is cut.
    pub(super) fn sections(&self, budget: &Budget) -> Result<Vec<Section>> {
        let warnings = self.warnings.iter().map(|warning| vec![Row::new('!', &warning.to_string(), "")]);
        let mut sections = vec![
            Section { topic: Topic::Failures, blocks: self.errors.iter().map(failure_rows).collect() },
            Section { topic: Topic::Releases, blocks: self.releases.iter().map(release_rows).collect() },
            Section { topic: Topic::Warnings, blocks: warnings.collect() },
        ];
        sections.retain(|section| !section.blocks.is_empty());

        let mut by_releases: BTreeMap<Vec<&String>, Vec<Block>> = BTreeMap::new();
        for alike in self.alike_changes(budget)? {
            let releases = alike.iter().flat_map(|change| &change.release).collect();
            let rows = change_rows(&alike, budget)?;
            budget.charge_memory(rows.iter().map(|row| size_of::<Row>() + row.text.len() + row.comment.len()).sum())?;
            by_releases.entry(releases).or_default().push(rows);
        }
        let mut of_changes: Vec<_> = by_releases.into_iter().collect();
        of_changes.sort_by_key(|(releases, _)| std::cmp::Reverse(releases.len()));
        for (releases, blocks) in of_changes {
            let names = releases.into_iter().map(|release| one_line(release)).collect();
            sections.push(Section { topic: Topic::Changes(names), blocks });
        }
        Ok(sections)
    }

    /// Gathers the same change of different releases. It goes by what is shown, so it tells nothing of a secret.
    fn alike_changes(&self, budget: &Budget) -> Result<Vec<Vec<&Change>>> {
        let mut groups: Vec<Vec<&Change>> = Vec::new();
        let mut positions: HashMap<_, usize> = HashMap::new();
        for change in self.changes.iter().filter(|change| is_shown(change)) {
            let json = |origin: &Option<Origin>| serde_json::to_vec(&origin.as_ref().map(|origin| &origin.value));
            let values = [json(&change.from), json(&change.to)].map(std::result::Result::unwrap_or_default);
            budget.charge_memory(values[0].len() + values[1].len())?;
            let moved_to = change.moved.then_some(&change.pointer);
            let position = positions.entry((&change.key, change.change, moved_to, values)).or_insert(groups.len());
            match groups.get_mut(*position) {
                Some(group) if group.last().is_some_and(|last| last.release != change.release) => group.push(change),
                _ => {
                    *position = groups.len();
                    groups.push(vec![change]);
                }
            }
        }
        Ok(groups)
    }
}

/// A move is shown once, at the item's new place.
fn is_shown(change: &Change) -> bool {
    !change.moved || change.change == ChangeKind::Added
}

fn failure_rows(failure: &SideFailure) -> Block {
    let error = failure.side.claim(Error::from(failure.error.clone()));
    let release = failure.release.as_ref().map(|release| format!("{release}: ")).unwrap_or_default();
    vec![Row::new('!', &format!("{release}{error} [{}]", error.code()), "")]
}

fn release_rows(change: &ReleaseChange) -> Block {
    let row = |sign, Declaration { release, chart, details, source, line }: &Declaration| {
        let version = chart.version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
        let repository = chart.repo.as_ref().map(|repository| format!(" from {repository}")).unwrap_or_default();
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        let details: String = details.iter().map(|(name, text)| format!(", {name} {text}")).collect();
        Row::new(sign, &format!("{release}: {}{version}{repository}{details}", chart.name), &format!("{source}{line}"))
    };
    change.from.iter().map(|from| row('-', from)).chain(change.to.iter().map(|to| row('+', to))).collect()
}

fn change_rows(alike: &[&Change], budget: &Budget) -> Result<Block> {
    let Some(change) = alike.first() else { return Ok(Vec::new()) };
    let old_places = places(alike.iter().flat_map(|change| &change.from));
    let new_places = places(alike.iter().flat_map(|change| &change.to));
    let sample = if change.varies { "its random or time-dependent part is a sample" } else { "" };
    let mut rows = vec![Row::new(' ', &change.key, sample)];
    if change.moved {
        let index = change.pointer.rsplit('/').next().unwrap_or_default();
        rows.push(Row::new('!', &format!("  moved to index {index}"), &new_places));
        return Ok(rows);
    }
    if !change.lines.is_empty() {
        rows.extend([Row::new('-', "  (text)", &old_places), Row::new('+', "  (text)", &new_places)]);
        for line in &change.lines {
            rows.push(match line.split_at_checked(1) {
                Some((sign @ ("+" | "-" | " "), text)) => {
                    Row::new(sign.parse().unwrap_or(' '), &format!("    {text}"), "")
                }
                _ => Row::new(' ', &format!("  {line}"), ""),
            });
        }
        return Ok(rows);
    }
    let [old, new] = shortened([&change.from, &change.to].map(|origin| origin.as_ref().map(|origin| &origin.value)));
    for (sign, value, mut places) in [('-', old, old_places), ('+', new, new_places)] {
        for line in value.map(|value| value_lines(&value, budget)).transpose()?.unwrap_or_default() {
            rows.push(Row::new(sign, &format!("  {line}"), &std::mem::take(&mut places)));
        }
    }
    Ok(rows)
}

/// A leaf is JSON, which shows its type. A map, a list or a long text is YAML.
fn value_lines(value: &Value, budget: &Budget) -> Result<Vec<String>> {
    let is_one_line = value.is_leaf() && !value.as_str().is_some_and(|text| text.trim_end().contains('\n'));
    // The writer's buffer is given back at once, and there may be very many of these.
    let text = write(value, if is_one_line { Syntax::Json } else { Syntax::Yaml }, &budget.detached())?;
    budget.take_turn()?;
    Ok(String::from_utf8_lossy(&text).split_terminator('\n').map(str::to_owned).collect())
}

/// Leaves out most of what two long strings share at their ends, so that the difference is in sight.
fn shortened(values: [Option<&Value>; 2]) -> [Option<Value>; 2] {
    let [Some(old), Some(new)] = values.map(|value| value?.as_str()) else { return values.map(|value| value.cloned()) };
    let before = old.chars().zip(new.chars()).take_while(|(old, new)| old == new).count();
    let after = old.chars().rev().zip(new.chars().rev()).take_while(|(old, new)| old == new).count();
    let after = after.min(old.chars().count().min(new.chars().count()) - before);
    let left_out = |shared: usize| if shared > 2 * CONTEXT_LETTERS { shared - CONTEXT_LETTERS } else { 0 };
    let [start, end] = [before, after].map(left_out);
    let dots = |count| if count > 0 { "…" } else { "" };
    [old, new].map(|text| {
        let kept: String = text.chars().take(text.chars().count() - end).skip(start).collect();
        Some(Value::text(format!("{}{kept}{}", dots(start), dots(end))))
    })
}

fn places<'a>(origins: impl Iterator<Item = &'a Origin>) -> String {
    let describe = |origin: &Origin| match origin.originals() {
        Some(originals) => format!("{origin} via {originals}"),
        None => origin.with_flag(),
    };
    let all: BTreeSet<String> = origins.map(describe).collect();
    let shown = all.iter().take(MOST_PLACES).map(String::as_str).collect::<Vec<_>>().join(", ");
    match all.len().saturating_sub(MOST_PLACES) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
