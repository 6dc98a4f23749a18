//! The methods of a chart's `.Files`.

use bstr::ByteSlice;
use data_encoding::BASE64;

use super::signature::Name;
use super::{Table, encoding, helm_formats, regexes};
use crate::folder;
use crate::report::{Error, Result};
use crate::template::data::{Dict, Element, List, Str, Traced, Value};
use crate::template::failed;
use crate::template::run::Run;

pub(super) fn register(table: &mut Table) {
    table.add("files.Get", |run: &Run<'_>, files: Traced, path: Name| {
        file(run, &files, &path).map(Option::unwrap_or_default)
    });
    table.add("files.GetBytes", |run: &Run<'_>, files: Traced, path: Name| -> Result<Traced> {
        let Traced { value, trace } = file(run, &files, &path)?.unwrap_or_default();
        Ok(Traced { value: Value::Bytes(value), trace })
    });
    table.add("files.Lines", lines);
    table.add("files.Glob", glob);
    table.add("files.AsConfig", |run: &Run<'_>, files: Traced| by_name(run, &files, |bytes| Ok(bytes.clone())));
    table.add("files.AsSecrets", |run: &Run<'_>, files: Traced| {
        by_name(run, &files, |bytes| encoding::encode(run, &BASE64, bytes))
    });
}

fn as_dict<'a>(run: &Run<'_>, files: &'a Traced) -> Result<&'a Dict> {
    run.add_lineage(files.trace.lineage);
    if let Value::Dict(dict) = &files.value { Ok(dict) } else { Err(Error::internal()) }
}

fn file(run: &Run<'_>, files: &Traced, path: &Name) -> Result<Option<Traced<Str>>> {
    Ok(match as_dict(run, files)?.get(run, &path.text)? {
        Some(Traced { value: Value::Bytes(value), trace }) => Some(Traced { value, trace }),
        _ => None,
    })
}

fn lines(run: &Run<'_>, files: Traced, path: Name) -> Result<List> {
    let Some(Traced { value: text, .. }) = file(run, &files, &path)? else {
        return List::new(run, Element::Str, Vec::<Value>::new());
    };
    if text.is_empty() {
        return Err(failed("Helm cannot take the lines of an empty file"));
    }
    let lines = text.strip_suffix(b"\n").unwrap_or(&text).split_str("\n");
    List::new(run, Element::Str, lines.map(|line| Value::Str(text.slice_ref(line))))
}

/// YAML with each file under its own name, without its folder.
fn by_name(run: &Run<'_>, files: &Traced, encode: impl Fn(&Str) -> Result<Str>) -> Result<Traced<Str>> {
    let entry = |(path, item): (Str, Traced)| {
        let Value::Bytes(bytes) = &item.value else { return Err(Error::internal()) };
        Ok((run.copy(folder::base_name(&path.to_str_lossy()))?, Value::Str(encode(bytes)?)))
    };
    let named = Dict::try_new(run, Element::Str, as_dict(run, files)?.snapshot(run)?.into_iter().map(entry))?;
    helm_formats::to_yaml(run, &Value::Dict(named).into())
}

fn glob(run: &Run<'_>, files: Traced, pattern: Name) -> Result<Dict> {
    let pattern = pattern.text.to_str_lossy();
    // Helm's library tests only the two ends of `a/**/b`, which may then overlap.
    let ends = pattern.split_once("**").filter(|(start, end)| ![start, end].iter().any(|part| part.contains(SPECIAL)));
    // Helm takes a malformed pattern for one that matches everything.
    let regex = run.copy(as_regex(&pattern).unwrap_or_default())?;
    let mut matching = Vec::new();
    for (path, item) in as_dict(run, &files)?.snapshot(run)? {
        let is_match = match ends {
            Some((start, end)) => path.starts_with_str(start) && path.ends_with_str(end),
            None => regexes::is_match(run, regex.clone(), &path)?.unwrap_or(true),
        };
        if is_match {
            matching.push((path, item));
        }
    }
    Dict::new(run, Element::Bytes, matching)
}

const SPECIAL: [char; 5] = ['*', '?', '[', '{', '\\'];

/// `*` and `?` stay within a name, `**` crosses slashes, `[!a-z]` is a class, and `{a,b}` gives a choice.
fn as_regex(pattern: &str) -> Option<String> {
    let escaped = |letter: char| format!("\\x{{{:x}}}", u32::from(letter));
    let mut regex = String::from("(?s)^");
    let mut open_braces = 0;
    let mut letters = pattern.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            '*' if letters.next_if_eq(&'*').is_some() => regex += ".*",
            '*' => regex += "[^/]*",
            '?' => regex += "[^/]",
            '\\' => regex += &letters.next().map(escaped).unwrap_or_default(),
            '[' => {
                regex += if letters.next_if_eq(&'!').is_some() { "[^" } else { "[" };
                let members: Vec<char> = std::iter::from_fn(|| letters.next_if(|member| *member != ']')).collect();
                letters.next()?;
                match members[..] {
                    [] => return None,
                    [low, '-', high] => regex += &format!("{}-{}", escaped(low), escaped(high)),
                    // A class is one range, or else a list of letters.
                    [_, '-', ..] => return None,
                    _ => regex.extend(members.into_iter().map(escaped)),
                }
                regex += "]";
            }
            '{' => {
                open_braces += 1;
                regex += "(?:";
            }
            ',' if open_braces > 0 => regex += "|",
            '}' if open_braces > 0 => {
                open_braces -= 1;
                regex += ")";
            }
            plain => regex += &escaped(plain),
        }
    }
    Some(regex + &")".repeat(open_braces) + "$")
}
