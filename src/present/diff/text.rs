//! A diff for a terminal.

use anstyle::{AnsiColor, Style};
use bytes::Bytes;

use super::Diff;
use super::layout::{Row, Topic};
use crate::budget::Budget;
use crate::json::Output;
use crate::report::Result;

impl Diff {
    pub(crate) fn text(&self, coloured: bool, budget: &Budget) -> Result<Bytes> {
        let style = |style: Style| if coloured { style } else { Style::new() };
        let bold = style(Style::new().bold());
        let faint = style(Style::new().dimmed());
        let mut out = Output::new(budget);
        out.push(format!("{bold}{}{bold:#}\n", self.summary()));
        for section in self.sections(budget)? {
            let heading = match &section.topic {
                Topic::Failures => "Not compared".to_owned(),
                Topic::Releases => "Releases".to_owned(),
                Topic::Warnings => "Warnings".to_owned(),
                Topic::Changes(releases) => releases.join(", "),
            };
            out.push(if heading.is_empty() { "\n".to_owned() } else { format!("\n{bold}{heading}{bold:#}\n") });
            for Row { sign, text, comment } in section.blocks.iter().flatten() {
                let colour = style(match sign {
                    '+' => AnsiColor::Green.on_default(),
                    '-' => AnsiColor::Red.on_default(),
                    '!' => AnsiColor::Yellow.on_default(),
                    _ => Style::new(),
                });
                out.push(format!("{colour}{sign} {text}{colour:#}"));
                if !comment.is_empty() {
                    out.push(format!("  {faint}# {comment}{faint:#}"));
                }
                out.push("\n");
                out.charge()?;
            }
        }
        out.finish()
    }
}
