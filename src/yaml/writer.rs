//! Writes block YAML that Helm 3, Helm 4 and helmfile all read back as the same values.

use std::ops::Range;

use super::scalar::{self, Meaning};
use super::timestamp;
use crate::dialect::Typing;
use crate::json::{self, Output};
use crate::report::Result;
use crate::value::{Node, Step, Value, pointer};

/// Readers look this far for a key's colon; a longer key needs the explicit `?` form.
const LONGEST_SIMPLE_KEY: usize = 1000;

/// One line of the written text.
pub(crate) struct Line {
    /// Its bytes, without the line feed.
    pub span: Range<usize>,
    /// The deepest node that starts on this line. The text of a block scalar has none.
    pub pointer: Option<String>,
}

pub(crate) fn write(value: &Value, out: &mut Output<'_>) -> Result<()> {
    Writer { out, path: Vec::new(), lines: None }.document(value)
}

/// As [`write()`], and tells which node each line is of.
pub(crate) fn write_lines(value: &Value, out: &mut Output<'_>) -> Result<Vec<Line>> {
    let mut writer = Writer { out, path: Vec::new(), lines: Some(Vec::new()) };
    writer.document(value)?;
    Ok(writer.lines.unwrap_or_default())
}

struct Writer<'a, 'b> {
    out: &'a mut Output<'b>,
    path: Vec<Step>,
    lines: Option<Vec<Line>>,
}

impl Writer<'_, '_> {
    fn document(&mut self, value: &Value) -> Result<()> {
        if value.is_leaf() { self.leaf(value, 2) } else { self.collection(value, 0) }
    }

    /// The cursor stands where the first entry starts.
    fn collection(&mut self, value: &Value, indent: usize) -> Result<()> {
        for (position, (step, child)) in value.children().enumerate() {
            if position > 0 {
                self.indent(indent);
            }
            self.path.push(step.clone());
            match step {
                Step::Key(key) => self.entry(&key, child, indent)?,
                Step::Index(_) => {
                    self.out.push("- ");
                    match child.value.is_leaf() {
                        true => self.leaf(&child.value, indent + 2)?,
                        false => self.collection(&child.value, indent + 2)?,
                    }
                }
            }
            self.path.pop();
        }
        Ok(())
    }

    fn entry(&mut self, key: &str, node: &Node, indent: usize) -> Result<()> {
        let start = self.out.len();
        self.one_line_text(key);
        if self.out.len() - start > LONGEST_SIMPLE_KEY {
            self.out.truncate(start);
            self.out.push("? ");
            self.one_line_text(key);
            self.end_line(false)?;
            self.indent(indent);
        }
        if node.value.is_leaf() {
            self.out.push(": ");
            return self.leaf(&node.value, indent + 2);
        }
        self.out.push(":");
        self.end_line(true)?;
        self.indent(indent + 2);
        self.collection(&node.value, indent + 2)
    }

    fn leaf(&mut self, value: &Value, indent: usize) -> Result<()> {
        match value {
            Value::Text(text) if suits_block(text) => return self.block(text, indent),
            Value::Text(text) => self.one_line_text(text),
            other => json::write(other, self.out)?,
        }
        self.end_line(true)
    }

    fn block(&mut self, text: &str, indent: usize) -> Result<()> {
        self.out.push(if text.ends_with('\n') { "|" } else { "|-" });
        self.end_line(true)?;
        for line in text.lines() {
            if !line.is_empty() {
                self.indent(indent);
                self.out.push(line);
            }
            self.end_line(false)?;
        }
        Ok(())
    }

    fn one_line_text(&mut self, text: &str) {
        if is_safe_plain(text) { self.out.push(text) } else { json::write_string(text, self.out) }
    }

    fn indent(&mut self, width: usize) {
        (0..width / 2).for_each(|_| self.out.push("  "));
    }

    fn end_line(&mut self, starts_node: bool) -> Result<()> {
        if let Some(lines) = &mut self.lines {
            let start = lines.last().map_or(0, |line| line.span.end + 1);
            let pointer = starts_node.then(|| pointer(&self.path));
            self.out.budget().charge_memory(2 * size_of::<Line>() + pointer.as_ref().map_or(0, String::len))?;
            lines.push(Line { span: start..self.out.len(), pointer });
        }
        self.out.push("\n");
        self.out.charge()
    }
}

fn is_printable(letter: char) -> bool {
    letter >= ' ' && !json::is_unsafe_in_yaml(letter)
}

fn is_safe_plain(text: &str) -> bool {
    let Some(first) = text.chars().next() else { return false };
    let is_word = text.bytes().all(|byte| byte.is_ascii_graphic());
    let starts_as_option = first == '-' && text.trim_start_matches('-').starts_with(char::is_alphabetic);
    // Other YAML 1.1 readers take `12:30` for a number and any date for a timestamp.
    let may_be_time = first.is_ascii_digit() && (text.contains(':') || timestamp::has_prefix(text));
    (first.is_alphanumeric() || matches!(first, '/' | '_' | '$' | '(' | '^') || starts_as_option)
        && !text.starts_with("---")
        && !may_be_time
        && !text.ends_with([' ', ':'])
        && (is_word || (text.chars().all(is_printable) && !text.contains(": ") && !text.contains(" #")))
        && [Typing::Helm, Typing::Helmfile].iter().all(|&typing| matches!(scalar::plain(text, typing), Meaning::Text))
}

/// A literal block without indentation or keep indicators can hold this text exactly.
fn suits_block(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with([' ', '\t', '\n'])
        && !text.ends_with("\n\n")
        && text.chars().all(|letter| is_printable(letter) || matches!(letter, '\n' | '\t'))
        && !text.lines().any(|line| line.ends_with([' ', '\t']))
}
