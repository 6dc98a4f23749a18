//! Reads what stands between `{{` and `}}`.

use std::collections::HashMap;

use super::{Declaration, Source, literal};
use crate::report::{Error, Result};
use crate::template::data::{Str, Value};
use crate::template::run::Run;
use crate::template::{failed, unicode};

pub(super) const SPACE: [char; 4] = [' ', '\t', '\r', '\n'];
/// A token, and its node in both trees.
const TOKEN_BYTES: usize = 256;
const DEEPEST_BRACKETS: usize = 64;

/// A pipeline with each literal written as `0` and its declarations left out, which is the part of
/// the syntax on which the `gotmpl` crate agrees with Go.
#[derive(Default)]
pub(super) struct Outline {
    pub text: String,
    /// By their place in `text`.
    pub operands: HashMap<usize, Written>,
}

/// What the outline leaves out of an operand.
#[derive(Default)]
pub(super) struct Written {
    pub offset: usize,
    pub literal: Value,
    pub declaration: Declaration,
}

pub(super) struct Cursor<'a> {
    pub run: &'a Run<'a>,
    pub source: &'a Source,
    pub offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn rest(&self) -> &'a str {
        &self.source.text[self.offset..]
    }

    pub fn fault(&self, detail: impl Into<String>) -> Error {
        self.source.locate(self.offset, failed(detail))
    }

    pub fn take(&mut self, prefix: &str) -> bool {
        let found = self.rest().starts_with(prefix);
        self.offset += if found { prefix.len() } else { 0 };
        found
    }

    pub fn skip_space(&mut self) {
        self.offset = self.source.text.len() - self.rest().trim_start_matches(SPACE).len();
    }

    /// The letters, digits and underscores that come next after `skip` bytes, with those bytes.
    fn word(&self, skip: usize) -> &'a str {
        let rest = self.rest();
        &rest[..rest.len() - rest[skip..].trim_start_matches(unicode::is_word).len()]
    }

    pub fn keyword(&mut self, keywords: &[&'static str]) -> Option<&'static str> {
        let before = self.offset;
        self.skip_space();
        let word = self.word(0);
        let found = keywords.iter().copied().find(|keyword| *keyword == word);
        self.offset = if found.is_some() { self.offset + word.len() } else { before };
        found
    }

    pub fn is_at_close(&self) -> bool {
        let rest = self.rest().trim_start_matches(SPACE);
        rest.starts_with("}}") || (rest.starts_with("-}}") && rest.len() < self.rest().len())
    }

    /// Takes `}}`, and after `-}}` the white space too.
    pub fn close(&mut self) -> Result<()> {
        if !self.is_at_close() {
            return Err(self.fault("expected }} here"));
        }
        self.skip_space();
        if !self.take("}}") && self.take("-}}") {
            self.skip_space();
        }
        Ok(())
    }

    /// Takes the rest of a comment, whose end must touch the delimiter.
    pub fn comment(&mut self) -> Result<()> {
        self.offset += self.rest().find("*/").ok_or_else(|| self.fault("this comment has no */"))? + 2;
        match self.rest().as_bytes() {
            [b'}', ..] | [_, b'-', ..] => self.close(),
            _ => Err(self.fault("a comment must end in */}} or */ -}}")),
        }
    }

    pub fn template_name(&mut self) -> Result<Str> {
        let is_spaced = self.rest().starts_with(SPACE);
        self.skip_space();
        match self.literal()? {
            Some(Value::Str(name)) if is_spaced => Ok(name),
            _ => Err(self.fault("expected a template's name in quotes")),
        }
    }

    fn literal(&mut self) -> Result<Option<Value>> {
        let found = literal::read(self.run, self.rest()).map_err(|error| self.source.locate(self.offset, error))?;
        self.offset += found.as_ref().map_or(0, |(_, length)| *length);
        Ok(found.map(|(value, _)| value))
    }

    /// Takes `$a :=` or `$a =`, with up to `most` variables, if that comes next.
    pub fn declaration(&mut self, most: usize) -> Declaration {
        let (before, mut variables) = (self.offset, Vec::new());
        while variables.len() < most {
            self.skip_space();
            if !self.rest().starts_with('$') {
                break;
            }
            let name = self.word(1);
            variables.push(name.into());
            self.offset += name.len();
            let is_spaced = self.rest().starts_with(SPACE);
            self.skip_space();
            let assigns = is_spaced && self.take("=");
            if assigns || self.take(":=") {
                return Declaration { variables, assigns };
            }
            if !self.take(",") {
                break;
            }
        }
        self.offset = before;
        Declaration::default()
    }

    /// Takes a pipeline and the `}}` after it.
    pub fn outline(&mut self) -> Result<Outline> {
        let mut outline = Outline { text: "{{ ".to_owned(), ..Outline::default() };
        let mut depth = 0;
        while !self.is_at_close() {
            self.run.allocate(TOKEN_BYTES)?;
            if self.rest().starts_with(SPACE) {
                self.skip_space();
                outline.text.push(' ');
            }
            if self.take("|") {
                // Go lets a pipeline end in a bar.
                let is_last = self.is_at_close() || self.rest().trim_start_matches(SPACE).starts_with(')');
                outline.text.push(if is_last { ' ' } else { '|' });
            } else if depth > 0 && self.take(")") {
                depth -= 1;
                outline.text.push(')');
                outline.text.push_str(self.fields());
            } else {
                depth += usize::from(self.rest().starts_with('('));
                if depth > DEEPEST_BRACKETS {
                    return Err(self.fault(format!("brackets nest more than {DEEPEST_BRACKETS} deep; use variables")));
                }
                self.operand(&mut outline)?;
            }
        }
        if depth > 0 {
            return Err(self.fault("a ( in this action has no )"));
        }
        outline.text.push_str(" }}");
        self.close().map(|()| outline)
    }

    fn operand(&mut self, outline: &mut Outline) -> Result<()> {
        let (place, is_apart) = (outline.text.len(), outline.text.ends_with([' ', '|', '(']));
        let mut written = Written { offset: self.offset, ..Written::default() };
        if !is_apart && self.rest().starts_with('-') {
            return Err(
                self.fault("a name cannot hold a dash, so read such a key with index; -}} needs a space before it")
            );
        }
        if self.take("(") {
            written.declaration = self.declaration(1);
            outline.text.push('(');
        } else if let Some(value) = self.literal()? {
            written.literal = value;
            outline.text.push('0');
        } else {
            self.offset += self.word(usize::from(self.rest().starts_with('$'))).len();
            self.fields();
            if self.offset == written.offset && !self.take(".") {
                return Err(self.unexpected());
            }
            outline.text.push_str(&self.source.text[written.offset..self.offset]);
        }
        if !is_apart {
            return Err(self.source.locate(written.offset, failed("expected a space or a | before this")));
        }
        outline.operands.insert(place, written);
        Ok(())
    }

    /// Takes a chain such as `.a.b`.
    fn fields(&mut self) -> &'a str {
        let start = self.offset;
        let starts_name = |letter: char| unicode::is_word(letter) && !letter.is_ascii_digit();
        while self.rest().strip_prefix('.').is_some_and(|name| name.starts_with(starts_name)) {
            self.offset += self.word(1).len();
        }
        &self.source.text[start..self.offset]
    }

    fn unexpected(&self) -> Error {
        match self.rest().chars().next() {
            Some(letter) => self.fault(format!("unexpected {letter:?} in an action")),
            None => self.fault("an action has no closing }}"),
        }
    }
}
