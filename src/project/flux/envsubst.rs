//! Flux's `${VAR}`, with the operators that it takes from the shell. `$VAR` is plain text, and `$$` is one dollar.

use crate::report::{Error, Result};
use crate::wildcard::{LONGEST, Matcher};

const DEEPEST: usize = 32;
/// Unlike the shell, Flux takes all of these for a default.
const DEFAULTING: [&str; 5] = [":=", ":-", ":?", ":+", "="];

/// Gives a variable's value, which is empty if it is not set, or nothing if it cannot be known. It is told the name, and
/// whether the expression has a default.
pub(super) type Lookup<'a> = dyn FnMut(&str, bool) -> Result<Option<String>> + 'a;

/// An expression whose value cannot be known stays as it is written, and then the flag is false.
pub(super) fn expand(text: &str, lookup: &mut Lookup<'_>) -> Result<(String, bool)> {
    let mut parser = Parser { rest: text, lookup, depth: 0 };
    let mut expanded = String::with_capacity(text.len());
    let mut is_known = true;
    while let Some(dollar) = parser.rest.find('$') {
        let (before, start) = parser.rest.split_at(dollar);
        expanded.push_str(before);
        parser.rest = start;
        if start.starts_with("${") {
            let value = parser.expression()?;
            is_known &= value.is_some();
            expanded.push_str(value.as_deref().unwrap_or(&start[..start.len() - parser.rest.len()]));
        } else {
            expanded.push('$');
            parser.rest = start.strip_prefix("$$").unwrap_or(&start[1..]);
        }
    }
    expanded.push_str(parser.rest);
    Ok((expanded, is_known))
}

struct Parser<'t, 'l, 'a> {
    rest: &'t str,
    lookup: &'l mut Lookup<'a>,
    depth: usize,
}

fn malformed() -> Error {
    Error::invalid_source("Flux cannot read a ${…} here; write $${ to keep it as text")
}

impl Parser<'_, '_, '_> {
    fn eat(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else { return false };
        self.rest = rest;
        true
    }

    /// Reads from `${` to its `}`.
    fn expression(&mut self) -> Result<Option<String>> {
        self.depth += 1;
        self.eat("${");
        let wants_length = self.eat("#");
        let end = self.rest.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(self.rest.len());
        let (name, rest) = self.rest.split_at(end);
        if name.is_empty() || self.depth > DEEPEST {
            return Err(malformed());
        }
        self.rest = rest;
        let value = (self.lookup)(name, DEFAULTING.iter().any(|operator| rest.starts_with(operator)))?;
        let result = if wants_length { value.map(|value| value.len().to_string()) } else { self.operate(value)? };
        self.depth -= 1;
        if self.eat("}") { Ok(result) } else { Err(malformed()) }
    }

    fn operate(&mut self, value: Option<String>) -> Result<Option<String>> {
        const OPERATORS: &str = ":= :- :? :+ = : ,, ^^ ,^ ^, , ^ // /# /% / ## # %% %";
        let Some(operator) = OPERATORS.split(' ').find(|operator| self.eat(operator)) else { return Ok(value) };
        Ok(match operator {
            _ if DEFAULTING.contains(&operator) => {
                let mut default = Some(String::new());
                while !self.rest.starts_with('}') {
                    default = default.zip(self.operand(&['}'], false)?).map(|(before, more)| before + &more);
                }
                value.and_then(|value| if value.is_empty() { default } else { Some(value) })
            }
            ":" => {
                let start = self.operand(&[':', '}'], false)?;
                let has_length = self.rest.starts_with(':');
                self.rest = self.rest.trim_start_matches(':');
                let length = if has_length { self.operand(&['}'], false)?.map(Some) } else { Some(None) };
                let known = value.zip(start).zip(length);
                known.map(|((value, start), length)| substring(&value, &start, length.as_deref())).transpose()?
            }
            "//" | "/#" | "/%" | "/" => {
                let old = self.operand(&['/'], true)?;
                self.rest = self.rest.strip_prefix('/').ok_or_else(malformed)?.trim_start_matches('/');
                let new = if self.rest.starts_with('}') { Some(None) } else { self.operand(&['}'], true)?.map(Some) };
                value
                    .zip(old)
                    .zip(new)
                    .map(|((value, old), new)| replace(operator, value, &old, new.as_deref()))
                    .transpose()?
            }
            "##" | "#" | "%%" | "%" => {
                value.zip(self.operand(&['}'], false)?).map(|(value, pattern)| trim(operator, value, &pattern))
            }
            _ => value.map(|value| recase(operator, value)),
        })
    }

    /// Another expression, or text up to one or to a stop. It may not be empty.
    fn operand(&mut self, stops: &[char], has_escapes: bool) -> Result<Option<String>> {
        if self.rest.starts_with("${") {
            return self.expression();
        }
        let mut text = String::new();
        while !self.rest.starts_with("${") && !self.rest.starts_with(stops) {
            let is_escape = has_escapes && ["$$", "\\/", "\\\\"].iter().any(|escape| self.rest.starts_with(escape));
            let mut letters = self.rest[usize::from(is_escape)..].chars();
            text.push(letters.next().ok_or_else(malformed)?);
            self.rest = letters.as_str();
        }
        if text.is_empty() { Err(malformed()) } else { Ok(Some(text)) }
    }
}

