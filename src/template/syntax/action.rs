//! Reads the tokens between `{{` and `}}`.

use super::{Declaration, Literal, Source, literal};
use crate::report::{Error, Result};
use crate::template::data::Str;
use crate::template::run::Run;
use crate::template::{failed, unicode};
use crate::value::Text;

pub(super) const SPACE: [char; 4] = [' ', '\t', '\r', '\n'];
pub(super) const KEYWORDS: [&str; 10] =
    ["if", "with", "range", "else", "end", "define", "block", "template", "break", "continue"];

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
        self.fault_at(self.offset, detail)
    }

    pub fn fault_at(&self, offset: usize, detail: impl Into<String>) -> Error {
        self.source.locate(self.run, offset, failed(detail))
    }

    pub fn take(&mut self, prefix: &str) -> bool {
        let found = self.rest().starts_with(prefix);
        self.offset += if found { prefix.len() } else { 0 };
        found
    }

    pub fn skip_space(&mut self) {
        self.offset += self.spaces();
    }

    fn spaces(&self) -> usize {
        self.rest().bytes().take_while(|byte| SPACE.contains(&char::from(*byte))).count()
    }

    /// The letters, digits and underscores that come next after `skip` bytes, with those bytes.
    pub fn word(&self, skip: usize) -> &'a str {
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
        let spaces = self.spaces();
        let rest = &self.rest().as_bytes()[spaces..];
        rest.starts_with(b"}}") || (rest.starts_with(b"-}}") && spaces > 0)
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
            Some(Literal::Str(name)) if is_spaced => Ok(name),
            _ => Err(self.fault("expected a template's name in quotes")),
        }
    }

    pub fn literal(&mut self) -> Result<Option<Literal>> {
        let found =
            literal::read(self.run, self.rest()).map_err(|error| self.source.locate(self.run, self.offset, error))?;
        self.offset += found.as_ref().map_or(0, |(_, length)| *length);
        Ok(found.map(|(value, _)| value))
    }

    /// Takes `$a :=` or `$a =`, with up to `most` variables, if that comes next.
    pub fn declaration(&mut self, most: usize) -> Declaration {
        let before = self.offset;
        let mut variables = Vec::new();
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

    /// Takes a chain such as `.a.b`.
    pub fn fields(&mut self) -> Vec<Text> {
        let starts_name = |letter: char| unicode::is_word(letter) && !letter.is_ascii_digit();
        let mut fields = Vec::new();
        while self.rest().strip_prefix('.').is_some_and(|name| name.starts_with(starts_name)) {
            let field = self.word(1);
            fields.push(field[1..].into());
            self.offset += field.len();
        }
        fields
    }

    pub fn unexpected(&self) -> Error {
        match self.rest().chars().next() {
            Some(letter) if self.source.is_quotable => self.fault(format!("unexpected {letter:?} in an action")),
            Some(_) => self.fault("unexpected character in an action"),
            None => self.fault("an action has no closing }}"),
        }
    }
}
