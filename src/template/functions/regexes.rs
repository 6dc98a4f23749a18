//! Sprig's regular-expression functions.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use bstr::ByteSlice;
use regex::bytes::{Captures, Regex, RegexBuilder};
use regex_syntax::ast;

use super::{Table, pattern};
use crate::report::Result;
use crate::template::buffer::Buffer;
use crate::template::data::{Element, List, Str, Value};
use crate::template::run::{Run, with_parser_stack};
use crate::template::{failed, unicode};

/// A pattern is tried in ever more memory, each paid for first.
const PROGRAM_SIZES: [usize; 4] = [16 << 10, 128 << 10, 1 << 20, 8 << 20];
const DEEPEST: u32 = 100;
const SYNTAX_BYTES_PER_BYTE: usize = 256;
const UNICODE_CLASS_BYTES: usize = 32 << 10;

pub(super) fn register(table: &mut Table) {
    table.add("mustRegexMatch", |run: &Run<'_>, pattern: Str, text: Str| {
        must_compile(run, pattern)?.is_match(run, &text)
    });
    table.add("regexMatch", |run: &Run<'_>, pattern: Str, text: Str| {
        is_match(run, pattern, &text).map(Option::unwrap_or_default)
    });
    table.add("regexFind mustRegexFind", |run: &Run<'_>, pattern: Str, text: Str| {
        let pattern = must_compile(run, pattern)?;
        let first = pattern.matches(run, &text)?.next().transpose()?;
        Result::Ok(text.slice(first.as_ref().map_or(0..0, span)))
    });
    table.add("regexFindAll mustRegexFindAll", |run: &Run<'_>, pattern: Str, text: Str, most: i64| {
        let pattern = must_compile(run, pattern)?;
        let found = pattern.matches(run, &text)?.take(most.try_into().unwrap_or(usize::MAX));
        List::try_new(run, Element::Str, found.map(|found| Ok(Value::Str(text.slice(span(&found?))))))
            .map(List::nil_if_empty)
    });
    table.add("regexReplaceAll mustRegexReplaceAll", |run: &Run<'_>, pattern: Str, text: Str, with: Str| {
        let pattern = must_compile(run, pattern)?;
        pattern.replace(run, &text, |found, out| pattern.expand(&with, found, out))
    });
    table.add(
        "regexReplaceAllLiteral mustRegexReplaceAllLiteral",
        |run: &Run<'_>, pattern: Str, text: Str, with: Str| {
            must_compile(run, pattern)?.replace(run, &text, |_, out| out.push(&with))
        },
    );
    table.add("regexSplit mustRegexSplit", split);
    table.add("regexQuoteMeta", |run: &Run<'_>, text: Str| {
        let escaped = |byte: &u8| &b"\\"[..usize::from(br"\.+*?()|[]{}^$".contains(byte))];
        run.build(|out| {
            for byte in &text {
                out.push(escaped(byte))?;
                out.push([*byte])?;
            }
            Ok(())
        })
    });
}

/// The patterns that a rendering has compiled, or found malformed.
#[derive(Default)]
pub(in crate::template) struct Patterns(RefCell<HashMap<Str, Option<Rc<Pattern>>>>);

struct Pattern {
    regex: Regex,
    size: usize,
    names: Vec<String>,
}

/// `None` if the pattern is malformed.
pub(super) fn is_match(run: &Run<'_>, pattern: Str, text: &[u8]) -> Result<Option<bool>> {
    compile(run, pattern)?.map(|pattern| pattern.is_match(run, text)).transpose()
}

fn must_compile(run: &Run<'_>, text: Str) -> Result<Rc<Pattern>> {
    compile(run, text)?
        .ok_or_else(|| failed("the pattern is malformed; Go's syntax has no look-around or back-references"))
}

fn compile(run: &Run<'_>, text: Str) -> Result<Option<Rc<Pattern>>> {
    if let Some(known) = run.patterns.0.borrow().get(&text) {
        return Ok(known.clone());
    }
    let unicode_classes = text.find_iter("\\p").chain(text.find_iter("\\P")).count();
    run.allocate(text.len() * SYNTAX_BYTES_PER_BYTE + unicode_classes * UNICODE_CLASS_BYTES)?;
    run.scan(text.find_iter("[:").count() * text.len())?;
    let compiled = match text.to_str().ok().and_then(pattern::translate) {
        Some(pattern::Translated { text, size, names }) => {
            build(run, &text)?.map(|regex| Rc::new(Pattern { regex, size, names }))
        }
        None => None,
    };
    run.patterns.0.borrow_mut().insert(text, compiled.clone());
    Ok(compiled)
}

fn build(run: &Run<'_>, text: &str) -> Result<Option<Regex>> {
    for size in PROGRAM_SIZES {
        run.allocate(4 * size)?;
        run.budget.take_turn()?;
        match with_parser_stack(|| {
            RegexBuilder::new(text).size_limit(size).dfa_size_limit(size).nest_limit(DEEPEST).build()
        }) {
            Err(regex::Error::CompiledTooBig(_)) => {}
            Err(_) if is_too_deep(text) => break,
            built => return Ok(built.ok()),
        }
    }
    Err(failed("the pattern is too large or too deeply nested"))
}

