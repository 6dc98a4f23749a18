//! `format`, and JSON and YAML.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::budget::Budget;
use crate::dialect::Typing;
use crate::hcl::data::{Data, Item};
use crate::hcl::failure::{fatal, invalid};
use crate::report::Result;

static VERB: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"%(?<flags>[-+ 0#]*)(?<width>[0-9]*)(?:\.(?<precision>[0-9]+))?(?:\[(?<index>[0-9]+)\])?(?<verb>.?)";
    Regex::new(pattern).expect("the pattern is valid")
});

pub(super) fn call(name: &str, arguments: &[Item], budget: &Budget) -> Result<Option<Item>> {
    // A reader's own line would be taken for one of the HCL file.
    let unplaced = |error: crate::Error| error.with_place(crate::Place::default());
    Ok(Some(match (name, arguments) {
        ("format", [layout, rest @ ..]) => format(&layout.to_text()?, rest, budget)?,
        ("formatlist", [layout, rest @ ..]) => format_each(&layout.to_text()?, rest, budget)?,
        ("jsonencode", [item]) => Item::text(json(item)?),
        ("jsondecode", [text]) => {
            Item::from_value(&crate::json::read(&text.to_text()?, budget).map_err(unplaced)?.root.value)?
        }
        ("yamldecode", [text]) => {
            let document = crate::yaml::read_any(&text.to_text()?, Typing::Helm, budget).map_err(unplaced)?;
            if !document.warnings.is_empty() {
                return Err(fatal(
                    "`yamldecode` is not implemented for YAML that readers disagree on; quote its scalars",
                ));
            }
            Item::from_value(&document.root.value)?
        }
        _ => return Ok(None),
    }))
}

fn format_each(layout: &str, arguments: &[Item], budget: &Budget) -> Result<Item> {
    let lengths: Vec<usize> = arguments.iter().filter_map(|item| item.items().ok()).map(<[Item]>::len).collect();
    let count = lengths.first().copied().unwrap_or(1);
    if lengths.iter().any(|length| *length != count) {
        return Err(invalid("the lists must have one length"));
    }
    let row = |index: usize| {
        let cells: Vec<Item> =
            arguments.iter().map(|item| item.items().map_or(item, |list| &list[index]).clone()).collect();
        format(layout, &cells, budget)
    };
    Ok(Item::list((0..count).map(row).collect::<Result<Vec<_>>>()?))
}

fn format(layout: &str, arguments: &[Item], budget: &Budget) -> Result<Item> {
    budget.template_memory(layout.len() + arguments.len())?;
    let mut out = String::new();
    let mut end = 0;
    let mut next = 1;
    let mut highest = 0;
    for verb in VERB.captures_iter(layout) {
        let whole = verb.get_match();
        out.push_str(&layout[end..whole.start()]);
        end = whole.end();
        if whole.as_str() == "%%" {
            out.push('%');
            continue;
        }
        let position = count(&verb, "index").unwrap_or(next);
        let argument = position.checked_sub(1).and_then(|index| arguments.get(index));
        let argument = argument.ok_or_else(|| invalid("the format needs more arguments"))?;
        let width = count(&verb, "width").unwrap_or(0);
        budget.template_memory(argument.weight() + width + count(&verb, "precision").unwrap_or(0))?;
        out.push_str(&padded(&converted(&verb, argument)?, &verb["flags"], width));
        next = position + 1;
        highest = highest.max(position);
    }
    if highest < arguments.len() {
        return Err(invalid("the format leaves arguments unused"));
    }
    Ok(Item::text(out + &layout[end..]))
}

fn count(verb: &Captures<'_>, name: &str) -> Option<usize> {
    let digits = verb.name(name).map(|found| found.as_str()).filter(|digits| !digits.is_empty())?;
    Some(digits.parse::<u16>().unwrap_or(u16::MAX).into())
}

fn converted(verb: &Captures<'_>, argument: &Item) -> Result<String> {
    let precision = count(verb, "precision");
    let is_plain = !verb["flags"].contains(['+', ' ', '#']);
    Ok(match (&verb["verb"], precision, &argument.data) {
        ("v", None, _) if &verb["flags"] == "#" => json(argument)?,
        _ if !is_plain => return Err(fatal("the flags +, # and space are not implemented in a format")),
        ("v", None, Data::Number(number)) if !(-4..21).contains(&number.order_of_magnitude()) => {
            return Err(fatal("%v is not implemented for a number that needs an exponent; use %f or %d"));
        }
        ("s", None, _) | ("v", None, Data::Text(_) | Data::Number(_)) => argument.to_text()?.to_string(),
        ("v", None, _) => json(argument)?,
        ("s", Some(most @ 1..), _) => argument.to_text()?.chars().take(most).collect(),
        ("q", None, _) => quoted(&argument.to_text()?),
        ("t", None, _) => argument.to_flag()?.to_string(),
        ("d", None, _) => argument.to_integer()?.to_string(),
        ("x", None, _) if argument.to_integer()? >= 0 => format!("{:x}", argument.to_integer()?),
        ("X", None, _) if argument.to_integer()? >= 0 => format!("{:X}", argument.to_integer()?),
        ("f", _, _) => {
            let digits = precision.unwrap_or(6) as i64;
            argument.to_number()?.with_scale_round(digits, bigdecimal::RoundingMode::HalfEven).to_plain_string()
        }
        _ => return Err(fatal("of a format's verbs, only %s, %v, %q, %t, %d, %x and %f are implemented")),
    })
}

fn padded(text: &str, flags: &str, width: usize) -> String {
    let gap = width.saturating_sub(text.chars().count());
    if flags.contains('-') {
        return format!("{text}{}", " ".repeat(gap));
    }
    if !flags.contains('0') {
        return format!("{}{text}", " ".repeat(gap));
    }
    let zeros = "0".repeat(gap);
    match text.strip_prefix('-') {
        Some(digits) => format!("-{zeros}{digits}"),
        None => format!("{zeros}{text}"),
    }
}

/// Go's JSON escapes what HTML would read.
fn quoted(text: &str) -> String {
    let mut quoted = serde_json::Value::from(text).to_string();
    for letter in ['<', '>', '&', '\u{2028}', '\u{2029}'] {
        quoted = quoted.replace(letter, &format!("\\u{:04x}", u32::from(letter)));
    }
    quoted
}

fn json(item: &Item) -> Result<String> {
    Ok(match &item.data {
        Data::Null => "null".to_owned(),
        Data::Bool(_) | Data::Number(_) => item.to_text()?.to_string(),
        Data::Text(text) => quoted(text),
        Data::List(items) | Data::Set(items) => {
            format!("[{}]", items.iter().map(json).collect::<Result<Vec<_>>>()?.join(","))
        }
        Data::Map(entries) => {
            let entries = entries.iter().map(|(key, item)| Ok(format!("{}:{}", quoted(key), json(item)?)));
            format!("{{{}}}", entries.collect::<Result<Vec<_>>>()?.join(","))
        }
    })
}
