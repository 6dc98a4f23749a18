//! An explanation for people: YAML with each value's origin as a comment.

use anstyle::{AnsiColor, Style};
use bytes::Bytes;

use super::Explanation;
use crate::budget::Budget;
use crate::json::{self, Output};
use crate::report::Result;
use crate::text::one_line;
use crate::value::{Map, Node, Value};

/// Comments line up at this column at most; a longer line pushes only its own.
const WIDEST_ALIGNED: usize = 60;
const PALETTE: [AnsiColor; 6] =
    [AnsiColor::Blue, AnsiColor::Green, AnsiColor::Magenta, AnsiColor::Cyan, AnsiColor::Yellow, AnsiColor::Red];

impl Explanation {
    pub(crate) fn annotated(&self, coloured: bool, budget: &Budget) -> Result<Bytes> {
        let (text, lines) = self.yaml_lines(budget)?;
        let width = |line: &crate::yaml::Line| String::from_utf8_lossy(&text[line.span.clone()]).chars().count();
        let history = |line: &crate::yaml::Line| self.origins()?.get(line.pointer.as_ref()?)?.value.as_list();
        let widths = lines.iter().filter(|line| history(line).is_some()).map(width);
        let column = widths.filter(|width| *width <= WIDEST_ALIGNED).max().unwrap_or(0);
        let mut out = Output::new(budget);
        for line in &lines {
            out.push(&text[line.span.clone()]);
            if let Some([winner, older @ ..]) = history(line) {
                let style = self.style_of(winner, coloured);
                out.push(" ".repeat(column.saturating_sub(width(line))));
                out.push(format!("  {style}# {}{style:#}", place(winner)));
                if let [latest, earlier @ ..] = older {
                    let style = if coloured { Style::new().dimmed() } else { Style::new() };
                    let more = if earlier.is_empty() { String::new() } else { format!(" and {} more", earlier.len()) };
                    out.push(format!("{style}, overrides {}{more}{style:#}", place(latest)));
                }
            }
            out.push("\n");
            out.charge()?;
        }
        for (pointer, winner) in self.removals() {
            out.push(format!("# {} was removed by {}\n", one_line(pointer), place(winner)));
            out.charge()?;
        }
        out.finish()
    }

    /// Every value that each leaf has had, the winner first.
    pub(crate) fn histories(&self, coloured: bool, budget: &Budget) -> Result<Bytes> {
        let mut out = Output::new(budget);
        for (pointer, history) in self.origins().into_iter().flat_map(Map::iter) {
            let history = history.value.as_list().unwrap_or_default();
            let column = history.iter().map(|origin| place(origin).chars().count()).max().unwrap_or(0);
            out.push(format!("{}\n", one_line(pointer)));
            for (position, origin) in history.iter().enumerate() {
                let (style, role) =
                    (self.style_of(origin, coloured), if position == 0 { "set by   " } else { "overrides" });
                out.push(format!("  {role} {style}{:column$}{style:#}  ", place(origin)));
                json::write(origin.get("value").map_or(&Value::Null, |node| &node.value), &mut out)?;
                if let Some(parent) = text_of(origin, "pointer") {
                    out.push(format!(" at {}", one_line(parent)));
                }
                out.push("\n");
            }
        }
        out.finish()
    }

    fn origins(&self) -> Option<&Map> {
        self.part("origins").as_map()
    }

    /// The origins that have no place in the values.
    fn removals(&self) -> impl Iterator<Item = (&str, &Node)> {
        let values = Node::from(self.part("values").clone());
        let origins = self.origins().into_iter().flat_map(Map::iter);
        origins
            .filter(move |(pointer, _)| {
                crate::value::parse_pointer(pointer).is_some_and(|path| values.find(&path).is_none())
            })
            .filter_map(|(pointer, history)| Some((pointer.as_str(), history.value.as_list()?.first()?)))
    }

    /// Each source has a colour, and overrides are bold.
    fn style_of(&self, origin: &Node, coloured: bool) -> Style {
        if !coloured {
            return Style::new();
        }
        let mut sources = self.part("sources").as_list().unwrap_or_default().iter();
        match sources.position(|source| text_of(source, "name") == text_of(origin, "source")) {
            Some(index) => PALETTE[index % PALETTE.len()].on_default(),
            None => Style::new().bold(),
        }
    }
}

fn text_of<'a>(object: &'a Node, field: &str) -> Option<&'a str> {
    object.get(field)?.value.as_str()
}

fn place(origin: &Node) -> String {
    let source = one_line(text_of(origin, "source").unwrap_or_default());
    match origin.get("line") {
        Some(line) => format!("{source}:{}", json::scalar_to_string(&line.value)),
        None => source,
    }
}