fn is_too_deep(text: &str) -> bool {
    let error = with_parser_stack(|| ast::parse::ParserBuilder::new().nest_limit(DEEPEST).build().parse(text).err());
    error.is_some_and(|error| matches!(error.kind(), ast::ErrorKind::NestLimitExceeded(_)))
}

fn span(found: &Captures<'_>) -> Range<usize> {
    found.get_match().range()
}

impl Pattern {
    fn charge(&self, run: &Run<'_>, text: &[u8]) -> Result<()> {
        run.scan(self.size.saturating_mul(text.len()) / 2)
    }

    fn is_match(&self, run: &Run<'_>, text: &[u8]) -> Result<bool> {
        self.charge(run, text)?;
        Ok(self.regex.is_match(text))
    }

    fn matches<'a>(&'a self, run: &'a Run<'a>, text: &'a [u8]) -> Result<impl Iterator<Item = Result<Captures<'a>>>> {
        self.charge(run, text)?;
        // The slowest engine keeps every group's place in every state.
        run.allocate(self.size.saturating_mul(self.names.len().saturating_sub(16)).saturating_mul(32))?;
        let splits_character = |span: Range<usize>| span.is_empty() && matches!(text.get(span.start), Some(0x80..0xc0));
        // Each search may read to the end of the text, which only the clock can tell.
        let pay = |found| {
            run.steps(1 + self.names.len())?;
            run.budget.take_turn()?;
            Ok(found)
        };
        Ok(self.regex.captures_iter(text).filter(move |found| !splits_character(span(found))).map(pay))
    }

    fn replace(
        &self,
        run: &Run<'_>,
        text: &[u8],
        write: impl Fn(&Captures<'_>, &mut Buffer<'_>) -> Result<()>,
    ) -> Result<Str> {
        run.build(|out| {
            let mut copied = 0;
            for found in self.matches(run, text)? {
                let found = found?;
                out.push(&text[copied..span(&found).start])?;
                write(&found, out)?;
                copied = span(&found).end;
            }
            out.push(&text[copied..])
        })
    }

    /// Writes a replacement with each `$1`, `$name` and `${name}` filled in.
    fn expand(&self, mut rest: &[u8], found: &Captures<'_>, out: &mut Buffer<'_>) -> Result<()> {
        out.run.scan(rest.len())?;
        while let Some((before, after)) = rest.split_once_str("$") {
            out.run.steps(1 + self.names.len() / 8)?;
            out.push(before)?;
            let (text, after) = match reference(after) {
                Some((name, after)) => (self.group(name, found).unwrap_or_default(), after),
                None => (&b"$"[..], after.strip_prefix(b"$").unwrap_or(after)),
            };
            out.push(text)?;
            rest = after;
        }
        out.push(rest)
    }

    fn group<'a>(&self, name: &[u8], found: &Captures<'a>) -> Option<&'a [u8]> {
        let number = name.to_str().ok()?.parse::<usize>().ok().filter(|_| name == b"0" || name[0] != b'0');
        let mut named = self.names.iter().zip(found.iter().skip(1)).filter(|(known, _)| known.as_bytes() == name);
        number
            .map_or_else(|| named.find_map(|(_, group)| group), |number| found.get(number))
            .map(|group| group.as_bytes())
    }
}

/// The name after a `$`, and the text after that.
fn reference(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let braced = text.strip_prefix(b"{");
    let start = braced.unwrap_or(text);
    let letters = unicode::pieces(start).take_while(|(letter, _)| unicode::is_word(*letter));
    let (name, rest) = start.split_at(letters.map(|(_, bytes)| bytes.len()).sum());
    Some((name, if braced.is_some() { rest.strip_prefix(b"}")? } else { rest })).filter(|_| !name.is_empty())
}

fn split(run: &Run<'_>, pattern: Str, text: Str, most: i64) -> Result<List> {
    let is_blank = pattern.is_empty();
    let pattern = must_compile(run, pattern)?;
    let most = most.try_into().unwrap_or(usize::MAX);
    if most == 0 {
        return Ok(List::nil(Element::Str));
    }
    if text.is_empty() {
        return List::new(run, Element::Str, (!is_blank).then_some(Value::Str(text)));
    }
    // An empty match at either end of the text makes no empty part.
    let is_inner = |span: &Range<usize>| span.end > 0 && span.start < text.len();
    let separators = pattern.matches(run, &text)?.map(|found| found.map(|found| span(&found)));
    let separators = separators.filter(|span| span.as_ref().map_or(true, is_inner)).take(most - 1);
    let mut start = 0;
    let parts = separators.chain([Ok(text.len()..text.len())]).map(|separator| {
        let separator = separator?;
        Ok(Value::Str(text.slice(std::mem::replace(&mut start, separator.end)..separator.start)))
    });
    List::try_new(run, Element::Str, parts)
}
