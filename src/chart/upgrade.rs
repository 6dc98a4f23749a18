//! The user's keys that one chart had and another lacks.

use std::cell::OnceCell;

use super::advice::is_free_form;
use super::successor::Candidates;
use super::{Computed, File, GLOBAL, Instance};
use crate::budget::Budget;
use crate::report::{Result, Warning, WarningCode};
use crate::value::{Node, Step, Text, parse_path, pointer};

/// The keys that a chart knows, and the values that the user gave it.
pub(crate) struct ChartKeys {
    pub version: String,
    user: Node,
    top: Outline,
}

/// One chart of a family.
pub(super) struct Outline {
    pub name: Text,
    /// As its own file has them, with their nulls.
    pub own_defaults: Node,
    /// With what it imports.
    defaults: Node,
    pub values: Option<File>,
    schema: Option<File>,
    /// The paths that switch its dependencies on and off.
    conditions: Vec<Vec<Step>>,
    /// The sections of the dependencies that are switched off, whose keys are not known here.
    closed: Vec<Text>,
    pub subcharts: Vec<Outline>,
}

impl Computed<'_> {
    pub fn keys(&self, user: &Node) -> ChartKeys {
        ChartKeys {
            version: self.top.chart.metadata.version.to_string(),
            user: user.clone(),
            top: Outline::of(&self.top),
        }
    }
}

impl ChartKeys {
    /// A warning for each key of this side's user that `old` has and this chart lacks.
    pub fn dead_overrides(&self, old: &Self, budget: &Budget) -> Result<Vec<Warning>> {
        let mut search = Search { old: &old.top, new: &self.top, path: Vec::new(), dead: Vec::new(), budget };
        search.below(&self.user, false)?;
        let candidates = OnceCell::new();
        let warn = |(path, node): (Vec<Step>, &Node)| {
            let candidates = candidates.get_or_init(|| Candidates::new(&old.top, &self.top, budget));
            let successors = candidates.as_ref().map_err(Clone::clone)?.likely_for(&path, node, budget)?;
            let mend = match successors.is_empty() {
                true => "remove it, or look for its successor in the chart's upgrade notes".to_owned(),
                false => format!("its successor may be `{}`", successors.join("` or `")),
            };
            let detail = format!("the old chart had this key and the new one lacks it, so it has no effect; {mend}");
            let warning = Warning { place: node.place(), ..Warning::new(WarningCode::DeadOverride, detail) };
            budget.charge_memory(warning.weight())?;
            Ok(warning.at_pointer(pointer(&path)))
        };
        search.dead.into_iter().map(warn).collect()
    }
}

struct Search<'a> {
    old: &'a Outline,
    new: &'a Outline,
    path: Vec<Step>,
    dead: Vec<(Vec<Step>, &'a Node)>,
    budget: &'a Budget,
}

impl<'a> Search<'a> {
    /// Of a dead map it names the keys that the old chart knew, or else the map. Reading has bounded the depth.
    fn below(&mut self, user: &'a Node, is_in_dead: bool) -> Result<()> {
        for (key, node) in user.value.as_map().into_iter().flat_map(|map| map.iter()) {
            self.budget.take_turn()?;
            self.path.push(Step::Key(key.clone()));
            // A null only takes a default away, and that is gone too.
            if !node.value.is_null() && self.old.knows(&self.path) {
                if is_in_dead || !self.new.knows(&self.path) && !self.new.allows(&self.path) {
                    let before = self.dead.len();
                    self.below(node, true)?;
                    if self.dead.len() == before {
                        self.dead.push((self.path.clone(), node));
                    }
                } else if !is_free_form(key) && self.new.lists_keys_at(&self.path) {
                    self.below(node, false)?;
                }
            }
            self.path.pop();
        }
        Ok(())
    }
}

