//! Finds one version in a repository's `index.yaml`. It goes through the parser's events and builds no tree.

use super::choice::Choice;
use crate::budget::Budget;
use crate::report::{Error, ErrorCode, Result, excerpt};
use crate::yaml::{Kind, Parser};

/// No version, digest or URL is longer.
pub(super) const LONGEST_FIELD: usize = 8192;
const CLOCK_INTERVAL: usize = 4096;

#[derive(Debug, Default, PartialEq)]
pub(super) struct ChartVersion {
    pub version: String,
    pub digest: String,
    /// The first of its `urls`.
    pub url: String,
}

#[derive(PartialEq)]
enum Token {
    Text(String),
    Map,
    List,
    End,
    /// An alias, or text that is too long to be wanted.
    Other,
}

struct Scanner<'a> {
    parser: Parser<'a>,
    depth: usize,
    events: usize,
    budget: &'a Budget,
}

pub(super) fn find(text: &str, name: &str, version: Option<&str>, budget: &Budget) -> Result<ChartVersion> {
    crate::text::refuse_html(text)?;
    let mut scanner = Scanner { parser: Parser::new(text), depth: 0, events: 0, budget };
    if scanner.next()? != Token::Map || scanner.seek("entries")? != Some(Token::Map) {
        return Err(no_entries());
    }
    if scanner.seek(name)? != Some(Token::List) {
        return Err(no_chart(name));
    }
    let mut choice = Choice::new(version)?;
    while let Some(token) = scanner.item()? {
        match token {
            Token::Map => scanner.entry().map(|entry| choice.offer(&entry.version.clone(), entry))?,
            Token::Other => return Err(malformed("an entry is a YAML alias")),
            other => scanner.skip(&other)?,
        }
    }
    choice.finish()
}

impl Scanner<'_> {
    /// Within a map, goes on to a key, and returns the start of its value.
    fn seek(&mut self, wanted: &str) -> Result<Option<Token>> {
        while let Some((key, value)) = self.pair()? {
            if key == wanted {
                return Ok(Some(value));
            }
            self.skip(&value)?;
        }
        Ok(None)
    }

    fn entry(&mut self) -> Result<ChartVersion> {
        let mut entry = ChartVersion::default();
        while let Some((key, value)) = self.pair()? {
            match (key.as_str(), value) {
                ("version", Token::Text(text)) => entry.version = text,
                ("digest", Token::Text(text)) => entry.digest = text,
                ("urls", Token::List) => {
                    while let Some(item) = self.item()? {
                        match item {
                            Token::Text(url) if entry.url.is_empty() => entry.url = url,
                            other => self.skip(&other)?,
                        }
                    }
                }
                ("version" | "digest" | "urls" | "<<", Token::Other) => {
                    return Err(malformed(
                        "an entry's version, digest or URLs come from a YAML alias, or are too long",
                    ));
                }
                (_, other) => self.skip(&other)?,
            }
        }
        Ok(entry)
    }

    fn pair(&mut self) -> Result<Option<(String, Token)>> {
        let key = match self.item()? {
            None => return Ok(None),
            Some(Token::Text(key)) => key,
            Some(other) => self.skip(&other).map(|()| String::new())?,
        };
        Ok(Some((key, self.next()?)))
    }

    fn item(&mut self) -> Result<Option<Token>> {
        Ok(Some(self.next()?).filter(|token| *token != Token::End))
    }

    /// Passes over the rest of a value that starts with `first`.
    fn skip(&mut self, first: &Token) -> Result<()> {
        let outside = self.depth - usize::from(matches!(first, Token::Map | Token::List));
        while self.depth > outside {
            self.read(0)?;
        }
        Ok(())
    }

    fn next(&mut self) -> Result<Token> {
        self.read(LONGEST_FIELD)
    }

    fn read(&mut self, longest: usize) -> Result<Token> {
        self.events += 1;
        if self.events.is_multiple_of(CLOCK_INTERVAL) {
            self.budget.take_turn()?;
        }
        let event = self.parser.next().map_err(|error| malformed(&error.problem).at(error.position.mark))?;
        let token = match event.kind {
            Kind::StreamStart | Kind::DocumentStart { .. } => return self.read(longest),
            Kind::StreamEnd | Kind::DocumentEnd => return Err(malformed("it is empty")),
            Kind::Scalar(scalar) if scalar.text.len() <= longest => return Ok(Token::Text(scalar.text.to_owned())),
            Kind::Scalar(_) | Kind::Alias(_) => return Ok(Token::Other),
            Kind::MapStart { .. } => Token::Map,
            Kind::ListStart { .. } => Token::List,
            Kind::End => Token::End,
        };
        self.depth = if token == Token::End { self.depth - 1 } else { self.depth + 1 };
        self.budget.check_depth(self.depth)?;
        Ok(token)
    }
}

pub(super) fn no_entries() -> Error {
    malformed("it has no map of `entries`")
}

pub(super) fn no_chart(name: &str) -> Error {
    Error::not_found(format!("the repository has no chart called `{}`", excerpt(name)))
}

pub(super) fn malformed(cause: &str) -> Error {
    let detail = format!("the repository's index.yaml cannot be used: {cause}; make it with `helm repo index`");
    Error::new(ErrorCode::InvalidChart, detail)
}
