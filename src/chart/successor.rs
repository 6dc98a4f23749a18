//! Which of a chart's new keys took the place of one that is gone, going by their names and their comments.

use std::collections::{BTreeSet, HashMap};

use super::outline::Outline;
use crate::budget::{Budget, NODE_BYTES};
use crate::report::{Result, excerpt};
use crate::value::{Node, Step, pointer};

/// The share of their words that two keys must have in common.
const LEAST_LIKENESS: f64 = 0.6;
/// Keys that come this close to the best are as likely.
const MARGIN: f64 = 0.05;
/// More than this many are no hint.
const MOST_NAMED: usize = 2;
/// Words are compared by their first letters, so that `auth` is `authentication`.
const STEM_LETTERS: usize = 4;
const MOST_COMMENT_LINES: usize = 4;
const FILLERS: [&str; 12] =
    ["the", "and", "for", "param", "ref", "with", "that", "this", "when", "will", "whether", "from"];
const SYNONYMS: [(&str, &str); 5] =
    [("slave", "replica"), ("slaves", "replica"), ("secondary", "replica"), ("master", "primary"), ("use", "enable")];

type Words = BTreeSet<String>;

#[derive(Default)]
struct Description {
    path: Words,
    /// With those of the path.
    comment: Words,
    /// The type of its default, unless that is a placeholder.
    kind: Option<&'static str>,
}

pub(super) struct Candidates {
    /// By pointer.
    old: HashMap<String, Description>,
    /// The keys that the old chart lacks, in `set` syntax.
    new: Vec<(String, Description)>,
}

impl Candidates {
    pub fn new(old: &Outline, new: &Outline, budget: &Budget) -> Result<Self> {
        let mut old_keys = Vec::new();
        describe_chart(old, &mut Vec::new(), &|path| !new.has_default(path), &mut old_keys, budget)?;
        let mut new_keys = Vec::new();
        describe_chart(new, &mut Vec::new(), &|path| !old.has_default(path), &mut new_keys, budget)?;
        Ok(Self {
            old: old_keys.into_iter().map(|(path, description)| (pointer(&path), description)).collect(),
            new: new_keys.into_iter().map(|(path, description)| (keys(&path).join("."), description)).collect(),
        })
    }

    pub fn likely_for(&self, path: &[Step], given: &Node, budget: &Budget) -> Result<Vec<String>> {
        budget.take_turn()?;
        let without_default = describe(path, given, "");
        let dead = self.old.get(&pointer(path)).unwrap_or(&without_default);
        // The type of a secret is not told.
        let kind = dead.kind.or(without_default.kind.filter(|_| !given.is_secret()));
        let fitting = self.new.iter().filter(|(_, new)| kind.zip(new.kind).is_none_or(|(old, new)| old == new));
        let score = |new: &Description| likeness(&dead.path, &new.path).max(likeness(&dead.comment, &new.comment));
        let scored: Vec<(f64, &String)> = fitting.map(|(key, new)| (score(new), key)).collect();
        let best = scored.iter().map(|(score, _)| *score).fold(0.0, f64::max);
        let close = scored.iter().filter(|(score, _)| *score >= LEAST_LIKENESS && *score >= best - MARGIN);
        let close: BTreeSet<String> = close.map(|(_, key)| excerpt(key)).collect();
        Ok(if close.len() > MOST_NAMED { Vec::new() } else { close.into_iter().collect() })
    }
}

type Described = Vec<(Vec<Step>, Description)>;

fn describe_chart(
    chart: &Outline,
    path: &mut Vec<Step>,
    is_wanted: &dyn Fn(&[Step]) -> bool,
    found: &mut Described,
    budget: &Budget,
) -> Result<()> {
    let text = chart.values.as_ref().and_then(|file| crate::text::decode(&file.bytes).ok()).unwrap_or_default();
    let lines: Vec<&str> = text.lines().collect();
    let mut pending = vec![(path.clone(), &chart.own_defaults)];
    while let Some((own_path, node)) = pending.pop() {
        budget.take_turn()?;
        for (key, child) in node.value.as_map().into_iter().flat_map(|map| map.iter()) {
            pending.push(([&own_path[..], &[Step::Key(key.clone())]].concat(), child));
        }
        if is_wanted(&own_path) {
            let comment = comment_above(&lines, node);
            budget.charge_memory((4 + own_path.len()) * NODE_BYTES + 16 * comment.len())?;
            let description = describe(&own_path, node, &comment);
            found.push((own_path, description));
        }
    }
    for subchart in &chart.subcharts {
        path.push(Step::Key(subchart.name.clone()));
        describe_chart(subchart, path, is_wanted, found, budget)?;
        path.pop();
    }
    Ok(())
}

fn comment_above(lines: &[&str], node: &Node) -> String {
    let above = lines.iter().take((node.mark.line as usize).saturating_sub(1)).rev();
    let comments = above.map_while(|line| line.trim_start().strip_prefix('#')).take(MOST_COMMENT_LINES);
    comments.filter(|comment| !comment.contains("://")).collect::<Vec<_>>().join(" ")
}

fn describe(path: &[Step], default: &Node, comment: &str) -> Description {
    let path = words(&keys(path).join(" "));
    let is_placeholder = default.value.is_null() || default.value.as_str() == Some("") || default.is_secret();
    Description { comment: &words(comment) | &path, path, kind: (!is_placeholder).then(|| default.value.kind()) }
}

fn keys(path: &[Step]) -> Vec<&str> {
    path.iter().filter_map(|step| if let Step::Key(key) = step { Some(key.as_str()) } else { None }).collect()
}

/// The stems of the words in prose and in camelCase.
fn words(text: &str) -> Words {
    let all = crate::text::words(text);
    let meaningful = all.iter().map(String::as_str).filter(|word| word.len() > 2 && !FILLERS.contains(word));
    let usual = meaningful.map(|word| SYNONYMS.iter().find(|(other, _)| *other == word).map_or(word, |pair| pair.1));
    usual.map(|word| word.chars().take(STEM_LETTERS).collect()).collect()
}

/// Dice's coefficient.
fn likeness(one: &Words, other: &Words) -> f64 {
    2.0 * one.intersection(other).count() as f64 / (one.len() + other.len()).max(1) as f64
}
