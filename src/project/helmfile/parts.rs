//! A helmfile's text before YAML sees it: its parts, and the order that helmfile wants its keys in.

use crate::report::{Error, Mark, Result};

const SEPARATOR: &str = "\n---\n";

/// Each part, with the number of its first line. `text` has no CRLF.
pub(super) fn split(text: &str) -> Vec<(&str, u32)> {
    let mut parts = Vec::new();
    let mut first_line = 1_u32;
    for part in text.split(SEPARATOR) {
        parts.push((part, first_line));
        first_line = first_line.saturating_add(Mark::after(part).line + 1);
    }
    parts
}

/// The word of letters before a colon at the start of a line.
fn top_key(line: &str) -> Option<&str> {
    let (key, _) = line.split_once(':')?;
    (!key.is_empty() && key.bytes().all(|letter| letter.is_ascii_alphabetic())).then_some(key)
}

pub(super) fn top_keys(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(top_key)
}

/// Refuses what helmfile does, which looks at the lines before any template has run.
pub(super) fn check_order(text: &str) -> Result<()> {
    if top_keys(text).next().is_none() {
        return Err(Error::invalid_source(match text.contains('\r') {
            true => {
                "this file's lines end in a lone CR, which helmfile does not take for a line break; save it with LF"
            }
            false => "this is not a helmfile: no line starts with a key such as `releases:`",
        }));
    }
    let mut has_releases = false;
    let mut has_environments = false;
    let mut is_in_their_part = false;
    for (index, line) in text.lines().enumerate() {
        let refuse = |detail: &str| Err(Error::invalid_source(detail).at(Mark::new(index + 1, 1)));
        match top_key(line) {
            Some("bases" | "environments") if has_releases => {
                return refuse("helmfile wants `bases` and `environments` above `releases`; move this up");
            }
            Some("environments") if !has_environments => {
                has_environments = true;
                is_in_their_part = true;
            }
            Some("releases") if is_in_their_part => {
                return refuse("helmfile wants `environments` and `releases` in two parts; put a --- line above this");
            }
            Some("releases") => has_releases = true,
            None if line.trim_end() == "---" => is_in_their_part = false,
            _ => {}
        }
    }
    Ok(())
}
