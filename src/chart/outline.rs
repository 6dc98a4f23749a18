//! The keys that a chart and its subcharts know, kept for a comparison with another version.

use super::{File, GLOBAL, Instance};
use crate::value::{Node, Step, Text, parse_path, pointer};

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

impl Outline {
    pub fn of(instance: &Instance<'_>) -> Self {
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

    pub fn knows(&self, path: &[Step]) -> bool {
        self.any(path, &|chart, path| {
            chart.default_at(path).is_some()
                || chart.conditions.iter().any(|condition| condition.starts_with(path))
                || chart.is_commented_out(path)
        })
    }

    /// Whether a key without a default may still be read.
    pub fn allows(&self, path: &[Step]) -> bool {
        self.any(path, &|chart, path| {
            let is_closed = |key: &Text| chart.closed.contains(key) || (key == GLOBAL && !chart.closed.is_empty());
            matches!(path, [Step::Key(first), ..] if is_closed(first)) || chart.is_in_schema(path)
        })
    }

    /// An empty default takes any keys.
    pub fn lists_keys_at(&self, path: &[Step]) -> bool {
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
