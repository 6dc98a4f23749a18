//! Functions of strings, and regular expressions.

use std::rc::Rc;

use regex::{Captures, Regex, RegexBuilder};

use crate::budget::Budget;
use crate::hcl::data::{ITEM_BYTES, Item};
use crate::hcl::failure::{fatal, invalid};
use crate::report::Result;

const REGEX_BYTES: usize = 256 << 10;

pub(super) fn call(name: &str, arguments: &[Item], budget: &Budget) -> Result<Option<Item>> {
    Ok(Some(match (name, arguments) {
        ("upper", [text]) => Item::text(text.to_text()?.chars().map(upper).collect::<String>()),
        ("lower", [text]) => {
            let lower = |letter: char| letter.to_lowercase().next().unwrap_or(letter);
            Item::text(text.to_text()?.chars().map(lower).collect::<String>())
        }
        ("title", [text]) => Item::text(title(&simple(text)?)),
        ("chomp", [text]) => Item::text(text.to_text()?.trim_end_matches(['\r', '\n'])),
        ("trimspace", [text]) => Item::text(text.to_text()?.trim()),
        ("trim", [text, letters]) => {
            let letters: std::collections::HashSet<char> = letters.to_text()?.chars().collect();
            Item::text(text.to_text()?.trim_matches(|letter| letters.contains(&letter)))
        }
        ("trimprefix", [text, prefix]) => {
            let text = text.to_text()?;
            Item::text(text.strip_prefix(&*prefix.to_text()?).unwrap_or(&text))
        }
        ("trimsuffix", [text, suffix]) => {
            let text = text.to_text()?;
            Item::text(text.strip_suffix(&*suffix.to_text()?).unwrap_or(&text))
        }
        ("strlen", [text]) => Item::number(simple(text)?.chars().count() as u64)?,
        ("strrev", [text]) => Item::text(simple(text)?.chars().rev().collect::<String>()),
        ("substr", [text, offset, length]) => substring(&simple(text)?, offset.to_integer()?, length.to_integer()?),
        ("indent", [spaces, text]) => {
            let spaces = spaces.to_count()?;
            let text = text.to_text()?;
            budget.template_memory(spaces.saturating_mul(1 + text.matches('\n').count()))?;
            Item::text(text.replace('\n', &format!("\n{}", " ".repeat(spaces))))
        }
        ("split", [separator, text]) => {
            let separator = separator.to_text()?;
            let text = text.to_text()?;
            budget.template_memory(text.matches(&*separator).count() * ITEM_BYTES)?;
            Item::list(text.split(&*separator).filter(|part| !separator.is_empty() || !part.is_empty()).map(Item::text))
        }
        ("join", [separator, lists @ ..]) if !lists.is_empty() => {
            let separator = separator.to_text()?;
            let mut parts = Vec::new();
            for list in lists {
                parts.extend(list.items()?.iter().map(Item::to_text).collect::<Result<Vec<_>>>()?);
            }
            budget.template_memory(parts.len().saturating_mul(separator.len()))?;
            Item::text(parts.join(&*separator))
        }
        ("regex" | "regexall", [pattern, text]) => search(pattern, &text.to_text()?, name == "regexall", budget)?,
        _ => return Ok(None),
    }))
}

/// Text in which each character is one that a reader sees, which is what HCL counts.
fn simple(item: &Item) -> Result<Rc<str>> {
    let text = item.to_text()?;
    if text.contains("\r\n") || text.chars().any(|letter| letter >= '\u{300}') {
        return Err(fatal("this function is implemented for Latin text alone"));
    }
    Ok(text)
}

/// Go leaves a letter whose capital is several letters.
fn upper(letter: char) -> char {
    let mut capital = letter.to_uppercase();
    match (capital.next(), capital.next()) {
        (Some(only), None) => only,
        _ => letter,
    }
}

fn title(text: &str) -> String {
    let mut starts_word = true;
    let mut titled = String::with_capacity(text.len());
    for letter in text.chars() {
        titled.push(if starts_word { upper(letter) } else { letter });
        starts_word = letter.is_whitespace() || (letter.is_ascii() && !letter.is_ascii_alphanumeric() && letter != '_');
    }
    titled
}

/// A negative offset counts from the end, and a negative length takes all the rest.
fn substring(text: &str, offset: i64, length: i64) -> Item {
    let distance = usize::try_from(offset.unsigned_abs()).unwrap_or(usize::MAX);
    let start = if offset < 0 { text.chars().count().saturating_sub(distance) } else { distance };
    Item::text(text.chars().skip(start).take(usize::try_from(length).unwrap_or(usize::MAX)).collect::<String>())
}

fn search(pattern: &Item, text: &str, finds_all: bool, budget: &Budget) -> Result<Item> {
    // Beyond ASCII, Go's classes differ from those of the regex crate.
    if !text.is_ascii() {
        return Err(fatal("regular expressions are implemented for ASCII text alone"));
    }
    let pattern = pattern.to_text()?;
    budget.template_steps(1000 + text.len().saturating_mul(pattern.len()) / 16)?;
    let built = RegexBuilder::new(&pattern).size_limit(16 * REGEX_BYTES).dfa_size_limit(REGEX_BYTES).build();
    let regex = built.map_err(|_| fatal("this regular expression is malformed, or too large"))?;
    let mut found = Vec::new();
    for captures in regex.captures_iter(text).take(if finds_all { usize::MAX } else { 1 }) {
        budget.template_memory(captures.len() * (ITEM_BYTES + captures[0].len()))?;
        found.push(groups(&regex, &captures));
    }
    if finds_all { Ok(Item::list(found)) } else { found.pop().ok_or_else(|| invalid("the pattern matches nothing")) }
}

/// The whole match, or a list of its groups, or an object of its named groups.
fn groups(regex: &Regex, captures: &Captures<'_>) -> Item {
    let item = |group: Option<regex::Match<'_>>| group.map(|group| Item::text(group.as_str())).unwrap_or_default();
    let names: Vec<&str> = regex.capture_names().flatten().collect();
    if !names.is_empty() {
        return Item::map(names.into_iter().map(|name| (name.to_owned(), item(captures.name(name)))).collect());
    }
    if captures.len() == 1 { item(captures.get(0)) } else { Item::list(captures.iter().skip(1).map(item)) }
}