impl Outline {
    fn of(instance: &Instance<'_>) -> Self {
        let declared = instance.chart.declared();
        let conditions = declared.iter().flat_map(|dependency| dependency.condition.split(','));
        let sections = declared.iter().map(|dependency| Text::new(dependency.key()));
        Self {
            name: instance.name.clone(),
            own_defaults: instance.own_defaults.clone(),
            defaults: instance.defaults.clone(),
            values: instance.chart.values.clone(),
            schema: instance.chart.schema.clone(),
            conditions: conditions.filter_map(|condition| parse_path(condition.trim()).ok()).collect(),
            closed: sections.filter(|section| instance.subchart(section).is_none()).collect(),
            subcharts: instance.subcharts.iter().map(Self::of).collect(),
        }
    }

    /// Whether `test` holds of this chart or of a subchart that sees the path, each with the path as it sees it.
    fn any(&self, path: &[Step], test: &impl Fn(&Self, &[Step]) -> bool) -> bool {
        let in_subchart = |subchart: &Self| match path {
            [Step::Key(first), ..] if first == GLOBAL => subchart.any(path, test),
            [Step::Key(first), rest @ ..] => *first == subchart.name && subchart.any(rest, test),
            _ => false,
        };
        test(self, path) || self.subcharts.iter().any(in_subchart)
    }

    fn default_at(&self, path: &[Step]) -> Option<&Node> {
        self.own_defaults.find(path).or_else(|| self.defaults.find(path))
    }

    pub fn has_default(&self, path: &[Step]) -> bool {
        self.any(path, &|chart, path| chart.default_at(path).is_some())
    }

    fn knows(&self, path: &[Step]) -> bool {
        self.any(path, &|chart, path| {
            chart.default_at(path).is_some()
                || chart.conditions.iter().any(|condition| condition.starts_with(path))
                || chart.is_commented_out(path)
        })
    }

    /// Whether a key without a default may still be read.
    fn allows(&self, path: &[Step]) -> bool {
        self.any(path, &|chart, path| {
            let is_closed = |key: &Text| chart.closed.contains(key) || (key == GLOBAL && !chart.closed.is_empty());
            matches!(path, [Step::Key(first), ..] if is_closed(first)) || chart.is_in_schema(path)
        })
    }

    /// An empty default takes any keys.
    fn lists_keys_at(&self, path: &[Step]) -> bool {
        self.any(path, &|chart, path| {
            path.is_empty()
                || chart.default_at(path).and_then(|node| node.value.as_map()).is_some_and(|map| !map.is_empty())
        })
    }

    fn is_in_schema(&self, path: &[Step]) -> bool {
        let Some(file) = &self.schema else { return false };
        let text = crate::text::decode(&file.bytes).unwrap_or_default();
        let schema: serde_json::Value = serde_json::from_str(&text).unwrap_or_default();
        let properties: String =
            path.iter().map(|step| format!("/properties{}", pointer(std::slice::from_ref(step)))).collect();
        schema.pointer(&properties).is_some()
    }

    /// Whether the lines of the key's parent have one such as `# key: value`.
    fn is_commented_out(&self, path: &[Step]) -> bool {
        let (Some(file), [parent @ .., Step::Key(key)]) = (&self.values, path) else { return false };
        let Some(parent_node) = self.own_defaults.find(parent) else { return false };
        let text = crate::text::decode(&file.bytes).unwrap_or_default();
        let indentation = |line: &str| line.len() - line.trim_start().len();
        let is_key =
            |comment: &str| comment.trim_start().strip_prefix(key.as_str()).is_some_and(|rest| rest.starts_with(':'));
        if parent.is_empty() {
            let mut comments = text.lines().filter_map(|line| line.strip_prefix('#'));
            return comments.any(|comment| is_key(comment) && indentation(comment) <= 1);
        }
        let is_within = |line: &&str| {
            line.trim().is_empty()
                || line.trim_start().starts_with('#')
                || indentation(line) >= parent_node.mark.column as usize
        };
        let lines = text.lines().skip(parent_node.mark.line as usize).take_while(is_within);
        lines.filter_map(|line| line.trim_start().strip_prefix('#')).any(is_key)
    }
}