/// It counts bytes, and an operand that is no number leaves the value whole.
fn substring(value: &str, start: &str, length: Option<&str>) -> Result<String> {
    let (Ok(start), Ok(length)) = (start.parse::<isize>(), length.map(str::parse::<isize>).transpose()) else {
        return Ok(value.to_owned());
    };
    let start = usize::try_from(start).unwrap_or_else(|_| value.len().saturating_add_signed(start)).min(value.len());
    let end = length.map_or(value.len(), |length| start.saturating_add_signed(length).min(value.len()));
    value.get(start..end).map(str::to_owned).ok_or_else(malformed)
}

fn replace(operator: &str, value: String, old: &str, new: Option<&str>) -> Result<String> {
    const LONGEST_RESULT: usize = 1 << 20;
    if operator == "//" && value.matches(old).count().saturating_mul(new.map_or(0, str::len)) > LONGEST_RESULT {
        return Err(Error::invalid_source("this ${…//…} gives more text than a Kubernetes object can hold"));
    }
    Ok(match (operator, new) {
        ("//", _) => value.replace(old, new.unwrap_or_default()),
        ("/", _) => value.replacen(old, new.unwrap_or_default(), 1),
        ("/#", Some(new)) if let Some(rest) = value.strip_prefix(old) => format!("{new}{rest}"),
        ("/%", Some(new)) if let Some(rest) = value.strip_suffix(old) => format!("{rest}{new}"),
        _ => value,
    })
}

/// Flux trims an ending by reversing both the value and the pattern.
fn trim(operator: &str, value: String, pattern: &str) -> String {
    let oriented = |text: &str| if operator.starts_with('%') { text.chars().rev().collect() } else { text.to_owned() };
    let Some(matcher) = Matcher::parse(&oriented(pattern)).filter(|_| pattern.len() <= LONGEST) else { return value };
    let text = oriented(&value);
    let ends = text.char_indices().map(|(start, letter)| start + letter.len_utf8());
    let mut fitting = ends.filter(|end| matcher.matches(&text[..*end]));
    let end = if operator.len() == 1 { fitting.next() } else { fitting.next_back() };
    end.map_or(value, |end| oriented(&text[end..]))
}

fn recase(operator: &str, value: String) -> String {
    let (first, rest) = value.split_at(value.chars().next().map_or(0, char::len_utf8));
    match operator {
        ",," => value.to_lowercase(),
        "^^" => value.to_uppercase(),
        "," => first.to_lowercase() + rest,
        "^" => first.to_uppercase() + rest,
        _ => value,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expanded(text: &str) -> Result<(String, bool)> {
        expand(text, &mut |name, _| {
            Ok(match name {
                "A" => Some("app.shop.example".to_owned()),
                "LOST" => None,
                _ => Some(String::new()),
            })
        })
    }

    #[test]
    fn operators_are_those_of_flux() {
        for (text, result) in [
            ("$A $${A} $$${X}$", "$A ${A} $$"),
            ("${X:=a${A:0:3}} ${A:+b} ${X=} ${#A}", "aapp app.shop.example  16"),
            ("${A#*.} ${A##*.} ${A%.*} ${A%%.*}", "shop.example example app.shop app"),
            (
                "${A/./-} ${A//./\\/} ${A/#app/x} ${A/%ple/}",
                "app-shop.example app/shop/example x.shop.example app.shop.example",
            ),
            (
                "${A^} ${A: -3} ${A:4:99} ${A:=${LOST}}",
                "App.shop.example app.shop.example shop.example app.shop.example",
            ),
        ] {
            assert_eq!(expanded(text).unwrap(), (result.to_owned(), true));
        }
        assert!(["${", "${}", "${A", "${A.b}", "${A-b}", "${A/b}", "${A#}"].iter().all(|text| expanded(text).is_err()));
    }

    #[test]
    fn what_cannot_be_known_stays_as_written() {
        assert_eq!(
            expanded("${A:0:3} ${LOST:=a} ${X:-${LOST}}").unwrap(),
            ("app ${LOST:=a} ${X:-${LOST}}".into(), false)
        );
    }
}
